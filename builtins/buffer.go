package builtins

import (
	"math"
	"strconv"

	"github.com/codemode/codemode/internal/js"
)

// Node's Buffer is a subclass of Uint8Array.
var (
	bufferConstructor = js.NewIntrinsic()
	bufferPrototype   = js.NewIntrinsic()
)

func defineBuffer(lib *js.Library) {
	construct := func(r *js.Run, args js.Args, _ *js.Object) *js.Object {
		if js.TypeOf(args.At(0)) == "number" {
			return bufferAlloc(r, nil, args[:1]).(*js.Object)
		}
		return bufferFrom(r, nil, args).(*js.Object)
	}
	allocUnsafe := func(r *js.Run, _ js.Value, args js.Args) js.Value { return bufferAlloc(r, nil, js.Args{args.At(0)}) }
	lib.DefineClass(bufferConstructor, js.Table{
		Proto: uint8Kind.constructor, Name: "Buffer", Length: 3, Construct: construct,
		Call: func(r *js.Run, _ js.Value, args js.Args) js.Value { return construct(r, args, nil) },
		Rows: []js.Row{
			js.Method("from", 3, bufferFrom),
			js.Method("alloc", 3, bufferAlloc),
			js.Method("allocUnsafe", 1, allocUnsafe),
			js.Method("allocUnsafeSlow", 1, allocUnsafe),
			js.Method("isBuffer", 1, func(r *js.Run, _ js.Value, args js.Args) js.Value { return js.Bool(isBuffer(r, args.At(0))) }),
			js.Method("compare", 2, func(r *js.Run, _ js.Value, args js.Args) js.Value {
				return js.Integer(compareBytes(r, uint8ArrayArgument(r, args.At(0), "buf1").bytes(), uint8ArrayArgument(r, args.At(1), "buf2").bytes()))
			}),
			js.Method("isEncoding", 1, func(r *js.Run, _ js.Value, args js.Args) js.Value {
				name, ok := args.At(0).(*js.String)
				return js.Bool(ok && findEncoding(r.Show(name)) != nil)
			}),
			js.Method("concat", 2, bufferConcat),
			js.Method("byteLength", 2, bufferByteLength),
		},
	}, bufferPrototype, js.Table{Proto: uint8Kind.prototype, Rows: append(bufferRows(), bufferNumberRows()...)})
}

func isBuffer(r *js.Run, v js.Value) bool {
	return r.OrdinaryHasInstance(r.Intrinsic(bufferConstructor), v)
}

func newBuffer(r *js.Run, v view) *typedArray {
	return newTypedArray(r, r.Intrinsic(bufferPrototype), uint8Kind, v)
}

func uint8ArrayArgument(r *js.Run, v js.Value, name string) *typedArray {
	a, ok := js.InternalOf[*typedArray](v)
	if !ok || a.kind != uint8Kind {
		panic(wrongType(r, `The "`+name+`" argument`, "an instance of Buffer or Uint8Array", v))
	}
	return a
}

func outOfRange(r *js.Run, name, wanted string, v js.Value) *js.Thrown {
	return withCode(r, r.RangeError(`The value of "%s" is out of range. It must be %s. Received %s`, name, wanted, r.Show(v)), "ERR_OUT_OF_RANGE")
}

func numberArgument(r *js.Run, v js.Value, name string) float64 {
	x, ok := js.AsNumber(v)
	if !ok {
		panic(wrongType(r, `The "`+name+`" argument`, "of type number", v))
	}
	return x
}

// offsetArgument returns a whole number from 0 to most, or absent for undefined.
func offsetArgument(r *js.Run, v js.Value, name string, absent, most int) int {
	if js.IsUndefined(v) {
		return absent
	}
	switch x := numberArgument(r, v, name); {
	case x != math.Trunc(x):
		panic(outOfRange(r, name, "an integer", v))
	case x < 0 || x > float64(most):
		panic(outOfRange(r, name, ">= 0 && <= "+strconv.Itoa(most), v))
	default:
		return int(x)
	}
}

func bufferFrom(r *js.Run, _ js.Value, args js.Args) js.Value {
	source := args.At(0)
	if _, ok := source.(*js.Object); ok {
		source = bufferSource(r, source)
	}
	switch source := source.(type) {
	case *js.String:
		name := args.At(1)
		if s, ok := name.(*js.String); !ok || s.Len() == 0 {
			name = js.Undefined
		}
		return newBuffer(r, wholeView(r, encodingArgument(r, name).encode(r, source))).object
	case *js.Object:
		if b, ok := source.Internal().(*arrayBuffer); ok {
			return newBuffer(r, uint8Kind.viewOf(r, b, args.At(1), args.At(2))).object
		}
		list := toArrayLike(r, source)
		if a, ok := source.Internal().(*typedArray); ok {
			list = a.list()
		}
		made := newBuffer(r, wholeView(r, zeroBytes(r, list.length)))
		made.copyFrom(r, list, 0)
		return made.object
	}
	panic(wrongType(r, "The first argument", "of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object", args.At(0)))
}

// bufferSource returns the text, the list or the ArrayBuffer that an object
// stands for in Buffer.from, or undefined.
func bufferSource(r *js.Run, o js.Value) js.Value {
	if _, ok := bytesOf(o); ok {
		return o
	}
	if valueOf := r.GetMethod(o, "valueOf"); valueOf != nil {
		if v := r.Call(valueOf, o); js.TypeOf(v) == "string" {
			return v
		}
	}
	if !js.IsUndefined(r.Get(o, "length")) {
		return o
	}
	if data := r.Get(o, "data"); js.IsArray(data) && js.StrictEqual(r.Get(o, "type"), r.Shared("Buffer")) {
		return data
	}
	if r.GetMethod(o, js.SymToPrimitive) != nil {
		return r.ToPrimitive(o, js.HintString)
	}
	return js.Undefined
}

func bufferAlloc(r *js.Run, _ js.Value, args js.Args) js.Value {
	size := numberArgument(r, args.At(0), "size")
	if !(size >= 0 && size <= js.MaxSafeInteger) {
		panic(outOfRange(r, "size", ">= 0 && <= 9007199254740991", args[0]))
	}
	made := newBuffer(r, wholeView(r, zeroBytes(r, int(size))))
	if !js.IsUndefined(args.At(1)) {
		bufferFill(r, made, js.Args{args[1], js.Integer(0), js.Integer(int(size)), args.At(2)})
	}
	return made.object
}

func bufferConcat(r *js.Run, _ js.Value, args js.Args) js.Value {
	if !js.IsArray(args.At(0)) {
		panic(wrongType(r, `The "list" argument`, "an instance of Array", args.At(0)))
	}
	var parts []*typedArray
	list := toArrayLike(r, args[0])
	for i := range list.length {
		r.Work(8)
		parts = js.Append(r, parts, uint8ArrayArgument(r, list.GetIndex(i), "list["+strconv.Itoa(i)+"]"))
	}
	length := totalLength(r, parts)
	if len(parts) > 0 {
		length = offsetArgument(r, args.At(1), "length", length, js.MaxSafeInteger)
	}
	return newBuffer(r, wholeView(r, joinBytes(r, parts, length))).object
}

func totalLength(r *js.Run, parts []*typedArray) (total int) {
	r.Work(len(parts))
	for _, part := range parts {
		total += part.length()
	}
	return total
}

// joinBytes cuts the parts' bytes to the length, or adds zeros.
func joinBytes(r *js.Run, parts []*typedArray, length int) []byte {
	bytes, at := zeroBytes(r, length), 0
	for _, part := range parts {
		at += moveBytes(r, bytes[at:], part.bytes())
	}
	return bytes
}

func bufferByteLength(r *js.Run, _ js.Value, args js.Args) js.Value {
	if bytes, ok := bytesOf(args.At(0)); ok {
		return js.Integer(len(bytes))
	}
	s, ok := args.At(0).(*js.String)
	if !ok {
		panic(wrongType(r, `The "string" argument`, "of type string or an instance of Buffer or ArrayBuffer", args.At(0)))
	}
	if e := findEncoding(r.Show(args.At(1))); e != nil {
		return js.Integer(e.size(s))
	}
	return js.Integer(utf8Codec.size(s))
}
