package rt

import "github.com/codemode/codemode/internal/js"

// AsyncGenerator is the internal state of an async generator object. It serves
// its requests one at a time, in order.
type AsyncGenerator struct {
	body     *coroutine // nil once it has finished
	delegate *asyncIterator
	requests []request
	started  bool
	busy     bool // the first request is being served
}

type request struct {
	how    Resumption
	sent   js.Value
	answer *js.Promise
}

// Class implements js.Internal.
func (*AsyncGenerator) Class() js.Class { return js.ClassIterator }

// Resume is the generator's next, throw or return.
func (g *AsyncGenerator) Resume(r *js.Run, how Resumption, sent js.Value) *js.Object {
	answer := r.Promises().New()
	g.requests = js.Append(r, g.requests, request{how, sent, answer})
	g.serve(r)
	return answer.Object
}

// serve takes up requests until one has to wait.
func (g *AsyncGenerator) serve(r *js.Run) {
	for !g.busy && len(g.requests) > 0 {
		r.Work(2)
		g.busy = true
		first := g.requests[0]
		if !g.started && first.how != Next {
			g.body = nil
		}
		g.started = true
		switch {
		case first.how == Return:
			g.await(r, first.sent, func(v js.Value, rejected bool) { g.proceed(r, returnUnless(rejected), v) })
		case g.body == nil && first.how == Next:
			g.answer(r, js.Undefined, returned)
		default:
			g.proceed(r, first.how, first.sent)
		}
	}
}

// await goes on with then when v has settled, and then serves further requests.
func (g *AsyncGenerator) await(r *js.Run, v js.Value, then func(v js.Value, rejected bool)) {
	r.Alloc(80)
	thrown := await(r, v, js.ReactionFunc(func(v js.Value, rejected bool) {
		then(v, rejected)
		g.serve(r)
	}))
	if thrown != nil {
		r.Stack().Descend()
		then(thrown.Value, true)
		r.Stack().Ascend()
	}
}

func (g *AsyncGenerator) answer(r *js.Run, v js.Value, why Pause) {
	first := g.requests[0]
	g.requests[0] = request{}
	g.requests = g.requests[1:]
	if why == threw {
		first.answer.Reject(reason(v))
	} else {
		first.answer.Resolve(r.Iterators().Result(v, why == returned))
	}
	g.busy = false
}

// proceed resumes the body, or the delegate in its place.
func (g *AsyncGenerator) proceed(r *js.Run, how Resumption, sent js.Value) {
	switch {
	case g.delegate != nil:
		g.forward(r, how, sent)
		return
	case g.body == nil && how == ThrowInto:
		g.answer(r, sent, threw)
		return
	case g.body == nil:
		g.answer(r, sent, returned)
		return
	}
	switch why, v := g.body.resume(how, sent); why {
	case Awaiting:
		g.await(r, v, func(v js.Value, rejected bool) { g.proceed(r, after(rejected), v) })
	case Yielding:
		g.answer(r, v, Yielding)
	case Delegating:
		g.delegate = v.(*asyncIterator)
		g.forward(r, Next, js.Undefined)
	default:
		g.body = nil
		g.answer(r, v, why)
	}
}

// attempt runs a step of yield*. What that throws is thrown in the body.
func (g *AsyncGenerator) attempt(r *js.Run, step func()) bool {
	thrown := r.Try(step)
	if thrown != nil {
		g.endDelegating(r, ThrowInto, thrown)
	}
	return thrown == nil
}

func (g *AsyncGenerator) endDelegating(r *js.Run, how Resumption, v js.Value) {
	g.delegate = nil
	r.Stack().Descend()
	g.proceed(r, how, v)
	r.Stack().Ascend()
}

// forward is one round of yield*.
func (g *AsyncGenerator) forward(r *js.Run, how Resumption, sent js.Value) {
	var pending js.Value
	send := func() { pending = g.delegate.send(r, how, sent) }
	if !g.attempt(r, func() { r.Stack().Delegate(send) }) {
		return
	}
	switch {
	case pending != nil:
		g.await(r, pending, func(v js.Value, rejected bool) { g.receive(r, how, v, rejected) })
	case how == Return:
		g.await(r, sent, func(v js.Value, rejected bool) { g.endDelegating(r, returnUnless(rejected), v) })
	default:
		g.refuseThrow(r)
	}
}

func returnUnless(rejected bool) Resumption {
	if rejected {
		return ThrowInto
	}
	return Return
}

func (g *AsyncGenerator) receive(r *js.Run, how Resumption, v js.Value, rejected bool) {
	if rejected {
		g.endDelegating(r, ThrowInto, v)
		return
	}
	var done bool
	read := g.attempt(r, func() {
		result := r.Iterators().ResultObject(v)
		done = js.Truthy(r.Get(result, "done"))
		v = r.Get(result, "value")
	})
	switch {
	case !read:
	case !done:
		g.answer(r, v, Yielding)
	case how == Return:
		g.endDelegating(r, Return, v)
	default:
		g.endDelegating(r, Next, v)
	}
}

// refuseThrow closes a delegate that has no throw method, and fails the yield*.
func (g *AsyncGenerator) refuseThrow(r *js.Run) {
	fail := func(v js.Value, rejected bool) {
		if !rejected {
			v = noThrowMethod(r)
		}
		g.endDelegating(r, ThrowInto, v)
	}
	var closed js.Value
	if !g.attempt(r, func() { closed = g.delegate.close(r, false) }) {
		return
	}
	if js.Truthy(closed) {
		g.await(r, closed, fail)
	} else {
		fail(nil, false)
	}
}
