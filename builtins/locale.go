package builtins

import (
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/locale"
)

// checkLocales throws unless check accepts the locale that the argument prefers.
func checkLocales(r *js.Run, locales js.Value, check func(tag string) *locale.Error) {
	if js.IsUndefined(locales) {
		return
	}
	if _, ok := locales.(*js.String); !ok {
		list := r.ToObject(locales)
		first := -1
		for i := range r.Length(list) {
			r.Work(1)
			if _, present := r.Element(list, i); present {
				first = i
				break
			}
		}
		if first < 0 {
			return
		}
		if locales = r.GetIndex(list, first); js.TypeOf(locales) != "string" && js.TypeOf(locales) != "object" {
			panic(r.TypeError("Language ID should be string or object."))
		}
	}
	throwLocaleError(r, check(r.Show(r.ToString(locales))))
}

// localeOptions reads the named options of an argument.
func localeOptions(r *js.Run, argument js.Value, names []string) locale.Options {
	if js.IsUndefined(argument) {
		return nil
	}
	o, options := r.ToObject(argument), locale.Options{}
	r.Work(10)
	for _, name := range names {
		switch v := r.Get(o, js.Key(name)); {
		case js.IsUndefined(v):
		case locale.IsFlag(name) && (!js.Truthy(v) || name != "useGrouping"):
			options[name] = r.Show(js.Bool(js.Truthy(v)))
		default:
			options[name] = r.Show(r.ToString(v))
		}
	}
	return options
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
