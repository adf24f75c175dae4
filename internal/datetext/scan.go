package datetext

import (
	"strings"
	"unicode/utf8"

	"github.com/codemode/codemode/internal/numtext"
)

type tokenKind uint8

const (
	end tokenKind = iota
	number
	symbol
	space
	ignored
	// The rest are words.
	monthName
	zoneName
	meridiem
	timeSeparator
	otherWord
)

type token struct {
	kind tokenKind
	// value is a number's first nine significant digits, a symbol's character,
	// a month from 1, or the hours that a zone or AM or PM stands for.
	value  int
	length int
}

func (t token) is(c byte) bool { return t.kind == symbol && t.value == int(c) }

func (t token) isSign() bool { return t.is('+') || t.is('-') }

func (t token) sign() int { return ',' - t.value }

func (t token) isZ() bool { return t.kind == zoneName && t.length == 1 }

// milliseconds reads a number as the digits after a point.
func (t token) milliseconds() int {
	n := t.value
	for length := t.length; length < 3; length++ {
		n *= 10
	}
	for length := min(t.length, 9); length > 3; length-- {
		n /= 10
	}
	return n
}

// A scanner looks one token ahead.
type scanner struct {
	rest  string
	ahead token
}

func (s *scanner) next() token {
	t := s.ahead
	s.ahead = scan(s.rest)
	s.rest = s.rest[s.ahead.length:]
	return t
}

func (s *scanner) skip(c byte) bool {
	found := s.ahead.is(c)
	if found {
		s.next()
	}
	return found
}

// digits takes a number of exactly that width, from lo to hi, if one is next.
func (s *scanner) digits(width, lo, hi int) (int, bool) {
	if t := s.ahead; t.kind != number || t.length != width || t.value < lo || t.value > hi {
		return 0, false
	}
	return s.next().value, true
}

func scan(text string) token {
	c, size := utf8.DecodeRuneInString(text)
	switch {
	case size == 0 || c == 0:
		return token{}
	case '0' <= c && c <= '9':
		t := token{kind: number, length: numtext.CountDigits(text, 10)}
		for i := 0; i < t.length && t.value < 1e8; i++ {
			t.value = t.value*10 + int(text[i]-'0')
		}
		return t
	case c == ':' || c == '-' || c == '+' || c == '.' || c == ')':
		return token{symbol, int(c), 1}
	case inWord(c):
		if n := strings.IndexFunc(text, func(c rune) bool { return !inWord(c) }); n >= 0 {
			text = text[:n]
		}
		kind, value := classify(text)
		return token{kind, value, len(text)}
	case numtext.IsSpace(c):
		return token{space, 0, size}
	case c == '(':
		for depth := 1; depth > 0 && size < len(text) && text[size] != 0; size++ {
			switch text[size] {
			case '(':
				depth++
			case ')':
				depth--
			}
		}
	}
	return token{ignored, 0, size}
}

func inWord(c rune) bool { return c >= 'A' && (!numtext.IsSpace(c) || c == 0x2028 || c == 0x2029) }

func classify(word string) (tokenKind, int) {
	var letters [3]byte
	n := copy(letters[:], word)
	for i := range n {
		letters[i] |= 0x20
	}
	start := string(letters[:n])
	if i := strings.Index("jan feb mar apr may jun jul aug sep oct nov dec", start); i%4 == 0 && n == 3 {
		return monthName, i/4 + 1
	}
	if len(word) > n {
		return otherWord, 0
	}
	switch start {
	case "t":
		return timeSeparator, 0
	case "am":
		return meridiem, 0
	case "pm":
		return meridiem, 12
	case "z", "ut", "utc", "gmt":
		return zoneName, 0
	case "edt":
		return zoneName, -4
	case "est", "cdt":
		return zoneName, -5
	case "cst", "mdt":
		return zoneName, -6
	case "mst", "pdt":
		return zoneName, -7
	case "pst":
		return zoneName, -8
	}
	return otherWord, 0
}
