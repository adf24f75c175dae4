// Package jsontext reads and edits JSON as text, so that the order of keys and
// the spelling of numbers survive. It knows nothing of tools or schemas.
package jsontext

import (
	"bytes"
	"encoding/json"
)

const (
	// maxDepth bounds the recursion of all that walks a value.
	maxDepth = 512
	// maxValidDepth is that of encoding/json, for a value that is only passed on.
	maxValidDepth = 10_000
)

// Marshal is json.Marshal without the escapes that only HTML needs.
func Marshal[T any](value T) (json.RawMessage, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(text.Bytes(), []byte("\n")), err
}

// Quote returns text as a JSON string.
func Quote(text string) string {
	quoted, _ := Marshal(text) // a string always encodes
	return string(quoted)
}

// Valid is json.Valid, but several times as fast.
func Valid(text []byte) bool {
	s := scanner{text: text, deepest: maxValidDepth}
	return s.scan() == nil
}

// Depth returns how deeply the valid JSON text is nested.
func Depth(text []byte) (deepest int) {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = stringEnd(text, i) - 1
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']':
			depth--
		}
	}
	return deepest
}

// stringEnd returns the index after the string that opens at text[start].
func stringEnd(text []byte, start int) int {
	for end := start + 1; ; end++ {
		length := bytes.IndexByte(text[end:], '"')
		if length < 0 {
			return len(text)
		}
		end += length
		backslashes := 0
		for text[end-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return end + 1
		}
	}
}

// A Token is a key, a string or a number.
type Token struct {
	// Text is the string's value, or the number as it is spelt.
	Text string
	// Keys lead from the root to a value; arrays add nothing to them.
	Keys  []string
	IsKey bool
}

// Rewrite passes each token of the valid JSON text to edit, and where the
// answer differs puts it in the token's place, as a string.
func Rewrite(text []byte, edit func(Token) string) []byte {
	var (
		out     []byte
		copied  int
		keys    []string
		objects []bool // for each open bracket, whether it is an object's
		atKey   bool
	)
	for i := 0; i < len(text); {
		end := i + 1
		switch c := text[i]; {
		case c == '{':
			objects, keys, atKey = append(objects, true), append(keys, ""), true
		case c == '[':
			objects = append(objects, false)
		case c == '}':
			objects, keys, atKey = objects[:len(objects)-1], keys[:len(keys)-1], false
		case c == ']':
			objects = objects[:len(objects)-1]
		case c == ',':
			atKey = objects[len(objects)-1]
		case c == '"' || c == '-' || '0' <= c && c <= '9':
			token := Token{Keys: keys, IsKey: atKey}
			token.Text, end = scalar(text, i)
			if atKey {
				keys[len(keys)-1], atKey = token.Text, false
			}
			if edited := edit(token); edited != token.Text {
				out = append(append(out, text[copied:i]...), Quote(edited)...)
				copied = end
			}
		}
		i = end
	}
	if copied == 0 {
		return text
	}
	return append(out, text[copied:]...)
}

func scalar(text []byte, start int) (value string, end int) {
	end = scalarEnd(text, start)
	if text[start] == '"' {
		return asString(unescape(text[start+1 : end-1])), end
	}
	return string(text[start:end]), end
}

// scalarEnd returns the index after the string, number or word at text[start].
func scalarEnd(text []byte, start int) int {
	if text[start] == '"' {
		return stringEnd(text, start)
	}
	end := start
	for end < len(text) && text[end] > ' ' && text[end] != ',' && text[end] != ']' && text[end] != '}' {
		end++
	}
	return end
}
