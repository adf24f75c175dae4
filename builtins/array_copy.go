package builtins

import "github.com/codemode/codemode/internal/js"

func arraySlice(r *js.Run, a arrayLike, args js.Args) js.Value {
	start := r.RelativeIndex(args.At(0), a.length, 0)
	return a.slice(r, start, max(r.RelativeIndex(args.At(1), a.length, a.length)-start, 0))
}

func (a arrayLike) slice(r *js.Run, start, count int) *js.Object {
	part := speciesArray(r, a.Object, count)
	a.copyTo(r, part, 0, start, count)
	setArrayLength(r, part, count)
	return part
}

// copyTo defines count elements on target, from index at on. Holes stay holes.
func (a arrayLike) copyTo(r *js.Run, target *js.Object, at, start, count int) {
	if elements, ok := a.dense(); ok && target != a.Object {
		if room, ok := target.Dense(); ok && at <= len(room) {
			chargeMove(r, count)
			room = js.Grow(r, room, max(at+count-len(room), 0))
			js.AppendAll(r, room[:at], elements[start:start+count])
			target.SetDense(room[:max(len(room), at+count)])
			return
		}
	}
	for i := range count {
		r.Work(1)
		if v, present := a.Element(start + i); present {
			target.PutIndex(at+i, v)
		}
	}
}

func arrayConcat(r *js.Run, this js.Value, args js.Args) js.Value {
	first := r.ToObject(this)
	all, length := speciesArray(r, first, 0), 0
	if elements, ok := all.Dense(); ok {
		all.SetDense(js.Grow(r, elements, denseLength(first)+denseLength(args.At(0))+len(args)))
	}
	add := func(v js.Value) {
		if r.Work(1); !isSpreadable(r, v) {
			all.PutIndex(length, v)
			length++
			return
		}
		part := toArrayLike(r, v)
		checkArrayLikeLength(r, length+part.length)
		part.copyTo(r, all, length, 0, part.length)
		length += part.length
	}
	add(first)
	for _, v := range args {
		add(v)
	}
	setArrayLength(r, all, length)
	return all
}

func denseLength(v js.Value) int {
	if o, ok := v.(*js.Object); ok {
		elements, _ := o.Dense()
		return len(elements)
	}
	return 0
}

func isSpreadable(r *js.Run, v js.Value) bool {
	o, ok := v.(*js.Object)
	if ok && !o.IsPristine(js.ArrayPrototype) {
		if flag := r.Get(o, js.SymIsConcatSpreadable); !js.IsUndefined(flag) {
			return js.Truthy(flag)
		}
	}
	return js.IsArray(v)
}

// tabulate returns the plain array, with no holes, of element(0), element(1)…
func tabulate(r *js.Run, length int, element func(i int) js.Value) js.Value {
	a := arrayOfLength(r, length, longestPresized)
	for i := range length {
		r.Work(1)
		a.PutIndex(i, element(i))
	}
	return a
}

func arrayToReversed(r *js.Run, a arrayLike, _ js.Args) js.Value {
	return tabulate(r, a.length, func(i int) js.Value { return a.GetIndex(a.length - 1 - i) })
}

func arrayToSpliced(r *js.Run, a arrayLike, args js.Args) js.Value {
	start, count, items := a.spliceArguments(r, args)
	return tabulate(r, a.length-count+len(items), func(i int) js.Value {
		switch {
		case i < start:
			return a.GetIndex(i)
		case i < start+len(items):
			return items[i-start]
		}
		return a.GetIndex(i - len(items) + count)
	})
}

func arrayWith(r *js.Run, a arrayLike, args js.Args) js.Value {
	at, ok := a.position(r, args.At(0))
	if !ok {
		panic(r.RangeError("Invalid index : %s", r.Show(args.At(0))))
	}
	return tabulate(r, a.length, func(i int) js.Value {
		if i == at {
			return args.At(1)
		}
		return a.GetIndex(i)
	})
}
