package js

// A PrivateName is a #name of one evaluation of a class.
type PrivateName struct {
	Opaque
	run *Run
	key Key
	// Member is the method or the accessor that the name stands for, or nil for
	// a field.
	Member Value
	cache  ownCache
}

// NewPrivateName returns a name that equals no other. The text starts with #.
func NewPrivateName(r *Run, text string) *PrivateName {
	r.Alloc(80 + len(text))
	r.Work(4)
	return &PrivateName{run: r, key: r.symbols.uniqueKey(privateMark) + Key(text)}
}

// Text returns the name with its #.
func (n *PrivateName) Text() string { return n.run.KeyText(n.key) }

// find returns the object and the slot in which it has the name, or -1.
func (n *PrivateName) find(v Value) (*Object, int) {
	o, ok := v.(*Object)
	if !ok {
		return nil, -1
	}
	if o.shape == n.cache.shape {
		return o, n.cache.slot
	}
	slot := o.shape.find(n.run, n.key)
	if slot >= 0 && !o.shape.unique {
		n.cache = ownCache{o.shape, slot}
	}
	return o, slot
}

// In is #name in o.
func (n *PrivateName) In(o *Object) bool {
	_, slot := n.find(o)
	return slot >= 0
}

// AddTo gives the object the member; for a field, with the value.
func (n *PrivateName) AddTo(o *Object, value Value) {
	r := n.run
	o.build()
	switch {
	case n.In(o):
		panic(r.TypeError("Cannot initialize %s twice on the same object", n.Text()))
	case o.IsBuiltin():
		panic(r.immutable(o, "Cannot add private member %s to %s", n.Text(), r.Show(o)))
	}
	o.addField(n.key, Property{value, Writable})
}

func (n *PrivateName) get(v Value) Value {
	o, slot := n.find(v)
	switch {
	case slot < 0:
		panic(n.run.TypeError("Cannot read private member %s from an object whose class did not declare it", n.Text()))
	case n.Member == nil:
		return o.slots[slot]
	}
	if a, ok := n.Member.(*Accessor); ok && a.Getter == nil {
		panic(n.run.TypeError("'%s' was defined without a getter", n.Text()))
	}
	return n.run.Read(Property{Value: n.Member}, o)
}

func (n *PrivateName) set(target, v Value) {
	r := n.run
	o, slot := n.find(target)
	a, isAccessor := n.Member.(*Accessor)
	switch {
	case slot < 0:
		panic(r.TypeError("Cannot write private member %s to an object whose class did not declare it", n.Text()))
	case n.Member == nil:
		o.slots[slot] = v
	case !isAccessor:
		panic(r.TypeError("Private method '%s' is not writable", n.Text()))
	case a.Setter == nil:
		panic(r.TypeError("'%s' was defined without a setter", n.Text()))
	default:
		r.Call(a.Setter, o, v)
	}
}
