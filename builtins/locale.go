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
	given []givenOption
	order locale.Order
}

type givenOption struct {
	name  js.Key
	value js.Value
}

var runOrderReader = js.NewLocal[orderReader]()

func (last *orderReader) read(r *js.Run, argument js.Value) locale.Order {
	if js.IsUndefined(argument) {
		return locale.Order{}
	}
	r.Work(2)
	o := r.ToObject(argument)
	if last.repeatedBy(r, o) {
		return last.order
	}
	r.Work(12)
	var given []givenOption
	options := locale.Options{}
	for _, name := range locale.OrderOptions {
		if v := r.Get(o, js.Key(name)); !js.IsUndefined(v) {
			given = append(given, givenOption{js.Key(name), v})
			addOption(r, options, name, v)
		}
	}
	order, err := locale.NewOrder(options)
	throwLocaleError(r, err)
	*last = orderReader{given, order}
	return order
}

// repeatedBy reports whether o is a plain object with just the last options,
// and with no value that could convert to another text this time.
func (last *orderReader) repeatedBy(r *js.Run, o *js.Object) bool {
	if o.NamedCount() != len(last.given) || o.Prototype() != r.Intrinsic(js.ObjectPrototype) {
		return false
	}
	for _, option := range last.given {
		p, _ := o.Own(option.name)
		if _, isObject := option.value.(*js.Object); isObject || p.Value != option.value {
			return false
		}
	}
	return true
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
