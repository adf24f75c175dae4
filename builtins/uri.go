package builtins

import (
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/numtext"
)

const (
	uriMarks    = "-_.!~*'()"
	uriReserved = ";/?:@&=+$,#"

	upperHex = "0123456789ABCDEF"
	lowerHex = "0123456789abcdef"
)

func defineURIFunctions(lib *js.Library) {
	lib.Globals(
		js.Method("encodeURI", 1, uriEncoder(uriMarks+uriReserved)),
		js.Method("encodeURIComponent", 1, uriEncoder(uriMarks)),
		js.Method("decodeURI", 1, uriDecoder(uriReserved)),
		js.Method("decodeURIComponent", 1, uriDecoder("")),
		js.Method("escape", 1, legacyEscape),
		js.Method("unescape", 1, legacyUnescape),
	)
}

func isAlphanumeric(c rune) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }

func addHex(b *js.Builder, prefix string, n rune, width int, digits string) {
	b.Add(prefix)
	for shift := 4 * (width - 1); shift >= 0; shift -= 4 {
		b.Byte(digits[n>>shift&15])
	}
}

// percentEncode adds one byte, as it is if it is a letter, a digit or among kept.
func percentEncode(b *js.Builder, c byte, kept string) {
	if isAlphanumeric(rune(c)) || strings.IndexByte(kept, c) >= 0 {
		b.Byte(c)
	} else {
		addHex(b, "%", rune(c), 2, upperHex)
	}
}

// percentDecode returns the byte that text begins with an escape for.
func percentDecode(text string) (byte, bool) {
	if len(text) < 3 || text[0] != '%' || numtext.CountDigits(text[1:3], 16) < 2 {
		return 0, false
	}
	return byte(hexValue(text[1:3])), true
}

func malformedURI(r *js.Run) *js.Thrown { return r.NewThrow(js.URIErrorPrototype, "URI malformed") }

func uriEncoder(kept string) js.Native {
	return func(r *js.Run, _ js.Value, args js.Args) js.Value {
		text := r.ToString(args.At(0)).Text()
		b := r.NewBuilder(len(text))
		for i := range len(text) {
			if text[i] == 0xED {
				if c, _ := js.DecodeRune(text[i:]); js.IsSurrogate(c) {
					panic(malformedURI(r))
				}
			}
			percentEncode(&b, text[i], kept)
		}
		return b.Done()
	}
}

func uriDecoder(leftEscaped string) js.Native {
	return func(r *js.Run, _ js.Value, args js.Args) js.Value {
		rest := r.ToString(args.At(0)).Text()
		b := r.NewBuilder(len(rest))
		for i := strings.IndexByte(rest, '%'); i >= 0; i = strings.IndexByte(rest, '%') {
			b.Add(rest[:i])
			rest = rest[i:]
			c, length := decodeEscapedRune(r, rest)
			if strings.ContainsRune(leftEscaped, c) {
				b.Add(rest[:length])
			} else {
				b.Rune(c)
			}
			rest = rest[length:]
		}
		b.Add(rest)
		return b.Done()
	}
}

// decodeEscapedRune reads the escapes of one UTF-8 character, or throws.
func decodeEscapedRune(r *js.Run, text string) (c rune, length int) {
	encoded := make([]byte, 0, 8)
	for len(encoded) == 0 || len(encoded) < bits.LeadingZeros8(^encoded[0]) {
		r.Work(2)
		next, ok := percentDecode(text[3*len(encoded):])
		if !ok {
			panic(malformedURI(r))
		}
		encoded = append(encoded, next)
	}
	if !utf8.Valid(encoded) {
		panic(malformedURI(r))
	}
	c, size := utf8.DecodeRune(encoded)
	return c, 3 * size
}

func legacyEscape(r *js.Run, _ js.Value, args js.Args) js.Value {
	s := r.ToString(args.At(0))
	b := r.NewBuilder(s.Len())
	for i := range s.Len() {
		if unit := s.At(i); unit > 0xFF {
			addHex(&b, "%u", rune(unit), 4, upperHex)
		} else {
			percentEncode(&b, byte(unit), "@*_+-./")
		}
	}
	return b.Done()
}

func legacyUnescape(r *js.Run, _ js.Value, args js.Args) js.Value {
	rest := r.ToString(args.At(0)).Text()
	b := r.NewBuilder(len(rest))
	for rest != "" {
		c, size := js.DecodeRune(rest)
		if escaped, ok := percentDecode(rest); ok {
			c, size = rune(escaped), 3
		} else if len(rest) >= 6 && rest[:2] == "%u" && numtext.CountDigits(rest[2:6], 16) == 4 {
			c, size = hexValue(rest[2:6]), 6
		}
		r.Work(1)
		b.Rune(c)
		rest = rest[size:]
	}
	return b.Done()
}
