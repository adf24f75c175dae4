package link

import (
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// asUTF8 decodes as Node does: a U+FFFD stands for each longest start of a character
// that does not go on. It copies no text that is valid.
func asUTF8(text []byte) []byte {
	if !utf8.Valid(text) {
		text, _ = unicode.UTF8.NewDecoder().Bytes(text) // it refuses nothing
	}
	return text
}
