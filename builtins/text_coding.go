package builtins

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/js"
)

var (
	textEncoderConstructor = js.NewIntrinsic()
	textEncoderPrototype   = js.NewIntrinsic()
	textDecoderConstructor = js.NewIntrinsic()
	textDecoderPrototype   = js.NewIntrinsic()
)

type textEncoder struct{}

func (textEncoder) Class() js.Class { return js.ClassOther }

type textDecoder struct {
	fatal, ignoreBOM bool
	// started and partial are the state of a stream: whether it has given text,
	// and the bytes of a character that it has begun.
	started bool
	partial string
}

func (*textDecoder) Class() js.Class { return js.ClassOther }

func defineTextCoding(lib *js.Library) {
	encoding := js.Getter("encoding", func(r *js.Run, _ js.Value, _ js.Args) js.Value { return r.Shared("utf-8") }).Enumerable()
	flag := func(name js.Key, get func(*textDecoder) bool) js.Row {
		return js.Getter(name, func(r *js.Run, this js.Value, _ js.Args) js.Value {
			return js.Bool(get(receiver[*textDecoder](r, this, "TextDecoder.prototype."+string(name))))
		}).Enumerable()
	}
	lib.DefineClass(textEncoderConstructor, js.Table{Name: "TextEncoder", Construct: constructTextEncoder}, textEncoderPrototype, js.Table{Rows: []js.Row{
		js.Method("encode", 0, textEncode).Enumerable(),
		js.Method("encodeInto", 2, textEncodeInto).Enumerable(),
		encoding,
		js.Text(js.SymToStringTag, "TextEncoder"),
	}})
	lib.DefineClass(textDecoderConstructor, js.Table{Name: "TextDecoder", Construct: constructTextDecoder}, textDecoderPrototype, js.Table{Rows: []js.Row{
		js.Method("decode", 0, textDecode).Enumerable(),
		encoding,
		flag("fatal", func(d *textDecoder) bool { return d.fatal }),
		flag("ignoreBOM", func(d *textDecoder) bool { return d.ignoreBOM }),
		js.Text(js.SymToStringTag, "TextDecoder"),
	}})
	lib.StandardGlobals(js.Ref("TextEncoder", textEncoderConstructor), js.Ref("TextDecoder", textDecoderConstructor))
}

func constructTextEncoder(r *js.Run, _ js.Args, newTarget *js.Object) *js.Object {
	return r.NewInstance(r.PrototypeFor(newTarget, textEncoderPrototype), textEncoder{})
}

func textEncode(r *js.Run, this js.Value, args js.Args) js.Value {
	receiver[textEncoder](r, this, "TextEncoder.prototype.encode")
	text := stringOrEmpty(r, args.At(0)).UTF8()
	bytes := js.Make[byte](r, len(text))
	copy(bytes, text)
	return newByteArray(r, nil, byteArray{bytes: bytes})
}

func textEncodeInto(r *js.Run, this js.Value, args js.Args) js.Value {
	receiver[textEncoder](r, this, "TextEncoder.prototype.encodeInto")
	s, isString := args.At(0).(*js.String)
	target, isBytes := js.InternalOf[*byteArray](args.At(1))
	if !isString || !isBytes {
		panic(withCode(r, r.TypeError("encodeInto takes a string and a Uint8Array"), "ERR_INVALID_ARG_TYPE"))
	}
	fitting := r.Shared(diag.Prefix(s.UTF8(), len(target.bytes)))
	return js.Record{"read", "written"}.New(r, js.Integer(fitting.Len()), js.Integer(copy(target.bytes, fitting.Text())))
}

var utf8Labels = []string{"utf-8", "utf8", "unicode-1-1-utf-8", "unicode11utf8", "unicode20utf8", "x-unicode20utf8"}

func constructTextDecoder(r *js.Run, args js.Args, newTarget *js.Object) *js.Object {
	if !js.IsUndefined(args.At(0)) {
		if label := r.Show(r.ToString(args[0])); !slices.Contains(utf8Labels, strings.ToLower(strings.TrimSpace(label))) {
			panic(withCode(r, r.Refuse(js.RangeErrorPrototype, diag.Errorf(diag.ExecutionFailure, `The "%s" encoding is not supported`, label).
				WithHint("TextDecoder reads only UTF-8. For Latin-1, write String.fromCharCode(...bytes).")), "ERR_ENCODING_NOT_SUPPORTED"))
		}
	}
	r.Alloc(24)
	d := &textDecoder{fatal: hasOption(r, args.At(1), "fatal"), ignoreBOM: hasOption(r, args.At(1), "ignoreBOM")}
	return r.NewInstance(r.PrototypeFor(newTarget, textDecoderPrototype), d)
}

func hasOption(r *js.Run, options js.Value, name js.Key) bool {
	if _, ok := options.(*js.Object); !ok && !js.IsNullish(options) {
		panic(withCode(r, r.TypeError(`The "options" argument must be of type object`), "ERR_INVALID_ARG_TYPE"))
	}
	return !js.IsNullish(options) && js.Truthy(r.Get(options, name))
}

func textDecode(r *js.Run, this js.Value, args js.Args) js.Value {
	d, stream := receiver[*textDecoder](r, this, "TextDecoder.prototype.decode"), hasOption(r, args.At(1), "stream")
	var bytes []byte
	if input, ok := js.InternalOf[*byteArray](args.At(0)); ok {
		bytes = input.bytes
	} else if !js.IsUndefined(args.At(0)) {
		panic(withCode(r, r.TypeError(`The "list" argument must be an instance of SharedArrayBuffer, ArrayBuffer or ArrayBufferView.`), "ERR_INVALID_ARG_TYPE").
			WithHint("Give it a Uint8Array, as in Uint8Array.from(numbers)."))
	}
	input := asText(append(append(js.Make[byte](r, len(d.partial)+len(bytes))[:0], d.partial...), bytes...))
	text, partial := decodeUTF8(r, input, !stream)
	started := d.started
	d.partial, d.started = strings.Clone(partial), stream && (started || text != "")
	if d.fatal && text != input[:len(input)-len(partial)] {
		panic(withCode(r, r.TypeError("The encoded data was not valid for encoding utf-8"), "ERR_ENCODING_INVALID_ENCODED_DATA"))
	}
	if !started && !d.ignoreBOM {
		text = strings.TrimPrefix(text, "\uFEFF")
	}
	return r.Shared(text)
}

// decodeUTF8 puts U+FFFD for each longest start of a character that does not go
// on. Unless the bytes are the last, it leaves such a start at their end over.
func decodeUTF8(r *js.Run, bytes string, last bool) (text, partial string) {
	if r.Scan(2 * len(bytes)); len(bytes) <= stride && utf8.ValidString(bytes) {
		return bytes, ""
	}
	b := r.NewBuilder(len(bytes))
	for bytes != "" && (last || utf8.FullRuneInString(bytes)) {
		c, size := utf8.DecodeRuneInString(bytes)
		for c == utf8.RuneError && size < len(bytes) && !utf8.FullRuneInString(bytes[:size+1]) {
			size++
		}
		b.Rune(c)
		bytes = bytes[size:]
	}
	return b.Text(), bytes
}
