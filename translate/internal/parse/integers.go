package parse

import (
	"fmt"
	"strings"

	"github.com/codemode/codemode/internal/lazy"
)

// esbuild writes each number afresh, and so rounds 9007199254740993. While it works,
// a name of the same length stands for each integer that is long enough to be rounded.

var longInteger = lazy.Regexp(`^([1-9][\d_]{15,}|0[xXoObB][\da-fA-F_]{14,})$`)

// hideLongIntegers returns the code with those names, and what puts the integers back
// in esbuild's output. Every offset stays.
func hideLongIntegers(code string, tokens []token) (string, *strings.Replacer) {
	text := []byte(code)
	var pairs []string
	for i, t := range tokens {
		if t.kind == literal && longInteger().MatchString(t.text) {
			name := fmt.Sprintf("$integer%0*d$", len(t.text)-len("$integer$"), i)
			copy(text[t.at:], name)
			pairs = append(pairs, name+".", t.text+" .", name, t.text)
		}
	}
	return string(text), strings.NewReplacer(pairs...)
}
