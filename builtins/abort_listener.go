package builtins

import (
	"slices"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/js"
)

// A signal has one event, "abort", and fires it once. So a listener for any other
// is dropped, and the option once changes nothing.

var abortEventPrototype = js.NewIntrinsic()

type abortListener struct {
	callback js.Value
	capture  bool
	until    *abortSignal // whose abort removes it, or nil
}

func (l *abortListener) isLive() bool { return l.until == nil || l.until.reason == nil }

type abortEvent struct {
	other
	target  *js.Object
	stopped bool
}

func defineAbortEvent(lib *js.Library) {
	const class = "Event"
	target := func(_ *js.Run, e *abortEvent) js.Value { return e.target }
	lib.Define(abortEventPrototype, js.Table{Rows: []js.Row{
		js.Text("type", "abort"),
		js.Constant("isTrusted", js.True),
		getter(class, "target", target),
		getter(class, "currentTarget", target),
		method(class, "stopImmediatePropagation", 0, func(_ *js.Run, e *abortEvent, _ js.Args) js.Value {
			e.stopped = true
			return js.Undefined
		}),
		js.Text(js.SymToStringTag, class),
	}})
}

// readListener returns nil if the arguments name nothing that could be called.
func readListener(r *js.Run, args js.Args) *abortListener {
	requireArguments(r, args, "type", "listener")
	if js.IsNullish(args[1]) {
		return nil
	}
	if _, ok := args[1].(*js.Object); !ok {
		panic(wrongType(r, `The "listener" argument`, "an instance of EventListener", args[1]))
	}
	l := &abortListener{callback: args[1], capture: args.At(2) == js.True}
	if options, ok := args.At(2).(*js.Object); ok {
		l.capture = js.Truthy(r.Get(options, "capture"))
	}
	if r.Show(r.ToString(args[0])) != "abort" {
		return nil
	}
	return l
}

// find returns the place of a listener like l, or -1.
func (s *abortSignal) find(r *js.Run, l *abortListener) int {
	r.Work(4 + len(s.listeners)/4)
	return slices.IndexFunc(s.listeners, func(has *abortListener) bool {
		return has != s.onabort && has.callback == l.callback && has.capture == l.capture && has.isLive()
	})
}

func (s *abortSignal) listen(r *js.Run, l *abortListener) {
	r.Alloc(32)
	if !s.isHeard {
		s.isHeard = true
		r.Work(len(s.sources))
		for _, source := range s.sources {
			source.heard = js.Append(r, source.heard, s)
		}
	}
	s.listeners = js.Append(r, s.listeners, l)
}

func addAbortListener(r *js.Run, s *abortSignal, args js.Args) js.Value {
	l := readListener(r, args)
	if l == nil {
		return js.Undefined
	}
	if options, ok := args.At(2).(*js.Object); ok {
		if until := r.Get(options, "signal"); !js.IsUndefined(until) {
			l.until = signalArgument(r, `The "options.signal" property`, until)
		}
	}
	if s.find(r, l) < 0 {
		s.listen(r, l)
	}
	return js.Undefined
}

func removeAbortListener(r *js.Run, s *abortSignal, args js.Args) js.Value {
	if l := readListener(r, args); l != nil {
		if i := s.find(r, l); i >= 0 {
			s.listeners = slices.Delete(s.listeners, i, i+1)
		}
	}
	return js.Undefined
}

func getOnabort(r *js.Run, this js.Value, _ js.Args) js.Value {
	if s := receiver[*abortSignal](r, this, "get AbortSignal.prototype.onabort"); s.onabort != nil && !js.IsUndefined(s.onabort.callback) {
		return s.onabort.callback
	}
	return js.Null
}

// setOnabort keeps the handler's place among the listeners when it is replaced.
func setOnabort(r *js.Run, this js.Value, args js.Args) js.Value {
	s := receiver[*abortSignal](r, this, "set AbortSignal.prototype.onabort")
	if s.onabort == nil {
		s.onabort = &abortListener{}
		s.listen(r, s.onabort)
	}
	s.onabort.callback = args.At(0)
	return js.Undefined
}

// dispatch ends the program if a listener throws, as Node ends the process: the
// caller of abort does not get the error.
func (s *abortSignal) dispatch(r *js.Run) {
	r.Alloc(16)
	event := &abortEvent{target: s.object}
	argument := r.NewInstance(r.Intrinsic(abortEventPrototype), event)
	// A listener may remove later ones, or add some, which run too unless it was the last.
	for isLast := false; len(s.listeners) > 0 && !isLast && !event.stopped; {
		r.Work(4)
		l := s.listeners[0]
		s.listeners, isLast = s.listeners[1:], len(s.listeners) == 1
		if thrown := r.Try(func() { s.notify(r, l, argument) }); thrown != nil {
			r.Fail(diag.Errorf(diag.ExecutionFailure, "%s", Describe(r, thrown.Value, 1000)).
				WithHint("A listener of an AbortSignal threw this. Catch it inside the listener, or reject a promise there."))
		}
	}
}

func (s *abortSignal) notify(r *js.Run, l *abortListener, event js.Value) {
	switch {
	case !l.isLive():
	case js.IsCallable(l.callback):
		r.Call(l.callback, s.object, event)
	case l != s.onabort:
		if handle := r.Get(l.callback, "handleEvent"); js.IsCallable(handle) {
			r.Call(handle, l.callback, event)
		}
	}
}
