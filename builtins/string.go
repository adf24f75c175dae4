package builtins

import (
	"math"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/numtext"
)

var (
	stringConstructor       = js.NewIntrinsic()
	stringIteratorPrototype = js.NewIntrinsic()
	stringTrimStart         = js.NewIntrinsic()
	stringTrimEnd           = js.NewIntrinsic()
)

func defineString(lib *js.Library) {
	lib.DefineClass(stringConstructor, js.Table{Name: "String", Length: 1, Call: callString, Construct: constructString, Rows: []js.Row{
		js.Method("fromCharCode", 1, stringFromCharCode),
		js.Method("fromCodePoint", 1, stringFromCodePoint),
		js.Method("raw", 1, stringRaw),
	}}, js.StringPrototype, js.Table{
		State: func(r *js.Run) js.Internal { return js.BoxedState(r.Shared("")) },
		Rows: append([]js.Row{
			stringMethod("at", 1, stringAt),
			stringMethod("charAt", 1, stringCharAt),
			stringMethod("charCodeAt", 1, stringCharCodeAt),
			stringMethod("codePointAt", 1, stringCodePointAt),
			stringMethod("concat", 1, stringConcat),
			stringMethod("endsWith", 1, stringEndsWith),
			stringMethod("includes", 1, stringIncludes),
			stringMethod("indexOf", 1, stringIndexOf),
			stringMethod("isWellFormed", 0, stringIsWellFormed),
			stringMethod("lastIndexOf", 1, stringLastIndexOf),
			stringMethod("localeCompare", 1, stringLocaleCompare),
			patternMethod("match", 1, js.SymMatch, viaRegExp(js.SymMatch, "")),
			patternMethod("matchAll", 1, js.SymMatchAll, viaRegExp(js.SymMatchAll, "g")),
			stringMethod("normalize", 0, stringNormalize),
			stringMethod("padEnd", 1, stringPadEnd),
			stringMethod("padStart", 1, stringPadStart),
			stringMethod("repeat", 1, stringRepeat),
			patternMethod("replace", 2, js.SymReplace, stringReplacer(false)),
			patternMethod("replaceAll", 2, js.SymReplace, stringReplacer(true)),
			patternMethod("search", 1, js.SymSearch, viaRegExp(js.SymSearch, "")),
			stringMethod("slice", 2, stringSlice),
			patternMethod("split", 2, js.SymSplit, stringSplit),
			stringMethod("startsWith", 1, stringStartsWith),
			stringMethod("substr", 2, stringSubstr),
			stringMethod("substring", 2, stringSubstring),
			stringMethod("toLocaleLowerCase", 0, inLocale(stringToLowerCase, false)),
			stringMethod("toLocaleUpperCase", 0, inLocale(stringToUpperCase, true)),
			stringMethod("toLowerCase", 0, stringToLowerCase),
			primitiveValueOf[*js.String]("String", "toString"),
			stringMethod("toUpperCase", 0, stringToUpperCase),
			stringMethod("toWellFormed", 0, stringToWellFormed),
			stringMethod("trim", 0, stringTrimmer(true, true)),
			js.Ref("trimStart", stringTrimStart),
			js.Ref("trimLeft", stringTrimStart),
			js.Ref("trimEnd", stringTrimEnd),
			js.Ref("trimRight", stringTrimEnd),
			primitiveValueOf[*js.String]("String", "valueOf"),
			stringMethod(js.SymIterator, 0, stringIterate),
		}, htmlMethods()...),
	})
	lib.Define(stringTrimStart, js.Table{Name: "trimStart", Call: onString("trimLeft", stringTrimmer(true, false))})
	lib.Define(stringTrimEnd, js.Table{Name: "trimEnd", Call: onString("trimRight", stringTrimmer(false, true))})
	lib.Define(stringIteratorPrototype, js.Table{Proto: js.IteratorPrototype, Rows: []js.Row{
		js.Method("next", 0, func(r *js.Run, this js.Value, _ js.Args) js.Value {
			return r.Iterators().StepResult(receiver[*stringIterator](r, this, "String Iterator.prototype.next"))
		}),
		js.Text(js.SymToStringTag, "String Iterator"),
	}})
	lib.Globals(js.Ref("String", stringConstructor))
}

// A stringNative is a method that begins by converting this to a string.
type stringNative func(r *js.Run, s *js.String, args js.Args) js.Value

func stringMethod(name js.Key, length int, method stringNative) js.Row {
	return js.Method(name, length, onString(name, method))
}

func onString(name js.Key, method stringNative) js.Native {
	return func(r *js.Run, this js.Value, args js.Args) js.Value {
		s, ok := this.(*js.String)
		if !ok {
			requireStringReceiver(r, this, name)
			s = r.ToString(this)
		}
		return method(r, s, args)
	}
}

func requireStringReceiver(r *js.Run, this js.Value, name js.Key) {
	if js.IsNullish(this) {
		panic(r.TypeError("String.prototype.%s called on null or undefined", r.KeyText(name)))
	}
}

func callString(r *js.Run, _ js.Value, args js.Args) js.Value {
	if len(args) == 0 {
		return r.Shared("")
	}
	if symbol, ok := args[0].(*js.Symbol); ok {
		return symbol.Text()
	}
	return r.ToString(args[0])
}

func constructString(r *js.Run, args js.Args, newTarget *js.Object) *js.Object {
	s := r.Shared("")
	if len(args) > 0 {
		s = r.ToString(args[0])
	}
	return r.NewInstance(r.PrototypeFor(newTarget, js.StringPrototype), js.BoxedState(s))
}

func stringFromCharCode(r *js.Run, _ js.Value, args js.Args) js.Value {
	if len(args) == 1 {
		return r.FromRune(r.ToInt32(args[0]) & 0xFFFF)
	}
	b := r.NewBuilder(len(args))
	for _, code := range args {
		b.Rune(r.ToInt32(code) & 0xFFFF)
	}
	return b.Done()
}

func stringFromCodePoint(r *js.Run, _ js.Value, args js.Args) js.Value {
	b := r.NewBuilder(len(args))
	for _, code := range args {
		c := r.ToNumber(code)
		if c < 0 || c > unicode.MaxRune || c != math.Trunc(c) {
			panic(r.RangeError("Invalid code point %s", numtext.Format(c)))
		}
		b.Rune(rune(c))
	}
	return b.Done()
}

func stringRaw(r *js.Run, _ js.Value, args js.Args) js.Value {
	raw := r.ToObject(r.Get(r.ToObject(args.At(0)), "raw"))
	b := r.NewBuilder(0)
	for i := range raw.Length() {
		if 0 < i && i < len(args) {
			b.AddValue(args[i])
		}
		b.AddValue(raw.GetIndex(i))
	}
	return b.Done()
}

func stringAt(r *js.Run, s *js.String, args js.Args) js.Value {
	i := r.ToInteger(args.At(0))
	if i < 0 {
		i += s.Len()
	}
	if i < 0 || i >= s.Len() {
		return js.Undefined
	}
	return s.CharAt(i)
}

func stringCharAt(r *js.Run, s *js.String, args js.Args) js.Value {
	if i := r.ToInteger(args.At(0)); 0 <= i && i < s.Len() {
		return s.CharAt(i)
	}
	return r.Shared("")
}

func stringCharCodeAt(r *js.Run, s *js.String, args js.Args) js.Value {
	if i := r.ToInteger(args.At(0)); 0 <= i && i < s.Len() {
		return js.Integer(int(s.At(i)))
	}
	return js.NaN
}

func stringCodePointAt(r *js.Run, s *js.String, args js.Args) js.Value {
	if i := r.ToInteger(args.At(0)); 0 <= i && i < s.Len() {
		return js.Integer(int(codePointAt(s, i)))
	}
	return js.Undefined
}

func codePointAt(s *js.String, i int) rune {
	c := rune(s.At(i))
	if js.IsSurrogate(c) && i+1 < s.Len() {
		if pair := utf16.DecodeRune(c, rune(s.At(i+1))); pair != utf8.RuneError {
			return pair
		}
	}
	return c
}

func stringConcat(r *js.Run, s *js.String, args js.Args) js.Value {
	for _, more := range args {
		r.Work(1)
		s = r.Concat(s, r.ToString(more))
	}
	return s
}

func stringIsWellFormed(_ *js.Run, s *js.String, _ js.Args) js.Value {
	return js.Bool(s.IsWellFormed())
}

func stringToWellFormed(r *js.Run, s *js.String, _ js.Args) js.Value { return wellFormed(r, s) }

func stringSlice(r *js.Run, s *js.String, args js.Args) js.Value {
	return s.Slice(r.RelativeIndex(args.At(0), s.Len(), 0), r.RelativeIndex(args.At(1), s.Len(), s.Len()))
}

// stringPosition converts an argument to a position from 0 to limit.
func stringPosition(r *js.Run, v js.Value, limit, absent int) int {
	if js.IsUndefined(v) {
		return absent
	}
	return min(max(r.ToInteger(v), 0), limit)
}

func stringSubstring(r *js.Run, s *js.String, args js.Args) js.Value {
	a, b := stringPosition(r, args.At(0), s.Len(), 0), stringPosition(r, args.At(1), s.Len(), s.Len())
	return s.Slice(min(a, b), max(a, b))
}

func stringSubstr(r *js.Run, s *js.String, args js.Args) js.Value {
	from := r.RelativeIndex(args.At(0), s.Len(), 0)
	return s.Slice(from, from+stringPosition(r, args.At(1), s.Len()-from, s.Len()-from))
}

func stringPadStart(r *js.Run, s *js.String, args js.Args) js.Value {
	return r.Concat(stringPadding(r, s, args), s)
}

func stringPadEnd(r *js.Run, s *js.String, args js.Args) js.Value {
	return r.Concat(s, stringPadding(r, s, args))
}

func stringPadding(r *js.Run, s *js.String, args js.Args) *js.String {
	missing, filler := r.ToLength(args.At(0))-s.Len(), r.FromRune(' ')
	if missing > 0 && !js.IsUndefined(args.At(1)) {
		filler = r.ToString(args[1])
	}
	if missing <= 0 || filler.Len() == 0 {
		return r.Shared("")
	}
	return r.Concat(repeatString(r, filler, missing/filler.Len()), filler.Slice(0, missing%filler.Len()))
}

func stringRepeat(r *js.Run, s *js.String, args js.Args) js.Value {
	count := js.Number(r.ToNumber(args.At(0)))
	if n := r.ToInteger(count); n >= 0 && count != js.Number(math.Inf(1)) {
		return repeatString(r, s, n)
	}
	panic(r.RangeError("Invalid count value: %s", r.Show(args.At(0))))
}

func repeatString(r *js.Run, s *js.String, count int) *js.String {
	if count == 1 || s.Len() == 0 {
		return s
	}
	r.CheckLength(min(count, js.MaxStringLength+1) * s.Len())
	text := s.Text()
	if !s.IsWellFormed() { // its two ends may make a pair
		b := r.NewBuilder(count * len(text))
		for range count {
			b.Add(text)
		}
		return b.Done()
	}
	repeated := js.Make[byte](r, count*len(text))
	for n := copy(repeated, text); n < len(repeated); {
		n += moveBytes(r, repeated[n:], repeated[:n])
	}
	if s.IsASCII() {
		return r.ASCII(asText(repeated))
	}
	return r.Shared(asText(repeated))
}

func stringTrimmer(start, end bool) stringNative {
	return func(r *js.Run, s *js.String, _ js.Args) js.Value {
		first, middle, last := s.Pieces()
		text, from, to := middle.Text(), 0, s.Len()
		for start && first.Len() == 0 && text != "" {
			c, size := utf8.DecodeRuneInString(text)
			if !numtext.IsSpace(c) {
				break
			}
			r.Work(1)
			text = text[size:]
			from++
		}
		for end && last.Len() == 0 && text != "" {
			c, size := utf8.DecodeLastRuneInString(text)
			if !numtext.IsSpace(c) {
				break
			}
			r.Work(1)
			text = text[:len(text)-size]
			to--
		}
		return s.Slice(from, to)
	}
}

// A stringIterator holds the pieces of text that are still to come.
type stringIterator struct{ rest [3]string }

func stringIterate(r *js.Run, s *js.String, _ js.Args) js.Value {
	first, middle, last := s.Pieces()
	return r.NewInstance(r.Intrinsic(stringIteratorPrototype), &stringIterator{[...]string{first.Text(), middle.Text(), last.Text()}})
}

func (*stringIterator) Class() js.Class { return js.ClassIterator }

func (it *stringIterator) Step(r *js.Run) (js.Value, bool) {
	for i := range it.rest {
		if text := it.rest[i]; text != "" {
			c, size := js.DecodeRune(text)
			it.rest[i] = text[size:]
			return r.FromRune(c), true
		}
	}
	return nil, false
}
