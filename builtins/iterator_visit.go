package builtins

import "github.com/codemode/codemode/internal/js"

// An iteratorVisit is the calls of a method that goes on until an answer stops it.
type iteratorVisit struct {
	*iteratorCall
	// loop is js.AnswersLast if total is the callback's first argument.
	loop           js.Loop
	stops          func(answer js.Value) bool
	element, total js.Value
	stopped        bool
}

// call makes the calls, and closes the iterator.
func (v *iteratorVisit) call() *iteratorVisit {
	v.Guard()
	v.callback.CallEach(js.Undefined, v)
	v.Close()
	return v
}

// Next implements js.Turns.
func (v *iteratorVisit) Next() js.Value {
	for !v.stopped {
		element, ok := v.Step()
		v.element = element
		v.count++
		switch {
		case !ok:
			return nil
		case v.loop != js.AnswersLast:
			return element
		case v.total != nil:
			return v.total
		}
		v.total = element
	}
	return nil
}

// Argument implements js.Turns.
func (v *iteratorVisit) Argument(i int) js.Value {
	if v.loop == js.AnswersLast {
		i--
	}
	switch i {
	case 0:
		return v.element
	case 1:
		return js.Integer(v.count - 1)
	}
	return nil
}

// Answer implements js.Turns.
func (v *iteratorVisit) Answer(answer js.Value) {
	v.total = answer
	v.stopped = v.stops != nil && v.stops(answer)
}

// Loop implements js.Turns.
func (v *iteratorVisit) Loop() js.Loop { return v.loop }

func iteratorForEach(_ *js.Run, it *iteratorCall, _ js.Args) js.Value {
	(&iteratorVisit{iteratorCall: it}).call()
	return js.Undefined
}

func iteratorSome(_ *js.Run, it *iteratorCall, _ js.Args) js.Value {
	return js.Bool((&iteratorVisit{iteratorCall: it, loop: js.AnswersTrue, stops: js.Truthy}).call().stopped)
}

func iteratorEvery(_ *js.Run, it *iteratorCall, _ js.Args) js.Value {
	isFalse := func(answer js.Value) bool { return !js.Truthy(answer) }
	return js.Bool(!(&iteratorVisit{iteratorCall: it, stops: isFalse}).call().stopped)
}

func iteratorFind(_ *js.Run, it *iteratorCall, _ js.Args) js.Value {
	return (&iteratorVisit{iteratorCall: it, loop: js.AnswersTrue, stops: js.Truthy}).call().element
}

func iteratorReduce(r *js.Run, it *iteratorCall, args js.Args) js.Value {
	v := &iteratorVisit{iteratorCall: it, loop: js.AnswersLast}
	if len(args) > 1 {
		v.total = args[1]
	}
	if v.call().total == nil {
		panic(r.TypeError("Reduce of a done iterator with no initial value"))
	}
	return v.total
}
