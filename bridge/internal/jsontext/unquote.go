package jsontext

import (
	"bytes"
	"encoding/binary"
	"math/bits"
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

// unescape decodes what is between the quotes of a valid string. JSON within JSON has an
// escape every few bytes, so it copies eight at a time, and then writes over those too many.
func unescape(body []byte) []byte {
	decoded := make([]byte, len(body))
	read, written := 0, 0
	for read < len(body) {
		switch {
		case read+8 <= len(body):
			word := binary.LittleEndian.Uint64(body[read:])
			binary.LittleEndian.PutUint64(decoded[written:], word)
			backslashes := ((word ^ '\\'*ones) - ones) &^ word & highBits
			if backslashes == 0 {
				read += 8
				written += 8
				continue
			}
			plain := bits.TrailingZeros64(backslashes) / 8
			read += plain
			written += plain
		case body[read] != '\\':
			decoded[written] = body[read]
			read++
			written++
			continue
		}
		if c := shortEscapes[body[read+1]]; c != 0 {
			decoded[written] = c
			read += len(`\n`)
			written++
			continue
		}
		c, size := readUnicodeEscape(body[read:])
		read += size
		written += utf8.EncodeRune(decoded[written:], c)
	}
	return decoded[:written]
}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// readUnicodeEscape takes the two halves of a pair for one escape.
func readUnicodeEscape(text []byte) (c rune, size int) {
	const one = len(`\u0000`)
	c = codeUnit(text)
	if utf16.IsSurrogate(c) && bytes.HasPrefix(text[one:], []byte(`\u`)) {
		if whole := utf16.DecodeRune(c, codeUnit(text[one:])); whole != utf8.RuneError {
			return whole, 2 * one
		}
	}
	return c, one // EncodeRune makes U+FFFD of a half
}

func codeUnit(escape []byte) rune {
	unit, _ := strconv.ParseUint(string(escape[2:6]), 16, 16) // the text is valid
	return rune(unit)
}
