package builtins

import "github.com/codemode/codemode/internal/js"

var arrayConstructor = js.NewIntrinsic()

func defineArray(lib *js.Library) {
	lib.DefineClass(arrayConstructor, js.Table{
		Name: "Array", Length: 1, Construct: constructArray,
		Call: func(r *js.Run, _ js.Value, args js.Args) js.Value { return constructArray(r, args, nil) },
		Rows: []js.Row{
			js.Method("isArray", 1, func(_ *js.Run, _ js.Value, args js.Args) js.Value { return js.Bool(js.IsArray(args.At(0))) }),
			js.Method("from", 1, arrayFrom),
			js.Method("fromAsync", 1, arrayFromAsync),
			js.Method("of", 0, arrayOf),
			js.Species(),
		},
	}, js.ArrayPrototype, js.Table{Rows: []js.Row{
		arrayMethod("at", 1, arrayAt),
		js.Method("concat", 1, arrayConcat),
		arrayMethod("copyWithin", 2, arrayCopyWithin),
		arrayMethod("fill", 1, arrayFill),
		arrayMethod("find", 1, arrayFinder(forwards, false)),
		arrayMethod("findIndex", 1, arrayFinder(forwards, true)),
		arrayMethod("findLast", 1, arrayFinder(backwards, false)),
		arrayMethod("findLastIndex", 1, arrayFinder(backwards, true)),
		arrayMethod("lastIndexOf", 1, arrayLastIndexOf),
		arrayMethod("pop", 0, arrayPop),
		arrayMethod("push", 1, arrayPush),
		arrayMethod("reverse", 0, arrayReverse),
		arrayMethod("shift", 0, arrayShift),
		arrayMethod("unshift", 1, arrayUnshift),
		arrayMethod("slice", 2, arraySlice),
		js.Method("sort", 1, arraySort),
		arrayMethod("splice", 2, arraySplice),
		arrayMethod("includes", 1, arrayIncludes),
		arrayMethod("indexOf", 1, arrayIndexOf),
		arrayMethod("join", 1, arrayJoin),
		js.Method("keys", 0, arrayIteratorOf(yieldKeys)),
		js.Method("entries", 0, arrayIteratorOf(yieldEntries)),
		js.Ref("values", js.ArrayValues),
		arrayMethod("forEach", 1, arrayForEach),
		arrayMethod("filter", 1, arrayFilter),
		arrayMethod("flat", 0, arrayFlat),
		arrayMethod("flatMap", 1, arrayFlatMap),
		arrayMethod("map", 1, arrayMap),
		arrayMethod("every", 1, arrayTester(false)),
		arrayMethod("some", 1, arrayTester(true)),
		arrayMethod("reduce", 1, arrayReducer(forwards)),
		arrayMethod("reduceRight", 1, arrayReducer(backwards)),
		arrayMethod("toReversed", 0, arrayToReversed),
		js.Method("toSorted", 1, arrayToSorted),
		arrayMethod("toSpliced", 2, arrayToSpliced),
		arrayMethod("with", 2, arrayWith),
		arrayMethod("toLocaleString", 0, arrayToLocaleString),
		js.Method("toString", 0, arrayToString),
		js.Ref(js.SymIterator, js.ArrayValues),
		js.Computed(js.SymUnscopables, arrayUnscopables),
	}})
	defineArrayIterator(lib)
	lib.Globals(js.Ref("Array", arrayConstructor))
}

// An arrayLike is the receiver of a method, with its length at the start.
type arrayLike struct {
	*js.Object
	length int
}

type arrayNative func(r *js.Run, a arrayLike, args js.Args) js.Value

func arrayMethod(name js.Key, length int, native arrayNative) js.Row {
	return js.Method(name, length, func(r *js.Run, this js.Value, args js.Args) js.Value {
		if js.IsNullish(this) {
			panic(r.TypeError("Array.prototype.%s called on null or undefined", name))
		}
		return native(r, toArrayLike(r, this), args)
	})
}

func toArrayLike(r *js.Run, v js.Value) arrayLike {
	o := r.ToObject(v)
	return arrayLike{o, o.Length()}
}

// dense is Dense, if converting the arguments has not changed the length.
func (a arrayLike) dense() ([]js.Value, bool) {
	elements, ok := a.Dense()
	return elements, ok && len(elements) == a.length
}

func setArrayLength(r *js.Run, o *js.Object, length int) {
	if elements, ok := o.Dense(); !ok || len(elements) != length {
		r.Set(o, "length", js.Integer(length))
	}
}

// chargeMove charges copying n elements in bulk.
func chargeMove(r *js.Run, n int) { r.Work(1 + n/16) }

// arrayOfLength is ArrayCreate. Room is made only for the elements that are
// sure to come, so that a sparse array costs what it holds.
func arrayOfLength(r *js.Run, length, expected int) *js.Object {
	if length <= expected {
		return r.NewArray(js.Make[js.Value](r, length))
	}
	return r.NewSparseArray(r.Intrinsic(js.ArrayPrototype), length)
}

// speciesArray is ArraySpeciesCreate.
func speciesArray(r *js.Run, like *js.Object, length int) *js.Object {
	elements, _ := like.Dense()
	if like.Class() != js.ClassArray || like.IsPristine(js.ArrayPrototype) {
		return arrayOfLength(r, length, len(elements))
	}
	class := r.Get(like, "constructor")
	if _, ok := class.(*js.Object); ok {
		if class = r.Get(class, js.SymSpecies); class == js.Null {
			class = js.Undefined
		}
	}
	if js.IsUndefined(class) || class == r.Intrinsic(arrayConstructor) {
		return arrayOfLength(r, length, len(elements))
	}
	return r.Construct(class, js.Args{js.Integer(length)}, nil)
}

func constructArray(r *js.Run, args js.Args, newTarget *js.Object) *js.Object {
	proto := r.PrototypeFor(newTarget, js.ArrayPrototype)
	if length, ok := js.AsNumber(args.At(0)); ok && len(args) == 1 {
		if length != float64(uint32(js.Int32(length))) {
			panic(r.RangeError("Invalid array length"))
		}
		return r.NewSparseArray(proto, int(length))
	}
	a := r.NewSparseArray(proto, 0)
	a.SetDense(append(js.Make[js.Value](r, len(args))[:0], args...))
	return a
}

func arrayUnscopables(r *js.Run) js.Value {
	names := r.NewObjectOf(nil)
	for _, name := range []js.Key{"at", "copyWithin", "entries", "fill", "find", "findIndex", "findLast", "findLastIndex",
		"flat", "flatMap", "includes", "keys", "toReversed", "toSorted", "toSpliced", "values"} {
		names.Put(name, js.True)
	}
	names.Close(js.Frozen)
	return names
}
