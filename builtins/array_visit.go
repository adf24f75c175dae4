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

// A visit is the calls that a method makes of its callback, one for each element.
type visit struct {
	arrayLike
	direction  direction
	takesHoles bool
	// loop is js.AnswersLast if result is the callback's first argument, and
	// js.AnswersTrue if use ignores false.
	loop js.Loop
	// use takes the callback's answer for the element at index.
	use func(v *visit, answer js.Value)

	// These are for use to keep. To set stopped ends the visit.
	result  js.Value
	out     *js.Object
	count   int
	stopped bool

	run     *js.Run
	visited int
	index   int
	element js.Value
}

// spareVisits saves an allocation, which is felt if the array is short.
var spareVisits = js.NewLocal[[]*visit]()

// call makes the visit, and leaves it as it ends.
func (v *visit) call(r *js.Run, callback, this js.Value) {
	f, spares := r.Callable(callback), spareVisits.Of(r)
	var active *visit
	if last := len(*spares) - 1; last >= 0 {
		active, *spares = (*spares)[last], (*spares)[:last]
	} else {
		r.Alloc(128)
		active = new(visit)
	}
	*active = *v
	active.run = r
	f.CallEach(this, active)
	*v, *active = *active, visit{}
	*spares = append(*spares, active)
}

// Next implements js.Turns.
func (v *visit) Next() js.Value {
	for !v.stopped && v.visited < v.length {
		v.run.Work(1)
		v.index = v.direction.index(v.visited, v.length)
		v.visited++
		// A typed array that has shrunk has no holes.
		element, present := v.Element(v.index)
		v.element = element
		switch {
		case !present && !v.takesHoles && v.Class() != js.ClassTypedArray:
		case v.loop != js.AnswersLast:
			return element
		case v.result != nil:
			return v.result
		default:
			v.result = element
		}
	}
	return nil
}

// Argument implements js.Turns.
func (v *visit) Argument(i int) js.Value {
	if v.loop == js.AnswersLast {
		i--
	}
	switch i {
	case 0:
		return v.element
	case 1:
		return js.Integer(v.index)
	case 2:
		return v.Object
	}
	return nil
}

// Answer implements js.Turns.
func (v *visit) Answer(answer js.Value) { v.use(v, answer) }

// Loop implements js.Turns.
func (v *visit) Loop() js.Loop { return v.loop }
