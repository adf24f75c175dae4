package builtins

import "github.com/codemode/codemode/internal/js"

// A transformClass is a class of streams that have a writable and a readable end.
type transformClass struct{ constructor, prototype js.Intrinsic }

func newTransformClass() transformClass { return transformClass{js.NewIntrinsic(), js.NewIntrinsic()} }

var (
	transformStream     = newTransformClass()
	compressionStream   = newTransformClass()
	decompressionStream = newTransformClass()
	textEncoderStream   = newTransformClass()
	textDecoderStream   = newTransformClass()
)

// A transformer turns the chunks that are written into those of a readable
// stream. Its functions may return promises, and started may be one.
type transformer struct {
	started   js.Value
	transform func(chunk js.Value) js.Value
	flush     func() js.Value
}

type transform struct {
	other
	in  *writable
	out *readable
}

func defineTransformStreams(lib *js.Library) {
	transformStream.define(lib, "TransformStream", programTransformer)
	compressionStream.define(lib, "CompressionStream", compressor)
	decompressionStream.define(lib, "DecompressionStream", decompressor)
	textEncoderStream.define(lib, "TextEncoderStream", encodingTransformer)
	textDecoderStream.define(lib, "TextDecoderStream", decodingTransformer)
}

func (c transformClass) define(lib *js.Library, name string, begin func(r *js.Run, args js.Args, out *readable) transformer) {
	construct := func(r *js.Run, args js.Args, newTarget *js.Object) *js.Object {
		r.Alloc(256)
		out := newReadable(r, nil)
		t := begin(r, args, out)
		if t.started == nil {
			t.started = js.Undefined
		}
		return r.NewInstance(r.PrototypeFor(newTarget, c.prototype), &transform{in: newWritable(r, nil, t.sink(r, out), t.started), out: out})
	}
	lib.DefineClass(c.constructor, js.Table{Name: name, Construct: construct}, c.prototype, js.Table{Rows: []js.Row{
		getter(name, "readable", func(_ *js.Run, t *transform) js.Value { return t.out.object }),
		getter(name, "writable", func(_ *js.Run, t *transform) js.Value { return t.in.object }),
		js.Text(js.SymToStringTag, name),
	}})
}

// sink passes each failure on to the readable end.
func (t transformer) sink(r *js.Run, out *readable) sink {
	attempt := func(step func() js.Value, isLast bool) js.Value {
		outcome := promised(r, step)
		whenSettled(r, outcome, func(v js.Value, rejected bool) {
			if rejected {
				out.end(r, v)
			} else if isLast {
				out.end(r, nil)
			}
		})
		return outcome.Object
	}
	return sink{
		write: func(args ...js.Value) js.Value {
			if out.ended {
				panic(invalidState(r, "The stream is closed"))
			}
			return attempt(func() js.Value { return t.transform(args[0]) }, false)
		},
		close: func(...js.Value) js.Value { return attempt(t.flush, true) },
		abort: func(args ...js.Value) js.Value {
			out.end(r, args[0])
			return js.Undefined
		},
	}
}

func programTransformer(r *js.Run, args js.Args, out *readable) transformer {
	holder, control := args.At(0), out.newController(r)
	each, flush := hook(r, holder, "transform"), hook(r, holder, "flush")
	passesOn := js.IsUndefined(option(r, holder, "transform"))
	return transformer{
		started: hook(r, holder, "start")(control),
		transform: func(chunk js.Value) js.Value {
			if passesOn {
				out.enqueue(r, chunk)
			}
			return each(chunk, control)
		},
		flush: func() js.Value { return flush(control) },
	}
}

func encodingTransformer(r *js.Run, _ js.Args, out *readable) transformer {
	held := r.Shared("") // the first half of a pair
	emit := func(s *js.String) js.Value {
		if s.Len() > 0 {
			out.enqueue(r, newUint8Array(r, utf8Bytes(r, s)))
		}
		return js.Undefined
	}
	return transformer{
		transform: func(chunk js.Value) js.Value {
			s := r.Concat(held, r.ToString(chunk))
			whole := s.Len()
			if whole > 0 && s.At(whole-1)&0xFC00 == 0xD800 {
				whole--
			}
			held = s.Slice(whole, s.Len())
			return emit(s.Slice(0, whole))
		},
		flush: func() js.Value { return emit(held) },
	}
}

func decodingTransformer(r *js.Run, args js.Args, out *readable) transformer {
	d := newTextDecoder(r, args)
	emit := func(bytes []byte, last bool) js.Value {
		if text := d.decode(r, bytes, last); text.Len() > 0 {
			out.enqueue(r, text)
		}
		return js.Undefined
	}
	return transformer{
		transform: func(chunk js.Value) js.Value { return emit(chunkBytes(r, chunk), false) },
		flush:     func() js.Value { return emit(nil, true) },
	}
}

func chunkBytes(r *js.Run, chunk js.Value) []byte {
	bytes, ok := bytesOf(chunk)
	if !ok {
		panic(wrongType(r, `The "chunk" argument`, "an instance of Buffer, TypedArray, or DataView", chunk))
	}
	return bytes
}
