package builtins

import "github.com/codemode/codemode/internal/js"

var (
	iteratorConstructor      = js.NewIntrinsic()
	wrappedIteratorPrototype = js.NewIntrinsic()
)

func defineIterator(lib *js.Library) {
	lib.Define(iteratorConstructor, js.Table{Name: "Iterator", Construct: constructIterator, Rows: []js.Row{
		js.Ref("prototype", js.IteratorPrototype),
		js.Method("from", 1, iteratorFrom),
	}})
	lib.Define(js.IteratorPrototype, js.Table{Rows: []js.Row{
		iteratorAccessor("constructor", func(r *js.Run) js.Value { return r.Intrinsic(iteratorConstructor) }),
		iteratorMethod("reduce", iteratorReduce),
		js.Method("toArray", 0, iteratorToArray),
		iteratorMethod("forEach", iteratorForEach),
		iteratorMethod("some", iteratorSome),
		iteratorMethod("every", iteratorEvery),
		iteratorMethod("find", iteratorFind),
		iteratorMethod("map", iteratorMap),
		iteratorMethod("filter", iteratorFilter),
		js.Method("take", 1, iteratorTake),
		js.Method("drop", 1, iteratorDrop),
		iteratorMethod("flatMap", iteratorFlatMap),
		js.Method(js.SymIterator, 0, returnThis),
		iteratorAccessor(js.SymToStringTag, func(r *js.Run) js.Value { return r.Shared("Iterator") }),
	}})
	lib.Define(wrappedIteratorPrototype, js.Table{Proto: js.IteratorPrototype, Rows: []js.Row{
		js.Method("next", 0, wrappedIteratorNext),
		js.Method("return", 0, wrappedIteratorReturn),
	}})
	lib.Define(iteratorHelperPrototype, steppingPrototype[*iteratorHelper]("Iterator Helper", js.Method("return", 0, iteratorHelperReturn)))
	lib.Globals(js.Ref("Iterator", iteratorConstructor))
}

func constructIterator(r *js.Run, _ js.Args, newTarget *js.Object) *js.Object {
	if newTarget == r.Intrinsic(iteratorConstructor) {
		panic(r.TypeError("Abstract class Iterator not directly constructable"))
	}
	return r.NewObjectOf(r.PrototypeFor(newTarget, js.IteratorPrototype))
}

// iteratorAccessor is a row that the standard makes an accessor, so that a
// write to an heir gives that its own property.
func iteratorAccessor(key js.Key, value func(*js.Run) js.Value) js.Row {
	get := func(r *js.Run, _ js.Value, _ js.Args) js.Value { return value(r) }
	return js.GetterSetter(key, get, func(r *js.Run, this js.Value, args js.Args) js.Value {
		o, ok := this.(*js.Object)
		if !ok || o.IsBuiltin() {
			panic(r.TypeError("Cannot assign to read only property '%s' of %s", r.KeyText(key), r.Show(this)))
		}
		if _, own := o.Own(key); own {
			r.Set(o, key, args.At(0))
		} else {
			o.Put(key, args.At(0))
		}
		return js.Undefined
	})
}

// flattenable is GetIteratorFlattenable: v is an iterable or an iterator.
func flattenable(r *js.Run, v js.Value, caller string) *js.Iterator {
	if _, ok := v.(*js.Object); !ok {
		if _, ok := v.(*js.String); !ok || caller != "Iterator.from" {
			panic(r.TypeError("%s called on non-object", caller))
		}
	}
	if method := r.GetMethod(v, js.SymIterator); method != nil {
		v = r.Call(method, v)
	}
	return r.Iterators().From(v)
}

// A wrappedIterator gives a bare iterator the helpers.
type wrappedIterator struct{ inner *js.Iterator }

func (wrappedIterator) Class() js.Class { return js.ClassIterator }

func iteratorFrom(r *js.Run, _ js.Value, args js.Args) js.Value {
	it := flattenable(r, args.At(0), "Iterator.from")
	if r.OrdinaryHasInstance(r.Intrinsic(iteratorConstructor), it.Object) {
		return it.Object
	}
	return r.NewInstance(r.Intrinsic(wrappedIteratorPrototype), wrappedIterator{it})
}

func wrappedIteratorNext(r *js.Run, this js.Value, _ js.Args) js.Value {
	it := receiver[wrappedIterator](r, this, "Iterator.prototype.next").inner
	return r.Call(it.NextMethod, it.Object)
}

func wrappedIteratorReturn(r *js.Run, this js.Value, _ js.Args) js.Value {
	it := receiver[wrappedIterator](r, this, "Iterator.prototype.return").inner
	if method := r.GetMethod(it.Object, "return"); method != nil {
		return r.Call(method, it.Object)
	}
	return r.Iterators().Result(js.Undefined, true)
}

func thisIterator(r *js.Run, this js.Value, method js.Key) *js.Object {
	o, ok := this.(*js.Object)
	if !ok {
		panic(r.TypeError("Iterator.prototype.%s called on non-object", method))
	}
	return o
}

// closeIfThrows checks a method's argument, before its receiver's next is read.
func closeIfThrows(r *js.Run, iterator *js.Object, check func()) {
	if thrown := r.Try(check); thrown != nil {
		r.Try(func() { r.Call(r.Get(iterator, "return"), iterator) })
		panic(thrown)
	}
}

// An iteratorCall is a method's receiver and its callback.
type iteratorCall struct {
	*js.Iterator
	callback *js.Object
	count    int
}

func iteratorMethod(name js.Key, native func(r *js.Run, it *iteratorCall, args js.Args) js.Value) js.Row {
	return js.Method(name, 1, func(r *js.Run, this js.Value, args js.Args) js.Value {
		var callback *js.Object
		o := thisIterator(r, this, name)
		closeIfThrows(r, o, func() { callback = r.Callable(args.At(0)) })
		r.Alloc(24)
		return native(r, &iteratorCall{Iterator: r.Iterators().From(o), callback: callback}, args)
	})
}

// ask calls the callback on the next value, and closes the iterator if it throws.
func (it *iteratorCall) ask(r *js.Run, v js.Value) js.Value {
	it.Guard()
	answer := r.Call(it.callback, js.Undefined, v, js.Integer(it.count))
	it.Release()
	it.count++
	return answer
}

func iteratorToArray(r *js.Run, this js.Value, _ js.Args) js.Value {
	return r.NewArray(r.Iterators().From(thisIterator(r, this, "toArray")).Collect(nil))
}
