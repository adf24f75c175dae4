package builtins

import "github.com/codemode/codemode/internal/js"

// A direction is the order in which a method visits the elements.
type direction bool

const (
	forwards  direction = false
	backwards direction = true
)

// index returns where the nth visit goes.
func (d direction) index(n, length int) int {
	if d == backwards {
		return length - 1 - n
	}
	return n
}

// element is Run.Element, but a typed array that has shrunk has no holes.
func (a arrayLike) element(r *js.Run, i int) (js.Value, bool) {
	v, present := r.Element(a.Object, i)
	return v, present || a.Class() == js.ClassTypedArray
}

// visit calls the callback in args on each element that is present, and hands
// the element and the answer to use until that returns false.
func (a arrayLike) visit(r *js.Run, args js.Args, use func(i int, v, answer js.Value) bool) {
	callback, this := r.Callable(args.At(0)), args.At(1)
	for i := range a.length {
		r.Work(1)
		if v, ok := a.element(r, i); ok && !use(i, v, r.Call(callback, this, v, js.Integer(i), a.Object)) {
			return
		}
	}
}

func arrayForEach(r *js.Run, a arrayLike, args js.Args) js.Value {
	a.visit(r, args, func(int, js.Value, js.Value) bool { return true })
	return js.Undefined
}

func arrayMap(r *js.Run, a arrayLike, args js.Args) js.Value {
	r.Callable(args.At(0))
	mapped := speciesArray(r, a.Object, a.length)
	a.visit(r, args, func(i int, _, answer js.Value) bool {
		mapped.PutIndex(i, answer)
		return true
	})
	return mapped
}

func arrayFilter(r *js.Run, a arrayLike, args js.Args) js.Value {
	r.Callable(args.At(0))
	kept, count := speciesArray(r, a.Object, 0), 0
	a.visit(r, args, func(_ int, v, answer js.Value) bool {
		if js.Truthy(answer) {
			kept.PutIndex(count, v)
			count++
		}
		return true
	})
	return kept
}

// arrayTester makes some or every, which stop at the decisive answer.
func arrayTester(decisive bool) arrayNative {
	return func(r *js.Run, a arrayLike, args js.Args) js.Value {
		result := !decisive
		a.visit(r, args, func(_ int, _, answer js.Value) bool {
			result = js.Truthy(answer)
			return result != decisive
		})
		return js.Bool(result)
	}
}

func arrayFinder(d direction, givesIndex bool) arrayNative {
	return func(r *js.Run, a arrayLike, args js.Args) js.Value {
		test, this := r.Callable(args.At(0)), args.At(1)
		found, index := js.Undefined, -1
		for n := range a.length {
			r.Work(1)
			i := d.index(n, a.length)
			if v := r.GetIndex(a.Object, i); js.Truthy(r.Call(test, this, v, js.Integer(i), a.Object)) {
				found, index = v, i
				break
			}
		}
		if givesIndex {
			return js.Integer(index)
		}
		return found
	}
}

func arrayReducer(d direction) arrayNative {
	return func(r *js.Run, a arrayLike, args js.Args) js.Value {
		reduce := r.Callable(args.At(0))
		var total js.Value
		if len(args) > 1 {
			total = args[1]
		}
		for n := range a.length {
			r.Work(1)
			i := d.index(n, a.length)
			switch v, present := a.element(r, i); {
			case !present:
			case total == nil:
				total = v
			default:
				total = r.Call(reduce, js.Undefined, total, v, js.Integer(i), a.Object)
			}
		}
		if total == nil {
			panic(r.TypeError("Reduce of empty array with no initial value"))
		}
		return total
	}
}

func arrayFlat(r *js.Run, a arrayLike, args js.Args) js.Value {
	depth := 1
	if !js.IsUndefined(args.At(0)) {
		depth = r.ToInteger(args[0])
	}
	flat := speciesArray(r, a.Object, 0)
	a.flattenInto(r, flat, 0, depth)
	return flat
}

func arrayFlatMap(r *js.Run, a arrayLike, args js.Args) js.Value {
	r.Callable(args.At(0))
	flat, count := speciesArray(r, a.Object, 0), 0
	a.visit(r, args, func(_ int, _, answer js.Value) bool {
		count = addFlattened(r, flat, count, answer, 1)
		return true
	})
	return flat
}

// flattenInto writes to flat from index count on, and returns the next index.
func (a arrayLike) flattenInto(r *js.Run, flat *js.Object, count, depth int) int {
	r.Descend()
	for i := range a.length {
		r.Work(1)
		if v, present := r.Element(a.Object, i); present {
			count = addFlattened(r, flat, count, v, depth)
		}
	}
	r.Ascend()
	return count
}

func addFlattened(r *js.Run, flat *js.Object, count int, v js.Value, depth int) int {
	if depth > 0 && js.IsArray(v) {
		return toArrayLike(r, v).flattenInto(r, flat, count, depth-1)
	}
	flat.PutIndex(count, v)
	return count + 1
}
