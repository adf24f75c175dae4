package builtins

import "github.com/codemode/codemode/internal/js"

type typedArrayNative func(r *js.Run, a *typedArray, args js.Args) js.Value

func typedArrayRows() []js.Row {
	const class = "%TypedArray%"
	own := func(name js.Key, length int, native typedArrayNative) js.Row {
		qualified := class + ".prototype." + string(name)
		return js.Method(name, length, func(r *js.Run, this js.Value, args js.Args) js.Value {
			return native(r, validTypedArray(r, this, qualified), args)
		})
	}
	asArray := func(name js.Key, length int, native arrayNative) js.Row {
		return own(name, length, func(r *js.Run, a *typedArray, args js.Args) js.Value { return native(r, a.list(), args) })
	}
	iterator := func(name js.Key, yields yielding) js.Row {
		return own(name, 0, func(r *js.Run, a *typedArray, _ js.Args) js.Value { return arrayIteratorOf(yields)(r, a.object, nil) })
	}
	return []js.Row{
		getter(class, "buffer", func(r *js.Run, a *typedArray) js.Value { return a.buffer.value(r) }),
		getter(class, "byteLength", func(_ *js.Run, a *typedArray) js.Value { return js.Integer(len(a.bytes())) }),
		getter(class, "byteOffset", typedArrayOffset),
		getter(class, "length", func(_ *js.Run, a *typedArray) js.Value { return js.Integer(a.length()) }),
		iterator("entries", yieldEntries),
		iterator("keys", yieldKeys),
		iterator("values", yieldValues),
		asArray("at", 1, arrayAt),
		own("copyWithin", 2, typedArrayCopyWithin),
		asArray("every", 1, arrayTester(false)),
		own("fill", 1, typedArrayFill),
		asArray("find", 1, arrayFinder(forwards, false)),
		asArray("findIndex", 1, arrayFinder(forwards, true)),
		asArray("findLast", 1, arrayFinder(backwards, false)),
		asArray("findLastIndex", 1, arrayFinder(backwards, true)),
		asArray("includes", 1, arrayIncludes),
		asArray("indexOf", 1, arrayIndexOf),
		asArray("join", 1, arrayJoin),
		asArray("lastIndexOf", 1, arrayLastIndexOf),
		own("reverse", 0, typedArrayReverse),
		method(class, "set", 1, typedArraySet),
		own("slice", 2, typedArraySlice),
		asArray("some", 1, arrayTester(true)),
		own("sort", 1, typedArraySort),
		method(class, "subarray", 2, typedArraySubarray),
		own("toReversed", 0, func(r *js.Run, a *typedArray, _ js.Args) js.Value { return typedArrayReverse(r, a.clone(r), nil) }),
		own("toSorted", 1, func(r *js.Run, a *typedArray, args js.Args) js.Value { return typedArraySort(r, a.clone(r), args) }),
		own("with", 2, typedArrayWith),
		own("filter", 1, typedArrayFilter),
		asArray("forEach", 1, arrayForEach),
		own("map", 1, typedArrayMap),
		asArray("reduce", 1, arrayReducer(forwards)),
		asArray("reduceRight", 1, arrayReducer(backwards)),
		asArray("toLocaleString", 0, arrayToLocaleString),
		alias("toString", js.ArrayPrototype, "toString"),
		js.Getter(js.SymToStringTag, func(r *js.Run, this js.Value, _ js.Args) js.Value {
			if a, ok := js.InternalOf[*typedArray](this); ok {
				return r.Shared(a.kind.arrayName)
			}
			return js.Undefined
		}),
		alias(js.SymIterator, typedArrayPrototype, "values"),
	}
}

// alias is the row of a function that the holder has under another name.
func alias(name js.Key, holder js.Intrinsic, original js.Key) js.Row {
	return js.Computed(name, func(r *js.Run) js.Value { return r.Get(r.Intrinsic(holder), original) })
}

func typedArrayOffset(_ *js.Run, a *typedArray) js.Value {
	if !a.inBounds() {
		return js.Integer(0)
	}
	return js.Integer(a.offset)
}

// span returns the bytes of the elements from one index up to another, as far
// as the array still has them.
func (a *typedArray) span(from, to int) []byte {
	return clipped(a.bytes(), from*a.kind.size, to*a.kind.size)
}

func typedArrayCopyWithin(r *js.Run, a *typedArray, args js.Args) js.Value {
	length := a.length()
	at := r.RelativeIndex(args.At(0), length, 0)
	from, to := relativeRange(r, args.From(1), length)
	if from < to && at < length {
		a.checkInBounds(r, "%TypedArray%.prototype.copyWithin")
		moveBytes(r, a.span(at, length), a.span(from, to))
	}
	return a.object
}

func typedArrayFill(r *js.Run, a *typedArray, args js.Args) js.Value {
	length, pattern := a.length(), make([]byte, a.kind.size)
	storeBits(pattern, a.kind.bitsOf(r, args.At(0)))
	from, to := relativeRange(r, args.From(1), length)
	a.checkInBounds(r, "%TypedArray%.prototype.fill")
	fillBytes(r, a.span(from, to), pattern)
	return a.object
}

// fillBytes repeats a pattern, which must not be empty.
func fillBytes(r *js.Run, bytes, pattern []byte) {
	for done := moveBytes(r, bytes, pattern); done < len(bytes); {
		done += moveBytes(r, bytes[done:], bytes[:done])
	}
}

func typedArrayReverse(r *js.Run, a *typedArray, _ js.Args) js.Value {
	for i, j := 0, a.length()-1; i < j; i, j = i+1, j-1 {
		r.Work(1)
		low, high := a.cell(i), a.cell(j)
		bits := loadBits(low)
		copy(low, high)
		storeBits(high, bits)
	}
	return a.object
}

func typedArraySet(r *js.Run, a *typedArray, args js.Args) js.Value {
	const name = "%TypedArray%.prototype.set"
	at := r.ToInteger(args.At(1))
	if at < 0 {
		panic(r.RangeError("offset is out of bounds"))
	}
	a.checkInBounds(r, name)
	length := a.length()
	var source arrayLike
	if from, ok := js.InternalOf[*typedArray](args.At(0)); ok {
		from.checkInBounds(r, name)
		source = from.list()
	} else {
		source = toArrayLike(r, args.At(0))
	}
	if at+source.length > length {
		panic(r.RangeError("offset is out of bounds"))
	}
	a.copyFrom(r, source, at)
	return js.Undefined
}

func typedArraySlice(r *js.Run, a *typedArray, args js.Args) js.Value {
	from, to := relativeRange(r, args, a.length())
	made := a.species(r, js.Integer(to-from))
	if from < to {
		a.checkInBounds(r, "%TypedArray%.prototype.slice")
	}
	if made.kind == a.kind && made.buffer != a.buffer {
		moveBytes(r, made.bytes(), a.span(from, to))
		return made.object
	}
	for i := from; i < min(to, a.length()); i++ {
		r.Work(1)
		made.SetElement(r, i-from, a.object.GetIndex(i))
	}
	return made.object
}

func typedArraySubarray(r *js.Run, a *typedArray, args js.Args) js.Value {
	from, to := relativeRange(r, args, a.length())
	buffer, offset := a.buffer.value(r), js.Integer(a.offset+from*a.kind.size)
	if a.size == toTheEnd && js.IsUndefined(args.At(1)) {
		return a.species(r, buffer, offset).object
	}
	return a.species(r, buffer, offset, js.Integer(to-from)).object
}

func typedArraySort(r *js.Run, a *typedArray, args js.Args) js.Value {
	compare, kind := sortComparator(r, args.At(0)), a.kind
	elements := js.Make[uint64](r, a.length())
	for i := range elements {
		r.Work(1)
		elements[i] = loadBits(a.cell(i))
	}
	timSort(r, elements, func(x, y uint64) bool {
		r.Work(1)
		if compare == nil {
			return kind.rank(x) < kind.rank(y)
		}
		return r.ToNumber(r.Call(compare, js.Undefined, kind.valueOf(r, x), kind.valueOf(r, y))) < 0
	})
	for i, bits := range elements {
		storeBits(a.cell(i), bits)
	}
	return a.object
}

func typedArrayWith(r *js.Run, a *typedArray, args js.Args) js.Value {
	list := a.list()
	at, _ := list.position(r, args.At(0))
	bits := a.kind.bitsOf(r, args.At(1))
	if a.cell(at) == nil {
		panic(r.RangeError("Invalid typed array index"))
	}
	made := a.kind.zeros(r, r.Intrinsic(a.kind.prototype), list.length)
	moveBytes(r, made.bytes(), a.bytes())
	storeBits(made.cell(at), bits)
	return made.object
}

func typedArrayFilter(r *js.Run, a *typedArray, args js.Args) js.Value {
	kept := toArrayLike(r, arrayFilter(r, a.list(), args))
	made := a.species(r, js.Integer(kept.length))
	made.copyFrom(r, kept, 0)
	return made.object
}

func typedArrayMap(r *js.Run, a *typedArray, args js.Args) js.Value {
	r.Callable(args.At(0))
	list := a.list()
	made := a.species(r, js.Integer(list.length))
	each := visit{arrayLike: list, use: func(v *visit, answer js.Value) { made.SetElement(r, v.index, answer) }}
	each.call(r, args.At(0), args.At(1))
	return made.object
}
