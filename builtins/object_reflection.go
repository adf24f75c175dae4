package builtins

import (
	"github.com/codemode/codemode/internal/dialect"
	"github.com/codemode/codemode/internal/js"
)

// reflectionRows are the functions of Object that the confined dialect refuses.
func reflectionRows(confined bool) []js.Row {
	row := func(name js.Key, length int, native js.Native) js.Row {
		if refusal := dialect.ObjectFunctions.Find(string(name)); confined && refusal != nil {
			native = func(r *js.Run, _ js.Value, _ js.Args) js.Value { panic(r.Refuse(js.ErrorPrototype, refusal.Failure())) }
		}
		return js.Method(name, length, native)
	}
	return []js.Row{
		row("getPrototypeOf", 1, objectGetPrototypeOf),
		row("setPrototypeOf", 2, objectSetPrototypeOf),
		row("defineProperty", 3, objectDefineProperty),
		row("defineProperties", 2, objectDefineProperties),
		row("getOwnPropertyDescriptor", 2, objectGetOwnPropertyDescriptor),
		row("getOwnPropertyDescriptors", 1, objectGetOwnPropertyDescriptors),
	}
}

func toPrototype(r *js.Run, v js.Value) *js.Object {
	proto, ok := v.(*js.Object)
	if !ok && v != js.Null {
		panic(r.TypeError("Object prototype may only be an Object or null: %s", r.Show(v)))
	}
	return proto
}

func objectCreate(r *js.Run, _ js.Value, args js.Args) js.Value {
	described := !js.IsUndefined(args.At(1))
	switch {
	case r.Confined && args.At(0) != js.Null:
		panic(r.Refuse(js.ErrorPrototype, dialect.CreateWithPrototype.Failure()))
	case r.Confined && described:
		panic(r.Refuse(js.ErrorPrototype, dialect.CreateWithDescriptors.Failure()))
	}
	o := r.NewObjectOf(toPrototype(r, args.At(0)))
	if described {
		objectDefineProperties(r, nil, js.Args{o, args[1]})
	}
	return o
}

func objectGetPrototypeOf(r *js.Run, _ js.Value, args js.Args) js.Value {
	return objectOr(r.ToObject(args.At(0)).Prototype(), js.Null)
}

func objectSetPrototypeOf(r *js.Run, _ js.Value, args js.Args) js.Value {
	if js.IsNullish(args.At(0)) {
		panic(r.TypeError("Object.setPrototypeOf called on null or undefined"))
	}
	proto := toPrototype(r, args.At(1))
	if o, ok := args[0].(*js.Object); ok {
		o.SetPrototype(proto)
	}
	return args[0]
}

func objectToDefineOn(r *js.Run, v js.Value, function string) *js.Object {
	o, ok := v.(*js.Object)
	if !ok {
		panic(r.TypeError("Object.%s called on non-object", function))
	}
	return o
}

func objectDefineProperty(r *js.Run, _ js.Value, args js.Args) js.Value {
	o := objectToDefineOn(r, args.At(0), "defineProperty")
	o.Define(r.ToKey(args.At(1)), toDescriptor(r, args.At(2)))
	return o
}

func objectDefineProperties(r *js.Run, _ js.Value, args js.Args) js.Value {
	o, descriptions := objectToDefineOn(r, args.At(0), "defineProperties"), r.ToObject(args.At(1))
	var keys []js.Key
	var descriptors []js.Descriptor
	descriptions.EachEnumerable(js.AllKeys, func(key js.Key, p js.Property) {
		keys, descriptors = js.Append(r, keys, key), js.Append(r, descriptors, toDescriptor(r, r.Read(p, descriptions)))
	})
	for i, key := range keys {
		o.Define(key, descriptors[i])
	}
	return o
}

func toDescriptor(r *js.Run, v js.Value) (d js.Descriptor) {
	o, ok := v.(*js.Object)
	if !ok {
		panic(r.TypeError("Property description must be an object: %s", r.Show(v)))
	}
	part := func(key js.Key) js.Value {
		if p, ok := o.Lookup(key); ok {
			return r.Read(p, o)
		}
		return nil
	}
	attribute := func(key js.Key, flag js.Flags) {
		if v := part(key); v != nil {
			if d.Has |= flag; js.Truthy(v) {
				d.Flags |= flag
			}
		}
	}
	function := func(key js.Key, role string) js.Value {
		f := part(key)
		if f != nil && !js.IsUndefined(f) && !js.IsCallable(f) {
			panic(r.TypeError("%s must be a function: %s", role, r.Show(f)))
		}
		return f
	}
	attribute("enumerable", js.Enumerable)
	attribute("configurable", js.Configurable)
	d.Value = part("value")
	attribute("writable", js.Writable)
	d.Getter, d.Setter = function("get", "Getter"), function("set", "Setter")
	if (d.Getter != nil || d.Setter != nil) && (d.Value != nil || d.Has&js.Writable != 0) {
		panic(r.TypeError("Invalid property descriptor. Cannot both specify accessors and a value or writable attribute"))
	}
	return d
}

var (
	dataDescription     = js.Record{"value", "writable", "enumerable", "configurable"}
	accessorDescription = js.Record{"get", "set", "enumerable", "configurable"}
)

func describeProperty(r *js.Run, p js.Property) js.Value {
	is := func(flag js.Flags) js.Value { return js.Bool(p.Flags&flag != 0) }
	if a := p.Accessor(); a != nil {
		return accessorDescription.New(r, objectOr(a.Getter, js.Undefined), objectOr(a.Setter, js.Undefined), is(js.Enumerable), is(js.Configurable))
	}
	return dataDescription.New(r, p.Value, is(js.Writable), is(js.Enumerable), is(js.Configurable))
}

func objectGetOwnPropertyDescriptor(r *js.Run, _ js.Value, args js.Args) js.Value {
	if p, ok := r.ToObject(args.At(0)).Own(r.ToKey(args.At(1))); ok {
		return describeProperty(r, p)
	}
	return js.Undefined
}

func objectGetOwnPropertyDescriptors(r *js.Run, _ js.Value, args js.Args) js.Value {
	o, descriptions := r.ToObject(args.At(0)), r.NewObject()
	for _, key := range o.Keys(js.AllKeys) {
		r.Scan(len(key))
		p, _ := o.Own(key)
		descriptions.Put(key, describeProperty(r, p))
	}
	return descriptions
}
