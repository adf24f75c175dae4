package builtins

import (
	"math/bits"
	"strconv"

	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/numtext"
)

var (
	typedArrayConstructor = js.NewIntrinsic()
	typedArrayPrototype   = js.NewIntrinsic()
)

// A typedArray is the state of a Uint8Array, a Float64Array and so on, and of a Buffer.
type typedArray struct {
	view
	kind   *elementKind
	object *js.Object
}

func (*typedArray) Class() js.Class { return js.ClassTypedArray }

func (a *typedArray) length() int {
	return len(a.view.bytes()) >> bits.TrailingZeros(uint(a.kind.size))
}

// bytes leaves out the part of an element with which a resized buffer may end.
func (a *typedArray) bytes() []byte {
	all := a.view.bytes()
	return all[:len(all)&^(a.kind.size-1)]
}

// cell returns the bytes of element i, or nil.
func (a *typedArray) cell(i int) []byte {
	all, size := a.view.bytes(), a.kind.size
	if i < 0 || (i+1)*size > len(all) {
		return nil
	}
	return all[i*size : (i+1)*size]
}

// Element implements js.TypedElements.
func (a *typedArray) Element(r *js.Run, i int) (js.Value, bool) {
	if cell := a.cell(i); cell != nil {
		return a.kind.valueOf(r, loadBits(cell)), true
	}
	return js.Undefined, false
}

// InheritedLength implements js.TypedElements.
func (a *typedArray) InheritedLength(r *js.Run) (int, bool) {
	proto := a.object.Prototype()
	return a.length(), proto == r.Intrinsic(a.kind.prototype) || proto == r.Intrinsic(bufferPrototype)
}

// SetElement implements js.TypedElements.
func (a *typedArray) SetElement(r *js.Run, i int, v js.Value) {
	converted := a.kind.bitsOf(r, v)
	storeBits(a.cell(i), converted)
}

// numericKey reports whether the key spells a number. The index is -1 if that
// number is no index.
func numericKey(key js.Key) (index int, isNumber bool) {
	if i, ok := key.Index(); ok {
		return i, true
	}
	return -1, key == "-0" || len(key) < 32 && numtext.Format(numtext.Parse(string(key))) == string(key)
}

// OwnProperty implements js.Exotic.
func (a *typedArray) OwnProperty(r *js.Run, key js.Key) (js.Property, bool) {
	i, isIndex := key.Index()
	if !isIndex {
		return js.Property{}, false
	}
	v, ok := a.Element(r, i)
	return js.Property{Value: v, Flags: js.Plain}, ok
}

// OwnKeys implements js.Exotic.
func (a *typedArray) OwnKeys(r *js.Run) []js.Key {
	keys := js.Make[js.Key](r, a.length())
	for i := range keys {
		r.Work(2)
		r.Alloc(8)
		keys[i] = js.IndexKey(i)
	}
	return keys
}

// SetOwn implements js.Exotic. A write to a number that is no index is lost.
func (a *typedArray) SetOwn(r *js.Run, key js.Key, v js.Value) bool {
	i, isNumber := numericKey(key)
	if isNumber {
		a.SetElement(r, i, v)
	}
	return isNumber
}

// DefineOwn implements js.TypedElements.
func (a *typedArray) DefineOwn(r *js.Run, key js.Key, d js.Descriptor) bool {
	switch i, isNumber := numericKey(key); {
	case !isNumber:
		return false
	case a.cell(i) == nil:
		panic(r.TypeError("Invalid typed array index"))
	case d.IsAccessor() || d.Has&^d.Flags != 0:
		panic(r.TypeError("Cannot redefine property: %d", i))
	case d.Value != nil:
		a.SetElement(r, i, d.Value)
	}
	return true
}

func (a *typedArray) describe(d *describer) {
	if isBuffer(d.run, a.object) {
		d.text("<Buffer ")
		describeBytes(d, a.bytes())
		return
	}
	d.text(a.kind.arrayName + "(" + strconv.Itoa(a.length()) + ") [")
	for i := 0; i < a.length() && !d.full(); i++ {
		if i > 0 {
			d.text(",")
		}
		d.argument(a.object.GetIndex(i))
	}
	d.text("]")
}

func defineTypedArrays(lib *js.Library) {
	abstract := func(r *js.Run, _ js.Args, _ *js.Object) *js.Object {
		panic(r.TypeError("Abstract class TypedArray not directly constructable"))
	}
	lib.DefineClass(typedArrayConstructor, js.Table{Name: "TypedArray", Construct: abstract, Rows: []js.Row{
		js.Method("of", 0, func(r *js.Run, this js.Value, args js.Args) js.Value {
			return typedArrayFrom(r, this, js.Args{r.NewArray(append(js.Make[js.Value](r, len(args))[:0], args...))})
		}),
		js.Method("from", 1, typedArrayFrom),
		js.Species(),
	}}, typedArrayPrototype, js.Table{Rows: typedArrayRows()})
	for _, kind := range elementKinds {
		size := []js.Row{js.Constant("BYTES_PER_ELEMENT", js.Integer(kind.size))}
		lib.DefineClass(
			kind.constructor, js.Table{Proto: typedArrayConstructor, Name: kind.arrayName, Length: 3, Construct: kind.construct, Rows: size},
			kind.prototype, js.Table{Proto: typedArrayPrototype, Rows: size})
	}
}

func newTypedArray(r *js.Run, proto *js.Object, kind *elementKind, v view) *typedArray {
	r.Alloc(160)
	a := &typedArray{view: v, kind: kind}
	a.object = r.NewInstance(proto, a)
	return a
}

// wholeView keeps the bytes, for which the caller has charged.
func wholeView(r *js.Run, bytes []byte) view {
	return view{buffer: newArrayBuffer(r, bytes), size: len(bytes)}
}

// newUint8Array keeps the bytes, for which the caller has charged.
func newUint8Array(r *js.Run, bytes []byte) *js.Object {
	return newTypedArray(r, r.Intrinsic(uint8Kind.prototype), uint8Kind, wholeView(r, bytes)).object
}

func (k *elementKind) zeros(r *js.Run, proto *js.Object, length int) *typedArray {
	return newTypedArray(r, proto, k, wholeView(r, zeroBytes(r, length*k.size)))
}

const invalidTypedLength = "Invalid typed array length: %s"

func (k *elementKind) construct(r *js.Run, args js.Args, newTarget *js.Object) *js.Object {
	source, isObject := args.At(0).(*js.Object)
	if !isObject {
		length := toIndex(r, args.At(0), invalidTypedLength)
		return k.zeros(r, r.PrototypeFor(newTarget, k.prototype), length).object
	}
	proto := r.PrototypeFor(newTarget, k.prototype)
	var list arrayLike
	switch state := source.Internal().(type) {
	case *arrayBuffer:
		return newTypedArray(r, proto, k, k.viewOf(r, state, args.At(1), args.At(2))).object
	case *typedArray:
		state.checkInBounds(r, "Construct")
		list = state.list()
	default:
		list = listOf(r, source)
	}
	made := k.zeros(r, proto, list.length)
	made.copyFrom(r, list, 0)
	return made.object
}

// listOf returns what an iterable yields, or else the value itself.
func listOf(r *js.Run, v js.Value) arrayLike {
	if method := r.GetMethod(v, js.SymIterator); method != nil {
		if js.IsArray(v) && v.(*js.Object).IsPristine(js.ArrayPrototype) {
			return toArrayLike(r, r.NewArray(r.Iterators().Get(v).Collect(nil)))
		}
		v = r.NewArray(r.Iterators().From(r.Call(method, v)).Collect(nil))
	}
	return toArrayLike(r, v)
}

func (k *elementKind) viewOf(r *js.Run, b *arrayBuffer, start, length js.Value) view {
	v := view{b, toIndex(r, start, "Start offset %s is outside the bounds of the buffer"), toTheEnd}
	if v.offset%k.size != 0 {
		panic(r.RangeError("start offset of %s should be a multiple of %d", k.arrayName, k.size))
	}
	if !js.IsUndefined(length) {
		v.size = k.size * toIndex(r, length, invalidTypedLength)
	}
	b.checkAttached(r, "Construct")
	switch {
	case v.size != toTheEnd && !v.inBounds():
		panic(r.RangeError(invalidTypedLength, r.Show(length)))
	case v.size == toTheEnd && !b.resizable && len(b.bytes)%k.size != 0:
		panic(r.RangeError("byte length of %s should be a multiple of %d", k.arrayName, k.size))
	case !v.inBounds():
		panic(r.RangeError("Start offset %d is outside the bounds of the buffer", v.offset))
	case !b.resizable:
		v.size = len(v.bytes())
	}
	return v
}

func (a *typedArray) list() arrayLike { return arrayLike{a.object, a.length()} }

// copyFrom writes the list's elements from index at on. They must fit.
func (a *typedArray) copyFrom(r *js.Run, list arrayLike, at int) {
	if from, ok := list.Internal().(*typedArray); ok {
		switch {
		case from.kind == a.kind:
			moveBytes(r, a.bytes()[at*a.kind.size:], from.bytes())
			return
		case from.kind.isBigInt() != a.kind.isBigInt():
			panic(r.TypeError("Cannot mix BigInt and other types, use explicit conversions"))
		case from.buffer == a.buffer:
			list = from.clone(r).list()
		}
	}
	for i := range list.length {
		r.Work(1)
		a.SetElement(r, at+i, list.GetIndex(i))
	}
}

// clone returns a copy that is of no subclass.
func (a *typedArray) clone(r *js.Run) *typedArray {
	return newTypedArray(r, r.Intrinsic(a.kind.prototype), a.kind, wholeView(r, cloneBytes(r, a.bytes())))
}

// validTypedArray is ValidateTypedArray.
func validTypedArray(r *js.Run, v js.Value, method string) *typedArray {
	a, ok := js.InternalOf[*typedArray](v)
	if !ok {
		panic(r.TypeError("this is not a typed array."))
	}
	a.checkInBounds(r, method)
	return a
}

// typedArrayOfClass is TypedArrayCreateFromCtor.
func typedArrayOfClass(r *js.Run, class js.Value, args ...js.Value) *typedArray {
	made := validTypedArray(r, r.Construct(class, args, nil), "Construct")
	if len(args) == 1 && made.length() < r.ToInteger(args[0]) {
		panic(r.TypeError("Derived TypedArray constructor created an array which was too small"))
	}
	return made
}

// species is TypedArraySpeciesCreate.
func (a *typedArray) species(r *js.Run, args ...js.Value) *typedArray {
	made := typedArrayOfClass(r, a.object.SpeciesConstructor(a.kind.constructor), args...)
	if made.kind.isBigInt() != a.kind.isBigInt() {
		panic(r.TypeError("Content type mismatch"))
	}
	return made
}

func typedArrayFrom(r *js.Run, this js.Value, args js.Args) js.Value {
	if !js.IsConstructor(this) {
		panic(r.TypeError("%s is not a constructor", r.Show(this)))
	}
	mapper := newItemMapper(r, args)
	if s, ok := args.At(0).(*js.String); ok {
		// Bytes from atob come this way, and need no list of their characters.
		if units := s.Len(); !hasPairs(r, s) {
			return fillMapped(r, typedArrayOfClass(r, this, js.Integer(units)), units, mapper, func(i int) js.Value { return s.CharAt(i) })
		}
	}
	list := listOf(r, args.At(0))
	made := typedArrayOfClass(r, this, js.Integer(list.length))
	return fillMapped(r, made, list.length, mapper, list.GetIndex)
}

// hasPairs reports whether some character of s takes two units.
func hasPairs(r *js.Run, s *js.String) bool {
	text := s.Text()
	r.Work(len(text) / 16)
	for i := range len(text) {
		if text[i] >= 0xF0 {
			return true
		}
	}
	return false
}

func fillMapped(r *js.Run, a *typedArray, length int, mapper itemMapper, item func(i int) js.Value) js.Value {
	for i := range length {
		r.Work(1)
		a.SetElement(r, i, mapper.apply(r, item(i), i))
	}
	return a.object
}
