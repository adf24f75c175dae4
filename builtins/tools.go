package builtins

import "github.com/codemode/codemode/internal/js"

var toolsObject = js.NewIntrinsic()

// defineTools adds the ways to the host. Whether a program may name search and
// text is the engine's to say.
func defineTools(lib *js.Library) {
	lib.Define(toolsObject, js.Table{Proto: js.NoPrototype, State: func(*js.Run) js.Internal { return toolTable{} }})
	lib.Globals(
		js.Ref("tools", toolsObject),
		js.Method("search", 1, func(r *js.Run, _ js.Value, args js.Args) js.Value { return r.Host.Search(inputOf(r, args)) }),
		js.Method("text", 1, func(r *js.Run, _ js.Value, args js.Args) js.Value {
			r.Host.Select(args.At(0))
			return js.Undefined
		}),
	)
}

func inputOf(r *js.Run, args js.Args) js.Value {
	if js.IsUndefined(args.At(0)) {
		return r.NewObject()
	}
	return args[0]
}

// A toolTable holds the functions that the tools object has made so far. They
// are made on demand, so that a large catalog costs a program nothing.
type toolTable map[js.Key]*js.Object

// lookUpCost is what asking the host for a name counts as.
const lookUpCost = 100

func (toolTable) Class() js.Class { return js.ClassOther }

func (t toolTable) OwnProperty(r *js.Run, key js.Key) (js.Property, bool) {
	f := t[key]
	if f == nil {
		r.Work(lookUpCost)
		if key.IsSymbol() || !r.Host.HasTool(string(key)) {
			return js.Property{}, false
		}
		r.Alloc(256)
		f = r.NewNative(&js.Code{Name: string(key), Length: 1}, func(r *js.Run, _ js.Value, args js.Args) js.Value {
			return t.CallMissing(r, key, args)
		})
		t[key] = f
	}
	return js.Property{Value: f, Flags: js.Enumerable}, true
}

func (toolTable) OwnKeys(r *js.Run) []js.Key {
	names := r.Host.ToolNames()
	r.Work(lookUpCost + len(names))
	keys := js.Make[js.Key](r, len(names))
	for i, name := range names {
		keys[i] = js.Key(name)
	}
	return keys
}

func (toolTable) SetOwn(*js.Run, js.Key, js.Value) bool { return false }

// CallMissing hands the host a call of any name, for it to make or to refuse.
func (toolTable) CallMissing(r *js.Run, name js.Key, args js.Args) js.Value {
	if name.IsSymbol() {
		return r.Host.CallTool(r.KeyText(name), js.Undefined)
	}
	if len(args) > 1 {
		refuseSignal(r, args[1:])
	}
	return r.Host.CallTool(string(name), inputOf(r, args))
}
