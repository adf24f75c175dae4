package rt

import (
	"github.com/codemode/codemode/internal/dialect"
	"github.com/codemode/codemode/internal/js"
)

// checkParent returns what follows extends, if a class can extend it.
func checkParent(r *js.Run, v js.Value) js.Value {
	if v != js.Null && !js.IsConstructor(v) {
		panic(r.Fault(js.Misuse{Value: v}, "Class extends value %s is not a constructor or null", r.Show(v)))
	}
	parent, _ := v.(*js.Object)
	base := r.Intrinsic(js.ErrorConstructor)
	if r.Confined && (parent == nil || parent.IsBuiltin() && parent != base && parent.Prototype() != base) {
		panic(r.Refuse(js.ErrorPrototype, dialect.BuiltInParent.Failure()))
	}
	return v
}

// makeClass links a constructor to a new prototype, which it returns:
// make_class(constructor), or make_class(constructor, parent).
func makeClass(r *js.Run, args js.Args) js.Value {
	class, inherited := args[0].(*js.Object), r.Intrinsic(js.ObjectPrototype)
	if parent, ok := args.At(1).(*js.Object); ok {
		v := r.Get(parent, "prototype")
		inherited, ok = v.(*js.Object)
		if !ok && v != js.Null {
			panic(r.TypeError("Class extends value does not have valid prototype property %s", r.Show(v)))
		}
		class.SetPrototype(parent)
	} else if len(args) > 1 {
		inherited = nil
	}
	proto := r.NewObjectOf(inherited)
	proto.Define("constructor", js.DataDescriptor(class, js.Hidden))
	class.Define("prototype", js.DataDescriptor(proto, 0))
	return proto
}

// setFields gives a class the method that sets up an instance's fields.
func setFields(_ *js.Run, args js.Args) js.Value {
	args[0].(*js.Object).Internal().(*js.Function).Fields = args[1].(*js.Object)
	return args[0]
}

// privateMember returns what a #name stands for after one more definition.
func privateMember(before js.Value, f *js.Object, kind string) js.Value {
	accessor, ok := before.(*js.Accessor)
	if !ok {
		accessor = new(js.Accessor)
	}
	switch kind {
	case "get":
		accessor.Getter = f
	case "set":
		accessor.Setter = f
	default:
		return f
	}
	return accessor
}

// addPrivate gives an object a #member: add_private(o, name, a field's value).
func addPrivate(_ *js.Run, args js.Args) js.Value {
	args[1].(*js.PrivateName).AddTo(args[0].(*js.Object), args.At(2))
	return args[0]
}

// superCall is super(…): super_call(construction, arguments…).
func superCall(_ *js.Run, args js.Args) js.Value {
	return args[0].(*js.Construction).CallSuper(args[1:])
}

// superGet is super[key]: super_get(this, key, home).
func superGet(r *js.Run, args js.Args) js.Value {
	parent, key := superBase(r, args)
	return parent.GetFrom(key, args[0])
}

// superSet is super[key] = value: super_set(this, key, home, value).
func superSet(r *js.Run, args js.Args) js.Value {
	parent, key := superBase(r, args)
	parent.SetFrom(key, args[3], args[0])
	return args[3]
}

func superBase(r *js.Run, args js.Args) (*js.Object, js.Key) {
	parent := args[2].(*js.Object).Prototype()
	key := r.ToKey(args[1])
	if parent == nil {
		panic(r.TypeError("Cannot read properties of null (reading '%s')", r.KeyText(key)))
	}
	// What super reaches is inherited, so the confined dialect refuses these keys.
	r.IsGuarded(js.Null, key)
	return parent, key
}
