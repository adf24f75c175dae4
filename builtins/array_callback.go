package builtins

import "github.com/codemode/codemode/internal/js"

func arrayForEach(r *js.Run, a arrayLike, args js.Args) js.Value {
	each := visit{arrayLike: a, use: func(*visit, js.Value) {}}
	each.call(r, args.At(0), args.At(1))
	return js.Undefined
}

func arrayMap(r *js.Run, a arrayLike, args js.Args) js.Value {
	r.Callable(args.At(0))
	each := visit{arrayLike: a, out: speciesArray(r, a.Object, a.length), use: func(v *visit, answer js.Value) {
		v.out.PutIndex(v.index, answer)
	}}
	each.call(r, args.At(0), args.At(1))
	return each.out
}

func arrayFilter(r *js.Run, a arrayLike, args js.Args) js.Value {
	r.Callable(args.At(0))
	each := visit{arrayLike: a, out: speciesArray(r, a.Object, 0), loop: js.AnswersTrue, use: keepIfTrue}
	each.call(r, args.At(0), args.At(1))
	return each.out
}

func keepIfTrue(v *visit, answer js.Value) {
	if js.Truthy(answer) {
		v.out.PutIndex(v.count, v.element)
		v.count++
	}
}

func stopIfTrue(v *visit, answer js.Value)  { v.stopped = js.Truthy(answer) }
func stopIfFalse(v *visit, answer js.Value) { v.stopped = !js.Truthy(answer) }

// arrayTester makes some or every, which stop at the decisive answer.
func arrayTester(decisive bool) arrayNative {
	return func(r *js.Run, a arrayLike, args js.Args) js.Value {
		each := visit{arrayLike: a, use: stopIfFalse}
		if decisive {
			each.loop, each.use = js.AnswersTrue, stopIfTrue
		}
		each.call(r, args.At(0), args.At(1))
		return js.Bool(each.stopped == decisive)
	}
}

func arrayFinder(d direction, givesIndex bool) arrayNative {
	return func(r *js.Run, a arrayLike, args js.Args) js.Value {
		each := visit{arrayLike: a, direction: d, takesHoles: true, loop: js.AnswersTrue, use: stopIfTrue}
		each.call(r, args.At(0), args.At(1))
		if !each.stopped {
			each.element, each.index = js.Undefined, -1
		}
		if givesIndex {
			return js.Integer(each.index)
		}
		return each.element
	}
}

func arrayReducer(d direction) arrayNative {
	return func(r *js.Run, a arrayLike, args js.Args) js.Value {
		each := visit{arrayLike: a, direction: d, loop: js.AnswersLast, use: func(v *visit, total js.Value) { v.result = total }}
		if len(args) > 1 {
			each.result = args[1]
		}
		each.call(r, args.At(0), js.Undefined)
		if each.result == nil {
			panic(r.TypeError("Reduce of empty array with no initial value"))
		}
		return each.result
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
	each := visit{arrayLike: a, out: speciesArray(r, a.Object, 0), use: func(v *visit, answer js.Value) {
		v.count = addFlattened(v.run, v.out, v.count, answer, 1)
	}}
	each.call(r, args.At(0), args.At(1))
	return each.out
}

// flattenInto writes to flat from index count on, and returns the next index.
func (a arrayLike) flattenInto(r *js.Run, flat *js.Object, count, depth int) int {
	r.Stack().Descend()
	for i := range a.length {
		r.Work(1)
		if v, present := a.Element(i); present {
			count = addFlattened(r, flat, count, v, depth)
		}
	}
	r.Stack().Ascend()
	return count
}

func addFlattened(r *js.Run, flat *js.Object, count int, v js.Value, depth int) int {
	if depth > 0 && js.IsArray(v) {
		return toArrayLike(r, v).flattenInto(r, flat, count, depth-1)
	}
	flat.PutIndex(count, v)
	return count + 1
}
