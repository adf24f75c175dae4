package builtins

import "github.com/codemode/codemode/internal/js"

var (
	mapKind              = newCollectionKind("Map", js.ClassMap, "set")
	mapEntries           = js.NewIntrinsic()
	mapIteratorPrototype = js.NewIntrinsic()
)

type mapIterator struct{ collectionIterator }

func defineMap(lib *js.Library) {
	lib.Define(mapIteratorPrototype, steppingPrototype[*mapIterator]("Map Iterator"))
	lib.Define(mapEntries, js.Table{Name: "entries", Call: mapKind.native("entries", mapIteratorOf(yieldEntries))})
	lib.Globals(mapKind.define(lib,
		[]js.Row{js.Method("groupBy", 2, mapGroupBy), js.Species()},
		append(mapKind.orderedRows(),
			mapKind.method("get", 1, mapGet),
			mapKind.method("set", 2, mapSet),
			mapKind.method("keys", 0, mapIteratorOf(yieldKeys)),
			mapKind.method("values", 0, mapIteratorOf(yieldValues)),
			js.Ref("entries", mapEntries),
			js.Ref(js.SymIterator, mapEntries),
		)...))
}

func mapGet(r *js.Run, c *collection, _ js.Value, args js.Args) js.Value {
	if v := c.get(r, args.At(0)); v != nil {
		return v
	}
	return js.Undefined
}

func mapSet(r *js.Run, c *collection, this js.Value, args js.Args) js.Value {
	c.add(r, args.At(0), args.At(1))
	return this
}

func mapIteratorOf(yields yielding) collectionNative {
	return func(r *js.Run, c *collection, _ js.Value, _ js.Args) js.Value {
		r.Alloc(collectionIteratorBytes)
		return r.NewInstance(r.Intrinsic(mapIteratorPrototype), &mapIterator{collectionIterator{table: &c.hashTable, yields: yields}})
	}
}

func mapGroupBy(r *js.Run, _ js.Value, args js.Args) js.Value {
	groups, c := mapKind.create(r, nil)
	eachWithGroupKey(r, "Map", args, func(key, item js.Value) {
		if group := c.get(r, key); group != nil {
			group.(*js.Object).Push(item)
		} else {
			c.set(r, key, r.ArrayOf(item))
		}
	})
	return groups
}

// eachWithGroupKey takes the arguments of Map.groupBy and Object.groupBy.
func eachWithGroupKey(r *js.Run, class string, args js.Args, add func(key, item js.Value)) {
	keyOf, index := args.At(1), 0
	if js.IsNullish(args.At(0)) {
		panic(r.Fault(js.Misuse{Value: args.At(0)}, "%s.groupBy called on null or undefined", class))
	}
	if !js.IsCallable(keyOf) {
		panic(r.Fault(js.Misuse{Value: keyOf}, "%s is not a function", r.Show(keyOf)).WithHint("Pass a function that gives an item's key, as in (item) => item.name."))
	}
	r.Iterators().Get(args.At(0)).Each(func(item js.Value) bool {
		add(r.Call(keyOf, js.Undefined, item, js.Integer(index)), item)
		index++
		return true
	})
}
