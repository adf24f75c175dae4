package builtins

import (
	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/rt"
)

var (
	asyncFunctionConstructor          = js.NewIntrinsic()
	generatorFunctionConstructor      = js.NewIntrinsic()
	asyncGeneratorFunctionConstructor = js.NewIntrinsic()
)

func defineGenerators(lib *js.Library) {
	defineFunctionKind(lib, "AsyncFunction", asyncFunctionConstructor, js.AsyncFunctionPrototype)
	defineFunctionKind(lib, "GeneratorFunction", generatorFunctionConstructor, js.GeneratorFunctionPrototype,
		js.Ref("prototype", js.GeneratorPrototype))
	defineFunctionKind(lib, "AsyncGeneratorFunction", asyncGeneratorFunctionConstructor, js.AsyncGeneratorFunctionPrototype,
		js.Ref("prototype", js.AsyncGeneratorPrototype))

	lib.Define(js.GeneratorPrototype, js.Table{Proto: js.IteratorPrototype, Rows: []js.Row{
		js.Ref("constructor", js.GeneratorFunctionPrototype),
		generatorMethod("next", rt.Next),
		generatorMethod("return", rt.Return),
		generatorMethod("throw", rt.ThrowInto),
		js.Text(js.SymToStringTag, "Generator"),
	}})
	lib.Define(js.AsyncIteratorPrototype, js.Table{Rows: []js.Row{js.Method(js.SymAsyncIterator, 0, returnThis)}})
	lib.Define(js.AsyncGeneratorPrototype, js.Table{Proto: js.AsyncIteratorPrototype, Rows: []js.Row{
		js.Ref("constructor", js.AsyncGeneratorFunctionPrototype),
		asyncGeneratorMethod("next", rt.Next),
		asyncGeneratorMethod("return", rt.Return),
		asyncGeneratorMethod("throw", rt.ThrowInto),
		js.Text(js.SymToStringTag, "AsyncGenerator"),
	}})
}

func defineFunctionKind(lib *js.Library, name string, constructorID, prototypeID js.Intrinsic, rows ...js.Row) {
	constructor := refusingConstructor(name)
	constructor.Proto = functionConstructor
	lib.DefineClass(constructorID, constructor, prototypeID,
		js.Table{Proto: js.FunctionPrototype, Rows: append(rows, js.Text(js.SymToStringTag, name))})
}

func generatorMethod(name js.Key, how rt.Resumption) js.Row {
	return js.Method(name, 1, func(r *js.Run, this js.Value, args js.Args) js.Value {
		g, ok := js.InternalOf[*rt.Generator](this)
		if !ok {
			panic(r.TypeError("%s method called on incompatible receiver %s", name, r.Show(this)))
		}
		return g.Resume(r, how, args.At(0))
	})
}

func asyncGeneratorMethod(name js.Key, how rt.Resumption) js.Row {
	return js.Method(name, 1, func(r *js.Run, this js.Value, args js.Args) js.Value {
		if g, ok := js.InternalOf[*rt.AsyncGenerator](this); ok {
			return g.Resume(r, how, args.At(0))
		}
		p := r.Promises().New()
		p.Reject(r.TypeError("%s method called on incompatible receiver %s", name, r.Show(this)).Value)
		return p.Object
	})
}
