package secret

import (
	"slices"
	"strings"
)

// A value that could as well be data, such as ENG or 4096, is a secret only where
// one of its names comes right before it: in KEY=ENG, "KEY": "ENG", --key ENG, or
// {"name": "KEY", "value": "ENG"}. A name that ends in a slash needs no gap.
const (
	gapCharacters = " \t\r\n\x00\"'`:=,>[|"
	maxGapBytes   = 64
	valueKey      = "value"
)

func (s *secret) searchAfterNames(spans []span, text string) []span {
	for from := 0; ; from += len(s.value) {
		i := strings.Index(text[from:], s.value)
		if i < 0 {
			return spans
		}
		from += i
		if to := from + len(s.value); !isWordAt(text, to) && s.followsName(text[:from]) {
			spans = append(spans, span{from, to, s.name})
		}
	}
}

func (s *secret) followsName(before string) bool {
	before, hasGap := withoutGap(before)
	if rest, ok := strings.CutSuffix(before, valueKey); ok && hasGap && !s.endsInName(before) {
		before, hasGap = withoutGap(rest)
	}
	return (hasGap || strings.HasSuffix(before, "/")) && s.endsInName(before)
}

func (s *secret) endsInName(text string) bool {
	return slices.ContainsFunc(s.after, func(name string) bool {
		endsLongerName := isWordAt(name, 0) && isWordAt(text, len(text)-len(name)-1)
		return strings.HasSuffix(text, name) && !endsLongerName
	})
}

func withoutGap(text string) (rest string, hasGap bool) {
	start := max(0, len(text)-maxGapBytes)
	rest = text[:start+len(strings.TrimRight(text[start:], gapCharacters))]
	return rest, len(rest) < len(text)
}

func isWordAt(text string, i int) bool {
	if i < 0 || i >= len(text) {
		return false
	}
	lower := text[i] | 0x20
	return text[i] == '_' || '0' <= text[i] && text[i] <= '9' || 'a' <= lower && lower <= 'z'
}
