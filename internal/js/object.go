package js

// A Class is the kind of an object, as far as the language or the JSON boundary
// tells kinds apart.
type Class uint8

// The classes.
const (
	ClassObject Class = iota
	ClassArray
	ClassArguments
	ClassFunction
	ClassError
	ClassBoxed // a primitive's wrapper
	ClassPromise
	ClassIterator // generators too
	ClassDate
	ClassRegExp
	ClassMap
	ClassSet
	ClassWeakMap
	ClassWeakSet
	ClassURL
	ClassURLSearchParams
	ClassTypedArray
	ClassOther
)

// Internal is the state of an object that its properties do not show: a date's
// time, a map's table.
type Internal interface{ Class() Class }

// Exotic is an Internal that supplies some of the object's own properties.
type Exotic interface {
	Internal
	// OwnProperty returns the property, if it is one that Exotic supplies.
	OwnProperty(r *Run, key Key) (Property, bool)
	// OwnKeys lists those properties.
	OwnKeys(r *Run) []Key
	// SetOwn is asked before a property is written or added. It returns true if
	// it has dealt with the write.
	SetOwn(r *Run, key Key, v Value) bool
}

// TypedElements is the state of an object of ClassTypedArray. No key that
// spells a number is ever an ordinary property of it.
type TypedElements interface {
	Exotic
	// Element returns element i, or undefined and false.
	Element(r *Run, i int) (Value, bool)
	// InheritedLength returns the length, if the object inherits that from the library's getter.
	InheritedLength(r *Run) (int, bool)
	// SetElement converts v, and stores it if there is an element i.
	SetElement(r *Run, i int, v Value)
	// DefineOwn is SetOwn for a descriptor.
	DefineOwn(r *Run, key Key, d Descriptor) bool
}

type objectFlags uint8

const (
	notExtensible objectFlags = 1 << iota
	sealedElements
	frozenElements
	fixedLength
	isPrototype
	isBuiltin
	isExotic
	isUnbuilt // a function whose own properties nobody has asked for yet
)

const objectBytes = 96

// An Object is any value that is not a primitive.
type Object struct {
	run   *Run
	shape *shape
	proto *Object
	slots []Value
	// elements holds the properties 0, 1, 2… that have the usual attributes,
	// with nil for a hole. Any others are in the shape, by their text.
	elements []Value
	internal Internal
	length   uint32 // of an array
	class    Class
	flags    objectFlags
	place    uint16 // the number of its Place, or 0
}

// NewObject returns {}.
func (r *Run) NewObject() *Object { return r.NewObjectOf(r.Intrinsic(ObjectPrototype)) }

// NewObjectOf returns an ordinary object with the prototype, which may be nil.
func (r *Run) NewObjectOf(proto *Object) *Object {
	r.Alloc(objectBytes)
	r.Work(2)
	o := one(r, &r.slabs.objects)
	o.run, o.shape, o.proto = r, &r.root, asPrototype(proto)
	return o
}

// NewInstance returns an object that has internal state. The caller charges
// for that state.
func (r *Run) NewInstance(proto *Object, state Internal) *Object {
	o := r.NewObjectOf(proto)
	o.setInternal(state)
	return o
}

func (o *Object) setInternal(state Internal) {
	o.internal, o.class = state, state.Class()
	if _, ok := state.(Exotic); ok {
		o.flags |= isExotic
		if o.shape.rows == nil {
			o.shape = o.shape.own(o.run)
		}
	}
}

// NewRecord returns the plain object that has the layout's keys. It keeps
// values, which are charged here.
func (r *Run) NewRecord(layout Layout, values []Value) *Object {
	r.Alloc(cap(values) * ValueBytes)
	o := r.NewObject()
	o.shape, o.slots = layout.shape, values
	return o
}

// A Record makes plain objects with fixed keys, such as {value, done}.
type Record []Key

// New returns the object with the values, in the order of the keys.
func (keys Record) New(r *Run, values ...Value) *Object {
	return keys.Give(r.NewObject(), Plain, values...)
}

// Give is New for an object that is new, and has no named property yet.
func (keys Record) Give(o *Object, flags Flags, values ...Value) *Object {
	o.slots = Make[Value](o.run, len(keys))
	for i, key := range keys {
		o.shape, o.slots[i] = o.shape.with(o.run, field{key, flags}), values[i]
	}
	return o
}

func asPrototype(o *Object) *Object {
	if o != nil {
		o.flags |= isPrototype
	}
	return o
}

// Class returns the object's kind.
func (o *Object) Class() Class { return o.class }

// Internal returns the object's internal state, or nil.
func (o *Object) Internal() Internal { return o.internal }

// InternalOf returns the internal state of v, if v is an object whose state is a T.
func InternalOf[T Internal](v Value) (state T, ok bool) {
	if o, isObject := v.(*Object); isObject {
		state, ok = o.internal.(T)
	}
	return state, ok
}

// Prototype returns the object's prototype, or nil.
func (o *Object) Prototype() *Object { return o.proto }

// IsBuiltin reports whether the object is part of the library.
func (o *Object) IsBuiltin() bool { return o.flags&isBuiltin != 0 }

// IsExtensible reports whether properties can be added.
func (o *Object) IsExtensible() bool { return o.flags&notExtensible == 0 }

// IsPristine reports whether the object inherits straight from the library's
// prototype and has no named property of its own, so that each method that it
// has is the library's.
func (o *Object) IsPristine(proto Intrinsic) bool {
	return o.shape == &o.run.root && o.proto != nil && o.proto == o.run.intrinsics[proto]
}

// NamedCount returns at least how many own properties the object has besides
// its elements.
func (o *Object) NamedCount() int { return len(o.shape.fields) }

// SetPrototype changes the prototype, or throws.
func (o *Object) SetPrototype(proto *Object) {
	r := o.run
	if proto == o.proto {
		return
	}
	if !o.IsExtensible() {
		panic(r.TypeError("%s is not extensible", r.Show(o)))
	}
	// Only an object that is inherited from can be further up.
	for p := proto; p == o || p != nil && o.flags&isPrototype != 0; p = p.proto {
		r.Work(1)
		if p == o {
			panic(r.TypeError("Cyclic __proto__ value"))
		}
	}
	o.build()
	o.proto = asPrototype(proto)
	o.layoutChanged()
}

// layoutChanged makes every Site forget what it learnt through o.
func (o *Object) layoutChanged() {
	if o.flags&isPrototype != 0 {
		o.run.epoch++
	}
}

// An Integrity is how far an object is closed to change.
type Integrity int

// The levels of integrity.
const (
	NotExtensible Integrity = iota
	Sealed
	Frozen
)

// Close is Object.preventExtensions, seal or freeze.
func (o *Object) Close(level Integrity) {
	if o.IsBuiltin() {
		return
	}
	o.build()
	o.shape = o.shape.own(o.run)
	o.flags |= [...]objectFlags{notExtensible, notExtensible | sealedElements,
		notExtensible | sealedElements | frozenElements | fixedLength}[level]
	lost := [...]Flags{0, Configurable, Configurable | Writable}[level]
	o.run.Work(1 + len(o.shape.fields)/4)
	for i, f := range o.shape.fields {
		if !f.key.isPrivate() {
			o.shape.fields[i].flags &^= lost
		}
	}
	o.layoutChanged()
}

// IsClosed is Object.isSealed or isFrozen.
func (o *Object) IsClosed(level Integrity) bool {
	if o.IsExtensible() {
		return false
	}
	open := [...]Flags{0, Configurable, Configurable | Writable}[level]
	for _, key := range o.Keys(AllKeys) {
		if p, _ := o.Own(key); p.Flags&open != 0 {
			return false
		}
	}
	return true
}
