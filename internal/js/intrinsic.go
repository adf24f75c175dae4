package js

// An Intrinsic names an object of the library.
type Intrinsic uint8

// The objects that the language itself refers to. The library adds its own
// with [NewIntrinsic].
const (
	// NoPrototype stands for null as a Table's Proto.
	NoPrototype Intrinsic = iota + 1
	ObjectPrototype
	FunctionPrototype
	AsyncFunctionPrototype // these three are in the order of FunctionKind
	GeneratorFunctionPrototype
	AsyncGeneratorFunctionPrototype
	GeneratorPrototype
	AsyncGeneratorPrototype
	IteratorPrototype
	AsyncIteratorPrototype
	ArrayPrototype
	ArrayValues // the function Array.prototype.values
	StringPrototype
	NumberPrototype
	BooleanPrototype
	SymbolPrototype
	BigIntPrototype
	PromiseConstructor
	PromisePrototype
	ErrorConstructor
	ErrorPrototype
	TypeErrorPrototype
	RangeErrorPrototype
	ReferenceErrorPrototype
	SyntaxErrorPrototype
	URIErrorPrototype
	ThrowTypeError // the accessor of arguments.callee

	firstOfLibrary
	maxIntrinsics = 224
)

var nextIntrinsic = firstOfLibrary

// NewIntrinsic declares an Intrinsic. It is for the initializers of package
// variables.
func NewIntrinsic() Intrinsic {
	nextIntrinsic++
	return nextIntrinsic - 1
}

// Intrinsic returns the run's own copy of an object of the library. It is made
// on first use, as is each of its properties.
func (r *Run) Intrinsic(id Intrinsic) *Object {
	if o := r.intrinsics[id]; o != nil {
		return o
	}
	return r.materialize(id)
}

func (r *Run) materialize(id Intrinsic) *Object {
	t := r.Library.table(id)
	s := t.shape()
	o := &Object{run: r, shape: s, slots: Make[Value](r, len(s.fields)),
		flags: isBuiltin | isPrototype | notExtensible | fixedLength}
	r.intrinsics[id] = o
	if t.Proto != NoPrototype {
		o.proto = r.Intrinsic(t.Proto)
	}
	switch {
	case t.Call != nil:
		o.setInternal(&Function{Code: &t.code, native: t.Call})
	case t.State != nil:
		o.setInternal(t.State(r))
	case id == ArrayPrototype:
		o.class = ClassArray
	}
	return o
}

// Global returns the value of a global name that the library has.
func (r *Run) Global(name string) Value {
	if o := r.globals[name]; o != nil {
		return o
	}
	v := r.Library.globals[name].value(r)
	// An intrinsic, which is marked as a prototype, is kept already.
	if o, ok := v.(*Object); ok && o.flags&isPrototype == 0 {
		if r.globals == nil {
			r.globals = map[string]*Object{}
		}
		r.globals[name] = o
	}
	return v
}
