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
		addOption(r, options, name, r.Get(o, js.Key(name)))
	}
	return options
}

func addOption(r *js.Run, options locale.Options, name string, v js.Value) {
	switch {
	case js.IsUndefined(v):
	case locale.IsFlag(name) && (!js.Truthy(v) || name != "useGrouping"):
		options[name] = r.Show(js.Bool(js.Truthy(v)))
	default:
		options[name] = r.Show(r.ToString(v))
	}
}

// An orderReader reads the options of localeCompare. It keeps the last, as a
// sort gives the same ones each time.
type orderReader struct {
	given [len(locale.OrderOptions)]js.Value // primitives only
	order locale.Order
}

var runOrderReader = js.NewLocal[orderReader]()

func (last *orderReader) read(r *js.Run, argument js.Value) locale.Order {
	if js.IsUndefined(argument) {
		return locale.Order{}
	}
	r.Work(3)
	o, now := r.ToObject(argument), orderReader{}
	for i, name := range locale.OrderOptions {
		now.given[i] = r.Get(o, js.Key(name))
	}
	if now.given == last.given {
		return last.order
	}
	r.Work(10)
	options := locale.Options{}
	for i, v := range now.given {
		addOption(r, options, locale.OrderOptions[i], v)
		if _, mayChange := v.(*js.Object); mayChange {
			now.given[i] = nil
		}
	}
	var err *locale.Error
	now.order, err = locale.NewOrder(options)
	throwLocaleError(r, err)
	*last = now
	return now.order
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
