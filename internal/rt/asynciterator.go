package rt

import "github.com/codemode/codemode/internal/js"

// An asyncIterator is one iteration by for await or by an async yield*.
type asyncIterator struct {
	js.Opaque
	source *js.Iterator
	// fromSync says that source is not async, so that its values are awaited.
	fromSync bool
	finished bool
}

func iterateAsync(r *js.Run, v js.Value) *asyncIterator {
	r.Alloc(32)
	if !js.IsNullish(v) {
		if method := r.GetMethod(v, js.SymAsyncIterator); method != nil {
			return &asyncIterator{source: r.Iterators().From(r.Call(method, v))}
		}
	}
	it := r.Iterators().Try(v)
	if it == nil {
		panic(r.Fault(js.Misuse{Value: v}, "%s is not async iterable", r.Stack().Subject()))
	}
	return &asyncIterator{source: it, fromSync: true}
}

// request calls next. Until a value is received, a throw closes nothing.
func (it *asyncIterator) request(r *js.Run) js.Value {
	it.finished = true
	return it.send(r, Next)
}

// receive returns the value of an awaited result, unless that is the last.
func (it *asyncIterator) receive(r *js.Run, awaited js.Value) js.Value {
	result := r.Iterators().ResultObject(awaited)
	if js.Truthy(r.Get(result, "done")) {
		return js.Undefined
	}
	v := r.Get(result, "value")
	it.finished = false
	return v
}

// send calls next, throw or return and gives what is to be awaited, or nil if
// there is no such method.
func (it *asyncIterator) send(r *js.Run, how Resumption, sent ...js.Value) js.Value {
	if it.fromSync {
		p := r.Promises().New()
		if thrown := r.Try(func() { it.sendSync(r, p, how, sent) }); thrown != nil {
			p.Reject(thrown.Value)
		}
		return p.Object
	}
	method := it.method(r, how)
	if method == nil {
		return nil
	}
	return r.Call(method, it.source.Object, sent...)
}

func (it *asyncIterator) method(r *js.Run, how Resumption) js.Value {
	if how == Next {
		return it.source.NextMethod
	}
	return resumptionMethod(r, it.source.Object, how)
}

// sendSync settles p with the sync iterator's result, its value awaited.
func (it *asyncIterator) sendSync(r *js.Run, p *js.Promise, how Resumption, sent js.Args) {
	var v js.Value
	var done bool
	switch method := it.method(r, how); {
	case method != nil:
		result := r.Iterators().ResultObject(r.Call(method, it.source.Object, sent...))
		done = js.Truthy(r.Get(result, "done"))
		v = r.Get(result, "value")
	case how == Next:
		v, _ = it.source.Step()
		done = it.source.Finished
	case how == Return:
		p.Resolve(r.Iterators().Result(sent.At(0), true))
		return
	default:
		it.source.Close()
		panic(noThrowMethod(r))
	}
	settle := func(v js.Value, rejected bool) {
		if !rejected {
			v = r.Iterators().Result(v, done)
		} else if !done && how != Return {
			r.Try(it.source.Close)
		}
		p.React(r, v, rejected)
	}
	r.Alloc(64)
	if thrown := await(r, v, js.ReactionFunc(settle)); thrown != nil {
		settle(thrown.Value, true)
	}
}

// close is AsyncIteratorClose. It returns something to await, or false.
func (it *asyncIterator) close(r *js.Run, quietly bool) js.Value {
	if it.finished {
		return js.False
	}
	var result js.Value
	if thrown := r.Try(func() { result = it.send(r, Return) }); thrown != nil && !quietly {
		panic(thrown)
	}
	if result == nil {
		return js.False
	}
	return &closing{result: result, quietly: quietly}
}

// closing is the await of what an async iterator's return method gave.
type closing struct {
	js.Opaque
	result  js.Value
	quietly bool
}

func (c *closing) Await(r *js.Run, reaction js.Reaction) {
	r.Alloc(80)
	r.Promises().Await(c.result, js.ReactionFunc(func(v js.Value, rejected bool) {
		if !rejected && !c.quietly {
			if thrown := r.Try(func() { r.Iterators().ResultObject(v) }); thrown != nil {
				v, rejected = thrown.Value, true
			}
		}
		reaction.React(r, v, rejected && !c.quietly)
	}))
}
