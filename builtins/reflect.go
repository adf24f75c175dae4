package builtins

import "github.com/codemode/codemode/internal/js"

var reflectObject = js.NewIntrinsic()

func defineReflect(lib *js.Library) {
	row := func(name js.Key, length int, native func(r *js.Run, target *js.Object, args js.Args) js.Value) js.Row {
		return js.Method(name, length, func(r *js.Run, _ js.Value, args js.Args) js.Value {
			target, ok := args.At(0).(*js.Object)
			if !ok {
				panic(r.TypeError("Reflect.%s called on non-object", name))
			}
			return native(r, target, args)
		})
	}
	lib.Define(reflectObject, js.Table{Rows: []js.Row{
		row("defineProperty", 3, reflectDefineProperty),
		row("deleteProperty", 2, func(r *js.Run, o *js.Object, args js.Args) js.Value {
			key := r.ToKey(args.At(1))
			return succeeds(r, func() { o.Delete(key) })
		}),
		row("apply", 3, func(r *js.Run, f *js.Object, args js.Args) js.Value {
			return r.Call(r.Callable(f), args.At(1), argumentList(r, args.At(2))...)
		}),
		row("construct", 2, reflectConstruct),
		row("get", 2, func(r *js.Run, o *js.Object, args js.Args) js.Value {
			return o.GetFrom(r.ToKey(args.At(1)), argumentOr(args, 2, o))
		}),
		row("getOwnPropertyDescriptor", 2, func(r *js.Run, _ *js.Object, args js.Args) js.Value {
			return objectGetOwnPropertyDescriptor(r, nil, args)
		}),
		row("getPrototypeOf", 1, func(_ *js.Run, o *js.Object, _ js.Args) js.Value { return objectOr(o.Prototype(), js.Null) }),
		row("has", 2, func(r *js.Run, o *js.Object, args js.Args) js.Value { return js.Bool(o.Has(r.ToKey(args.At(1)))) }),
		row("isExtensible", 1, func(_ *js.Run, o *js.Object, _ js.Args) js.Value { return js.Bool(o.IsExtensible()) }),
		row("ownKeys", 1, func(r *js.Run, o *js.Object, _ js.Args) js.Value {
			keys := o.Keys(js.AllKeys)
			return tabulate(r, len(keys), func(i int) js.Value { return r.KeyValue(keys[i]) })
		}),
		row("preventExtensions", 1, func(_ *js.Run, o *js.Object, _ js.Args) js.Value {
			o.Close(js.NotExtensible)
			return js.True
		}),
		row("set", 3, reflectSet),
		row("setPrototypeOf", 2, func(r *js.Run, o *js.Object, args js.Args) js.Value {
			proto := toPrototype(r, args.At(1))
			return succeeds(r, func() { o.SetPrototype(proto) })
		}),
		js.Text(js.SymToStringTag, "Reflect"),
	}})
}

// argumentOr tells an argument that is left out from one that is undefined.
func argumentOr(args js.Args, i int, absent js.Value) js.Value {
	if i < len(args) {
		return args[i]
	}
	return absent
}

// succeeds tells whether a change was allowed. The change must run no program
// code, so that whatever it throws is a refusal.
func succeeds(r *js.Run, change func()) js.Value { return js.Bool(r.Try(change) == nil) }

// storable does ahead the conversion that a write of v would, which may throw.
func storable(r *js.Run, target js.Value, key js.Key, v js.Value) js.Value {
	if a, ok := js.InternalOf[*typedArray](target); ok {
		if _, isNumber := numericKey(key); isNumber {
			if a.kind.isBigInt() {
				return toBigInt(r, v)
			}
			return js.Number(r.ToNumber(v))
		}
	}
	if js.IsArray(target) && key == "length" {
		length := uint32(r.ToInt32(v))
		if float64(length) != r.ToNumber(v) {
			panic(r.RangeError("Invalid array length"))
		}
		return js.Integer(int(length))
	}
	return v
}

func reflectDefineProperty(r *js.Run, o *js.Object, args js.Args) js.Value {
	key, d := r.ToKey(args.At(1)), toDescriptor(r, args.At(2))
	if d.Value != nil {
		d.Value = storable(r, o, key, d.Value)
	}
	return succeeds(r, func() { o.Define(key, d) })
}

func reflectSet(r *js.Run, o *js.Object, args js.Args) js.Value {
	key, target := r.ToKey(args.At(1)), argumentOr(args, 3, o)
	if p, _ := o.Lookup(key); p.Accessor() != nil && p.Accessor().Setter != nil {
		r.Call(p.Accessor().Setter, target, args.At(2))
		return js.True
	}
	v := storable(r, target, key, args.At(2))
	return succeeds(r, func() { o.SetFrom(key, v, target) })
}

func reflectConstruct(r *js.Run, class *js.Object, args js.Args) js.Value {
	newTarget := argumentOr(args, 2, class)
	for _, f := range []js.Value{class, newTarget} {
		if !js.IsConstructor(f) {
			panic(r.TypeError("%s is not a constructor", r.Show(f)))
		}
	}
	return r.Construct(class, argumentList(r, args.At(1)), newTarget.(*js.Object))
}
