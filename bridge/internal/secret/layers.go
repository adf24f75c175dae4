package secret

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A reading says what the start of a text becomes in the next layer: it takes
// some bytes, at least one, and gives no more than it took. It may take up to
// skippable bytes in one go; otherwise it takes one byte, or one escape.
type reading func(text string, skippable int) (taken, given int)

// layout is 1 for white space, and for the marks before the lines of a patch. Those
// include the "+" that stands for a space in a query. Numbers spare the loops a branch.
var layout = [256]uint8{' ': 1, '\t': 1, '\r': 1, '\n': 1, '+': 1, '-': 1}

func withoutLayout(text string) string {
	var bare strings.Builder
	bare.Grow(len(text))
	var room [256]byte // which a uint8 indexes with no check of bounds
	for len(text) > 0 {
		part, size := text[:min(len(text), len(room)-1)], uint8(0)
		for _, b := range []byte(part) {
			room[size] = b
			size += layout[b] ^ 1
		}
		bare.Write(room[:size])
		text = text[len(part):]
	}
	return bare.String()
}

func skipLayout(text string, skippable int) (taken, given int) {
	taken = max(1, skippable)
	for _, b := range []byte(text[:taken]) {
		given += 1 - int(layout[b])
	}
	return taken, given
}

// unescaped decodes one layer of percent signs and of JSON's backslashes.
func unescaped(text string) string {
	if plainBytes(text) == len(text) {
		return text
	}
	var plain strings.Builder
	plain.Grow(len(text))
	room := make([]byte, 0, utf8.UTFMax)
	for len(text) > 0 {
		taken := plainBytes(text)
		if taken > 0 {
			plain.WriteString(text[:taken])
		} else {
			room, taken = appendEscape(room[:0], text)
			plain.Write(room)
		}
		text = text[taken:]
	}
	return plain.String()
}

// plainBytes counts the bytes before the first that may start an escape. It
// looks at a part at a time, so that a mark that never comes is not sought far.
func plainBytes(text string) (n int) {
	for n < len(text) {
		part := text[n:min(n+256, len(text))]
		plain, _, _ := strings.Cut(part, `\`)
		plain, _, _ = strings.Cut(plain, "%")
		n += len(plain)
		if len(plain) < len(part) {
			break
		}
	}
	return n
}

func readEscape(text string, skippable int) (taken, given int) {
	if n := plainBytes(text[:skippable]); n > 0 {
		return n, n
	}
	var room [utf8.UTFMax]byte
	plain, taken := appendEscape(room[:0], text)
	return taken, len(plain)
}

// appendEscape appends what the escape at the start of text stands for, or else
// its first byte.
func appendEscape(plain []byte, text string) (_ []byte, taken int) {
	if b, ok := hexAfter(text, "%", 2); ok {
		return append(plain, byte(b)), 3
	}
	if unit, ok := hexAfter(text, `\u`, 4); ok {
		if !utf16.IsSurrogate(unit) {
			return utf8.AppendRune(plain, unit), 6
		}
		if low, ok := hexAfter(text[6:], `\u`, 4); ok && utf16.DecodeRune(unit, low) != utf8.RuneError {
			return utf8.AppendRune(plain, utf16.DecodeRune(unit, low)), 12
		}
	}
	if len(text) > 1 && text[0] == '\\' {
		if i := strings.IndexByte(`"\/nrtbf`, text[1]); i >= 0 {
			return append(plain, "\"\\/\n\r\t\b\f"[i]), 2
		}
	}
	return append(plain, text[0]), 1
}

func hexAfter(text, prefix string, digits int) (value rune, ok bool) {
	text, ok = strings.CutPrefix(text, prefix)
	if !ok || len(text) < digits {
		return 0, false
	}
	for _, b := range []byte(text[:digits]) {
		switch lower := b | 0x20; {
		case '0' <= b && b <= '9':
			value = value<<4 | rune(b-'0')
		case 'a' <= lower && lower <= 'f':
			value = value<<4 | rune(lower-'a'+10)
		default:
			return 0, false
		}
	}
	return value, true
}

// traced moves spans from a layer back to the text that it was read from. It
// reads the text again, so that no layer needs a table of positions.
func traced(spans []span, text string, read reading) []span {
	type edge struct {
		at     int // the byte of the layer that is the span's first, or its last
		isLast bool
		span   *span
	}
	edges := make([]edge, 0, 2*len(spans))
	for i := range spans {
		edges = append(edges, edge{spans[i].from, false, &spans[i]}, edge{spans[i].to - 1, true, &spans[i]})
	}
	slices.SortFunc(edges, func(a, b edge) int { return a.at - b.at })
	for inText, inLayer := 0, 0; len(edges) > 0; {
		taken, given := read(text[inText:], edges[0].at-inLayer)
		inLayer += given
		for ; len(edges) > 0 && edges[0].at < inLayer; edges = edges[1:] {
			if edges[0].isLast {
				edges[0].span.to = inText + taken
			} else {
				edges[0].span.from = inText
			}
		}
		inText += taken
	}
	return spans
}
