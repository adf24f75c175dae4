package builtins

import "github.com/codemode/codemode/internal/js"

var (
	writableConstructor = js.NewIntrinsic()
	writablePrototype   = js.NewIntrinsic()
	writerPrototype     = js.NewIntrinsic()
)

// A sink takes what is written to a stream. Each function may return a promise.
type sink struct {
	write, close, abort func(args ...js.Value) js.Value
}

// A writable is the state of a WritableStream.
type writable struct {
	other
	sink
	object *js.Object
	// last is the promise of the latest call of the sink. Each call waits for the
	// one before it, so after a failure all later ones fail alike.
	last            *js.Promise
	locked, closing bool
}

type writer struct {
	other
	stream *writable // nil once it is released
}

func defineWritableStream(lib *js.Library) {
	const class, writerClass = "WritableStream", "WritableStreamDefaultWriter"
	lib.DefineClass(writableConstructor, js.Table{Name: class, Construct: constructWritable}, writablePrototype, js.Table{Rows: []js.Row{
		getter(class, "locked", func(_ *js.Run, s *writable) js.Value { return js.Bool(s.locked) }),
		method(class, "abort", 0, func(r *js.Run, s *writable, args js.Args) js.Value { return s.giveUp(r, args.At(0)).Object }),
		method(class, "close", 0, func(r *js.Run, s *writable, _ js.Args) js.Value { return s.finish(r, nil).Object }),
		method(class, "getWriter", 0, func(r *js.Run, s *writable, _ js.Args) js.Value {
			s.lock(r)
			r.Alloc(8)
			return r.NewInstance(r.Intrinsic(writerPrototype), &writer{stream: s})
		}),
		js.Text(js.SymToStringTag, class),
	}})
	through := func(name js.Key, call func(*writable, *js.Run, js.Value) *js.Promise) js.Row {
		return method(writerClass, name, 0, func(r *js.Run, w *writer, args js.Args) js.Value {
			if w.stream == nil {
				return promised(r, func() js.Value { panic(invalidState(r, "Writer is not bound to a WritableStream")) }).Object
			}
			return call(w.stream, r, args.At(0)).Object
		})
	}
	lib.Define(writerPrototype, js.Table{Rows: []js.Row{
		getter(writerClass, "ready", func(r *js.Run, _ *writer) js.Value { return r.Promises().From(js.Undefined).Object }),
		through("abort", (*writable).giveUp),
		through("close", (*writable).finish),
		through("write", (*writable).put),
		method(writerClass, "releaseLock", 0, func(_ *js.Run, w *writer, _ js.Args) js.Value {
			if w.stream != nil {
				w.stream.locked, w.stream = false, nil
			}
			return js.Undefined
		}),
		js.Text(js.SymToStringTag, writerClass),
	}})
}

// newWritable makes a stream that calls the sink once started has settled.
func newWritable(r *js.Run, newTarget *js.Object, to sink, started js.Value) *writable {
	r.Alloc(192)
	s := &writable{sink: to, last: handled(r, r.Promises().From(started))}
	s.object = r.NewInstance(r.PrototypeFor(newTarget, writablePrototype), s)
	return s
}

func constructWritable(r *js.Run, args js.Args, newTarget *js.Object) *js.Object {
	holder := args.At(0)
	to := sink{hook(r, holder, "write"), hook(r, holder, "close"), hook(r, holder, "abort")}
	return newWritable(r, newTarget, to, hook(r, holder, "start")()).object
}

func (s *writable) lock(r *js.Run) {
	if s.locked {
		panic(invalidState(r, "WritableStream is locked"))
	}
	s.locked = true
}

// inTurn calls the sink after the calls before it, and promises undefined.
func (s *writable) inTurn(r *js.Run, call func(...js.Value) js.Value, args ...js.Value) *js.Promise {
	if s.closing {
		return promised(r, func() js.Value { panic(invalidState(r, "WritableStream is closed")) })
	}
	r.Alloc(96)
	s.last = andThen(r, s.last, func(js.Value) js.Value { return call(args...) })
	return andThen(r, s.last, func(js.Value) js.Value { return js.Undefined })
}

func (s *writable) put(r *js.Run, chunk js.Value) *js.Promise { return s.inTurn(r, s.write, chunk) }

func (s *writable) finish(r *js.Run, _ js.Value) *js.Promise {
	closed := s.inTurn(r, s.close)
	s.closing = true
	return closed
}

func (s *writable) giveUp(r *js.Run, reason js.Value) *js.Promise {
	if s.closing {
		return r.Promises().From(js.Undefined)
	}
	aborted := s.inTurn(r, s.abort, reason)
	s.closing = true
	return aborted
}

func (s *readable) pipeTo(r *js.Run, destination, options js.Value) *js.Promise {
	to, ok := js.InternalOf[*writable](destination)
	if !ok {
		panic(wrongType(r, `The "destination" argument`, "an instance of WritableStream", destination))
	}
	staysOpen, piped := js.Truthy(option(r, options, "preventClose")), r.Promises().New()
	to.lock(r)
	drained := s.drain(r, func(chunk js.Value) js.Value { return to.put(r, chunk).Object })
	whenSettled(r, drained, func(v js.Value, rejected bool) {
		s.locked, to.locked = false, false
		switch {
		case rejected:
			handled(r, to.giveUp(r, v))
			piped.Reject(v)
		case staysOpen:
			piped.Resolve(js.Undefined)
		default:
			piped.Resolve(to.finish(r, nil).Object)
		}
	})
	return piped
}

func readablePipeThrough(r *js.Run, s *readable, args js.Args) js.Value {
	out := r.Get(args.At(0), "readable")
	if _, ok := js.InternalOf[*readable](out); !ok {
		panic(wrongType(r, `The "transform.readable" property`, "an instance of ReadableStream", out))
	}
	handled(r, s.pipeTo(r, r.Get(args[0], "writable"), args.At(1)))
	return out
}
