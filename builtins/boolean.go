package builtins

import "github.com/codemode/codemode/internal/js"

var booleanConstructor = js.NewIntrinsic()

func defineBoolean(lib *js.Library) {
	convert := func(_ *js.Run, _ js.Value, args js.Args) js.Value { return js.Bool(js.Truthy(args.At(0))) }
	lib.DefineClass(booleanConstructor, wrapperConstructor("Boolean", js.BooleanPrototype, convert), js.BooleanPrototype, js.Table{
		State: func(*js.Run) js.Internal { return js.BoxedState(js.False) },
		Rows: []js.Row{
			js.Method("toString", 0, func(r *js.Run, this js.Value, _ js.Args) js.Value {
				return r.ToString(thisPrimitive[js.Bool](r, this, "Boolean", "toString"))
			}),
			primitiveValueOf[js.Bool]("Boolean", "valueOf"),
		},
	})
	lib.Globals(js.Ref("Boolean", booleanConstructor))
}
