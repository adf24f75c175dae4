package rt

import (
	"go.starlark.net/starlark"

	"github.com/codemode/codemode/internal/js"
)

// Function is one function of the program. function[def] makes a closure; a
// class that has no constructor passes 0 for the def.
type Function struct {
	js.Code
	// Slots is the size of the frame that a resumable def takes, or 0 for a def
	// in direct style.
	Slots int
	// BindsFirst says that a generator has code to bind its parameters, which ends in a cut.
	BindsFirst bool
}

// Link implements Constant.
func (c *Function) Link(r *js.Run) js.Value {
	code := c.Code
	if code.Kind >= js.AsyncFunction {
		code.Start = func(f *js.Object, this js.Value, args js.Args) js.Value { return c.start(r, f, this, args) }
	}
	return byIndex(r, func(r *js.Run, v js.Value) js.Value {
		def, _ := v.(*starlark.Function)
		return r.NewClosure(&code, def)
	})
}

func (c *Function) start(r *js.Run, f *js.Object, this js.Value, args js.Args) js.Value {
	function := f.Internal().(*js.Function)
	if c.Slots == 0 {
		return callAsync(r, function, this, args)
	}
	body := newCoroutine(r, function, c.Slots, this, args)
	if c.Kind == js.AsyncFunction {
		return startAsync(r, body)
	}
	r.Stack().CheckDepth() // here, as a recursion by yield* has no frame to blame later
	if c.BindsFirst {
		if how, v := body.resume(Next, js.Undefined); how == threw {
			panic(v)
		}
	}
	if c.Kind == js.GeneratorFunction {
		return r.NewInstance(r.PrototypeFor(f, js.GeneratorPrototype), &Generator{body: body})
	}
	return r.NewInstance(r.PrototypeFor(f, js.AsyncGeneratorPrototype), &AsyncGenerator{body: body})
}

// apply is a call with spread arguments: apply(f, this, array).
func apply(r *js.Run, args js.Args) js.Value {
	if !js.IsCallable(args[0]) {
		return r.CallNothing(r.LastMiss(), args[1], elements(args[2]))
	}
	return r.Call(args[0], args[1], elements(args[2])...)
}

// construct is new: construct(class, arguments…).
func construct(r *js.Run, args js.Args) js.Value {
	if !js.IsConstructor(args[0]) {
		panic(r.Fault(js.Misuse{Value: args[0]}, "%s is not a constructor", r.Stack().Subject()))
	}
	return r.Construct(args[0], args[1:], nil)
}

// withSpread adapts an operation to take its last arguments as one array.
func withSpread(op func(*js.Run, js.Args) js.Value) func(*js.Run, js.Args) js.Value {
	return func(r *js.Run, args js.Args) js.Value {
		rest := elements(args[1])
		return op(r, append(js.Grow(r, args[:1:1], len(rest)), rest...))
	}
}

// elements returns the values of an array that generated code has built.
func elements(array js.Value) js.Args {
	values, _ := array.(*js.Object).Dense()
	return values
}

// restArray makes an array of the tuple in which a def gets its last arguments.
func restArray(r *js.Run, tuple js.Value) js.Value { return r.ArrayOf(tuple.(starlark.Tuple)...) }

// Rest is a rest parameter that follows so many others, in a function that has all its
// arguments as one array: rest_2[array]. That has no later use, so it becomes the rest.
type Rest int

// Link implements Constant.
func (c Rest) Link(r *js.Run) js.Value {
	return byIndex(r, func(_ *js.Run, all js.Value) js.Value {
		all.(*js.Object).SetDense(elements(all).From(int(c)))
		return all
	})
}

// nameFunction gives an anonymous function the name of a computed key:
// name_function(f, key, prefix).
func nameFunction(r *js.Run, args js.Args) js.Value {
	name, isText := args[1].(*js.String)
	if symbol, ok := args[1].(*js.Symbol); ok {
		name = r.Shared("")
		if description, ok := symbol.Description.(*js.String); ok {
			name = r.Concat(r.Concat(r.Shared("["), description), r.Shared("]"))
		}
	} else if !isText {
		name = r.ToString(args[1])
	}
	args[0].(*js.Object).Define("name", js.Descriptor{Value: r.Concat(r.Shared(literal(args[2])), name)})
	return args[0]
}
