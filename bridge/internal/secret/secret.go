// Package secret finds secrets in text, however they are commonly encoded, and
// masks them. It does not decide which tool may be given one.
package secret

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/codemode/codemode/bridge/internal/jsontext"
)

// A Masker replaces each secret with [secret:NAME]. The zero value masks nothing.
type Masker struct{ needles []needle }

// A needle is one text to find: a secret, or a base64 form of it.
type needle struct {
	name    string
	pattern *regexp.Regexp
	longest int // the most bytes that a match can have
	// probes are two adjacent runs of letters and digits. A line break can
	// split only one, so a match holds one of them, or an escape of one.
	probes [2]string
}

// Add makes the masker hide value, which must be UTF-8 and not empty.
func (m *Masker) Add(name, value string) error {
	for i, form := range slices.Concat([]string{value}, base64Forms(value)) {
		pattern, err := regexp.Compile(spellings(form, i > 0))
		if err != nil {
			return fmt.Errorf("its %d bytes are too many to mask", len(value))
		}
		run := slices.MaxFunc(notAlphanumeric.Split(form, -1), func(a, b string) int { return len(a) - len(b) })
		half := min(len(run)/2, 16)
		m.needles = append(m.needles, needle{name, pattern, len(form) * maxSpelling, [2]string{run[:half], run[half : 2*half]}})
	}
	return nil
}

var (
	notAlphanumeric = regexp.MustCompile(`[^A-Za-z0-9]+`)
	// escapedAlphanumeric shows an encoder that would hide the probes too.
	escapedAlphanumeric = regexp.MustCompile(`^(?:%|%25|\\u00)(?:3[0-9]|[46][1-9a-fA-F]|[57][0-9aA])`)
)

// base64Forms returns the secret in base64 by itself, and the characters that
// depend on it alone at each of the three offsets within a longer text.
func base64Forms(value string) []string {
	var forms []string
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		forms = append(forms, encoding.EncodeToString([]byte(value)))
		for offset := range 3 {
			whole := encoding.EncodeToString(append(make([]byte, offset), value...))
			if from, to := (offset*8+5)/6, (offset+len(value))*8/6; to-from >= 4 {
				forms = append(forms, whole[from:to])
			}
		}
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}

var shortEscapes = map[rune]string{'"': `"`, '\\': `\\`, '/': `/`, '\n': `n`, '\r': `r`, '\t': `t`, '\b': `b`, '\f': `f`}

// maxSpelling is the most bytes that spellings allows for one: an escape behind
// an escaped line break.
const maxSpelling = 19

// spellings returns a pattern for text in which each character may be itself,
// percent-encoded or JSON-escaped, the last two more than once.
func spellings(text string, wraps bool) string {
	var pattern strings.Builder
	for i, r := range text {
		if wraps && i > 0 {
			pattern.WriteString(`(?:\r?\n|(?:\\{1,4}r)?\\{1,4}n)?`)
		}
		pattern.WriteString(`(?:(?i:`)
		for _, b := range []byte(string(r)) {
			fmt.Fprintf(&pattern, `%%(?:25)?%02x`, b)
		}
		pattern.WriteString(`|`)
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&pattern, `\\{1,4}u%04x`, unit)
		}
		pattern.WriteString(`)|`)
		if escape, ok := shortEscapes[r]; ok {
			pattern.WriteString(`\\{1,7}` + escape + `|`)
		} else if r == ' ' {
			pattern.WriteString(`\+|%2[bB]|`)
		}
		pattern.WriteString(regexp.QuoteMeta(string(r)) + `)`)
	}
	return pattern.String()
}

type span struct {
	from, to int
	name     string
}

// find returns where the secrets are, by their starts. The patterns are slow, so
// they run only near a probe, or near an escape that could hide one.
func (m *Masker) find(text string) []span {
	if len(m.needles) == 0 {
		return nil
	}
	var (
		escapes []int
		spans   []span
	)
	for _, opening := range []string{"%", `\u00`} {
		for i := range places(text, opening, 1) {
			if escapedAlphanumeric.MatchString(text[i:min(i+6, len(text))]) {
				escapes = append(escapes, i)
			}
		}
	}
	for _, n := range m.needles {
		marks := slices.Clone(escapes)
		for _, probe := range n.probes {
			marks = slices.AppendSeq(marks, places(text, probe, n.longest))
		}
		slices.Sort(marks)
		for len(marks) > 0 {
			from, to := max(0, marks[0]-n.longest), marks[0]
			for ; len(marks) > 0 && marks[0]-n.longest <= to; marks = marks[1:] {
				to = marks[0] + 2*n.longest // for the probes that the stride skipped
			}
			for _, match := range n.pattern.FindAllStringIndex(text[from:min(to, len(text))], -1) {
				spans = append(spans, span{from + match[0], from + match[1], n.name})
			}
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Or(a.from-b.from, b.to-a.to) })
	return spans
}

// places yields where part starts in text, at least stride bytes apart.
func places(text, part string, stride int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; from < len(text); from += stride {
			i := strings.Index(text[from:], part)
			if from += i; i < 0 || !yield(from) {
				return
			}
		}
	}
}

// Text returns text with its secrets masked.
func (m *Masker) Text(text string) string { return m.Slice(text, 0, len(text)) }

// Slice returns text[from:to], in which even a part of a secret is masked.
// The lines keep their numbers.
func (m *Masker) Slice(text string, from, to int) string {
	var masked strings.Builder
	for _, s := range m.find(text) {
		if s.to <= from || s.from >= to || from == to {
			continue
		}
		start, end := max(s.from, from), min(s.to, to)
		masked.WriteString(text[from:start])
		masked.WriteString("[secret:" + s.name + "]")
		masked.WriteString(strings.Repeat("\n", strings.Count(text[start:end], "\n")))
		from = end
	}
	if masked.Len() == 0 {
		return text[from:to]
	}
	return masked.String() + text[from:to]
}

// Bytes is Text for bytes.
func (m *Masker) Bytes(data []byte) []byte {
	if len(m.needles) == 0 || len(data) == 0 {
		return data
	}
	return []byte(m.Text(string(data)))
}

// JSON masks the keys, strings and numbers of valid JSON, which stays valid.
func (m *Masker) JSON(text []byte) []byte {
	if bytes.Equal(m.Bytes(text), text) {
		return text
	}
	return jsontext.Rewrite(text, func(token jsontext.Token) string { return m.Text(token.Text) })
}
