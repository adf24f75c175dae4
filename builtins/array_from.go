package builtins

import "github.com/codemode/codemode/internal/js"

// isArraySubclass reports whether Array.from and its kin must construct this.
func isArraySubclass(r *js.Run, this js.Value) bool {
	return this != r.Intrinsic(arrayConstructor) && js.IsConstructor(this)
}

// arrayForItems returns what Array.from fills from an iterator.
func arrayForItems(r *js.Run, this js.Value) *js.Object {
	if isArraySubclass(r, this) {
		return r.Construct(this, nil, nil)
	}
	return r.NewArray(nil)
}

// arrayForLength returns what Array.from fills from an array-like object.
func arrayForLength(r *js.Run, this js.Value, length int) *js.Object {
	if isArraySubclass(r, this) {
		return r.Construct(this, js.Args{js.Integer(length)}, nil)
	}
	return arrayOfLength(r, length, longestPresized)
}

// longestPresized is the longest array that gets its room before its elements.
const longestPresized = 1 << 22

func arrayOf(r *js.Run, this js.Value, args js.Args) js.Value {
	a := arrayForLength(r, this, len(args))
	for i, v := range args {
		r.Work(1)
		a.PutIndex(i, v)
	}
	setArrayLength(r, a, len(args))
	return a
}

// An itemMapper is the optional second and third arguments of Array.from.
type itemMapper struct {
	function *js.Object
	this     js.Value
}

func newItemMapper(r *js.Run, args js.Args) itemMapper {
	if js.IsUndefined(args.At(1)) {
		return itemMapper{}
	}
	return itemMapper{r.Callable(args[1]), args.At(2)}
}

func (m itemMapper) apply(r *js.Run, v js.Value, i int) js.Value {
	if m.function == nil {
		return v
	}
	return r.Call(m.function, m.this, v, js.Integer(i))
}

// fill puts the items in the array, and returns how many there were.
func (m itemMapper) fill(array *js.Object, item func(i int) (js.Value, bool)) int {
	f := &filling{array: array, item: item}
	if m.function != nil {
		m.function.CallEach(m.this, f)
		return f.count
	}
	for v := f.Next(); v != nil; v = f.Next() {
		f.Answer(v)
	}
	return f.count
}

// A filling is the calls that Array.from makes. It implements js.Turns.
type filling struct {
	array *js.Object
	item  func(i int) (js.Value, bool)
	count int
}

func (f *filling) Next() js.Value {
	if v, ok := f.item(f.count); ok {
		return v
	}
	return nil
}

func (f *filling) Argument(i int) js.Value { return [...]js.Value{1: js.Integer(f.count), 3: nil}[i] }

func (f *filling) Answer(v js.Value) {
	f.array.PutIndex(f.count, v)
	f.count++
}

func (*filling) Loop() js.Loop { return js.NoLoop }

func arrayFrom(r *js.Run, this js.Value, args js.Args) js.Value {
	items, mapper := args.At(0), newItemMapper(r, args)
	if js.IsNullish(items) {
		r.Iterators().Get(items)
	}
	method := r.GetMethod(items, js.SymIterator)
	if method == nil {
		source := toArrayLike(r, items)
		a := arrayForLength(r, this, source.length)
		setArrayLength(r, a, mapper.fill(a, func(i int) (js.Value, bool) {
			if i == source.length {
				return nil, false
			}
			r.Work(1)
			return source.GetIndex(i), true
		}))
		return a
	}
	if mapper.function == nil && !isArraySubclass(r, this) && js.IsPlainlyIterable(items) {
		return r.NewArray(r.Iterators().Get(items).Collect(nil))
	}
	a := arrayForItems(r, this)
	it := r.Iterators().From(r.Call(method, items)).Guard()
	length := mapper.fill(a, func(int) (js.Value, bool) { return it.Step() })
	it.Close()
	setArrayLength(r, a, length)
	return a
}

// An asyncFill is one call of Array.fromAsync in progress.
type asyncFill struct {
	run     *js.Run
	promise *js.Promise
	mapper  itemMapper
	array   *js.Object
	count   int

	source   arrayLike // if there is no iterator
	iterator *js.Iterator
	async    bool
}

func arrayFromAsync(r *js.Run, this js.Value, args js.Args) js.Value {
	r.Alloc(96)
	f := &asyncFill{run: r, promise: r.Promises().New()}
	f.attempt(f.promise.Reject, func() {
		items := args.At(0)
		f.mapper = newItemMapper(r, args)
		method := r.GetMethod(items, js.SymAsyncIterator)
		if f.async = method != nil; !f.async {
			method = r.GetMethod(items, js.SymIterator)
		}
		if method == nil {
			f.source = toArrayLike(r, items)
			f.array = arrayForLength(r, this, f.source.length)
		} else {
			f.array = arrayForItems(r, this)
			f.iterator = r.Iterators().From(r.Call(method, items))
		}
		f.next()
	})
	return f.promise.Object
}

func (f *asyncFill) attempt(fail func(js.Value), step func()) {
	if thrown := f.run.Try(step); thrown != nil {
		fail(thrown.Value)
	}
}

// await goes on with then, or with fail if v rejects or then throws.
func (f *asyncFill) await(v js.Value, fail, then func(js.Value)) {
	f.run.Alloc(96)
	f.run.Promises().Await(v, js.ReactionFunc(func(v js.Value, rejected bool) {
		if rejected {
			fail(v)
		} else {
			f.attempt(fail, func() { then(v) })
		}
	}))
}

func (f *asyncFill) next() {
	r, reject := f.run, f.promise.Reject
	switch {
	case f.iterator == nil && f.count == f.source.length:
		f.finish()
	case f.iterator == nil:
		f.await(f.source.GetIndex(f.count), reject, f.add)
	case f.async:
		f.await(r.Call(f.iterator.NextMethod, f.iterator.Object), reject, func(result js.Value) {
			if js.Truthy(r.Get(r.Iterators().ResultObject(result), "done")) {
				f.finish()
			} else {
				f.add(r.Get(result, "value"))
			}
		})
	default:
		// A synchronous iterator's value is awaited, and then its result.
		v, more := f.iterator.Step()
		result := r.Promises().New()
		r.Promises().Await(v, result)
		f.await(result.Object, f.close, func(v js.Value) {
			if more {
				f.add(v)
			} else {
				f.finish()
			}
		})
	}
}

func (f *asyncFill) add(v js.Value) {
	store := func(v js.Value) {
		f.array.PutIndex(f.count, v)
		f.count++
		f.attempt(f.promise.Reject, f.next)
	}
	f.attempt(f.close, func() {
		if f.mapper.function == nil {
			store(v)
		} else {
			f.await(f.mapper.apply(f.run, v, f.count), f.close, store)
		}
	})
}

func (f *asyncFill) finish() {
	setArrayLength(f.run, f.array, f.count)
	f.promise.Resolve(f.array)
}

// close rejects, once the iterator has had its say.
func (f *asyncFill) close(reason js.Value) {
	r, reject := f.run, func(js.Value) { f.promise.Reject(reason) }
	f.attempt(reject, func() {
		if f.iterator != nil && !f.iterator.Finished {
			if method := r.GetMethod(f.iterator.Object, "return"); method != nil {
				f.await(r.Call(method, f.iterator.Object), reject, reject)
				return
			}
		}
		reject(reason)
	})
}
