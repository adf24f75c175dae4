package builtins

import "github.com/codemode/codemode/internal/js"

var iteratorHelperPrototype = js.NewIntrinsic()

// An iteratorHelper is the lazy iterator that map and its kin return.
type iteratorHelper struct {
	source  *js.Iterator
	inner   *js.Iterator // what flatMap is in the middle of
	produce func() (js.Value, bool)
	running bool
	done    bool
}

func (*iteratorHelper) Class() js.Class { return js.ClassIterator }

func (h *iteratorHelper) start(r *js.Run, produce func() (js.Value, bool)) js.Value {
	r.Alloc(96)
	h.produce = produce
	return r.NewInstance(r.Intrinsic(iteratorHelperPrototype), h)
}

// enter leaves the helper done unless the caller gets as far as saying otherwise.
func (h *iteratorHelper) enter(r *js.Run) (wasDone bool) {
	if h.running {
		panic(r.TypeError("Generator is already running"))
	}
	wasDone, h.running, h.done = h.done, true, true
	return wasDone
}

func (h *iteratorHelper) leave() { h.running = false }

func (h *iteratorHelper) Step(r *js.Run) (js.Value, bool) {
	wasDone := h.enter(r)
	defer h.leave()
	if wasDone {
		return js.Undefined, false
	}
	v, ok := h.produce()
	h.done = !ok
	return v, ok
}

func iteratorHelperReturn(r *js.Run, this js.Value, _ js.Args) js.Value {
	h := receiver[*iteratorHelper](r, this, "Iterator Helper.prototype.return")
	wasDone := h.enter(r)
	defer h.leave()
	if !wasDone {
		h.source.Guard()
		if h.inner != nil {
			h.inner.Close()
		}
		h.source.Close()
	}
	return r.Iterators().Result(js.Undefined, true)
}

func iteratorMap(r *js.Run, it *iteratorCall, _ js.Args) js.Value {
	h := &iteratorHelper{source: it.Iterator}
	return h.start(r, func() (js.Value, bool) {
		v, ok := it.Step()
		if ok {
			v = it.ask(r, v)
		}
		return v, ok
	})
}

func iteratorFilter(r *js.Run, it *iteratorCall, _ js.Args) js.Value {
	h := &iteratorHelper{source: it.Iterator}
	return h.start(r, func() (js.Value, bool) {
		v, ok := it.Step()
		for ok && !js.Truthy(it.ask(r, v)) {
			v, ok = it.Step()
		}
		return v, ok
	})
}

func iteratorFlatMap(r *js.Run, it *iteratorCall, _ js.Args) js.Value {
	h := &iteratorHelper{source: it.Iterator}
	return h.start(r, func() (js.Value, bool) {
		for {
			if h.inner != nil {
				it.Guard()
				v, ok := h.inner.Step()
				if it.Release(); ok {
					return v, true
				}
			}
			v, ok := it.Step()
			if !ok {
				return v, false
			}
			mapped := it.ask(r, v)
			it.Guard()
			h.inner = flattenable(r, mapped, "Iterator.prototype.flatMap")
			it.Release()
		}
	})
}

// iteratorAndCount converts the receiver and the argument of take and drop.
func iteratorAndCount(r *js.Run, this, v js.Value, method js.Key) (*js.Iterator, int) {
	var count js.Value
	o := thisIterator(r, this, method)
	closeIfThrows(r, o, func() {
		if count = js.Number(r.ToNumber(v)); js.IsNaN(count) || r.ToInteger(count) < 0 {
			panic(r.RangeError("%s must be positive", r.Show(v)))
		}
	})
	return r.Iterators().From(o), r.ToInteger(count)
}

func iteratorTake(r *js.Run, this js.Value, args js.Args) js.Value {
	it, left := iteratorAndCount(r, this, args.At(0), "take")
	h := &iteratorHelper{source: it}
	return h.start(r, func() (js.Value, bool) {
		if left--; left < 0 {
			it.Close()
		}
		return it.Step()
	})
}

func iteratorDrop(r *js.Run, this js.Value, args js.Args) js.Value {
	it, left := iteratorAndCount(r, this, args.At(0), "drop")
	h := &iteratorHelper{source: it}
	return h.start(r, func() (js.Value, bool) {
		for ; left > 0 && !it.Finished; left-- {
			it.Skip()
		}
		return it.Step()
	})
}
