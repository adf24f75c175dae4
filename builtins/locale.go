package builtins

import (
	"slices"
	"strconv"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/locale"
)

// requestedTags lists the language tags of an argument. It stops at the given number of them.
func requestedTags(r *js.Run, locales js.Value, most int) (tags []string) {
	if js.IsUndefined(locales) {
		return nil
	}
	if tag, ok := locales.(*js.String); ok {
		return []string{r.Show(tag)}
	}
	list := r.ToObject(locales)
	for i, n := 0, r.Length(list); i < n && len(tags) < most; i++ {
		r.Work(1)
		tag, present := r.Element(list, i)
		if !present {
			continue
		}
		if _, isObject := tag.(*js.Object); !isObject && js.TypeOf(tag) != "string" {
			panic(r.TypeError("Language ID should be string or object."))
		}
		tags = js.Append(r, tags, r.Show(r.ToString(tag)))
	}
	return tags
}

// chooseLocale returns the locale that the argument prefers. It takes no later
// one in its place, as Node has nearly all.
func chooseLocale(r *js.Run, locales js.Value, resolve func(tag string) (locale.Locale, *locale.Error)) locale.Locale {
	tags := requestedTags(r, locales, 1)
	if len(tags) == 0 {
		return locale.Default
	}
	if len(tags[0]) > len("en-US") {
		r.Work(8 * len(tags[0]))
	}
	l, err := resolve(tags[0])
	throwLocaleError(r, err)
	return l
}

// localeOptions reads the listed options of an argument.
func localeOptions(r *js.Run, argument js.Value, list locale.OptionList) locale.Options {
	if js.IsUndefined(argument) {
		return nil
	}
	o, options := r.ToObject(argument), locale.Options{}
	r.Work(10)
	for _, name := range list.Names {
		addOption(r, options, list, name, r.Get(o, js.Key(name)))
	}
	return options
}

func addOption(r *js.Run, options locale.Options, list locale.OptionList, name string, v js.Value) {
	switch {
	case js.IsUndefined(v):
	case slices.Contains(list.Flags, name), name == "useGrouping" && !js.Truthy(v):
		options[name] = strconv.FormatBool(js.Truthy(v))
	default:
		options[name] = r.Show(r.ToString(v))
	}
}

func throwLocaleError(r *js.Run, err *locale.Error) {
	switch {
	case err == nil:
	case err.Fault == locale.Unsupported:
		panic(r.Refuse(js.RangeErrorPrototype, diag.Errorf(diag.ExecutionFailure, "%s", err.Message).WithHint(err.Hint)))
	case err.Fault == locale.Conflict:
		panic(r.TypeError("%s", err.Message))
	default:
		panic(r.RangeError("%s", err.Message))
	}
}
