package rt

import "github.com/codemode/codemode/internal/js"

// extend adds elements to an array that is being built: extend(array, values…).
func extend(_ *js.Run, args js.Args) js.Value {
	array := args[0].(*js.Object)
	for _, v := range args[1:] {
		if _, isHole := v.(js.Opaque); isHole {
			v = nil
		}
		array.Push(v)
	}
	return array
}

// spread adds the values of an iterable to one: spread(array, iterable).
func spread(r *js.Run, args js.Args) js.Value {
	args[0].(*js.Object).SetDense(iterate(r, args[1]).Collect(elements(args[0])))
	return args[0]
}

// define is a property with a computed key in a literal, or such a field:
// define(o, key, value).
func define(r *js.Run, args js.Args) js.Value {
	args[0].(*js.Object).Put(r.ToKey(args[1]), args[2])
	return args[0]
}

// defineMember defines a method or half of an accessor:
// define_member(o, key, f, "method" | "get" | "set", enumerable).
func defineMember(r *js.Run, args js.Args) js.Value {
	f, kind := args[2].(*js.Object), literal(args[3])
	if name, ok := args[1].(*js.PrivateName); ok {
		name.Member = privateMember(name.Member, f, kind)
		return args[0]
	}
	d := js.Descriptor{Has: js.Enumerable | js.Configurable, Flags: js.Hidden}
	switch kind {
	case "get":
		d.Getter = f
	case "set":
		d.Setter = f
	default:
		d.Value, d.Has = f, js.Plain
	}
	if js.Truthy(args[4]) {
		d.Flags |= js.Enumerable
	}
	args[0].(*js.Object).Define(r.ToKey(args[1]), d)
	return args[0]
}

// setPrototype is __proto__: v in a literal.
func setPrototype(_ *js.Run, args js.Args) js.Value {
	if proto, ok := args[1].(*js.Object); ok || args[1] == js.Null {
		args[0].(*js.Object).SetPrototype(proto)
	}
	return args[0]
}

func spreadProperties(_ *js.Run, args js.Args) js.Value {
	args[0].(*js.Object).CopyProperties(args[1], nil)
	return args[0]
}

// restProperties is the rest of a pattern: rest_properties(source, array of keys).
func restProperties(r *js.Run, args js.Args) js.Value {
	taken := elements(args[1])
	excluded := js.Make[js.Key](r, len(taken))
	for i, key := range taken {
		excluded[i] = r.ToKey(key)
	}
	rest := r.NewObject()
	rest.CopyProperties(args[0], excluded)
	return rest
}

// cannotDestructure throws for a pattern's value that is undefined or null:
// cannot_destructure(value, first key).
func cannotDestructure(r *js.Run, args js.Args) js.Value {
	subject, shown := r.Stack().Subject(), r.Show(args[0])
	if subject == js.Unnamed {
		subject = shown
	}
	if key := literal(args[1]); key != "" {
		panic(r.Fault(js.Misuse{Use: js.Accessed, Value: args[0], Key: js.Key(key)}, "Cannot destructure property '%s' of '%s' as it is %s.", key, subject, shown))
	}
	panic(r.Fault(js.Misuse{Use: js.Accessed, Value: args[0]}, "Cannot destructure '%s' as it is %s.", subject, shown))
}

// isIn is key in o.
func isIn(r *js.Run, args js.Args) js.Value {
	o, isObject := args[1].(*js.Object)
	name, isPrivate := args[0].(*js.PrivateName)
	switch {
	case !isObject && isPrivate:
		panic(r.Fault(js.Misuse{Value: args[1]}, "Cannot use 'in' operator to search for '%s' in %s", name.Text(), r.Show(args[1])))
	case !isObject:
		panic(r.Fault(js.Misuse{Value: args[1]}, "Cannot use 'in' operator to search for '%s' in %s", r.Show(args[0]), r.Show(args[1])))
	case isPrivate:
		return js.Bool(name.In(o))
	}
	key := r.ToKey(args[0])
	if r.IsGuarded(o, key) {
		_, ok := o.Own(key)
		return js.Bool(ok)
	}
	return js.Bool(o.Has(key))
}

// deleteProperty is delete o[key].
func deleteProperty(r *js.Run, args js.Args) js.Value {
	r.ToObject(args[0]).Delete(r.ToKey(args[1]))
	return js.True
}
