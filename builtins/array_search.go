package builtins

import "github.com/codemode/codemode/internal/js"

func arrayAt(r *js.Run, a arrayLike, args js.Args) js.Value {
	if i, ok := a.position(r, args.At(0)); ok {
		return a.GetIndex(i)
	}
	return js.Undefined
}

// position converts an index that counts from the end if it is negative.
func (a arrayLike) position(r *js.Run, v js.Value) (i int, inRange bool) {
	if i = r.ToInteger(v); i < 0 {
		i += a.length
	}
	return i, i >= 0 && i < a.length
}

func arrayIncludes(r *js.Run, a arrayLike, args js.Args) js.Value {
	if a.length == 0 {
		return js.False
	}
	wanted, from := args.At(0), r.RelativeIndex(args.At(1), a.length, 0)
	if !js.IsUndefined(wanted) && !js.IsNaN(wanted) {
		if elements, ok := a.dense(); ok {
			return js.Bool(indexAmong(r, elements, from, wanted) >= 0)
		}
	}
	for i := from; i < a.length; i++ {
		if r.Work(1); js.SameValueZero(wanted, a.GetIndex(i)) {
			return js.True
		}
	}
	return js.False
}

func arrayIndexOf(r *js.Run, a arrayLike, args js.Args) js.Value {
	if a.length == 0 {
		return js.Integer(-1)
	}
	wanted, from := args.At(0), r.RelativeIndex(args.At(1), a.length, 0)
	if elements, ok := a.dense(); ok {
		return js.Integer(indexAmong(r, elements, from, wanted))
	}
	for i := from; i < a.length; i++ {
		if a.holds(r, i, wanted) {
			return js.Integer(i)
		}
	}
	return js.Integer(-1)
}

func arrayLastIndexOf(r *js.Run, a arrayLike, args js.Args) js.Value {
	from := a.length - 1
	if a.length > 0 && len(args) > 1 {
		i, _ := a.position(r, args[1])
		from = min(from, i)
	}
	for i := from; i >= 0; i-- {
		if a.holds(r, i, args.At(0)) {
			return js.Integer(i)
		}
	}
	return js.Integer(-1)
}

func (a arrayLike) holds(r *js.Run, i int, wanted js.Value) bool {
	r.Work(1)
	v, present := a.Element(i)
	return present && js.StrictEqual(wanted, v)
}

// indexAmong charges less than an operation for each element, as a comparison
// that needs no lookup takes a few nanoseconds.
func indexAmong(r *js.Run, elements []js.Value, from int, wanted js.Value) int {
	for i := from; i < len(elements); i++ {
		if i%4 == 0 {
			r.Work(1)
		}
		if v := elements[i]; v != nil && js.StrictEqual(wanted, v) {
			return i
		}
	}
	return -1
}
