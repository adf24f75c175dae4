package js

import (
	"slices"
	"strconv"
)

const (
	// maxGap is how many holes one write may leave among an array's elements.
	// An index further out is kept by its text, so that it costs one entry.
	maxGap = 1024
	// maxPresized is the longest length up to which an array made by
	// new Array(n) is dense in whatever order it is filled.
	maxPresized = 1 << 16
)

// NewArray returns an array of the elements, in which nil is a hole. It keeps
// the slice, for which the caller has charged: see [Make] and [Append].
func (r *Run) NewArray(elements []Value) *Object {
	a := r.NewObjectOf(r.Intrinsic(ArrayPrototype))
	a.class, a.elements, a.length = ClassArray, elements, uint32(len(elements))
	return a
}

// ArrayOf returns an array of a few values.
func (r *Run) ArrayOf(values ...Value) *Object {
	r.Alloc(cap(values) * ValueBytes)
	return r.NewArray(values)
}

// NewSparseArray returns new Array(length) with the prototype.
func (r *Run) NewSparseArray(proto *Object, length int) *Object {
	if length > maxIndex+1 {
		panic(r.RangeError("Invalid array length"))
	}
	a := r.NewObjectOf(proto)
	a.class, a.length = ClassArray, uint32(length)
	return a
}

// NewArguments returns the arguments object for the values, which it copies.
func (r *Run) NewArguments(values []Value) *Object {
	o := r.NewObject()
	o.class, o.elements = ClassArguments, Make[Value](r, len(values))
	copy(o.elements, values)
	// Its shape is shared although it has an accessor, as no other object can come to it.
	if r.arguments == nil {
		r.arguments = &shape{fields: []field{{"length", Hidden}, {"callee", 0}, {SymIterator, Hidden}}}
		r.noCallee = &Accessor{Getter: r.Intrinsic(ThrowTypeError), Setter: r.Intrinsic(ThrowTypeError)}
	}
	o.shape = r.arguments
	o.slots = Make[Value](r, len(o.shape.fields))
	copy(o.slots, []Value{Integer(len(values)), r.noCallee, r.Intrinsic(ArrayValues)})
	return o
}

// IsArray is Array.isArray.
func IsArray(v Value) bool {
	o, ok := v.(*Object)
	return ok && o.class == ClassArray
}

// Dense returns all the elements of an array whose holes (nil) inherit nothing,
// whose elements and length are free to change, and whose methods and species
// are the library's. For any other object it returns false.
//
// The slice may be read and written until the next call of program code.
func (o *Object) Dense() ([]Value, bool) {
	return o.elements, o.class == ClassArray && len(o.elements) == int(o.length) &&
		o.flags&^isPrototype == 0 && o.IsPristine(ArrayPrototype)
}

// IsPlainlyIterable reports whether v is an array whose iterator is the library's, and which has
// no accessor for an element. The result of a match is one, though it is not Dense.
func IsPlainlyIterable(v Value) bool {
	o, ok := v.(*Object)
	if !ok || o.class != ClassArray || o.proto == nil || o.proto != o.run.intrinsics[ArrayPrototype] {
		return false
	}
	return len(o.shape.fields) <= maxScannedFields && !o.shape.indexed && o.shape.scan(SymIterator) < 0
}

// SetDense replaces the elements and the length of an array that is Dense.
func (o *Object) SetDense(elements []Value) {
	if len(elements) < len(o.elements) {
		elements = o.run.trimmed(o.elements, elements)
	}
	o.elements, o.length = elements, uint32(len(elements))
}

// Push appends to an array that is Dense.
func (o *Object) Push(v Value) { o.SetDense(Append(o.run, o.elements, v)) }

// Length is LengthOfArrayLike.
func (o *Object) Length() int {
	r := o.run
	if o.class == ClassArray {
		return int(o.length)
	}
	return r.ToLength(r.Get(o, "length"))
}

// Element returns o[i] and whether o has or inherits such a property.
func (o *Object) Element(i int) (Value, bool) {
	r := o.run
	if uint(i) < uint(len(o.elements)) && o.elements[i] != nil {
		return o.elements[i], true
	}
	if o.class == ClassTypedArray {
		return o.internal.(TypedElements).Element(r, i)
	}
	if uint(i) <= maxIndex && o.lacksIndex(i) {
		return Undefined, false
	}
	r.Work(2)
	if p, ok := o.Lookup(IndexKey(i)); ok {
		return r.Read(p, o), true
	}
	return Undefined, false
}

// lacksIndex is a quick proof that neither o nor its prototypes have index i.
func (o *Object) lacksIndex(i int) bool {
	for range 4 {
		if o.shape.indexed && o.shape.mayHaveIndex(i) || o.flags&isExotic != 0 || i < len(o.elements) && o.elements[i] != nil {
			return false
		}
		o = o.proto
		if o == nil || o.flags&(isBuiltin|isExotic) == isBuiltin {
			return true
		}
	}
	return false
}

func (s *shape) mayHaveIndex(i int) bool {
	if !s.indexes.mayHave(i) {
		return false
	}
	if s.index == nil {
		return true
	}
	_, has := s.index[Key(strconv.AppendInt(make([]byte, 0, 16), int64(i), 10))]
	return has
}

// GetIndex returns o[i].
func (o *Object) GetIndex(i int) Value {
	v, _ := o.Element(i)
	return v
}

// SetIndex is o[i] = v.
func (o *Object) SetIndex(i int, v Value) {
	r := o.run
	switch {
	case uint(i) < uint(len(o.elements)) && o.elements[i] != nil && o.flags&frozenElements == 0:
		o.elements[i] = v
	case o.class == ClassTypedArray:
		o.internal.(TypedElements).SetElement(r, i, v)
	case uint(i) <= maxIndex && o.flags&(notExtensible|isUnbuilt) == 0 && o.lacksIndex(i):
		o.addIndex(i, "", Property{v, Plain})
	default:
		r.Work(2)
		o.SetFrom(IndexKey(i), v, o)
	}
}

// PutIndex is Put for an index.
func (o *Object) PutIndex(i int, v Value) {
	if i <= maxIndex && o.flags&^isPrototype == 0 && !o.shape.indexed {
		o.addIndex(i, "", Property{v, Plain})
		return
	}
	o.Put(IndexKey(i), v)
}

// addIndex stores a property that is not in the shape. The key may be left out.
func (o *Object) addIndex(i int, key Key, p Property) {
	r := o.run
	reach := len(o.elements) + 8
	if o.class == ClassArray {
		reach = max(len(o.elements)+maxGap, min(int(o.length), maxPresized))
		if i >= int(o.length) {
			if o.flags&fixedLength != 0 {
				panic(r.TypeError("Cannot add property %d, object is not extensible", i))
			}
			o.length = uint32(i + 1)
		}
	}
	if i >= reach || p.Flags != Plain || p.Accessor() != nil {
		if key == "" {
			key = IndexKey(i)
		}
		r.Alloc(len(key))
		o.addField(key, p)
		o.fillInIfDense()
		return
	}
	if n := len(o.elements); i >= n {
		o.elements = Grow(r, o.elements, i+1-n)[:i+1]
		clear(o.elements[n:])
	}
	o.elements[i] = p.Value
}

// fillInIfDense moves the indexes that an array keeps by their text among its elements,
// once there are enough of them. It looks each time that their number has doubled.
func (o *Object) fillInIfDense() {
	const holesPerElement = 16
	r, n := o.run, len(o.shape.fields)
	if o.class != ClassArray || o.flags != 0 || n < maxGap || n&(n-1) != 0 || n*holesPerElement < int(o.length) {
		return
	}
	r.Work(4 * n)
	for slot, f := range o.shape.fields {
		if f.flags != deleted && (f.flags != Plain || !isIndex(f.key) || Property{Value: o.slots[slot]}.Accessor() != nil) {
			return
		}
	}
	elements := Make[Value](r, int(o.length))
	AppendAll(r, elements[:0], o.elements)
	for slot, f := range o.shape.fields {
		if i, _ := f.key.Index(); f.flags != deleted {
			elements[i] = o.slots[slot]
		}
	}
	o.elements = elements
	o.shape = &r.root
	o.slots = nil
}

func (o *Object) elementFlags() Flags {
	switch {
	case o.flags&frozenElements != 0:
		return Enumerable
	case o.flags&sealedElements != 0:
		return Enumerable | Writable
	}
	return Plain
}

func (o *Object) lengthProperty() Property {
	flags := Writable
	switch {
	case o.flags&isBuiltin != 0:
		flags = overridable
	case o.flags&fixedLength != 0:
		flags = 0
	}
	return Property{Integer(int(o.length)), flags}
}

func (r *Run) toArrayLength(v Value) int {
	length := uint32(r.ToInt32(v))
	if float64(length) != r.ToNumber(v) {
		panic(r.RangeError("Invalid array length"))
	}
	return int(length)
}

func (o *Object) defineLength(d Descriptor) {
	length := int(o.length)
	if d.Value != nil {
		length = o.run.toArrayLength(d.Value)
		d.Value = Integer(length)
	}
	o.checkChange("length", o.lengthProperty(), d)
	if d.Has&^d.Flags&Writable != 0 {
		defer func() { o.flags |= fixedLength }()
	}
	if length != int(o.length) {
		o.setLength(length)
	}
}

// setLength drops the elements from length on, the last first, and throws at
// one that cannot be deleted.
func (o *Object) setLength(length int) {
	r := o.run
	if o.flags&fixedLength != 0 {
		panic(r.readOnly(o, "length"))
	}
	if length < int(o.length) && (o.shape.indexed || o.flags&sealedElements != 0) {
		o.deleteFrom(length)
	}
	if length < len(o.elements) {
		r.Scan(len(o.elements) - length)
		clear(o.elements[length:])
		o.elements = r.trimmed(o.elements, o.elements[:length])
	}
	o.length = uint32(length)
}

func (o *Object) deleteFrom(length int) {
	if int(o.length)-length <= maxGap {
		for ; int(o.length) > length; o.length-- {
			o.run.Work(4)
			o.Delete(IndexKey(int(o.length) - 1))
		}
		return
	}
	for _, key := range slices.Backward(o.Keys(StringKeys)) {
		if i, ok := key.Index(); ok && i >= length {
			o.length = uint32(i + 1)
			o.Delete(key)
		}
	}
}
