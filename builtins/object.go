package builtins

import "github.com/codemode/codemode/internal/js"

var objectConstructor = js.NewIntrinsic()

func defineObject(lib *js.Library) {
	statics := []js.Row{
		js.Method("assign", 2, objectAssign),
		js.Method("create", 2, objectCreate),
		js.Method("keys", 1, objectListing(yieldKeys)),
		js.Method("values", 1, objectListing(yieldValues)),
		js.Method("entries", 1, objectListing(yieldEntries)),
		js.Method("fromEntries", 1, objectFromEntries),
		js.Method("groupBy", 2, objectGroupBy),
		js.Method("getOwnPropertyNames", 1, objectOwnKeys(js.StringKeys)),
		js.Method("getOwnPropertySymbols", 1, objectOwnKeys(js.SymbolKeys)),
		js.Method("hasOwn", 2, objectHasOwn),
		js.Method("is", 2, func(_ *js.Run, _ js.Value, args js.Args) js.Value {
			return js.Bool(js.SameValue(args.At(0), args.At(1)))
		}),
		js.Method("preventExtensions", 1, objectCloser(js.NotExtensible)),
		js.Method("seal", 1, objectCloser(js.Sealed)),
		js.Method("freeze", 1, objectCloser(js.Frozen)),
		js.Method("isExtensible", 1, objectIsExtensible),
		js.Method("isSealed", 1, objectIsClosed(js.Sealed)),
		js.Method("isFrozen", 1, objectIsClosed(js.Frozen)),
	}
	lib.DefineClass(objectConstructor, js.Table{
		Name: "Object", Length: 1, Call: callObject, Construct: constructObject, Rows: append(statics, reflectionRows(lib.Confined)...),
	}, js.ObjectPrototype, js.Table{Proto: js.NoPrototype, Rows: objectPrototypeRows(lib.Confined)})
	lib.Globals(js.Ref("Object", objectConstructor))
}

func callObject(r *js.Run, _ js.Value, args js.Args) js.Value { return constructObject(r, args, nil) }

func constructObject(r *js.Run, args js.Args, newTarget *js.Object) *js.Object {
	if js.IsNullish(args.At(0)) || newTarget != nil && newTarget != r.Intrinsic(objectConstructor) {
		return r.NewObjectOf(r.PrototypeFor(newTarget, js.ObjectPrototype))
	}
	return r.ToObject(args[0])
}

func objectAssign(r *js.Run, _ js.Value, args js.Args) js.Value {
	target := r.ToObject(args.At(0))
	for _, v := range args.From(1) {
		if r.Work(1); js.IsNullish(v) {
			continue
		}
		source := r.ToObject(v)
		source.EachEnumerable(js.AllKeys, func(key js.Key, p js.Property) {
			if r.IsGuarded(target, key) {
				target.Put(key, r.Read(p, source))
			} else {
				r.Set(target, key, r.Read(p, source))
			}
		})
	}
	return target
}

func objectListing(yields yielding) js.Native {
	return func(r *js.Run, _ js.Value, args js.Args) js.Value {
		o := r.ToObject(args.At(0))
		list := js.Make[js.Value](r, o.NamedCount()+denseLength(o))[:0]
		o.EachEnumerable(js.StringKeys, func(key js.Key, p js.Property) {
			var name, value js.Value
			if yields != yieldValues {
				name = r.KeyValue(key)
			}
			if yields != yieldKeys {
				value = r.Read(p, o)
			}
			list = js.Append(r, list, yields.of(r, name, value))
		})
		return r.NewArray(list)
	}
}

func objectOwnKeys(set js.KeySet) js.Native {
	return func(r *js.Run, _ js.Value, args js.Args) js.Value {
		keys := r.ToObject(args.At(0)).Keys(set)
		return tabulate(r, len(keys), func(i int) js.Value { return r.KeyValue(keys[i]) })
	}
}

func objectFromEntries(r *js.Run, _ js.Value, args js.Args) js.Value {
	if js.IsNullish(args.At(0)) {
		panic(r.Fault(js.Misuse{Value: js.Undefined}, "undefined is not iterable"))
	}
	o := r.NewObject()
	r.Iterators().Get(args.At(0)).Each(func(item js.Value) bool {
		key, value := entryParts(r, item)
		o.Put(r.ToKey(key), value)
		return true
	})
	return o
}

func objectGroupBy(r *js.Run, _ js.Value, args js.Args) js.Value {
	groups := r.NewObjectOf(nil)
	eachWithGroupKey(r, "Object", args, func(name, item js.Value) {
		key := r.ToKey(name)
		if group, ok := groups.Own(key); ok {
			group.Value.(*js.Object).Push(item)
		} else {
			groups.Put(key, r.ArrayOf(item))
		}
	})
	return groups
}

func objectHasOwn(r *js.Run, _ js.Value, args js.Args) js.Value {
	_, ok := r.ToObject(args.At(0)).Own(r.ToKey(args.At(1)))
	return js.Bool(ok)
}

func objectCloser(level js.Integrity) js.Native {
	return func(r *js.Run, _ js.Value, args js.Args) js.Value {
		if a, ok := js.InternalOf[*typedArray](args.At(0)); ok && level == js.Frozen && (a.length() > 0 || a.buffer.resizable) {
			args[0].(*js.Object).Close(js.NotExtensible) // that much is done before the refusal
			panic(r.TypeError("Cannot freeze array buffer views with elements"))
		}
		if o, ok := args.At(0).(*js.Object); ok {
			o.Close(level)
		}
		return args.At(0)
	}
}

func objectIsExtensible(_ *js.Run, _ js.Value, args js.Args) js.Value {
	o, ok := args.At(0).(*js.Object)
	return js.Bool(ok && o.IsExtensible())
}

func objectIsClosed(level js.Integrity) js.Native {
	return func(_ *js.Run, _ js.Value, args js.Args) js.Value {
		o, ok := args.At(0).(*js.Object)
		return js.Bool(!ok || o.IsClosed(level))
	}
}
