package js

// Construct is new class(...args). A nil newTarget means the class itself.
func (r *Run) Construct(class Value, args Args, newTarget *Object) *Object {
	if !IsConstructor(class) {
		panic(r.TypeError("%s is not a constructor", r.Quote(class)))
	}
	if len(args) > maxArguments {
		panic(r.Stack().tooManyArguments(len(args)))
	}
	o := class.(*Object)
	if newTarget == nil {
		newTarget = o
	}
	r.Stack().Descend()
	var result *Object
	switch f := o.internal.(*Function); {
	case f.Code.Construct != nil:
		result = f.Code.Construct(r, args, newTarget)
	case f.Code.Kind == DerivedConstructor:
		result = r.constructDerived(o, f, args, newTarget)
	default:
		result = r.constructBase(f, args, newTarget)
	}
	r.Stack().Ascend()
	return result
}

// PrototypeFor is GetPrototypeFromConstructor. A nil newTarget gives fallback.
func (r *Run) PrototypeFor(newTarget *Object, fallback Intrinsic) *Object {
	if newTarget != nil {
		if proto, ok := r.Get(newTarget, "prototype").(*Object); ok {
			return proto
		}
	}
	return r.Intrinsic(fallback)
}

// SpeciesConstructor returns the class with which a method of o makes a result.
func (o *Object) SpeciesConstructor(fallback Intrinsic) *Object {
	r := o.run
	class := r.Get(o, "constructor")
	if IsUndefined(class) {
		return r.Intrinsic(fallback)
	}
	if _, ok := class.(*Object); !ok {
		panic(r.TypeError("The .constructor property is not an object"))
	}
	species := r.Get(class, SymSpecies)
	if IsNullish(species) {
		return r.Intrinsic(fallback)
	}
	if !IsConstructor(species) {
		panic(r.TypeError("object.constructor[Symbol.species] is not a constructor"))
	}
	return species.(*Object)
}

func (r *Run) constructBase(f *Function, args Args, newTarget *Object) *Object {
	this := r.NewObjectOf(r.PrototypeFor(newTarget, ObjectPrototype))
	if f.Fields != nil {
		r.Call(f.Fields, this)
	}
	if f.Def != nil {
		if result, ok := r.invokeConstructor(f, this, args, newTarget).(*Object); ok {
			return result
		}
	}
	return this
}

func (r *Run) constructDerived(class *Object, f *Function, args Args, newTarget *Object) *Object {
	r.Alloc(32)
	this := &Construction{class: class, NewTarget: newTarget}
	if f.Def == nil {
		return this.CallSuper(args)
	}
	result := r.invokeConstructor(f, this, args, newTarget)
	if o, ok := result.(*Object); ok {
		return o
	}
	if !IsUndefined(result) {
		panic(r.TypeError("Derived constructors may only return object or undefined"))
	}
	return this.bound()
}

func (r *Run) invokeConstructor(f *Function, this Value, args Args, newTarget *Object) Value {
	if f.Code.UsesNewTarget {
		r.newTarget = newTarget
	}
	return r.InvokeWith(f, this, args)
}

// TakeNewTarget returns new.target. A function that uses it takes it first of
// all, so that no later call finds it.
func (c *callState) TakeNewTarget() Value {
	target := c.newTarget
	c.newTarget = nil
	if target == nil {
		return Undefined
	}
	return target
}

// A Construction is what a derived constructor gets in place of this, which
// exists only once it has called super. Generated code reads that as this.v.
type Construction struct {
	Opaque
	class     *Object
	NewTarget *Object
	this      *Object
}

// CallSuper is super(...args).
func (c *Construction) CallSuper(args Args) *Object {
	r := c.class.run
	if c.class.proto == nil || !IsConstructor(c.class.proto) {
		panic(r.TypeError("Super constructor null of anonymous class is not a constructor"))
	}
	this := r.Construct(c.class.proto, args, c.NewTarget)
	if c.this != nil {
		panic(r.NewThrow(ReferenceErrorPrototype, "Super constructor may only be called once"))
	}
	c.this = this
	if fields := c.class.internal.(*Function).Fields; fields != nil {
		r.Call(fields, this)
	}
	return this
}

func (c *Construction) bound() *Object {
	if c.this == nil {
		panic(c.class.run.NewThrow(ReferenceErrorPrototype,
			"Must call super constructor in derived class before accessing 'this' or returning from derived constructor"))
	}
	return c.this
}

// Attr reads this.
func (c *Construction) Attr(string) (Value, error) { return c.bound(), nil }

// AttrNames implements starlark.HasAttrs.
func (*Construction) AttrNames() []string { return nil }
