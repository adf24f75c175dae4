// Package wellformed makes UTF-8 of any bytes, as Node and browsers do: a U+FFFD
// stands for each longest start of a character that does not go on.
package wellformed

import (
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// Bytes returns text itself if that is UTF-8.
func Bytes(text []byte) []byte {
	if !utf8.Valid(text) {
		text, _ = unicode.UTF8.NewDecoder().Bytes(text) // it refuses nothing
	}
	return text
}

// String is [Bytes] for a string.
func String(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return string(Bytes([]byte(text)))
}
