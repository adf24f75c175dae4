package builtins

import "github.com/codemode/codemode/internal/js"

var (
	setKind              = newCollectionKind("Set", js.ClassSet, "add")
	setValues            = js.NewIntrinsic()
	setIteratorPrototype = js.NewIntrinsic()
)

type setIterator struct{ collectionIterator }

func defineSet(lib *js.Library) {
	lib.Define(setIteratorPrototype, steppingPrototype[*setIterator]("Set Iterator"))
	lib.Define(setValues, js.Table{Name: "values", Call: setKind.native("values", setIteratorOf(yieldValues))})
	lib.Globals(setKind.define(lib,
		[]js.Row{js.Species()},
		append(setKind.orderedRows(),
			setKind.method("add", 1, setAdd),
			setKind.method("entries", 0, setIteratorOf(yieldEntries)),
			js.Ref("values", setValues),
			js.Ref("keys", setValues),
			js.Ref(js.SymIterator, setValues),
			setOperation("union", setUnion),
			setOperation("intersection", setIntersection),
			setOperation("difference", setDifference),
			setOperation("symmetricDifference", setSymmetricDifference),
			setOperation("isSubsetOf", setIsSubsetOf),
			setOperation("isSupersetOf", setIsSupersetOf),
			setOperation("isDisjointFrom", setIsDisjointFrom),
		)...))
}

func setAdd(r *js.Run, c *collection, this js.Value, args js.Args) js.Value {
	c.add(r, args.At(0), args.At(0))
	return this
}

func setIteratorOf(yields yielding) collectionNative {
	return func(r *js.Run, c *collection, _ js.Value, _ js.Args) js.Value {
		r.Alloc(collectionIteratorBytes)
		return r.NewInstance(r.Intrinsic(setIteratorPrototype), &setIterator{collectionIterator{table: &c.hashTable, yields: yields}})
	}
}

// A setLike is the argument of an operation: anything with size, has and keys.
type setLike struct {
	object                *js.Object
	size                  int
	hasMethod, keysMethod *js.Object
}

func setOperation(name js.Key, operate func(r *js.Run, c *collection, other setLike) js.Value) js.Row {
	return setKind.method(name, 1, func(r *js.Run, c *collection, _ js.Value, args js.Args) js.Value {
		o, ok := args.At(0).(*js.Object)
		if !ok {
			panic(r.TypeError("Set.prototype.%s argument must be an object", name))
		}
		size := js.Number(r.ToNumber(r.Get(o, "size")))
		if js.IsNaN(size) {
			panic(r.TypeError("The .size property is NaN").WithHint("Pass a Set or a Map; for an array, write new Set(array)."))
		}
		if r.ToInteger(size) < 0 {
			panic(r.RangeError("'%s' is an invalid size", r.Show(size)))
		}
		return operate(r, c, setLike{o, r.ToInteger(size), r.Callable(r.Get(o, "has")), r.Callable(r.Get(o, "keys"))})
	})
}

func (s setLike) has(r *js.Run, member js.Value) bool {
	return js.Truthy(r.Call(s.hasMethod, s.object, member))
}

func (s setLike) keys(r *js.Run) *js.Iterator {
	return r.Iterators().From(r.Call(s.keysMethod, s.object))
}

func copyOfSet(r *js.Run, c *collection) (*js.Object, *collection) {
	o, result := setKind.create(r, nil)
	for member := range c.all(r) {
		result.set(r, member, member)
	}
	return o, result
}

func setUnion(r *js.Run, c *collection, other setLike) js.Value {
	keys := other.keys(r)
	o, result := copyOfSet(r, c)
	for member, ok := keys.Step(); ok; member, ok = keys.Step() {
		result.add(r, member, member)
	}
	return o
}

func setIntersection(r *js.Run, c *collection, other setLike) js.Value {
	o, result := setKind.create(r, nil)
	if c.size <= other.size {
		for member := range c.all(r) {
			if other.has(r, member) {
				result.add(r, member, member)
			}
		}
		return o
	}
	other.keys(r).Each(func(member js.Value) bool {
		if c.has(r, member) {
			result.add(r, member, member)
		}
		return true
	})
	return o
}

func setDifference(r *js.Run, c *collection, other setLike) js.Value {
	o, result := copyOfSet(r, c)
	if c.size <= other.size {
		for member := range result.all(r) {
			if other.has(r, member) {
				result.delete(r, member)
			}
		}
		return o
	}
	other.keys(r).Each(func(member js.Value) bool {
		result.delete(r, member)
		return true
	})
	return o
}

func setSymmetricDifference(r *js.Run, c *collection, other setLike) js.Value {
	keys := other.keys(r)
	o, result := copyOfSet(r, c)
	for member, ok := keys.Step(); ok; member, ok = keys.Step() {
		if c.has(r, member) {
			result.delete(r, member)
		} else {
			result.add(r, member, member)
		}
	}
	return o
}

func setIsSubsetOf(r *js.Run, c *collection, other setLike) js.Value {
	return js.Bool(c.size <= other.size && other.answersAll(r, c, true))
}

func setIsSupersetOf(r *js.Run, c *collection, other setLike) js.Value {
	return js.Bool(c.size >= other.size && other.allAnswered(r, c, true))
}

func setIsDisjointFrom(r *js.Run, c *collection, other setLike) js.Value {
	if c.size <= other.size {
		return js.Bool(other.answersAll(r, c, false))
	}
	return js.Bool(other.allAnswered(r, c, false))
}

// answersAll reports whether s.has gives the answer for every member of c.
func (s setLike) answersAll(r *js.Run, c *collection, answer bool) bool {
	for member := range c.all(r) {
		if s.has(r, member) != answer {
			return false
		}
	}
	return true
}

// allAnswered reports whether c.has gives the answer for every member of s.
func (s setLike) allAnswered(r *js.Run, c *collection, answer bool) bool {
	all := true
	s.keys(r).Each(func(member js.Value) bool {
		all = c.has(r, member) == answer
		return all
	})
	return all
}
