package locale

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/meter"
	"github.com/codemode/codemode/internal/numtext"
)

// OrderOptions lists the options that NewOrder reads.
var OrderOptions = []string{"usage", "collation", "numeric", "caseFirst", "sensitivity", "ignorePunctuation"}

// An Order is a variant of English collation. Its zero value is the default.
type Order struct{ numeric, ignoreCase, ignoreAccents bool }

// NewOrder reads the options of localeCompare.
func NewOrder(options Options) (Order, *Error) {
	r := reader{options: options, method: "String.prototype.localeCompare"}
	r.choice("usage", "sort", "search")
	r.choice("collation", "default", "*")
	r.choice("caseFirst", "false lower", "upper")
	r.choice("ignorePunctuation", "false", "*")
	byValue, _ := r.flag("numeric")
	sensitivity := r.choice("sensitivity", "base accent case variant", "")
	return Order{byValue, sensitivity == "base" || sensitivity == "accent", sensitivity == "base" || sensitivity == "case"}, r.err
}

// asciiOrder lists the characters that are not ignored, but for capitals.
const asciiOrder = "\t\n\v\f\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz"

// asciiRank is 0 for a character that is ignored.
var asciiRank = func() (rank [utf8.RuneSelf]byte) {
	for i := range len(asciiOrder) {
		rank[asciiOrder[i]] = byte(i + 1)
	}
	copy(rank['A':'Z'+1], rank['a':])
	return rank
}()

// CompareASCII returns -1, 0 or 1 for two ASCII texts.
func (o Order) CompareASCII(m *meter.Meter, a, b string) int {
	a, b = withoutSharedStart(m, a, b)
	byCase := 0
	for steps := 0; ; steps++ {
		if steps%4 == 0 {
			m.Work(1)
		}
		switch {
		case a != "" && asciiRank[a[0]&0x7F] == 0:
			a = a[1:]
		case b != "" && asciiRank[b[0]&0x7F] == 0:
			b = b[1:]
		case a == "" || b == "":
			return cmp.Or(cmp.Compare(len(a), len(b)), byCase)
		case o.numeric && isDigit(a[0]) && isDigit(b[0]):
			var x, y string
			x, a = cutNumber(m, a)
			y, b = cutNumber(m, b)
			if order := cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y)); order != 0 {
				return order
			}
		case asciiRank[a[0]&0x7F] != asciiRank[b[0]&0x7F]:
			return cmp.Compare(asciiRank[a[0]&0x7F], asciiRank[b[0]&0x7F])
		default:
			if byCase == 0 && !o.ignoreCase {
				byCase = cmp.Compare(b[0], a[0])
			}
			a, b = a[1:], b[1:]
		}
	}
}

// withoutSharedStart drops the whole blocks that both texts begin with, but no
// part of a number.
func withoutSharedStart(m *meter.Meter, a, b string) (restA, restB string) {
	const block = 16
	for len(a) > block && len(b) > block && a[:block] == b[:block] {
		m.Work(1)
		n := len(strings.TrimRight(a[:block], "0123456789"))
		if n == 0 {
			break
		}
		a, b = a[n:], b[n:]
	}
	return a, b
}

func isDigit(c byte) bool { return c-'0' < 10 }

// longestNumber is how many digits ICU takes for one number.
const longestNumber = 254

// cutNumber divides text after the number that it starts with, whose leading zeros it drops.
func cutNumber(m *meter.Meter, text string) (digits, rest string) {
	for len(text) > 1 && text[0] == '0' && isDigit(text[1]) {
		m.Work(1)
		text = text[1:]
	}
	n := numtext.CountDigits(text[:min(len(text), longestNumber)], 10)
	m.Work(1 + n/8)
	return text[:n], text[n:]
}

// LongestCollated is how many bytes of a text Compare takes, as the library
// beneath it cannot be stopped.
const LongestCollated = 1 << 16

// A Collator compares texts that are not both ASCII. It belongs to one run.
type Collator struct {
	levels *collate.Collator
	buffer collate.Buffer
	recent map[spelling]weights // as a sort compares each text many times
}

// A spelling is all that a text's weights depend on.
type spelling struct {
	text    string
	numeric bool
}

// weights holds those of a text's letters, of its accents and of its cases.
type weights [3][]byte

// These bound Collator.recent.
const (
	mostRecent    = 1 << 15
	longestRecent = 256
)

// Compare returns -1, 0 or 1.
func (c *Collator) Compare(m *meter.Meter, o Order, a, b string) (int, *diag.Error) {
	if max(len(a), len(b)) > LongestCollated {
		return 0, diag.Errorf(diag.ValueLimitExceeded, "localeCompare takes at most %d bytes of text that is not ASCII", LongestCollated).
			WithHint("Compare the starts of the texts, with slice, or use < and >.")
	}
	if c.levels == nil {
		m.Work(1000)
		m.Alloc(32 << 10)
		c.levels, c.recent = collate.New(language.Und), map[spelling]weights{}
	}
	x, y := c.weigh(m, o, a), c.weigh(m, o, b)
	if o.ignoreAccents && !o.ignoreCase {
		m.Work(len(a) + len(b))
		return cmp.Or(bytes.Compare(x[0], y[0]), strings.Compare(letterCases(a), letterCases(b))), nil
	}
	order := bytes.Compare(x[0], y[0])
	if order == 0 && !o.ignoreAccents {
		order = bytes.Compare(x[1], y[1])
	}
	if order == 0 && !o.ignoreCase {
		order = bytes.Compare(x[2], y[2])
	}
	return order, nil
}

func (c *Collator) weigh(m *meter.Meter, o Order, text string) weights {
	if len(text) > longestRecent {
		m.Alloc(64 * len(text))
		return c.weighAnew(m, o, text)
	}
	m.Work(2 + len(text)/32)
	levels, known := c.recent[spelling{text, o.numeric}]
	if !known {
		if len(c.recent) == mostRecent {
			clear(c.recent)
		}
		levels = c.weighAnew(m, o, text)
		m.Alloc(256 + len(text) + len(levels[0]) + len(levels[1]) + len(levels[2]))
		c.recent[spelling{strings.Clone(text), o.numeric}] = levels
	}
	return levels
}

func (c *Collator) weighAnew(m *meter.Meter, o Order, text string) (levels weights) {
	m.Work(20 + 8*len(text))
	c.buffer.Reset()
	key := bytes.Clone(c.levels.KeyFromString(&c.buffer, norm.NFD.String(respell(m, o, text))))
	// A primary weight has two bytes, or three if its top bit is set, and a
	// secondary one has two. Two zeros end each level.
	for level := range 2 {
		n := 0
		for key[n] != 0 || key[n+1] != 0 {
			if level == 0 && key[n] >= 0x80 {
				n++
			}
			n += 2
		}
		levels[level], key = key[:n], key[n+2:]
	}
	levels[2] = key
	return levels
}

// respell writes each number, if they count by value, as its length and its
// digits. As the library's tables are older than most emoji, it writes each of
// those as the first of its block and its own number.
func respell(m *meter.Meter, o Order, text string) string {
	out := make([]byte, 0, len(text))
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case o.numeric && isDigit(text[0]):
			digits, rest := cutNumber(m, text)
			out, size = fmt.Appendf(out, "%03d%s", len(digits), digits), len(text)-len(rest)
		case 0x1F300 <= r && r < 0x1F600, 0x1F90C <= r && r < 0x1FB00:
			out = fmt.Appendf(out, "\U0001F300%d", r)
		case 0x1F600 <= r && r < 0x1F700:
			out = fmt.Appendf(out, "\U0001F600%d", r)
		default:
			out = append(out, text[:size]...)
		}
		text = text[size:]
	}
	return string(out)
}

// letterCases has a 0 for each small letter of text, and a 1 for each capital.
func letterCases(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsUpper(r):
			return '1'
		case unicode.IsLetter(r):
			return '0'
		}
		return -1
	}, norm.NFD.String(text))
}
