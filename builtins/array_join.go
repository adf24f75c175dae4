package builtins

import (
	"slices"

	"github.com/codemode/codemode/internal/js"
)

// joining holds the arrays that are being joined. One that holds itself joins
// to nothing there, as in V8.
var joining = js.NewLocal[[]*js.Object]()

func (a arrayLike) join(r *js.Run, separator string, add func(*js.Builder, js.Value)) js.Value {
	open := joining.Of(r)
	r.Work(len(*open) / 8)
	if slices.Contains(*open, a.Object) {
		return r.Shared("")
	}
	depth := len(*open)
	*open = js.Append(r, *open, a.Object)
	defer func() { *open = (*open)[:depth] }()

	if separator != "" {
		r.CheckLength(a.length - 1)
	}
	text := r.NewBuilder(a.joinedSize(r, separator))
	for i := range a.length {
		if r.Work(1); i > 0 && separator != "" {
			text.Add(separator)
		}
		if v := a.GetIndex(i); !js.IsNullish(v) {
			add(&text, v)
		}
	}
	return text.Done()
}

// joinedSize counts the strings among the elements, so that joining them
// allocates once.
func (a arrayLike) joinedSize(r *js.Run, separator string) (size int) {
	elements, _ := a.Dense()
	r.Work(len(elements) / 8)
	for _, v := range elements {
		if s, ok := v.(*js.String); ok {
			size += s.Len() + len(separator)
		}
	}
	return min(size, js.MaxStringLength)
}

func arrayJoin(r *js.Run, a arrayLike, args js.Args) js.Value {
	separator := ","
	if !js.IsUndefined(args.At(0)) {
		separator = r.ToString(args[0]).Text()
	}
	return a.join(r, separator, (*js.Builder).AddValue)
}

func arrayToLocaleString(r *js.Run, a arrayLike, args js.Args) js.Value {
	return a.join(r, ",", func(text *js.Builder, v js.Value) {
		text.AddValue(r.Call(r.Get(v, "toLocaleString"), v, args.At(0), args.At(1)))
	})
}

func arrayToString(r *js.Run, this js.Value, _ js.Args) js.Value {
	o := r.ToObject(this)
	if join := r.Get(o, "join"); js.IsCallable(join) {
		return r.Call(join, o)
	}
	return objectToString(r, o, nil)
}
