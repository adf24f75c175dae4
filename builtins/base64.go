package builtins

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/codemode/codemode/internal/js"
)

func defineBase64(lib *js.Library) {
	lib.Globals(js.Method("atob", 1, atob), js.Method("btoa", 1, btoa))
}

// base64Chunk is how much is converted between two looks at the meter. Both
// three and four divide it.
const base64Chunk = 12 << 10

func btoa(r *js.Run, _ js.Value, args js.Args) js.Value {
	requireArguments(r, args, "input")
	s := r.ToString(args[0])
	bytes := js.Make[byte](r, s.Len())[:0]
	for i, c := range s.Text() {
		if i%8 == 0 || c > 0x7F {
			r.Work(1)
		}
		if c > 0xFF {
			panic(invalidCharacterError.throw(r, "Invalid character").
				WithHint("btoa takes bytes. For any text, write btoa(String.fromCharCode(...new TextEncoder().encode(text)))."))
		}
		bytes = append(bytes, byte(c))
	}
	size := base64.StdEncoding.EncodedLen(len(bytes))
	r.CheckLength(size)
	encoded := js.Make[byte](r, size)[:0]
	for chunk := range slices.Chunk(bytes, base64Chunk) {
		r.Work(len(chunk) / 8)
		encoded = base64.StdEncoding.AppendEncode(encoded, chunk)
	}
	return r.Shared(asText(encoded))
}

func atob(r *js.Run, _ js.Value, args js.Args) js.Value {
	requireArguments(r, args, "input")
	digits := base64Digits(r, r.ToString(args[0]).Text())
	b := r.NewBuilder(len(digits))
	decoded := js.Make[byte](r, min(len(digits), base64Chunk))
	for chunk := range slices.Chunk(digits, base64Chunk) {
		n, err := base64.RawStdEncoding.Decode(decoded, chunk)
		if err != nil {
			panic(notBase64(r, chunk))
		}
		for _, c := range decoded[:n] {
			b.Rune(rune(c))
		}
	}
	return b.Done()
}

// base64Digits returns the text without its white space and its padding.
func base64Digits(r *js.Run, text string) []byte {
	digits := js.Make[byte](r, len(text))[:0]
	for i := range len(text) {
		if i%4 == 0 {
			r.Work(1)
		}
		if c := text[i]; c > ' ' || strings.IndexByte(" \t\n\f\r", c) < 0 {
			digits = append(digits, c)
		}
	}
	if n := len(digits); n > 0 && n%4 == 0 && digits[n-1] == '=' {
		if digits = digits[:n-1]; digits[n-2] == '=' {
			digits = digits[:n-2]
		}
	}
	return digits
}

func notBase64(r *js.Run, digits []byte) *js.Thrown {
	if slices.ContainsFunc(digits, func(c byte) bool { return !isAlphanumeric(rune(c)) && c != '+' && c != '/' }) {
		return invalidCharacterError.throw(r, "Invalid character").
			WithHint(`If the text is base64url, first write text.replaceAll("-", "+").replaceAll("_", "/").`)
	}
	return invalidCharacterError.throw(r, "The string to be decoded is not correctly encoded.")
}
