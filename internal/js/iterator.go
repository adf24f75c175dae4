package js

import (
	"go.starlark.net/starlark"

	"github.com/codemode/codemode/internal/meter"
)

// A Stepper is the state of an iterator of the library. While a program leaves
// its next method alone, iterating it makes no {value, done} objects.
type Stepper interface {
	Internal
	// Step returns the next value, or false at the end.
	Step(r *Run) (Value, bool)
}

// An Iterator is one iteration in progress: the standard's Iterator Record.
type Iterator struct {
	Opaque
	run     *Run
	array   *Object // iterated by index, with no iterator object
	index   int
	stepper Stepper
	// Object and NextMethod are nil for an array.
	Object     *Object
	NextMethod Value
	// Finished is set at the end, by a throw from next, and by Close.
	Finished bool
	turn     *meter.Block
}

// A Looper is what Starlark's for statement loops over.
type Looper interface {
	// ChargeEachTurn has the block charged for each value that the statement gets.
	ChargeEachTurn(*meter.Block)
}

// ChargeEachTurn implements Looper.
func (it *Iterator) ChargeEachTurn(b *meter.Block) { it.turn = b }

var resultRecord = Record{"value", "done"}

// Result returns {value, done}.
func (its Iterators) Result(value Value, done bool) *Object {
	return resultRecord.New(its.run, value, Bool(done))
}

// StepResult is the next method of an iterator of the library.
func (its Iterators) StepResult(s Stepper) *Object {
	if v, ok := s.Step(its.run); ok {
		return its.Result(v, false)
	}
	return its.Result(Undefined, true)
}

// Get begins to iterate v, or throws.
func (its Iterators) Get(v Value) *Iterator {
	r := its.run
	if it := its.Try(v); it != nil {
		return it
	}
	panic(r.Fault(Misuse{Value: v}, "%s is not iterable (cannot read property Symbol(Symbol.iterator))", r.typed(v)))
}

// Try is Get, but returns nil if v is not iterable.
func (its Iterators) Try(v Value) *Iterator {
	r := its.run
	if IsPlainlyIterable(v) {
		return &Iterator{run: r, array: v.(*Object)}
	}
	if IsNullish(v) {
		return nil
	}
	method := r.Get(v, SymIterator)
	if !IsCallable(method) {
		return nil
	}
	return its.From(r.Call(method, v))
}

// Of iterates by a stepper that no program can see, and that needs no
// closing.
func (its Iterators) Of(s Stepper) *Iterator { return &Iterator{run: its.run, stepper: s} }

// From is GetIteratorDirect: it iterates by v's own next method.
func (its Iterators) From(v Value) *Iterator {
	r := its.run
	o, ok := v.(*Object)
	if !ok {
		panic(r.TypeError("Result of the Symbol.iterator method is not an object"))
	}
	r.Alloc(80)
	it := &Iterator{run: r, Object: o, NextMethod: r.Get(o, "next")}
	if next, ok := it.NextMethod.(*Object); ok && next.IsBuiltin() && o.shape == &r.root {
		it.stepper, _ = o.internal.(Stepper)
	}
	return it
}

// Step returns the next value, or false at the end.
func (it *Iterator) Step() (Value, bool) { return it.step(true) }

// Skip is Step without reading the value.
func (it *Iterator) Skip() { it.step(false) }

func (it *Iterator) step(read bool) (v Value, ok bool) {
	r := it.run
	r.Work(1)
	if it.Finished {
		return Undefined, false
	}
	it.Finished = true
	switch {
	case it.array != nil:
		ok = it.index < int(it.array.length)
		if ok {
			v = it.array.GetIndex(it.index)
			it.index++
		}
	case it.stepper != nil:
		r.Stack().Descend()
		v, ok = it.stepper.Step(r)
		r.Stack().Ascend()
	default:
		result := r.Iterators().ResultObject(r.Call(it.NextMethod, it.Object))
		ok = !Truthy(r.Get(result, "done"))
		if ok && read {
			v = r.Get(result, "value")
		}
	}
	if !ok {
		return Undefined, false
	}
	it.Finished = false
	return v, true
}

// ResultObject returns what an iterator's method gave, or throws if that is no
// object.
func (its Iterators) ResultObject(v Value) *Object {
	r := its.run
	o, ok := v.(*Object)
	if !ok {
		panic(r.TypeError("Iterator result %s is not an object", r.Show(v)))
	}
	return o
}

// Guard has the iterator closed if anything is thrown before Close is called.
// Guarded iterators must be closed in the reverse order of guarding.
func (it *Iterator) Guard() *Iterator {
	if it.Object != nil {
		it.run.open = Append(it.run, it.run.open, it)
	}
	return it
}

// Close is IteratorClose: unless the iteration has finished, it calls the
// iterator's return method.
func (it *Iterator) Close() {
	r := it.run
	it.Release()
	if it.Finished || it.Object == nil {
		it.Finished = true
		return
	}
	it.Finished = true
	if method := r.GetMethod(it.Object, "return"); method != nil {
		r.Iterators().ResultObject(r.Call(method, it.Object))
	}
}

// Release undoes Guard.
func (it *Iterator) Release() {
	if open := it.run.open; len(open) > 0 && open[len(open)-1] == it {
		open[len(open)-1] = nil
		it.run.open = open[:len(open)-1]
	}
}

// closeAbove closes the iterators that an exception has left, innermost first.
// What their return methods throw is dropped in its favour.
func (its Iterators) closeAbove(count int) {
	r := its.run
	for len(r.open) > count {
		r.catch(r.open[len(r.open)-1].Close)
	}
}

// Each calls visit with the rest of the values, and closes the iterator if
// visit throws or returns false.
func (it *Iterator) Each(visit func(Value) bool) {
	it.Guard()
	for v, ok := it.Step(); ok && visit(v); {
		v, ok = it.Step()
	}
	it.Close()
}

// Collect appends the rest of the values to list.
func (it *Iterator) Collect(list []Value) []Value {
	if it.array != nil && !it.Finished {
		// With a little to spare, [...long, x] need not copy it all again.
		rest := max(len(it.array.elements)-it.index, 0)
		list = Grow(it.run, list, rest+rest/32+1)
		for _, v := range it.array.elements[len(it.array.elements)-rest:] {
			if v == nil { // a hole, which Step looks up
				break
			}
			list, it.index = append(list, v), it.index+1
			if it.index%16 == 0 {
				it.run.Work(2)
			}
		}
	}
	for v, ok := it.Step(); ok; v, ok = it.Step() {
		list = Append(it.run, list, v)
	}
	return list
}

// Iterate lets Starlark's for statement drive the iterator.
func (it *Iterator) Iterate() starlark.Iterator { return it }

// Next implements starlark.Iterator.
func (it *Iterator) Next(p *Value) bool {
	var v Value
	if a := it.array; a != nil && it.index < len(a.elements) && a.elements[it.index] != nil {
		it.run.Work(1)
		v = a.elements[it.index]
		it.index++
	} else if next, ok := it.step(true); ok {
		v = next
	} else {
		return false
	}
	if it.turn != nil {
		it.run.Enter(it.turn)
	}
	*p = v
	return true
}

// Done implements starlark.Iterator. Generated code closes the iterator itself.
func (*Iterator) Done() {}

// Stepper returns the library's iterator that is being stepped directly, or nil.
func (it *Iterator) Stepper() Stepper { return it.stepper }
