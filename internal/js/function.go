package js

import (
	"go.starlark.net/starlark"

	"github.com/codemode/codemode/internal/meter"
)

// Args are the arguments of a call. The callee may change the slice, but not keep it.
type Args []Value

// At returns argument i, or undefined if it was left out.
func (a Args) At(i int) Value {
	if i < len(a) {
		return a[i]
	}
	return Undefined
}

// From returns the arguments from i on.
func (a Args) From(i int) Args { return a[min(i, len(a)):] }

// Native is the Go code of a library function.
type Native func(r *Run, this Value, args Args) Value

// Constructor is the Go code that new runs for a library function.
type Constructor func(r *Run, args Args, newTarget *Object) *Object

// A FunctionKind says how a function is called and whether new works on it.
type FunctionKind uint8

// The kinds of function.
const (
	MethodFunction FunctionKind = iota // arrows, accessors and the library's too
	PlainFunction
	BaseConstructor
	DerivedConstructor
	AsyncFunction
	GeneratorFunction
	AsyncGeneratorFunction
)

// Code is what all closures of one function have in common.
type Code struct {
	Name   string
	Length int
	Kind   FunctionKind
	// Text is the function's source, or empty for the library's.
	Text string

	// Params is how many arguments the def names after this. A call may leave out
	// any. If Variadic, it takes any more as a tuple.
	Params        int
	Variadic      bool
	UsesNewTarget bool
	// Loop is set if the def takes [Turns] instead, and makes all their calls.
	Loop Loop
	// Order is set if the function begins by subtracting like parts of its two arguments.
	Order *Order
	// Entry is charged with each call: the def's frame, and its first block.
	Entry meter.Block
	// Captures is about how many values a closure holds.
	Captures int
	// Start, if set, is called in place of the def: it begins a coroutine.
	Start func(f *Object, this Value, args Args) Value

	// Construct is what new runs for a library function.
	Construct Constructor
	// BoundTo is the target of a bound function.
	BoundTo *Object
}

// Function is the internal state of a function.
type Function struct {
	Code *Code
	// Def is nil for the library's functions and for a default constructor.
	Def    *starlark.Function
	native Native
	// Fields is the method that gives a class's instance its fields, or nil.
	Fields *Object
}

// Class implements Internal.
func (*Function) Class() Class { return ClassFunction }

// unbuilt is the shape of a function until its own properties are needed.
var unbuilt = &shape{unique: true}

func (r *Run) newFunction(proto Intrinsic, f Function) *Object {
	r.Alloc(objectBytes + 32)
	r.Work(3)
	both := one(r, &r.slabs.functions)
	both.run, both.shape, both.proto, both.class, both.flags = r, unbuilt, r.Intrinsic(proto), ClassFunction, isUnbuilt
	both.Function, both.internal = f, &both.Function
	return &both.Object
}

// A functionObject is a function in one piece.
type functionObject struct {
	Object
	Function
}

// NewClosure returns a function of the program.
func (r *Run) NewClosure(code *Code, def *starlark.Function) *Object {
	proto := FunctionPrototype
	if code.Kind >= AsyncFunction {
		proto = AsyncFunctionPrototype + Intrinsic(code.Kind-AsyncFunction)
	}
	r.Alloc(96 + code.Captures*2*ValueBytes)
	r.Work(code.Captures / 4)
	return r.newFunction(proto, Function{Code: code, Def: def})
}

// NewNative returns a function that the library makes while it runs, such as a
// promise's resolve. Unlike the library's own, a program may change it.
func (r *Run) NewNative(code *Code, native Native) *Object {
	r.Alloc(64)
	return r.newFunction(FunctionPrototype, Function{Code: code, native: native})
}

func (o *Object) build() {
	if o.flags&isUnbuilt != 0 {
		o.buildFunction()
	}
}

func (o *Object) buildFunction() {
	r, code := o.run, o.internal.(*Function).Code
	o.flags &^= isUnbuilt
	o.shape = &r.root
	flags := Configurable
	if o.IsBuiltin() {
		flags = 0
	}
	o.addField("length", Property{Integer(code.Length), flags})
	o.addField("name", Property{r.Shared(code.Name), flags})
	if o.IsBuiltin() {
		o.shape = o.shape.own(r)
	}
	var proto *Object
	switch code.Kind {
	case PlainFunction:
		proto = r.NewObject()
		proto.addField("constructor", Property{o, Hidden})
	case GeneratorFunction:
		proto = r.NewObjectOf(r.Intrinsic(GeneratorPrototype))
	case AsyncGeneratorFunction:
		proto = r.NewObjectOf(r.Intrinsic(AsyncGeneratorPrototype))
	default:
		return
	}
	o.addField("prototype", Property{proto, Writable})
}

// IsCallable reports whether v is a function.
func IsCallable(v Value) bool {
	o, ok := v.(*Object)
	return ok && o.class == ClassFunction
}

// Callable returns v as a function, or throws.
func (r *Run) Callable(v Value) *Object {
	if !IsCallable(v) {
		panic(r.Fault(Misuse{Value: v}, "%s is not a function", r.typed(v)))
	}
	return v.(*Object)
}

// IsConstructor reports whether new works on v.
func IsConstructor(v Value) bool {
	f, ok := InternalOf[*Function](v)
	return ok && (f.Code.Construct != nil || f.Code.Kind >= PlainFunction && f.Code.Kind <= DerivedConstructor)
}
