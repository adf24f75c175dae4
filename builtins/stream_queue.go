package builtins

import "github.com/codemode/codemode/internal/js"

// A readable is the state of a ReadableStream. At most one of chunks and reads
// has anything in it.
type readable struct {
	other
	object *js.Object
	chunks []js.Value
	reads  []readRequest
	// ended is set once no more chunks may come, and failure if that is by an error.
	ended   bool
	failure js.Value
	// pull asks the source for a chunk, and cancel tells it to stop. Either may be nil.
	pull              func() js.Value
	cancel            func(reason js.Value) js.Value
	pulling           bool
	locked, disturbed bool
}

// A readRequest gets a chunk, or nil at the end, or a failure. It may run no
// program code, as it is called in the middle of a change of the stream.
type readRequest func(chunk, failure js.Value)

func (s *readable) enqueue(r *js.Run, chunk js.Value) {
	switch {
	case s.ended:
	case len(s.reads) == 0:
		s.chunks = js.Append(r, s.chunks, chunk)
	default:
		request := s.reads[0]
		s.reads = s.reads[1:]
		request(chunk, nil)
	}
}

// end closes the stream, or with a failure also drops what it holds.
func (s *readable) end(r *js.Run, failure js.Value) {
	if s.ended && len(s.chunks) == 0 {
		return
	}
	s.ended = true
	if failure != nil {
		s.chunks, s.failure = nil, failure
	}
	waiting := s.reads
	s.reads = nil
	for _, request := range waiting {
		r.Work(1)
		request(nil, failure)
	}
}

func (s *readable) read(r *js.Run, request readRequest) {
	s.disturbed = true
	switch {
	case len(s.chunks) > 0:
		chunk := s.chunks[0]
		s.chunks[0], s.chunks = nil, s.chunks[1:]
		request(chunk, nil)
	case s.ended:
		request(nil, s.failure)
	default:
		r.Alloc(48)
		s.reads = js.Append(r, s.reads, request)
		s.pullIfWanted(r)
	}
}

func (s *readable) pullIfWanted(r *js.Run) {
	if s.pull != nil && !s.pulling && !s.ended && len(s.reads) > 0 {
		s.pulling = true
		s.afterSource(r, promised(r, s.pull))
	}
}

// afterSource goes on when a call of the source has finished.
func (s *readable) afterSource(r *js.Run, call *js.Promise) {
	whenSettled(r, call, func(v js.Value, rejected bool) {
		s.pulling = false
		if rejected {
			s.end(r, v)
		}
		s.pullIfWanted(r)
	})
}

// stop is the stream's cancel method.
func (s *readable) stop(r *js.Run, reason js.Value) *js.Promise {
	wasOpen := !s.ended
	s.chunks, s.disturbed = nil, true
	s.end(r, nil)
	return promised(r, func() js.Value {
		if wasOpen && s.cancel != nil {
			return s.cancel(reason)
		}
		return js.Undefined
	})
}

func (s *readable) lock(r *js.Run) {
	if s.locked {
		panic(invalidState(r, "ReadableStream is locked"))
	}
	s.locked = true
}

// next returns a promise of {value, done}.
func (s *readable) next(r *js.Run) *js.Promise {
	p := r.Promises().New()
	s.read(r, func(chunk, failure js.Value) {
		switch {
		case failure != nil:
			p.Reject(failure)
		case chunk == nil:
			p.Resolve(r.Iterators().Result(js.Undefined, true))
		default:
			p.Resolve(r.Iterators().Result(chunk, false))
		}
	})
	return p
}

// drain locks the stream and hands each chunk to take, waiting for what that
// returns. The promise settles when the stream ends, or either of them fails.
func (s *readable) drain(r *js.Run, take func(chunk js.Value) js.Value) *js.Promise {
	s.lock(r)
	done := r.Promises().New()
	var step func(v js.Value, rejected bool)
	request := func(chunk, failure js.Value) {
		switch {
		case failure != nil:
			done.Reject(failure)
		case chunk == nil:
			done.Resolve(js.Undefined)
		default:
			whenSettled(r, andThen(r, r.Promises().From(js.Undefined), func(js.Value) js.Value { return take(chunk) }), step)
		}
	}
	step = func(v js.Value, rejected bool) {
		if rejected {
			handled(r, s.stop(r, v))
			done.Reject(v)
		} else {
			s.read(r, request)
		}
	}
	r.Alloc(128)
	s.read(r, request)
	return done
}
