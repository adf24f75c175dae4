package builtins

import (
	"slices"
	"strings"

	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/locale"
)

var localeClass = newIntlClass("Locale", needsNew)

// localeState is that of an Intl.Locale, which here has no keywords.
type localeState struct {
	other
	locale.Identifier
}

func defineLocale(lib *js.Library) {
	const class = "Intl.Locale"
	part := func(name js.Key, of func(locale.Identifier) string) js.Row {
		return getter(class, name, func(r *js.Run, l *localeState) js.Value {
			if text := of(l.Identifier); text != "" {
				return r.Str(text)
			}
			return js.Undefined
		})
	}
	rows := []js.Row{
		method(class, "toString", 0, func(r *js.Run, l *localeState, _ js.Args) js.Value { return r.Str(l.String()) }),
		part("baseName", locale.Identifier.String),
		part("language", func(id locale.Identifier) string { return id.Language }),
		part("script", func(id locale.Identifier) string { return id.Script }),
		part("region", func(id locale.Identifier) string { return id.Region }),
		getter(class, "numeric", func(*js.Run, *localeState) js.Value { return js.Bool(false) }),
		js.Text(js.SymToStringTag, class),
	}
	for keyword := range strings.FieldsSeq("calendar caseFirst collation firstDayOfWeek hourCycle numberingSystem") {
		rows = append(rows, part(js.Key(keyword), func(locale.Identifier) string { return "" }))
	}
	// These need tables of all the world's locales. Left out, a getter would silently be undefined.
	for name := range strings.FieldsSeq("calendars collations hourCycles numberingSystems textInfo timeZones weekInfo") {
		getName := "get" + strings.ToUpper(name[:1]) + name[1:]
		rows = append(rows, js.Getter(js.Key(name), lackingInLocale(name)), js.Method(js.Key(getName), 0, lackingInLocale(getName)))
	}
	rows = append(rows, js.Method("maximize", 0, lackingInLocale("maximize")), js.Method("minimize", 0, lackingInLocale("minimize")))
	lib.DefineClass(localeClass.constructor, js.Table{Name: localeClass.name, Length: 1, Construct: constructLocale}, localeClass.prototype, js.Table{Rows: rows})
}

func lackingInLocale(member string) func(*js.Run, js.Value, js.Args) js.Value {
	return func(r *js.Run, _ js.Value, _ js.Args) js.Value {
		throwLocaleError(r, &locale.Error{Fault: locale.Unsupported, Message: "Intl.Locale's " + member + " is not supported", Hint: "It has only the parts of its tag."})
		return nil
	}
}

func constructLocale(r *js.Run, args js.Args, newTarget *js.Object) *js.Object {
	const missing = "First argument to Intl.Locale constructor can't be empty or missing"
	proto := r.PrototypeFor(newTarget, localeClass.prototype)
	if _, isObject := args.At(0).(*js.Object); !isObject && js.TypeOf(args.At(0)) != "string" {
		panic(r.TypeError(missing))
	}
	tag := r.Show(r.ToString(args.At(0)))
	if tag == "" {
		panic(r.RangeError(missing))
	}
	return r.NewInstance(proto, &localeState{Identifier: identify(r, tag, localeOptions(r, args.At(1), locale.IdentifierOptions))})
}

func identify(r *js.Run, tag string, options locale.Options) locale.Identifier {
	r.Work(60 + 16*len(tag) + 60*len(options))
	r.Alloc(512)
	id, err := locale.NewIdentifier(tag, options)
	throwLocaleError(r, err)
	return id
}

func intlGetCanonicalLocales(r *js.Run, _ js.Value, args js.Args) js.Value {
	var tags []string
	for _, given := range requestedTags(r, args.At(0)) {
		r.Work(len(tags))
		if tag := identify(r, given, nil).String(); !slices.Contains(tags, tag) {
			tags = js.Append(r, tags, tag)
		}
	}
	return arrayOfTexts(r, tags)
}
