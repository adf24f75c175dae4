package jsontext

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Unquote decodes the string with which the valid JSON text starts, and returns
// what follows it. It reads as encoding/json does, with U+FFFD for what is no
// character, but several times as fast.
func Unquote(text []byte) (value string, rest []byte) {
	end := stringEnd(text, 0)
	body := text[1 : end-1]
	if !utf8.Valid(body) {
		body = []byte(string([]rune(string(body)))) // a U+FFFD for each bad byte
	}
	var decoded strings.Builder
	decoded.Grow(len(body))
	for {
		plain, escaped, found := bytes.Cut(body, []byte{'\\'})
		decoded.Write(plain)
		if !found {
			return decoded.String(), text[end:]
		}
		c, size := readEscape(escaped)
		decoded.WriteRune(c)
		body = escaped[size:]
	}
}

var shortEscapes = [...]rune{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// readEscape reads what follows a backslash. The two halves of a pair are one escape.
func readEscape(text []byte) (c rune, size int) {
	const one, pair = len("u0000"), len(`u0000\u0000`)
	if text[0] != 'u' {
		return shortEscapes[text[0]], 1
	}
	c = codeUnit(text[1:])
	if utf16.IsSurrogate(c) && bytes.HasPrefix(text[one:], []byte(`\u`)) {
		if whole := utf16.DecodeRune(c, codeUnit(text[one+len(`\u`):])); whole != utf8.RuneError {
			return whole, pair
		}
	}
	return c, one // WriteRune makes U+FFFD of a half
}

func codeUnit(digits []byte) rune {
	unit, _ := strconv.ParseUint(string(digits[:4]), 16, 16) // the text is valid
	return rune(unit)
}
