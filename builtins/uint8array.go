package builtins

import (
	"math"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/numtext"
)

var (
	byteArrayConstructor = js.NewIntrinsic()
	byteArrayPrototype   = js.NewIntrinsic()
)

// A byteArray is the state of a Uint8Array.
type byteArray struct {
	bytes  []byte
	offset int // within the array that it is a view of
}

func (*byteArray) Class() js.Class { return js.ClassUint8Array }

// OwnProperty implements js.Exotic.
func (a *byteArray) OwnProperty(_ *js.Run, key js.Key) (js.Property, bool) {
	if i, ok := key.Index(); ok && i < len(a.bytes) {
		return js.Property{Value: js.Integer(int(a.bytes[i])), Flags: js.Plain}, true
	}
	return js.Property{}, false
}

// OwnKeys implements js.Exotic.
func (a *byteArray) OwnKeys(r *js.Run) []js.Key {
	keys := js.Make[js.Key](r, len(a.bytes))
	for i := range keys {
		r.Work(2)
		r.Alloc(8)
		keys[i] = js.IndexKey(i)
	}
	return keys
}

// SetOwn implements js.Exotic. A write to a number that is no index is lost.
func (a *byteArray) SetOwn(r *js.Run, key js.Key, v js.Value) bool {
	i, isIndex := key.Index()
	if !isIndex && (len(key) > 32 || numtext.Format(numtext.Parse(string(key))) != string(key)) {
		return false
	}
	if c := byte(r.ToInt32(v)); isIndex && i < len(a.bytes) {
		a.bytes[i] = c
	}
	return true
}

func (a *byteArray) describe(d *describer) {
	d.text("Uint8Array(" + string(js.IndexKey(len(a.bytes))) + ") [")
	for i := 0; i < len(a.bytes) && !d.full(); i++ {
		if i > 0 {
			d.text(",")
		}
		d.value(js.Integer(int(a.bytes[i])))
	}
	d.text("]")
}

func defineUint8Array(lib *js.Library) {
	size := js.Constant("BYTES_PER_ELEMENT", js.Integer(1))
	length := func(a *byteArray) int { return len(a.bytes) }
	rows := []js.Row{
		size,
		byteArrayGetter("length", length),
		byteArrayGetter("byteLength", length),
		byteArrayGetter("byteOffset", func(a *byteArray) int { return a.offset }),
		js.Getter("buffer", func(r *js.Run, _ js.Value, _ js.Args) js.Value {
			panic(r.Refuse(js.TypeErrorPrototype, diag.Errorf(diag.UnsupportedSyntax, "A Uint8Array has no buffer here").
				WithHint("Use the Uint8Array itself, or its subarray(start, end).")))
		}),
		js.Method("set", 1, byteArraySet),
		js.Method("subarray", 2, byteArraySubarray),
		js.Method("slice", 2, func(r *js.Run, this js.Value, args js.Args) js.Value {
			return byteArrayOf(r, nil, byteArraySubarray(r, this, args))
		}),
		js.Method("sort", 1, func(r *js.Run, this js.Value, args js.Args) js.Value {
			byteArraySet(r, this, js.Args{byteArrayToSorted(r, this, args)})
			return this
		}),
		js.Method("toSorted", 1, byteArrayToSorted),
		byteArrayMaker("filter", 1, arrayFilter),
		byteArrayMaker("map", 1, arrayMap),
		byteArrayMaker("toReversed", 0, arrayToReversed),
		byteArrayMaker("with", 2, arrayWith),
		js.Ref(js.SymIterator, js.ArrayValues),
		js.Text(js.SymToStringTag, "Uint8Array"),
	}
	for _, name := range []js.Key{"at", "copyWithin", "entries", "every", "fill", "find", "findIndex", "findLast", "findLastIndex", "forEach",
		"includes", "indexOf", "join", "keys", "lastIndexOf", "reduce", "reduceRight", "reverse", "some", "toLocaleString", "toString", "values"} {
		rows = append(rows, js.Computed(name, func(r *js.Run) js.Value { return r.Get(r.Intrinsic(js.ArrayPrototype), name) }))
	}
	lib.DefineClass(byteArrayConstructor, js.Table{Name: "Uint8Array", Length: 3, Construct: constructByteArray, Rows: []js.Row{
		size,
		js.Method("from", 1, func(r *js.Run, _ js.Value, args js.Args) js.Value {
			return byteArrayOf(r, nil, arrayFrom(r, js.Undefined, args))
		}),
		js.Method("of", 0, func(r *js.Run, _ js.Value, args js.Args) js.Value {
			return byteArrayOf(r, nil, arrayOf(r, js.Undefined, args))
		}),
	}}, byteArrayPrototype, js.Table{Rows: rows})
	lib.StandardGlobals(js.Ref("Uint8Array", byteArrayConstructor))
}

// newByteArray keeps the bytes, for which the caller has charged.
func newByteArray(r *js.Run, newTarget *js.Object, a byteArray) *js.Object {
	r.Alloc(32)
	return r.NewInstance(r.PrototypeFor(newTarget, byteArrayPrototype), &a)
}

func constructByteArray(r *js.Run, args js.Args, newTarget *js.Object) *js.Object {
	source, isObject := args.At(0).(*js.Object)
	switch {
	case !isObject:
		return newByteArray(r, newTarget, byteArray{bytes: zeroBytes(r, r.ToInteger(args.At(0)))})
	case source.Class() != js.ClassUint8Array && r.GetMethod(source, js.SymIterator) != nil:
		source = r.NewArray(r.GetIterator(source).Collect(nil))
	}
	return byteArrayOf(r, newTarget, source)
}

func zeroBytes(r *js.Run, length int) []byte {
	if length < 0 || length > math.MaxUint32 {
		panic(r.RangeError("Invalid typed array length: %d", length))
	}
	return js.Make[byte](r, length)
}

func byteArrayOf(r *js.Run, newTarget *js.Object, source js.Value) *js.Object {
	list := toArrayLike(r, source)
	bytes := zeroBytes(r, list.length)
	copyBytes(r, bytes, list)
	return newByteArray(r, newTarget, byteArray{bytes: bytes})
}

func copyBytes(r *js.Run, bytes []byte, source arrayLike) {
	if other, ok := source.Internal().(*byteArray); ok {
		r.Scan(len(other.bytes) / 4)
		copy(bytes, other.bytes)
		return
	}
	for i := range source.length {
		r.Work(1)
		bytes[i] = byte(r.ToInt32(r.GetIndex(source.Object, i)))
	}
}

func byteArrayGetter(name js.Key, get func(*byteArray) int) js.Row {
	method := "Uint8Array.prototype." + string(name)
	return js.Getter(name, func(r *js.Run, this js.Value, _ js.Args) js.Value {
		return js.Integer(get(receiver[*byteArray](r, this, method)))
	})
}

// byteArrayMaker is a method of arrays whose result becomes bytes again.
func byteArrayMaker(name js.Key, length int, native arrayNative) js.Row {
	method := "Uint8Array.prototype." + string(name)
	return js.Method(name, length, func(r *js.Run, this js.Value, args js.Args) js.Value {
		receiver[*byteArray](r, this, method)
		return byteArrayOf(r, nil, native(r, toArrayLike(r, this), args))
	})
}

func byteArraySet(r *js.Run, this js.Value, args js.Args) js.Value {
	a, at := receiver[*byteArray](r, this, "Uint8Array.prototype.set"), r.ToInteger(args.At(1))
	source := toArrayLike(r, args.At(0))
	if at < 0 || at+source.length > len(a.bytes) {
		panic(r.RangeError("offset is out of bounds"))
	}
	copyBytes(r, a.bytes[at:], source)
	return js.Undefined
}

func byteArraySubarray(r *js.Run, this js.Value, args js.Args) js.Value {
	a := receiver[*byteArray](r, this, "Uint8Array.prototype.subarray")
	from := r.RelativeIndex(args.At(0), len(a.bytes), 0)
	to := max(r.RelativeIndex(args.At(1), len(a.bytes), len(a.bytes)), from)
	return newByteArray(r, nil, byteArray{a.bytes[from:to], a.offset + from})
}

func byteArrayToSorted(r *js.Run, this js.Value, args js.Args) js.Value {
	compare := sortComparator(r, args.At(0))
	a := receiver[*byteArray](r, this, "Uint8Array.prototype.toSorted")
	sorted := zeroBytes(r, len(a.bytes))
	copy(sorted, a.bytes)
	timSort(r, sorted, func(x, y byte) bool {
		if r.Work(1); compare == nil {
			return x < y
		}
		return r.ToNumber(r.Call(compare, js.Undefined, js.Integer(int(x)), js.Integer(int(y)))) < 0
	})
	return newByteArray(r, nil, byteArray{bytes: sorted})
}
