package regex

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/codemode/codemode/internal/meter"
	"github.com/codemode/codemode/internal/ucd"
)

// asciiSet has one bit for each ASCII character.
type asciiSet [2]uint64

func (s *asciiSet) has(c rune) bool { return s[c>>6&1]>>(c&63)&1 != 0 }

func (s *asciiSet) add(c rune) { s[c>>6&1] |= 1 << (c & 63) }

func (s asciiSet) union(t asciiSet) asciiSet { return asciiSet{s[0] | t[0], s[1] | t[1]} }

func (s asciiSet) overlaps(t asciiSet) bool { return s[0]&t[0]|s[1]&t[1] != 0 }

// A charSet is a set of code points. Most hold only ASCII and allocate nothing.
// Adding to one leaves it out of order, and only tidy may follow that.
type charSet struct {
	ascii asciiSet
	high  []ucd.Range
}

const (
	digitBits = 0x03FF << '0'
	upperBits = (1<<26 - 1) << ('A' - 64)
	lowerBits = upperBits << ('a' - 'A')

	// These two are the only characters outside ASCII that fold into it.
	longS      = 'ſ'
	kelvinSign = '\u212A'

	rangeBytes = 8
)

var (
	digits          = charSet{ascii: asciiSet{digitBits}}
	wordChars       = charSet{ascii: asciiSet{digitBits, upperBits | lowerBits | 1<<('_'-64)}}
	foldedWordChars = charSet{wordChars.ascii, []ucd.Range{{Lo: longS, Hi: longS}, {Lo: kelvinSign, Hi: kelvinSign}}}
	lineEnds        = charSet{asciiSet{1<<'\n' | 1<<'\r'}, []ucd.Range{{Lo: 0x2028, Hi: 0x2029}}}
	everything      = charSet{asciiSet{1<<64 - 1, 1<<64 - 1}, []ucd.Range{{Lo: utf8.RuneSelf, Hi: unicode.MaxRune}}}
	spaces          = charSet{asciiSet{0x1F<<'\t' | 1<<' '}, []ucd.Range{
		{Lo: 0xA0, Hi: 0xA0}, {Lo: 0x1680, Hi: 0x1680}, {Lo: 0x2000, Hi: 0x200A}, {Lo: 0x2028, Hi: 0x2029},
		{Lo: 0x202F, Hi: 0x202F}, {Lo: 0x205F, Hi: 0x205F}, {Lo: 0x3000, Hi: 0x3000}, {Lo: 0xFEFF, Hi: 0xFEFF},
	}}
)

func (s *charSet) has(c rune) bool {
	if c < utf8.RuneSelf {
		return s.ascii.has(c)
	}
	return ucd.Contains(s.high, c)
}

func (s *charSet) addRange(lo, hi rune) {
	for ; lo <= hi && lo < utf8.RuneSelf; lo++ {
		s.ascii.add(lo)
	}
	if lo <= hi {
		s.high = append(s.high, ucd.Range{Lo: lo, Hi: hi})
	}
}

func (s *charSet) addSet(m *meter.Meter, t charSet) {
	chargeRanges(m, len(t.high))
	s.ascii, s.high = s.ascii.union(t.ascii), append(s.high, t.high...)
}

func chargeRanges(m *meter.Meter, n int) {
	m.Work(n / 2)
	m.Alloc(3 * rangeBytes * n)
}

// tidy sorts the ranges and joins those that touch.
func (s *charSet) tidy(m *meter.Meter) {
	if len(s.high) < 2 {
		return
	}
	slices.SortFunc(s.high, func(a, b ucd.Range) int {
		m.Work(1)
		return int(a.Lo - b.Lo)
	})
	joined := s.high[:1]
	for _, r := range s.high[1:] {
		if last := &joined[len(joined)-1]; r.Lo <= last.Hi+1 {
			last.Hi = max(last.Hi, r.Hi)
		} else {
			joined = append(joined, r)
		}
	}
	s.high = joined
}

func (s charSet) complement(m *meter.Meter) charSet {
	chargeRanges(m, len(s.high)+1)
	out := charSet{asciiSet{^s.ascii[0], ^s.ascii[1]}, make([]ucd.Range, 0, len(s.high)+1)}
	next := rune(utf8.RuneSelf)
	for _, r := range s.high {
		out.addRange(next, r.Lo-1)
		next = r.Hi + 1
	}
	out.addRange(next, unicode.MaxRune)
	return out
}

func (s charSet) intersection(m *meter.Meter, t charSet) charSet {
	chargeRanges(m, len(s.high)+len(t.high))
	out := charSet{ascii: asciiSet{s.ascii[0] & t.ascii[0], s.ascii[1] & t.ascii[1]}}
	for a, b := s.high, t.high; len(a) > 0 && len(b) > 0; a = a[1:] {
		if b[0].Hi < a[0].Hi {
			a, b = b, a
		}
		out.addRange(max(a[0].Lo, b[0].Lo), a[0].Hi)
	}
	return out
}

func (s charSet) overlaps(m *meter.Meter, t charSet) bool {
	m.Work(1)
	return s.ascii.overlaps(t.ascii) || len(s.intersection(m, t).high) > 0
}

// withCaseVariants returns s and all that matches it under the flag i.
func (s charSet) withCaseVariants(m *meter.Meter, fullUnicode bool) charSet {
	out := charSet{ascii: s.ascii}
	out.ascii[1] |= s.ascii[1]&upperBits<<('a'-'A') | s.ascii[1]&lowerBits>>('a'-'A')
	if fullUnicode && out.has('s') {
		out.addRange(longS, longS)
	}
	if fullUnicode && out.has('k') {
		out.addRange(kelvinSign, kelvinSign)
	}
	out.addSet(m, charSet{high: s.high})
	for _, r := range s.high {
		m.Work(3)
		for _, entry := range ucd.CaseVariants(fullUnicode).From(r.Lo) {
			if entry.Char > r.Hi {
				break
			}
			m.Work(1)
			for _, c := range entry.Others {
				if (c < r.Lo || c > r.Hi) && !s.has(c) {
					chargeRanges(m, 1)
					out.addRange(c, c)
				}
			}
		}
	}
	out.tidy(m)
	return out
}

// canonical returns the same character for all that match c under the flag i.
func canonical(c rune, fullUnicode bool) rune {
	if c >= utf8.RuneSelf {
		if variants := ucd.CaseVariants(fullUnicode).Of(c); variants != nil {
			return variants[0]
		}
	} else if 'a' <= c && c <= 'z' {
		return c - ('a' - 'A')
	}
	return c
}
