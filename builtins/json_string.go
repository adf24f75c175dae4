package builtins

import (
	"math/bits"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/numtext"
)

// The characters that have a short escape, and the letters of those escapes.
const (
	escapedCharacters = "\"\\\n\r\t\b\f/"
	escapeLetters     = "\"\\nrtbf/"
)

// plainRun returns the offset of the first quote, backslash or control
// character of text from at on, or of its end, and whether all before it is
// ASCII. It looks at eight bytes at a time.
func plainRun(r *js.Run, text string, at int) (end int, isASCII bool) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	var seen uint64
	for words := 1; at+8 <= len(text); at, words = at+8, words+1 {
		s := text[at : at+8]
		w := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
			uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
		if stops := ((w ^ ones*'"' - ones) | (w ^ ones*'\\' - ones) | (w - ones*' ')) &^ w & highs; stops != 0 {
			return at + bits.TrailingZeros64(stops)/8, (seen|w&(stops^(stops-1)))&highs == 0
		}
		seen |= w
		if words%8 == 0 {
			r.Work(1)
		}
	}
	for ; at < len(text) && text[at] >= ' ' && text[at] != '"' && text[at] != '\\'; at++ {
		seen |= uint64(text[at])
	}
	return at, seen&highs == 0
}

// string reads from after an opening quote.
func (p *jsonParser) string(start int) (text string, isASCII bool, end int) {
	end, isASCII = plainRun(p.run, p.text, start)
	if p.peek(end) == '"' {
		return p.text[start:end], isASCII, end + 1
	}
	text, end = p.unescape(start)
	return text, false, end
}

func (p *jsonParser) unescape(start int) (string, int) {
	r := p.run
	// Escapes only shrink, so the distance to the closing quote is room enough.
	end, _ := plainRun(r, p.text, start)
	for p.peek(end) == '\\' && end+1 < len(p.text) {
		r.Work(1)
		end, _ = plainRun(r, p.text, end+2)
	}
	out := js.Make[byte](r, end-start)[:0]
	for at := start; ; {
		end, _ = plainRun(r, p.text, at)
		out = append(out, p.text[at:end]...)
		switch {
		case end == len(p.text):
			panic(p.syntaxError(end, "Unterminated string in JSON"))
		case p.text[end] == '"':
			return asText(out), end + 1
		case p.text[end] != '\\':
			panic(p.syntaxError(end, "Bad control character in string literal in JSON"))
		}
		var c rune
		c, at = p.escape(end + 1)
		out = js.AppendRune(out, c)
	}
}

// escape reads from after a backslash.
func (p *jsonParser) escape(at int) (rune, int) {
	p.run.Work(1)
	if i := strings.IndexByte(escapeLetters, p.peek(at)); i >= 0 {
		return rune(escapedCharacters[i]), at + 1
	}
	if p.peek(at) == 'u' {
		hex := p.text[at+1 : min(at+5, len(p.text))]
		if n := numtext.CountDigits(hex, 16); n < 4 {
			panic(p.syntaxError(at+1+n, "Bad Unicode escape in JSON"))
		}
		return hexValue(hex), at + 5
	}
	if c, _ := js.DecodeRune(p.text[at:]); c > 0xFF {
		panic(p.unexpected(at))
	}
	panic(p.syntaxError(at, "Bad escaped character in JSON"))
}

func hexValue(digits string) (n rune) {
	for i := range len(digits) {
		n = n<<4 | rune(digits[i]&15+digits[i]>>6*9)
	}
	return n
}

// asText returns bytes that will not change again as a string, with no copy.
func asText(bytes []byte) string { return unsafe.String(unsafe.SliceData(bytes), len(bytes)) }

// A jsonBuffer collects JSON text, and charges for its room.
type jsonBuffer struct {
	out []byte
	// wellFormed has half of a surrogate pair written as U+FFFD, not as an escape.
	wellFormed bool
}

func (b *jsonBuffer) reserve(r *js.Run, n int) {
	if n > cap(b.out)-len(b.out) {
		b.grow(r, n)
	}
}

func (b *jsonBuffer) grow(r *js.Run, n int) {
	r.CheckLength(len(b.out) + n)
	b.out = js.Grow(r, b.out, max(n, 64))
}

func (b *jsonBuffer) add(r *js.Run, text string) {
	b.reserve(r, len(text))
	for ; len(text) > stride; text = text[stride:] {
		r.Work(1)
		b.out = append(b.out, text[:stride]...)
	}
	b.out = append(b.out, text...)
}

func (b *jsonBuffer) addByte(r *js.Run, c byte) {
	b.reserve(r, 1)
	b.out = append(b.out, c)
}

func (b *jsonBuffer) quote(r *js.Run, text string) {
	b.reserve(r, len(text)+2)
	b.out = append(b.out, '"')
	for at := 0; ; at++ {
		end, isASCII := plainRun(r, text, at)
		if isASCII {
			b.add(r, text[at:end])
		} else {
			b.addWide(r, text[at:end])
		}
		at = end
		if at == len(text) {
			break
		}
		b.escape(r, rune(text[at]))
	}
	b.addByte(r, '"')
}

// addWide adds text in which only the halves of pairs need care.
func (b *jsonBuffer) addWide(r *js.Run, text string) {
	for i := strings.IndexByte(text, 0xED); i >= 0; i = strings.IndexByte(text, 0xED) {
		r.Work(1)
		b.add(r, text[:i])
		switch c, size := js.DecodeRune(text[i:]); {
		case !js.IsSurrogate(c):
			b.add(r, text[i:i+size])
		case b.wellFormed:
			b.add(r, string(utf8.RuneError))
		default:
			b.escape(r, c)
		}
		text = text[i+3:]
	}
	b.add(r, text)
}

func (b *jsonBuffer) escape(r *js.Run, c rune) {
	r.Work(1)
	b.reserve(r, 6)
	if i := strings.IndexByte(escapedCharacters, byte(c)); i >= 0 && c < utf8.RuneSelf {
		b.out = append(b.out, '\\', escapeLetters[i])
		return
	}
	b.out = append(b.out, '\\', 'u', lowerHex[c>>12], lowerHex[c>>8&15], lowerHex[c>>4&15], lowerHex[c&15])
}
