package builtins

import "github.com/codemode/codemode/internal/js"

var (
	evalErrorPrototype      = js.NewIntrinsic()
	aggregateErrorPrototype = js.NewIntrinsic()

	errorTypes = []struct {
		name                   string
		constructor, prototype js.Intrinsic
	}{
		{"TypeError", js.NewIntrinsic(), js.TypeErrorPrototype},
		{"RangeError", js.NewIntrinsic(), js.RangeErrorPrototype},
		{"ReferenceError", js.NewIntrinsic(), js.ReferenceErrorPrototype},
		{"SyntaxError", js.NewIntrinsic(), js.SyntaxErrorPrototype},
		{"URIError", js.NewIntrinsic(), js.URIErrorPrototype},
		{"EvalError", js.NewIntrinsic(), evalErrorPrototype},
		{"AggregateError", js.NewIntrinsic(), aggregateErrorPrototype},
	}
)

func defineErrors(lib *js.Library) {
	base := errorConstructor("Error", js.ErrorPrototype)
	base.Rows = []js.Row{
		js.Method("isError", 1, errorIsError),
		js.Method("captureStackTrace", 2, errorCaptureStackTrace),
	}
	lib.DefineClass(js.ErrorConstructor, base, js.ErrorPrototype, js.Table{Rows: []js.Row{
		js.Text("name", "Error"),
		js.Text("message", ""),
		js.Method("toString", 0, errorToString),
	}})
	lib.Globals(js.Ref("Error", js.ErrorConstructor))

	for _, t := range errorTypes {
		constructor := errorConstructor(t.name, t.prototype)
		constructor.Proto = js.ErrorConstructor
		lib.DefineClass(t.constructor, constructor, t.prototype, js.Table{Proto: js.ErrorPrototype, Rows: []js.Row{
			js.Text("name", t.name),
			js.Text("message", ""),
		}})
		lib.Globals(js.Ref(js.Key(t.name), t.constructor))
	}
}

func errorConstructor(name string, prototype js.Intrinsic) js.Table {
	length := 1
	construct := func(r *js.Run, args js.Args, newTarget *js.Object) *js.Object {
		return newError(r, r.PrototypeFor(newTarget, prototype), args.At(0), args.At(1))
	}
	if prototype == aggregateErrorPrototype {
		length, construct = 2, constructAggregateError
	}
	call := func(r *js.Run, _ js.Value, args js.Args) js.Value { return construct(r, args, nil) }
	return js.Table{Name: name, Length: length, Call: call, Construct: construct}
}

func newError(r *js.Run, proto *js.Object, message, options js.Value) *js.Object {
	var text *js.String
	if !js.IsUndefined(message) {
		text = r.ToString(message)
	}
	e, _ := r.NewError(proto, text)
	if options, ok := options.(*js.Object); ok && options.Has("cause") {
		e.Define("cause", js.DataDescriptor(r.Get(options, "cause"), js.Hidden))
	}
	return e
}

func constructAggregateError(r *js.Run, args js.Args, newTarget *js.Object) *js.Object {
	e := newError(r, r.PrototypeFor(newTarget, aggregateErrorPrototype), args.At(1), args.At(2))
	e.Define("errors", js.DataDescriptor(r.NewArray(r.Iterators().Get(args.At(0)).Collect(nil)), js.Hidden))
	return e
}

func errorIsError(_ *js.Run, _ js.Value, args js.Args) js.Value {
	_, ok := js.InternalOf[*js.ErrorState](args.At(0))
	return js.Bool(ok)
}

func errorCaptureStackTrace(r *js.Run, _ js.Value, args js.Args) js.Value {
	o, ok := args.At(0).(*js.Object)
	if !ok {
		panic(r.TypeError("Invalid argument %s", r.Show(args.At(0))))
	}
	stack := r.Concat(errorToString(r, o, nil).(*js.String), r.Shared("\n    at <anonymous>"))
	o.Define("stack", js.DataDescriptor(stack, js.Hidden))
	return js.Undefined
}

func errorToString(r *js.Run, this js.Value, _ js.Args) js.Value {
	if _, ok := this.(*js.Object); !ok {
		panic(r.TypeError("Method Error.prototype.toString called on incompatible receiver %s", r.Show(this)))
	}
	part := func(key js.Key, absent string) *js.String {
		if v := r.Get(this, key); !js.IsUndefined(v) {
			return r.ToString(v)
		}
		return r.Shared(absent)
	}
	name, message := part("name", "Error"), part("message", "")
	if name.Len() > 0 && message.Len() > 0 {
		name = r.Concat(name, r.Shared(": "))
	}
	return r.Concat(name, message)
}
