package builtins

import "github.com/codemode/codemode/internal/js"

var jsonObject = js.NewIntrinsic()

func defineJSON(lib *js.Library) {
	lib.Define(jsonObject, js.Table{Rows: []js.Row{
		js.Method("parse", 2, jsonParse),
		js.Method("stringify", 3, jsonStringify),
		js.Text(js.SymToStringTag, "JSON"),
	}})
	lib.Globals(js.Ref("JSON", jsonObject))
}

func jsonParse(r *js.Run, _ js.Value, args js.Args) js.Value {
	v := parseJSON(r, r.ToString(args.At(0)).Text(), args.At(0))
	if !js.IsCallable(args.At(1)) {
		return v
	}
	return revive(r, args[1], js.Record{""}.New(r, v), "")
}

// revive passes holder[key], and first all that it holds, through the reviver.
func revive(r *js.Run, reviver js.Value, holder *js.Object, key js.Key) js.Value {
	r.Descend()
	v := r.Get(holder, key)
	if o, ok := v.(*js.Object); ok {
		if js.IsArray(o) {
			for i := range r.Length(o) {
				r.Alloc(8)
				reviveMember(r, reviver, o, js.IndexKey(i))
			}
		} else {
			for _, key := range o.Keys(js.EnumerableKeys) {
				reviveMember(r, reviver, o, key)
			}
		}
	}
	r.Ascend()
	return r.Call(reviver, holder, r.KeyValue(key), v)
}

// reviveMember leaves a property alone if the reviver has made it fixed.
func reviveMember(r *js.Run, reviver js.Value, o *js.Object, key js.Key) {
	v := revive(r, reviver, o, key)
	switch p, found := o.Own(key); {
	case found && p.Flags&js.Configurable == 0:
	case js.IsUndefined(v):
		o.Delete(key)
	case found || o.IsExtensible():
		o.Put(key, v)
	}
}

func jsonStringify(r *js.Run, _ js.Value, args js.Args) js.Value {
	w := jsonWriter{run: r}
	if replacer := args.At(1); js.IsCallable(replacer) {
		w.replacer = replacer
	} else if js.IsArray(replacer) {
		w.only = allowedKeys(r, replacer.(*js.Object))
	}
	w.indent = jsonIndent(r, args.At(2))
	if !w.whole(args.At(0)) {
		return js.Undefined
	}
	return w.done()
}

// allowedKeys reads a replacer that is an array. The result is not nil.
func allowedKeys(r *js.Run, list *js.Object) []js.Key {
	keys := []js.Key{}
	var seen hashTable
	for i := range r.Length(list) {
		r.Work(1)
		item := r.GetIndex(list, i)
		switch js.Unbox(item).(type) {
		case *js.String, js.Int, js.Float:
			if name := r.ToString(item); !seen.has(r, name) {
				seen.set(r, name, name)
				keys = js.Append(r, keys, r.ToKey(name))
			}
		}
	}
	return keys
}

func jsonIndent(r *js.Run, space js.Value) string {
	const widest = "          "
	switch js.Unbox(space).(type) {
	case js.Int, js.Float:
		return widest[:min(max(r.ToInteger(space), 0), len(widest))]
	case *js.String:
		s := r.ToString(space)
		return s.Slice(0, min(s.Len(), len(widest))).Text()
	}
	return ""
}
