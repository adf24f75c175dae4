package rt

import "github.com/codemode/codemode/internal/js"

// Generator is the internal state of a generator object.
type Generator struct {
	body     *coroutine   // nil once it has finished
	delegate *js.Iterator // during yield*
	running  bool
}

// Class implements js.Internal.
func (*Generator) Class() js.Class { return js.ClassIterator }

// Step implements js.Stepper.
func (g *Generator) Step(r *js.Run) (js.Value, bool) {
	v, result, done := g.advance(r, Next, js.Undefined)
	if result != nil {
		return r.Get(result, "value"), true
	}
	return v, !done
}

// Resume is the generator's next, throw or return.
func (g *Generator) Resume(r *js.Run, how Resumption, sent js.Value) *js.Object {
	v, result, done := g.advance(r, how, sent)
	if result != nil {
		return result
	}
	return r.Iterators().Result(v, done)
}

// advance runs to the next yield. What yield* yields is the delegate's own
// result object, which it returns as that.
func (g *Generator) advance(r *js.Run, how Resumption, v js.Value) (_ js.Value, result *js.Object, done bool) {
	switch {
	case g.running:
		panic(r.TypeError("Generator is already running"))
	case g.body == nil && how == ThrowInto:
		panic(r.Throw(v))
	case g.body == nil && how == Return:
		return v, nil, true
	case g.body == nil:
		return js.Undefined, nil, true
	}
	g.running = true
	for {
		if g.delegate != nil {
			how, v, result = g.forward(r, how, v)
			if g.delegate != nil {
				g.running = false
				return v, result, false
			}
		}
		var why Pause
		why, v = g.body.resume(how, v)
		if why == Delegating {
			g.delegate = v.(*js.Iterator)
			how, v = Next, js.Undefined
			continue
		}
		g.running = false
		if why != Yielding {
			g.body = nil
		}
		if why == threw {
			panic(v)
		}
		return v, nil, why == returned
	}
}

// forward hands a resumption to the delegate. If that yields, it returns the
// value or the result object. Otherwise it drops the delegate, and returns how
// the body goes on.
func (g *Generator) forward(r *js.Run, how Resumption, sent js.Value) (_ Resumption, v js.Value, result *js.Object) {
	it, done := g.delegate, true
	thrown := r.Try(func() {
		r.Stack().Delegate(func() { v, result, done = resumeDelegate(r, it, how, sent) })
	})
	if done {
		g.delegate = nil
	}
	switch {
	case thrown != nil:
		return ThrowInto, thrown, nil
	case how == Return:
		return Return, v, result
	}
	return Next, v, result
}

func resumeDelegate(r *js.Run, it *js.Iterator, how Resumption, sent js.Value) (v js.Value, result *js.Object, done bool) {
	if inner, ok := it.Stepper().(*Generator); ok && how == Next {
		return inner.advance(r, how, sent)
	}
	if it.Object == nil && how == Next {
		v, more := it.Step()
		return v, nil, !more
	}
	method := it.NextMethod
	if how != Next {
		method = resumptionMethod(r, it.Object, how)
		if method == nil && how == Return {
			return sent, nil, true
		}
	}
	if method == nil {
		it.Close()
		panic(noThrowMethod(r))
	}
	result = r.Iterators().ResultObject(r.Call(method, it.Object, sent))
	if js.Truthy(r.Get(result, "done")) {
		return r.Get(result, "value"), nil, true
	}
	return nil, result, false
}

// resumptionMethod returns an iterator's throw or return method, or nil.
func resumptionMethod(r *js.Run, iterator *js.Object, how Resumption) js.Value {
	if iterator == nil {
		return nil
	}
	if method := r.GetMethod(iterator, [...]js.Key{ThrowInto: "throw", Return: "return"}[how]); method != nil {
		return method
	}
	return nil
}

func noThrowMethod(r *js.Run) *js.Thrown {
	return r.TypeError("The iterator does not provide a 'throw' method")
}
