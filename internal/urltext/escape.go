package urltext

import (
	"encoding/hex"
	"strings"

	"github.com/codemode/codemode/internal/meter"
)

// An escapeSet says which bytes are written as %XX.
type escapeSet [256]bool

// The sets of the standard. A query and a fragment are encoded with their marks.
var (
	controlSet      = escaping("")
	fragmentSet     = escaping(" \"<>`")
	querySet        = escaping(" \"#<>")
	specialQuerySet = escaping(" \"#<>'")
	pathSet         = escaping(" \"#<>?^`{}")
	userSet         = escaping(" \"#<>?^`{}/:;=@[\\]|")
)

func escaping(marks string) (set escapeSet) {
	for c := range set {
		set[c] = c < ' ' || c > '~' || strings.IndexByte(marks, byte(c)) >= 0
	}
	return set
}

func (u *URL) encodeQuery(text string) string {
	if u.isSpecial() {
		return u.encode(text, &specialQuerySet)
	}
	return u.encode(text, &querySet)
}

func (u *URL) encode(text string, set *escapeSet) string {
	size := len(text)
	for i := range len(text) {
		if set[text[i]] {
			size += 2
		}
	}
	if size == len(text) {
		return text
	}
	u.meter.Alloc(size)
	var out strings.Builder
	out.Grow(size)
	for i := range len(text) {
		if c := text[i]; set[c] {
			const digits = "0123456789ABCDEF"
			out.Write([]byte{'%', digits[c>>4], digits[c&15]})
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}

// Unescape replaces each %XX by its byte, and each + by plus. The result need
// not be UTF-8.
func Unescape(m *meter.Meter, text string, plus byte) string {
	if m.Scan(2 * len(text)); !strings.Contains(text, "%") && !strings.Contains(text, "+") {
		return text
	}
	m.Alloc(len(text))
	var out strings.Builder
	out.Grow(len(text))
	for i := 0; i < len(text); i++ {
		if i%4 == 0 {
			m.Work(1)
		}
		c := [1]byte{text[i]}
		if c[0] == '+' {
			c[0] = plus
		} else if c[0] == '%' && i+2 < len(text) && isHex(text[i+1]) && isHex(text[i+2]) {
			_, _ = hex.Decode(c[:], []byte{text[i+1], text[i+2]})
			i += 2
		}
		out.WriteByte(c[0])
	}
	return out.String()
}

func isHex(c byte) bool { return isDigit(c) || c|0x20-'a' < 6 }
