package builtins

import "github.com/codemode/codemode/internal/js"

// A collection is the state of a Map, Set, WeakMap or WeakSet. A set keeps
// each member as its own value. The weak kinds let go of their keys only where
// a program can tell, which is by a limit on its live memory.
type collection struct {
	hashTable
	class js.Class
	// objects, if set, has the entries whose keys are objects.
	objects *js.WeakTable
}

const collectionBytes = 96

func (c *collection) Class() js.Class { return c.class }

// A collectionKind is one of those four classes.
type collectionKind struct {
	name                   string
	class                  js.Class
	constructor, prototype js.Intrinsic
	// adder names the method that the constructor calls with each item.
	adder js.Key
}

func newCollectionKind(name string, class js.Class, adder js.Key) *collectionKind {
	return &collectionKind{name, class, js.NewIntrinsic(), js.NewIntrinsic(), adder}
}

func (k *collectionKind) define(lib *js.Library, statics []js.Row, methods ...js.Row) js.Row {
	methods = append(methods,
		k.method("has", 1, func(r *js.Run, c *collection, _ js.Value, args js.Args) js.Value {
			return js.Bool(c.has(r, args.At(0)))
		}),
		k.method("delete", 1, func(r *js.Run, c *collection, _ js.Value, args js.Args) js.Value {
			return js.Bool(c.delete(r, args.At(0)))
		}),
		js.Text(js.SymToStringTag, k.name))
	lib.DefineClass(k.constructor, js.Table{Name: k.name, Construct: k.construct, Rows: statics}, k.prototype, js.Table{Rows: methods})
	return js.Ref(js.Key(k.name), k.constructor)
}

type collectionNative func(r *js.Run, c *collection, this js.Value, args js.Args) js.Value

func (k *collectionKind) method(name js.Key, length int, native collectionNative) js.Row {
	return js.Method(name, length, k.native(name, native))
}

func (k *collectionKind) native(name js.Key, native collectionNative) js.Native {
	return func(r *js.Run, this js.Value, args js.Args) js.Value {
		c, ok := js.InternalOf[*collection](this)
		if !ok || c.class != k.class {
			panic(r.TypeError("Method %s.prototype.%s called on incompatible receiver %s", k.name, name, r.Show(this)))
		}
		return native(r, c, this, args)
	}
}

func (k *collectionKind) create(r *js.Run, newTarget *js.Object) (*js.Object, *collection) {
	r.Alloc(collectionBytes)
	c := &collection{class: k.class}
	if r.CountsLiveMemory() && (k.class == js.ClassWeakMap || k.class == js.ClassWeakSet) {
		c.objects = js.NewWeakTable(r)
	}
	return r.NewInstance(r.PrototypeFor(newTarget, k.prototype), c), c
}

func (k *collectionKind) construct(r *js.Run, args js.Args, newTarget *js.Object) *js.Object {
	o, c := k.create(r, newTarget)
	if js.IsNullish(args.At(0)) {
		return o
	}
	add := func(key, value js.Value) { c.add(r, key, value) }
	if !o.IsPristine(k.prototype) {
		adder := r.Callable(r.Get(o, k.adder))
		if add = func(key, value js.Value) { r.Call(adder, o, key, value) }; k.adder == "add" {
			add = func(member, _ js.Value) { r.Call(adder, o, member) }
		}
	}
	r.Iterators().Get(args[0]).Each(func(item js.Value) bool {
		if k.adder == "add" {
			add(item, item)
		} else {
			add(entryParts(r, item))
		}
		return true
	})
	return o
}

func entryParts(r *js.Run, item js.Value) (key, value js.Value) {
	entry, ok := item.(*js.Object)
	if !ok {
		panic(r.TypeError("Iterator value %s is not an entry object", r.Show(item)))
	}
	return entry.GetIndex(0), entry.GetIndex(1)
}

func (c *collection) get(r *js.Run, key js.Value) js.Value {
	if o, ok := c.weakKey(key); ok {
		return c.objects.Get(o)
	}
	return c.hashTable.get(r, key)
}

func (c *collection) has(r *js.Run, key js.Value) bool { return c.get(r, key) != nil }

func (c *collection) delete(r *js.Run, key js.Value) bool {
	if o, ok := c.weakKey(key); ok {
		return c.objects.Delete(o)
	}
	return c.hashTable.delete(r, key)
}

func (c *collection) weakKey(key js.Value) (*js.Object, bool) {
	o, isObject := key.(*js.Object)
	return o, isObject && c.objects != nil
}

// add is set, with the rules of the collection's class.
func (c *collection) add(r *js.Run, key, value js.Value) {
	switch c.class {
	case js.ClassSet:
		value = withoutNegativeZero(value)
	case js.ClassWeakMap:
		checkWeakKey(r, key, "Invalid value used as weak map key")
	case js.ClassWeakSet:
		checkWeakKey(r, key, "Invalid value used in weak set")
		value = js.True
	}
	if o, ok := c.weakKey(key); ok {
		c.objects.Set(o, value)
		return
	}
	c.set(r, key, value)
}

func withoutNegativeZero(v js.Value) js.Value {
	if f, ok := v.(js.Float); ok && f == 0 {
		return js.Integer(0)
	}
	return v
}

// orderedRows are the members that Map and Set have and the weak kinds lack.
func (k *collectionKind) orderedRows() []js.Row {
	return []js.Row{
		js.Getter("size", k.native("size", func(_ *js.Run, c *collection, _ js.Value, _ js.Args) js.Value { return js.Integer(c.size) })),
		k.method("clear", 0, func(_ *js.Run, c *collection, _ js.Value, _ js.Args) js.Value {
			c.clear()
			return js.Undefined
		}),
		k.method("forEach", 1, func(r *js.Run, c *collection, this js.Value, args js.Args) js.Value {
			r.Callable(args.At(0)).CallEach(args.At(1), &collectionVisit{run: r, table: &c.hashTable, this: this})
			return js.Undefined
		}),
	}
}

// A collectionVisit is the calls that forEach makes. It implements js.Turns.
type collectionVisit struct {
	run       *js.Run
	table     *hashTable
	cursor    hashCursor
	key, this js.Value
}

func (v *collectionVisit) Next() (value js.Value) {
	v.key, value = v.table.next(v.run, &v.cursor)
	return value
}

func (v *collectionVisit) Argument(i int) js.Value {
	return [...]js.Value{1: v.key, 2: v.this, 3: nil}[i]
}
func (*collectionVisit) Answer(js.Value) {}
func (*collectionVisit) Loop() js.Loop   { return js.NoLoop }

// A collectionIterator is the state of a Map's or a Set's iterator.
type collectionIterator struct {
	table  *hashTable // nil at the end
	cursor hashCursor
	yields yielding
}

const collectionIteratorBytes = 48

func (*collectionIterator) Class() js.Class { return js.ClassIterator }

func (it *collectionIterator) Step(r *js.Run) (js.Value, bool) {
	if it.table != nil {
		if key, value := it.table.next(r, &it.cursor); key != nil {
			return it.yields.of(r, key, value), true
		}
	}
	it.table = nil
	return js.Undefined, false
}
