package rt

import "github.com/codemode/codemode/internal/js"

func iterate(r *js.Run, v js.Value) *js.Iterator {
	if it := r.Iterators().Try(v); it != nil {
		return it
	}
	subject := r.Stack().Subject()
	if subject == js.Unnamed {
		return r.Iterators().Get(v)
	}
	thrown := r.Fault(js.Misuse{Value: v}, "%s is not iterable", subject)
	if o, ok := v.(*js.Object); ok {
		switch o.Class() {
		case js.ClassPromise:
			thrown.WithHint(subject + " is a promise: an await is missing before it.")
		case js.ClassObject:
			thrown.WithHint("To go through an object, use Object.entries(" + subject + ") or Object.values(" + subject + ").")
		}
	}
	panic(thrown)
}

// step returns the next value, or undefined when the iterator has finished.
func step(_ *js.Run, it js.Value) js.Value {
	v, _ := it.(*js.Iterator).Step()
	return v
}

func skip(_ *js.Run, it js.Value) js.Value {
	it.(*js.Iterator).Skip()
	return it
}

func finished(_ *js.Run, it js.Value) js.Value {
	if async, ok := it.(*asyncIterator); ok {
		return js.Bool(async.finished)
	}
	return js.Bool(it.(*js.Iterator).Finished)
}

func remaining(r *js.Run, it js.Value) js.Value { return r.NewArray(it.(*js.Iterator).Collect(nil)) }

func closeIterator(_ *js.Run, it js.Value) js.Value {
	it.(*js.Iterator).Close()
	return it
}

// closeAfter closes an iterator that is not guarded: close_after(it, completion).
// An exception in flight wins over one from closing. For an async iterator it
// returns something to await, or false.
func closeAfter(r *js.Run, args js.Args) js.Value {
	quietly := isThrown(args[1])
	switch it := args[0].(type) {
	case *asyncIterator:
		return it.close(r, quietly)
	case *js.Iterator:
		if thrown := r.Try(it.Close); thrown != nil && !quietly {
			panic(thrown)
		}
	}
	return js.False
}

// Take is the start of an array pattern that only binds names.
// take[v] gives an array of v's first values, which is v itself if it can be.
type Take struct {
	Count int
	// Skipped has a bit for each hole in the pattern.
	Skipped uint64
}

// Link implements Constant.
func (c Take) Link(r *js.Run) js.Value {
	return byIndex(r, func(r *js.Run, v js.Value) js.Value {
		if js.IsPlainlyIterable(v) {
			return v
		}
		it, values := iterate(r, v), js.Make[js.Value](r, c.Count)
		for i := range values {
			if c.Skipped>>i&1 != 0 {
				it.Skip()
			} else {
				values[i], _ = it.Step()
			}
		}
		it.Close()
		return r.NewArray(values)
	})
}

// keyStepper is for…in: the enumerable keys of an object and its prototypes.
type keyStepper struct {
	object *js.Object
	keys   []js.Key
}

func iterateKeys(r *js.Run, v js.Value) js.Value {
	s := new(keyStepper)
	if js.IsNullish(v) {
		return r.Iterators().Of(s)
	}
	s.object = r.ToObject(v)
	s.keys = s.object.Keys(js.EnumerableKeys)
	for proto := s.object.Prototype(); proto != nil && proto != r.Intrinsic(js.ObjectPrototype); proto = proto.Prototype() {
		for _, key := range proto.Keys(js.EnumerableKeys) {
			if !isShadowed(r, s.object, proto, key) {
				s.keys = js.Append(r, s.keys, key)
			}
		}
	}
	return r.Iterators().Of(s)
}

func isShadowed(r *js.Run, o, holder *js.Object, key js.Key) bool {
	for ; o != holder; o = o.Prototype() {
		r.Scan(len(key))
		if _, ok := o.Own(key); ok {
			return true
		}
	}
	return false
}

func (*keyStepper) Class() js.Class { return js.ClassIterator }

// Step leaves out a key that has been deleted since the loop began.
func (s *keyStepper) Step(r *js.Run) (js.Value, bool) {
	for len(s.keys) > 0 {
		key := s.keys[0]
		s.keys = s.keys[1:]
		if s.object.Has(key) {
			return r.KeyValue(key), true
		}
	}
	return nil, false
}
