package builtins

import (
	"bytes"
	"math"
	"slices"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/js"
)

func bufferMethod(name js.Key, length int, native typedArrayNative) js.Row {
	return method("Buffer", name, length, native).Enumerable()
}

func bufferRows() []js.Row {
	return []js.Row{
		bufferMethod("copy", 4, bufferCopy),
		bufferMethod("toString", 3, bufferToString),
		bufferMethod("equals", 1, func(r *js.Run, a *typedArray, args js.Args) js.Value {
			return js.Bool(compareBytes(r, a.bytes(), uint8ArrayArgument(r, args.At(0), "otherBuffer").bytes()) == 0)
		}),
		bufferMethod("compare", 5, bufferCompare),
		bufferMethod("indexOf", 3, func(r *js.Run, a *typedArray, args js.Args) js.Value { return js.Integer(a.search(r, args, forwards)) }),
		bufferMethod("lastIndexOf", 3, func(r *js.Run, a *typedArray, args js.Args) js.Value { return js.Integer(a.search(r, args, backwards)) }),
		bufferMethod("includes", 3, func(r *js.Run, a *typedArray, args js.Args) js.Value {
			return js.Bool(a.search(r, args, forwards) >= 0)
		}),
		bufferMethod("fill", 4, bufferFill),
		bufferMethod("write", 4, bufferWrite),
		bufferMethod("toJSON", 0, func(r *js.Run, a *typedArray, _ js.Args) js.Value {
			data := tabulate(r, a.length(), func(i int) js.Value { return a.object.GetIndex(i) })
			return js.Record{"type", "data"}.New(r, r.Shared("Buffer"), data)
		}),
		bufferMethod("subarray", 2, bufferSubarray),
		bufferMethod("slice", 2, bufferSubarray),
		bufferMethod("swap16", 0, bufferSwapper(2)),
		bufferMethod("swap32", 0, bufferSwapper(4)),
		bufferMethod("swap64", 0, bufferSwapper(8)),
		alias("toLocaleString", bufferPrototype, "toString").Enumerable(),
	}
}

// integerOr converts an argument that may be left out.
func integerOr(r *js.Run, v js.Value, absent int) int {
	if js.IsUndefined(v) {
		return absent
	}
	return r.ToInteger(v)
}

func bufferToString(r *js.Run, a *typedArray, args js.Args) js.Value {
	from, to := max(r.ToInteger(args.At(1)), 0), integerOr(r, args.At(2), js.MaxSafeInteger)
	encoding := encodingArgument(r, args.At(0))
	return r.Shared(encoding.decode(r, clipped(a.bytes(), from, to)))
}

func bufferSubarray(r *js.Run, a *typedArray, args js.Args) js.Value {
	from, to := relativeRange(r, args, len(a.bytes()))
	return newBuffer(r, view{a.buffer, a.offset + from, to - from}).object
}

func bufferCopy(r *js.Run, a *typedArray, args js.Args) js.Value {
	target := uint8ArrayArgument(r, args.At(0), "target")
	index := func(i int, name string, absent int) int {
		n := integerOr(r, args.At(i), absent)
		if n < 0 {
			panic(outOfRange(r, name, ">= 0", args[i]))
		}
		return n
	}
	at, from, to := index(1, "targetStart", 0), index(2, "sourceStart", 0), index(3, "sourceEnd", js.MaxSafeInteger)
	offsetArgument(r, js.Integer(from), "sourceStart", 0, len(a.bytes()))
	return js.Integer(moveBytes(r, clipped(target.bytes(), at, math.MaxInt), clipped(a.bytes(), from, to)))
}

func compareBytes(r *js.Run, a, b []byte) int {
	r.Scan(min(len(a), len(b)))
	return bytes.Compare(a, b)
}

func bufferCompare(r *js.Run, a *typedArray, args js.Args) js.Value {
	part := func(all []byte, i int, name string) []byte {
		from := offsetArgument(r, args.At(i), name+"Start", 0, js.MaxSafeInteger)
		return clipped(all, from, offsetArgument(r, args.At(i+1), name+"End", len(all), len(all)))
	}
	target := part(uint8ArrayArgument(r, args.At(0), "target").bytes(), 1, "target")
	return js.Integer(compareBytes(r, part(a.bytes(), 3, "source"), target))
}

// cutEncoding takes the encoding off the arguments after the first: it may
// stand in place of any of the so many numbers that come before it.
func cutEncoding(r *js.Run, args js.Args, numbers int) (js.Args, *codec) {
	for i := 1; i <= numbers; i++ {
		if js.TypeOf(args.At(i)) == "string" {
			return args[:i], encodingArgument(r, args[i])
		}
	}
	return args, encodingArgument(r, args.At(numbers+1))
}

// search is indexOf or lastIndexOf.
func (a *typedArray) search(r *js.Run, args js.Args, d direction) int {
	args, encoding := cutEncoding(r, args, 1)
	start := r.ToNumber(args.At(1))
	var wanted []byte
	switch v := args.At(0); js.TypeOf(v) {
	case "string":
		wanted = encoding.encode(r, v.(*js.String))
	case "number":
		wanted = []byte{byte(r.ToInt32(v))}
	default:
		wanted = uint8ArrayArgument(r, v, "value").bytes()
	}
	all := a.bytes()
	at := r.ToInteger(js.Number(start))
	switch {
	case math.IsNaN(start) && d == backwards:
		at = len(all)
	case at < 0:
		at += len(all)
	}
	if len(wanted) == 0 {
		return min(max(at, 0), len(all))
	}
	last := len(all) - len(wanted)
	first, step := max(at, 0), 1
	if d == backwards {
		first, step = min(at, last), -1
	}
	for i := first; i >= 0 && i <= last; i += step {
		if i%16 == 0 {
			r.Work(1)
		}
		aligned := encoding != utf16Codec || i%2 == 0
		if all[i] == wanted[0] && aligned && compareBytes(r, all[i:i+len(wanted)], wanted) == 0 {
			return i
		}
	}
	return -1
}

func bufferFill(r *js.Run, a *typedArray, args js.Args) js.Value {
	pattern, isBytes := bytesOf(args.At(0))
	switch s, isString := args.At(0).(*js.String); {
	case isString && s.Len() > 0:
		var encoding *codec
		args, encoding = cutEncoding(r, args, 2)
		pattern = encoding.encode(r, s)
	case !isBytes:
		pattern = []byte{byte(r.ToInt32(args.At(0)))}
	}
	all := a.bytes()
	part := clipped(all, offsetArgument(r, args.At(1), "offset", 0, js.MaxSafeInteger), offsetArgument(r, args.At(2), "end", len(all), len(all)))
	if len(pattern) == 0 && len(part) > 0 {
		panic(withCode(r, r.TypeError("The argument 'value' is invalid. Received '%s'", r.Show(args[0])), "ERR_INVALID_ARG_VALUE"))
	}
	fillBytes(r, part, pattern)
	return a.object
}

func bufferWrite(r *js.Run, a *typedArray, args js.Args) js.Value {
	s, ok := args.At(0).(*js.String)
	if !ok {
		panic(withCode(r, r.TypeError("argument must be a string"), "ERR_INVALID_ARG_TYPE"))
	}
	args, encoding := cutEncoding(r, args, 2)
	all := a.bytes()
	at := offsetArgument(r, args.At(1), "offset", 0, len(all))
	room := clipped(all, at, at+offsetArgument(r, args.At(2), "length", len(all), len(all)))
	encoded := encoding.encode(r, s)
	// No part of a character is written.
	switch encoding {
	case utf8Codec:
		room = room[:len(diag.Prefix(asText(encoded), len(room)))]
	case utf16Codec:
		room = room[:len(room)&^1]
	}
	return js.Integer(moveBytes(r, room, encoded))
}

func bufferSwapper(size int) typedArrayNative {
	return func(r *js.Run, a *typedArray, _ js.Args) js.Value {
		if len(a.bytes())%size != 0 {
			panic(withCode(r, r.RangeError("Buffer size must be a multiple of %d-bits", 8*size), "ERR_INVALID_BUFFER_SIZE"))
		}
		for word := range slices.Chunk(a.bytes(), size) {
			r.Work(1)
			slices.Reverse(word)
		}
		return a.object
	}
}
