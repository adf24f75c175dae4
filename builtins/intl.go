package builtins

import (
	"slices"
	"strconv"
	"strings"

	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/locale"
)

var intlObject = js.NewIntrinsic()

func defineIntl(lib *js.Library) {
	defineCollator(lib)
	defineDateTimeFormat(lib)
	defineNumberFormat(lib)
	definePluralRules(lib)
	defineRelativeTimeFormat(lib)
	defineListFormat(lib)
	defineSegmenter(lib)
	defineDisplayNames(lib)
	defineDurationFormat(lib)
	defineLocale(lib)
	rows := []js.Row{
		js.Method("getCanonicalLocales", 1, intlGetCanonicalLocales),
		js.Method("supportedValuesOf", 1, intlSupportedValuesOf),
		js.Text(js.SymToStringTag, "Intl"),
	}
	for _, class := range []intlClass{
		collatorClass, dateTimeFormatClass, numberFormatClass, pluralRulesClass, relativeTimeFormatClass, listFormatClass, segmenterClass,
		displayNamesClass, durationFormatClass, localeClass,
	} {
		rows = append(rows, js.Ref(js.Key(class.name), class.constructor))
	}
	lib.Define(intlObject, js.Table{Rows: rows})
}

// An intlClass is one of Intl's constructors.
type intlClass struct {
	name                   string
	constructor, prototype js.Intrinsic
	age                    intlAge
}

// An intlAge tells the three oldest classes from the others.
type intlAge bool

const (
	worksWithoutNew intlAge = true
	needsNew        intlAge = false
)

func newIntlClass(name string, age intlAge) intlClass {
	return intlClass{name, js.NewIntrinsic(), js.NewIntrinsic(), age}
}

// A formatter is what package locale makes of a locale and options.
type formatter interface{ Settings() locale.Settings }

// intlState is that of an instance of an intlClass.
type intlState[F formatter] struct {
	other
	formatter F
	bound     *js.Object // its format or compare, once that was asked for
}

func defineIntlClass[F formatter](lib *js.Library, class intlClass, newFormatter func(*js.Run, js.Args) F, rows ...js.Row) {
	construct := func(r *js.Run, args js.Args, newTarget *js.Object) *js.Object {
		proto := r.PrototypeFor(newTarget, class.prototype)
		r.Work(20)
		r.Alloc(1024)
		return r.NewInstance(proto, &intlState[F]{formatter: newFormatter(r, args)})
	}
	constructor := js.Table{Name: class.name, Construct: construct, Rows: []js.Row{js.Method("supportedLocalesOf", 1, intlSupportedLocalesOf)}}
	if class.age == worksWithoutNew {
		constructor.Call = func(r *js.Run, _ js.Value, args js.Args) js.Value { return construct(r, args, nil) }
	}
	rows = append(rows, js.Text(js.SymToStringTag, "Intl."+class.name),
		intlMethod(class, "resolvedOptions", 0, func(r *js.Run, f F, _ js.Args) js.Value { return settingsObject(r, f.Settings()) }))
	lib.DefineClass(class.constructor, constructor, class.prototype, js.Table{Rows: rows})
}

func intlMethod[F formatter](class intlClass, name js.Key, length int, call func(*js.Run, F, js.Args) js.Value) js.Row {
	return method("Intl."+class.name, name, length, func(r *js.Run, state *intlState[F], args js.Args) js.Value {
		return call(r, state.formatter, args)
	})
}

// boundMethod is a method that keeps its instance, so that it can be handed to map or sort.
func boundMethod[F formatter](class intlClass, name js.Key, length int, call func(*js.Run, F, js.Args) js.Value) js.Row {
	code := &js.Code{Length: length}
	return getter("Intl."+class.name, name, func(r *js.Run, state *intlState[F]) js.Value {
		if state.bound == nil {
			state.bound = r.NewNative(code, func(r *js.Run, _ js.Value, args js.Args) js.Value { return call(r, state.formatter, args) })
		}
		return state.bound
	})
}

// readFormatter returns what makes a formatter from the arguments of its constructor.
func readFormatter[F formatter](list locale.OptionList, newFormatter func(locale.Locale, locale.Options) (F, *locale.Error)) func(*js.Run, js.Args) F {
	return func(r *js.Run, args js.Args) F {
		f, err := newFormatter(chooseLocale(r, args.At(0), locale.Resolve), localeOptions(r, args.At(1), list))
		throwLocaleError(r, err)
		return f
	}
}

func settingsObject(r *js.Run, settings locale.Settings) js.Value {
	r.Work(8 * len(settings))
	o := r.NewObject()
	for _, setting := range settings {
		var v js.Value
		switch setting.Kind {
		case locale.Word:
			v = r.Str(setting.Value)
		case locale.Count:
			n, _ := strconv.Atoi(setting.Value)
			v = js.Integer(n)
		case locale.Flag:
			v = js.Bool(setting.Value == "true")
		case locale.Words:
			v = arrayOfTexts(r, strings.Fields(setting.Value))
		}
		o.Put(js.Key(setting.Name), v)
	}
	return o
}

func arrayOfTexts(r *js.Run, texts []string) js.Value {
	return tabulate(r, len(texts), func(i int) js.Value { return r.Str(texts[i]) })
}

var partRecord = js.Record{"type", "value"}

func newPart(r *js.Run, part locale.Part) *js.Object {
	r.Work(4)
	return partRecord.New(r, r.Shared(part.Type), r.Str(part.Value))
}

func arrayOfParts(r *js.Run, parts locale.Parts) js.Value {
	return tabulate(r, len(parts), func(i int) js.Value { return newPart(r, parts[i]) })
}

var rangePartRecord = js.Record{"type", "value", "source"}

func arrayOfRangeParts(r *js.Run, parts locale.RangeParts) js.Value {
	return tabulate(r, len(parts), func(i int) js.Value {
		r.Work(4)
		return rangePartRecord.New(r, r.Shared(parts[i].Type), r.Str(parts[i].Value), r.Shared(parts[i].Source))
	})
}

func intlSupportedLocalesOf(r *js.Run, _ js.Value, args js.Args) js.Value {
	var supported []string
	for _, tag := range requestedTags(r, args.At(0)) {
		r.Work(4 + len(supported))
		if l, err := resolveTag(r, tag, locale.Resolve); err == nil && !slices.Contains(supported, l.Tag()) {
			supported = js.Append(r, supported, l.Tag())
		}
	}
	throwLocaleError(r, locale.CheckMatcher(localeOptions(r, args.At(1), locale.MatcherOptions)))
	return arrayOfTexts(r, supported)
}

func intlSupportedValuesOf(r *js.Run, _ js.Value, args js.Args) js.Value {
	if key := r.Show(r.ToString(args.At(0))); key != "timeZone" {
		throwLocaleError(r, &locale.Error{Fault: locale.Unsupported, Message: "The key " + key + " is not supported", Hint: `supportedValuesOf lists only "timeZone".`})
	}
	r.Work(5000)
	return arrayOfTexts(r, locale.Zones())
}
