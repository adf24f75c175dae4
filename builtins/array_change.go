package builtins

import (
	"slices"

	"github.com/codemode/codemode/internal/js"
)

func arrayPush(r *js.Run, a arrayLike, args js.Args) js.Value {
	if elements, ok := a.Dense(); ok {
		chargeMove(r, len(args))
		a.SetDense(append(js.Grow(r, elements, len(args)), args...))
		return js.Integer(a.length + len(args))
	}
	return js.Integer(a.replace(r, a.length, 0, args))
}

func arrayUnshift(r *js.Run, a arrayLike, args js.Args) js.Value {
	return js.Integer(a.replace(r, 0, 0, args))
}

func arrayPop(r *js.Run, a arrayLike, _ js.Args) js.Value { return a.remove(r, a.length-1) }

func arrayShift(r *js.Run, a arrayLike, _ js.Args) js.Value { return a.remove(r, 0) }

func (a arrayLike) remove(r *js.Run, i int) js.Value {
	if a.length == 0 {
		setArrayLength(r, a.Object, 0)
		return js.Undefined
	}
	v := a.GetIndex(i)
	a.replace(r, i, 1, nil)
	return v
}

// spliceArguments converts the arguments that splice and toSpliced share.
func (a arrayLike) spliceArguments(r *js.Run, args js.Args) (start, count int, items js.Args) {
	start = r.RelativeIndex(args.At(0), a.length, 0)
	switch {
	case len(args) == 1:
		count = a.length - start
	case len(args) > 1:
		count = min(max(r.ToInteger(args[1]), 0), a.length-start)
	}
	checkArrayLikeLength(r, a.length-count+len(args.From(2)))
	return start, count, args.From(2)
}

func checkArrayLikeLength(r *js.Run, length int) {
	if length > js.MaxSafeInteger {
		panic(r.TypeError("Invalid array length"))
	}
}

func arraySplice(r *js.Run, a arrayLike, args js.Args) js.Value {
	start, count, items := a.spliceArguments(r, args)
	removed := a.slice(r, start, count)
	a.replace(r, start, count, items)
	return removed
}

// replace puts the items in place of count elements, and returns the new length.
func (a arrayLike) replace(r *js.Run, start, count int, items []js.Value) int {
	length := a.length - count + len(items)
	if elements, ok := a.dense(); ok {
		a.SetDense(replaceDense(r, elements, start, count, items))
		return length
	}
	checkArrayLikeLength(r, length)
	if len(items) != count {
		a.move(r, start+count, start+len(items), a.length-start-count, direction(len(items) > count))
	}
	for i := a.length - 1; i >= length; i-- {
		a.store(r, i, nil, false)
	}
	for i, v := range items {
		a.store(r, start+i, v, true)
	}
	setArrayLength(r, a.Object, length)
	return length
}

// replaceDense moves the shorter side where it can, so that shift takes
// constant time.
func replaceDense(r *js.Run, elements []js.Value, start, count int, items []js.Value) []js.Value {
	after, gap := len(elements)-start-count, count-len(items)
	chargeMove(r, count+len(items))
	switch {
	case gap > 0 && start < after:
		chargeMove(r, start)
		copy(elements[gap:], elements[:start])
		clear(elements[:gap])
		elements = elements[gap:]
	case gap != 0:
		chargeMove(r, after)
		old := js.Grow(r, elements, max(-gap, 0))
		elements = old[:len(old)-gap]
		copy(elements[start+len(items):], old[start+count:])
		clear(old[min(len(elements), len(old)):])
	}
	copy(elements[start:], items)
	return elements
}

// store sets an element, or deletes it if it is to be absent.
func (a arrayLike) store(r *js.Run, i int, v js.Value, present bool) {
	if r.Work(1); present {
		a.SetIndex(i, v)
		return
	}
	r.Work(2)
	a.Delete(js.IndexKey(i))
}

func (a arrayLike) move(r *js.Run, from, to, count int, d direction) {
	for n := range count {
		i := d.index(n, count)
		v, present := a.Element(from + i)
		a.store(r, to+i, v, present)
	}
}

func arrayCopyWithin(r *js.Run, a arrayLike, args js.Args) js.Value {
	to := r.RelativeIndex(args.At(0), a.length, 0)
	from := r.RelativeIndex(args.At(1), a.length, 0)
	count := min(r.RelativeIndex(args.At(2), a.length, a.length)-from, a.length-to)
	if elements, dense := a.dense(); dense && count > 0 {
		chargeMove(r, count)
		copy(elements[to:], elements[from:from+count])
	} else {
		a.move(r, from, to, count, from < to && to < from+count)
	}
	return a.Object
}

func arrayFill(r *js.Run, a arrayLike, args js.Args) js.Value {
	from := r.RelativeIndex(args.At(1), a.length, 0)
	to := max(r.RelativeIndex(args.At(2), a.length, a.length), from)
	elements, dense := a.dense()
	if !dense && to-from == a.length && a.isSparseOnly() {
		elements, dense = js.Make[js.Value](r, a.length), true
		a.SetDense(elements)
	}
	if !dense {
		for i := from; i < to; i++ {
			a.store(r, i, args.At(0), true)
		}
		return a.Object
	}
	for i, v := from, args.At(0); i < to; i++ {
		if i%8 == 0 {
			r.Work(1)
		}
		elements[i] = v
	}
	return a.Object
}

// isSparseOnly reports whether all that keeps the array from being dense is
// the holes at its end, as with new Array(n).
func (a arrayLike) isSparseOnly() bool {
	return a.Class() == js.ClassArray && a.IsPristine(js.ArrayPrototype) && a.IsExtensible() && a.Length() == a.length
}

func arrayReverse(r *js.Run, a arrayLike, _ js.Args) js.Value {
	if elements, ok := a.Dense(); ok {
		r.Work(len(elements) / 8)
		slices.Reverse(elements)
		return a.Object
	}
	for low, high := 0, a.length-1; low < high; low, high = low+1, high-1 {
		first, hasFirst := a.Element(low)
		last, hasLast := a.Element(high)
		if r.Work(1); hasFirst || hasLast {
			a.store(r, low, last, hasLast)
			a.store(r, high, first, hasFirst)
		}
	}
	return a.Object
}
