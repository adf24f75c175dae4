package jsontext

import (
	"bytes"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// Text returns a string's value, and "" for any other kind.
func (v Value) Text() string {
	if v.Kind() != String {
		return ""
	}
	quoted := v.Bytes()
	body := quoted[1 : len(quoted)-1]
	if bytes.IndexByte(body, '\\') < 0 {
		return asString(body)
	}
	return asString(unescape(body))
}

// GoText is Text as encoding/json reads it, with a U+FFFD for each byte that is not UTF-8.
func (v Value) GoText() string {
	text := v.Text()
	if utf8.ValidString(text) {
		return text
	}
	return string([]rune(text))
}

// unescape decodes what is between the quotes of a valid string.
func unescape(body []byte) []byte {
	decoded := make([]byte, 0, len(body))
	for start := 0; ; {
		end := plainEnd(body, start)
		decoded = append(decoded, body[start:end]...)
		if end == len(body) {
			return decoded
		}
		c, size := readEscape(body[end+1:])
		decoded = utf8.AppendRune(decoded, c)
		start = end + 1 + size
	}
}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// readEscape reads what follows a backslash. The two halves of a pair are one escape.
func readEscape(text []byte) (c rune, size int) {
	const one, pair = len("u0000"), len(`u0000\u0000`)
	if text[0] != 'u' {
		return rune(shortEscapes[text[0]]), 1
	}
	c = codeUnit(text[1:])
	if utf16.IsSurrogate(c) && bytes.HasPrefix(text[one:], []byte(`\u`)) {
		if whole := utf16.DecodeRune(c, codeUnit(text[one+len(`\u`):])); whole != utf8.RuneError {
			return whole, pair
		}
	}
	return c, one // AppendRune makes U+FFFD of a half
}

func codeUnit(digits []byte) rune {
	unit, _ := strconv.ParseUint(string(digits[:4]), 16, 16) // the text is valid
	return rune(unit)
}
