package builtins

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/locale"
	"github.com/codemode/codemode/internal/ucd"
)

func stringToLowerCase(r *js.Run, s *js.String, _ js.Args) js.Value {
	return changeCase(r, s, 'A', ucd.Lower)
}

func stringToUpperCase(r *js.Run, s *js.String, _ js.Args) js.Value {
	return changeCase(r, s, 'a', ucd.Upper)
}

// changeCase maps the 26 ASCII letters from first on, and the rest by the table.
func changeCase(r *js.Run, s *js.String, first byte, table func() ucd.Mapping) *js.String {
	if s.IsASCII() {
		return changeASCIICase(r, s, first)
	}
	text, mapping := s.Text(), table()
	b := r.NewBuilder(len(text))
	for at := 0; at < len(text); {
		c, size := js.DecodeRune(text[at:])
		switch {
		case c < utf8.RuneSelf && byte(c)-first < 26:
			b.Byte(byte(c) ^ 0x20)
		case c < utf8.RuneSelf:
			b.Byte(byte(c))
		case c == 'Σ' && first == 'A' && endsWord(r, text[:at], text[at+size:]):
			b.Rune('ς')
		default:
			r.Work(2)
			others := mapping.Of(c)
			if others == nil {
				b.Rune(c)
			}
			for _, c := range others {
				b.Rune(c)
			}
		}
		at += size
	}
	return b.Done()
}

func changeASCIICase(r *js.Run, s *js.String, first byte) *js.String {
	text := s.Text()
	var changed []byte
	for i := range len(text) {
		if i%64 == 0 {
			r.Work(min(len(text)-i, 64) / 8)
		}
		if text[i]-first < 26 {
			if changed == nil {
				changed = js.Make[byte](r, len(text))
				copy(changed, text)
			}
			changed[i] ^= 0x20
		}
	}
	if changed == nil {
		return s
	}
	return r.Shared(asText(changed))
}

// endsWord reports whether a sigma between the two texts is a final one.
func endsWord(r *js.Run, before, after string) bool {
	ignorable := func(c rune) bool {
		r.Work(4)
		return ucd.Is("Case_Ignorable", c)
	}
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRightFunc(before, ignorable))
	next, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(after, ignorable))
	r.Work(8)
	return ucd.Is("Cased", last) && !ucd.Is("Cased", next)
}

// inEnglish makes a method refuse the locales whose letters may behave otherwise.
func inEnglish(method stringNative) stringNative {
	return func(r *js.Run, s *js.String, args js.Args) js.Value {
		checkLocales(r, args.At(0), locale.CheckTextTag)
		return method(r, s, args)
	}
}

func stringNormalize(r *js.Run, s *js.String, args js.Args) js.Value {
	form := norm.NFC
	if !js.IsUndefined(args.At(0)) {
		switch r.ToString(args[0]).Text() {
		case "NFC":
		case "NFD":
			form = norm.NFD
		case "NFKC":
			form = norm.NFKC
		case "NFKD":
			form = norm.NFKD
		default:
			panic(r.RangeError("The normalization form should be one of NFC, NFD, NFKC, NFKD."))
		}
	}
	if s.IsASCII() {
		return s
	}
	b := r.NewBuilder(len(s.Text()))
	for rest := s.Text(); rest != ""; {
		piece := diag.Prefix(rest, 1024)
		r.Work(10 + 2*len(piece))
		if len(piece) < len(rest) {
			piece = piece[:max(form.LastBoundary([]byte(piece)), 0)]
		}
		normal := form.String(piece)
		// The library breaks up a long run of marks, which Node does not.
		if piece == "" || strings.Count(normal, norm.GraphemeJoiner) != strings.Count(piece, norm.GraphemeJoiner) {
			panic(r.Refuse(js.RangeErrorPrototype, diag.Errorf(diag.ValueLimitExceeded, "normalize takes at most 30 combining marks in a row").
				WithHint(`Remove the marks first, with replace(/\p{M}/gu, "").`)))
		}
		b.Add(normal)
		rest = rest[len(piece):]
	}
	return b.Done()
}

var runCollator = js.NewLocal[locale.Collator]()

func stringLocaleCompare(r *js.Run, s *js.String, args js.Args) js.Value {
	other := r.ToString(args.At(0))
	var order locale.Order
	if len(args) > 1 {
		checkLocales(r, args[1], locale.CheckTextTag)
		order = runOrderReader.Of(r).read(r, args.At(2))
	}
	if s.IsASCII() && other.IsASCII() {
		return js.Integer(order.CompareASCII(&r.Meter, s.Text(), other.Text()))
	}
	result, tooLong := runCollator.Of(r).Compare(&r.Meter, order, s.UTF8(), other.UTF8())
	if tooLong != nil {
		panic(r.Refuse(js.RangeErrorPrototype, tooLong))
	}
	return js.Integer(result)
}
