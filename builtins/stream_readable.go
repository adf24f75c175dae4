package builtins

import "github.com/codemode/codemode/internal/js"

// The web's streams are here for the idioms of CompressionStream. They give the
// same chunks in the same order as Node's, but have no back pressure: a write
// does not wait for a reader, and the memory limit bounds what is queued.

var (
	readableConstructor     = js.NewIntrinsic()
	readablePrototype       = js.NewIntrinsic()
	readerPrototype         = js.NewIntrinsic()
	streamIteratorPrototype = js.NewIntrinsic()
	controllerPrototype     = js.NewIntrinsic()
)

// A reader is the state of a stream's reader, or of its iterator.
type reader struct {
	other
	stream *readable // nil once it is released
}

// A controller is the state of what a source or a transformer is handed.
type controller struct {
	other
	stream *readable
}

func defineReadableStream(lib *js.Library) {
	const class = "ReadableStream"
	lib.DefineClass(readableConstructor, js.Table{Name: class, Construct: constructReadable, Rows: []js.Row{js.Method("from", 1, readableFrom)}},
		readablePrototype, js.Table{Rows: []js.Row{
			getter(class, "locked", func(_ *js.Run, s *readable) js.Value { return js.Bool(s.locked) }),
			method(class, "cancel", 0, func(r *js.Run, s *readable, args js.Args) js.Value { return s.stop(r, args.At(0)).Object }),
			method(class, "getReader", 0, func(r *js.Run, s *readable, _ js.Args) js.Value { return s.newReader(r, readerPrototype) }),
			method(class, "pipeThrough", 1, readablePipeThrough),
			method(class, "pipeTo", 1, func(r *js.Run, s *readable, args js.Args) js.Value { return s.pipeTo(r, args.At(0), args.At(1)).Object }),
			method(class, "values", 0, func(r *js.Run, s *readable, _ js.Args) js.Value { return s.newReader(r, streamIteratorPrototype) }),
			alias(js.SymAsyncIterator, readablePrototype, "values"),
			js.Text(js.SymToStringTag, class),
		}})
	const readerClass = "ReadableStreamDefaultReader"
	lib.Define(readerPrototype, js.Table{Rows: []js.Row{
		method(readerClass, "read", 0, func(r *js.Run, in *reader, _ js.Args) js.Value { return in.read(r).Object }),
		method(readerClass, "releaseLock", 0, func(_ *js.Run, in *reader, _ js.Args) js.Value { return in.release() }),
		method(readerClass, "cancel", 0, func(r *js.Run, in *reader, args js.Args) js.Value {
			return promised(r, func() js.Value { return in.attached(r).stop(r, args.At(0)).Object }).Object
		}),
		js.Text(js.SymToStringTag, readerClass),
	}})
	lib.Define(streamIteratorPrototype, js.Table{Proto: js.AsyncIteratorPrototype, Rows: []js.Row{
		method(readerClass, "next", 0, streamIteratorNext),
		method(readerClass, "return", 1, func(r *js.Run, in *reader, args js.Args) js.Value {
			if in.stream != nil {
				handled(r, in.stream.stop(r, args.At(0)))
			}
			in.release()
			return r.Promises().From(r.Iterators().Result(args.At(0), true)).Object
		}),
	}})
	defineController(lib)
}

func defineController(lib *js.Library) {
	const class = "ReadableStreamDefaultController"
	change := func(name js.Key, apply func(r *js.Run, s *readable, v js.Value)) js.Row {
		return method(class, name, 0, func(r *js.Run, c *controller, args js.Args) js.Value {
			if c.stream.ended && name != "error" {
				panic(invalidState(r, "Controller is already closed"))
			}
			apply(r, c.stream, args.At(0))
			return js.Undefined
		})
	}
	end := func(r *js.Run, s *readable, _ js.Value) { s.end(r, nil) }
	lib.Define(controllerPrototype, js.Table{Rows: []js.Row{
		getter(class, "desiredSize", func(_ *js.Run, c *controller) js.Value { return js.Integer(1 - len(c.stream.chunks)) }),
		change("enqueue", func(r *js.Run, s *readable, chunk js.Value) { s.enqueue(r, chunk) }),
		change("close", end),
		change("terminate", end),
		change("error", func(r *js.Run, s *readable, failure js.Value) { s.end(r, failure) }),
		js.Text(js.SymToStringTag, class),
	}})
}

func invalidState(r *js.Run, what string) *js.Thrown {
	return withCode(r, r.TypeError("Invalid state: %s", what), "ERR_INVALID_STATE")
}

func newReadable(r *js.Run, newTarget *js.Object) *readable {
	r.Alloc(192)
	s := new(readable)
	s.object = r.NewInstance(r.PrototypeFor(newTarget, readablePrototype), s)
	return s
}

func (s *readable) newController(r *js.Run) *js.Object {
	r.Alloc(8)
	return r.NewInstance(r.Intrinsic(controllerPrototype), &controller{stream: s})
}

// hook returns a call of the holder's method, which does nothing if it has none.
func hook(r *js.Run, holder js.Value, name js.Key) func(args ...js.Value) js.Value {
	r.Alloc(48)
	f := option(r, holder, name)
	if js.IsUndefined(f) {
		return func(...js.Value) js.Value { return js.Undefined }
	}
	r.Callable(f)
	return func(args ...js.Value) js.Value { return r.Call(f, holder, args...) }
}

func constructReadable(r *js.Run, args js.Args, newTarget *js.Object) *js.Object {
	s, source := newReadable(r, newTarget), args.At(0)
	control, cancel := s.newController(r), hook(r, source, "cancel")
	s.cancel = func(reason js.Value) js.Value { return cancel(reason) }
	if !js.IsUndefined(option(r, source, "pull")) {
		pull := hook(r, source, "pull")
		s.pull = func() js.Value { return pull(control) }
	}
	s.pulling = true
	s.afterSource(r, r.Promises().From(hook(r, source, "start")(control)))
	return s.object
}

func readableFrom(r *js.Run, _ js.Value, args js.Args) js.Value {
	s, open := newReadable(r, nil), r.GetMethod(args.At(0), js.SymAsyncIterator)
	if open == nil {
		open = r.Callable(r.Get(args[0], js.SymIterator))
	}
	iterator := r.Iterators().ResultObject(r.Call(open, args[0]))
	s.cancel = func(reason js.Value) js.Value { return hook(r, iterator, "return")(reason) }
	s.pull = func() js.Value {
		return andThen(r, r.Promises().From(r.Call(r.Get(iterator, "next"), iterator)), func(step js.Value) js.Value {
			if js.Truthy(r.Get(r.Iterators().ResultObject(step), "done")) {
				s.end(r, nil)
				return js.Undefined
			}
			return andThen(r, r.Promises().From(r.Get(step, "value")), func(chunk js.Value) js.Value {
				s.enqueue(r, chunk)
				return js.Undefined
			}).Object
		}).Object
	}
	return s.object
}

func (s *readable) newReader(r *js.Run, proto js.Intrinsic) js.Value {
	s.lock(r)
	r.Alloc(8)
	return r.NewInstance(r.Intrinsic(proto), &reader{stream: s})
}

func (in *reader) attached(r *js.Run) *readable {
	if in.stream == nil {
		panic(invalidState(r, "The reader is not attached to a stream"))
	}
	return in.stream
}

func (in *reader) read(r *js.Run) *js.Promise {
	if in.stream != nil {
		return in.stream.next(r)
	}
	return promised(r, func() js.Value { return in.attached(r).object })
}

func (in *reader) release() js.Value {
	if in.stream != nil {
		in.stream.locked, in.stream = false, nil
	}
	return js.Undefined
}

func streamIteratorNext(r *js.Run, in *reader, _ js.Args) js.Value {
	if in.stream == nil {
		return r.Promises().From(r.Iterators().Result(js.Undefined, true)).Object
	}
	return andThen(r, in.read(r), func(step js.Value) js.Value {
		if js.Truthy(r.Get(step, "done")) {
			in.release()
		}
		return step
	}).Object
}
