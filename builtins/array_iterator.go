package builtins

import "github.com/codemode/codemode/internal/js"

var arrayIteratorPrototype = js.NewIntrinsic()

// A yielding is what an iterator over a collection gives.
type yielding uint8

const (
	yieldValues yielding = iota
	yieldKeys
	yieldEntries
)

func (y yielding) of(r *js.Run, key, value js.Value) js.Value {
	switch y {
	case yieldKeys:
		return key
	case yieldEntries:
		return r.ArrayOf(key, value)
	}
	return value
}

// steppingPrototype describes the prototype of the iterators whose state is an S.
func steppingPrototype[S js.Stepper](tag string, rows ...js.Row) js.Table {
	method := tag + ".prototype.next"
	next := func(r *js.Run, this js.Value, _ js.Args) js.Value {
		return r.Iterators().StepResult(receiver[S](r, this, method))
	}
	rows = append([]js.Row{js.Method("next", 0, next), js.Text(js.SymToStringTag, tag)}, rows...)
	return js.Table{Proto: js.IteratorPrototype, Rows: rows}
}

func defineArrayIterator(lib *js.Library) {
	lib.Define(js.ArrayValues, js.Table{Name: "values", Call: arrayIteratorOf(yieldValues)})
	lib.Define(arrayIteratorPrototype, steppingPrototype[*arrayIterator]("Array Iterator"))
}

type arrayIterator struct {
	array  *js.Object // nil at the end
	index  int
	yields yielding
}

func arrayIteratorOf(yields yielding) js.Native {
	return func(r *js.Run, this js.Value, _ js.Args) js.Value {
		r.Alloc(24)
		return r.NewInstance(r.Intrinsic(arrayIteratorPrototype), &arrayIterator{array: r.ToObject(this), yields: yields})
	}
}

func (*arrayIterator) Class() js.Class { return js.ClassIterator }

func (it *arrayIterator) Step(r *js.Run) (js.Value, bool) {
	array, i := it.array, it.index
	if array == nil || i >= iteratedLength(r, array) {
		it.array = nil
		return js.Undefined, false
	}
	it.index++
	if it.yields == yieldKeys {
		return js.Integer(i), true
	}
	return it.yields.of(r, js.Integer(i), array.GetIndex(i)), true
}

func iteratedLength(r *js.Run, o *js.Object) int {
	if o.Class() == js.ClassTypedArray {
		return validTypedArray(r, o, "Array Iterator.prototype.next").length()
	}
	return o.Length()
}
