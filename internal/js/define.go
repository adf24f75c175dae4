package js

// A Descriptor is a change to a property. Each part may be absent.
type Descriptor struct {
	// Value, Getter and Setter are nil when absent. A present Getter or Setter
	// is a function or Undefined.
	Value, Getter, Setter Value
	// Has says which attributes are present, and Flags what they are.
	Has, Flags Flags
}

// DataDescriptor describes a whole data property.
func DataDescriptor(v Value, flags Flags) Descriptor {
	return Descriptor{Value: v, Has: Plain, Flags: flags}
}

// IsAccessor reports whether the descriptor has a getter or a setter.
func (d Descriptor) IsAccessor() bool { return d.Getter != nil || d.Setter != nil }

func (d Descriptor) isData() bool { return d.Value != nil || d.Has&Writable != 0 }

// Define is DefinePropertyOrThrow.
func (o *Object) Define(key Key, d Descriptor) {
	r := o.run
	r.Work(2)
	if o.class == ClassArray && key == "length" {
		o.defineLength(d)
		return
	}
	if o.class == ClassTypedArray && o.internal.(TypedElements).DefineOwn(r, key, d) {
		return
	}
	current, found := o.Own(key)
	if !found {
		if !o.IsExtensible() {
			panic(r.immutable(o, "Cannot define property %s, object is not extensible", r.KeyText(key)))
		}
		o.add(key, d.applyTo(r, Property{Value: Undefined}))
		return
	}
	o.checkChange(key, current, d)
	if current.Flags&(Configurable|Writable) != 0 {
		o.write(key, d.applyTo(r, current))
	}
}

func (o *Object) checkChange(key Key, current Property, d Descriptor) {
	if current.Flags&Configurable == 0 && !d.isAllowedOnFixed(current) {
		panic(o.run.immutable(o, "Cannot redefine property: %s", o.run.KeyText(key)))
	}
}

// isAllowedOnFixed reports whether d may be applied to a property that is not
// configurable.
func (d Descriptor) isAllowedOnFixed(p Property) bool {
	if (d.Flags^p.Flags)&d.Has&(Configurable|Enumerable) != 0 {
		return false
	}
	if a := p.Accessor(); a != nil {
		return !d.isData() && merged(a.Getter, d.Getter) == a.Getter && merged(a.Setter, d.Setter) == a.Setter
	}
	if d.IsAccessor() {
		return false
	}
	return p.Flags&Writable != 0 || d.Flags&d.Has&Writable == 0 && (d.Value == nil || SameValue(d.Value, p.Value))
}

func (d Descriptor) applyTo(r *Run, p Property) Property {
	p.Flags = p.Flags&^d.Has | d.Flags&d.Has
	old := p.Accessor()
	switch {
	case d.IsAccessor():
		if old == nil {
			old = &Accessor{}
		}
		r.Alloc(16)
		p.Value = &Accessor{Getter: merged(old.Getter, d.Getter), Setter: merged(old.Setter, d.Setter)}
		p.Flags &^= Writable
	case d.Value != nil:
		p.Value = d.Value
	case d.isData() && old != nil:
		p.Value = Undefined
	}
	return p
}

// merged returns the half of an accessor after a change that may be absent.
func merged(current *Object, change Value) *Object {
	if change == nil {
		return current
	}
	f, _ := change.(*Object)
	return f
}
