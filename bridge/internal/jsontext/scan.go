package jsontext

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"strconv"
)

var (
	errSyntax = errors.New("it is not JSON")
	errDepth  = errors.New("it is nested too deeply")
)

// A scanner checks a text and finds its spans, in one pass. Each method takes the
// index at which something starts, and returns the index after it, or failed.
type scanner struct {
	text []byte
	// levels is how many levels of values get spans, and deepest how far brackets may nest.
	levels, deepest int
	// width, if not 0, is how many values of each object or array get spans.
	width int

	spans   []span
	tooDeep bool
}

const failed = -1

func (s *scanner) scan() error {
	end := s.value(s.space(0), 0)
	switch {
	case s.tooDeep:
		return errDepth
	case end == failed || s.space(end) < len(s.text):
		return errSyntax
	}
	return nil
}

// at returns 0, which JSON has nowhere, beyond the text.
func (s *scanner) at(i int) byte {
	if uint(i) < uint(len(s.text)) {
		return s.text[i]
	}
	return 0
}

func (s *scanner) space(i int) int {
	for c := s.at(i); c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r'); c = s.at(i) {
		i++
	}
	return i
}

// value takes the number of brackets around the value.
func (s *scanner) value(start, depth int) (end int) {
	own := len(s.spans)
	if depth < s.levels {
		s.spans = append(s.spans, span{})
	}
	switch s.at(start) {
	case '"':
		end = s.quoted(start)
	case '{':
		end = s.list(start, depth+1, '}')
	case '[':
		end = s.list(start, depth+1, ']')
	case 't':
		end = s.word(start, "true")
	case 'f':
		end = s.word(start, "false")
	case 'n':
		end = s.word(start, "null")
	default:
		end = s.number(start)
	}
	if depth < s.levels {
		s.spans[own] = span{from: int32(start), to: int32(end), next: int32(len(s.spans))}
	}
	return end
}

// list reads an object or an array.
func (s *scanner) list(i, depth int, closer byte) int {
	if depth > s.deepest {
		s.tooDeep = true
		return failed
	}
	i = s.space(i + 1)
	if s.at(i) == closer {
		return i + 1
	}
	for levels, count := s.levels, 1; ; count++ {
		if closer == '}' {
			i = s.key(i, depth)
		}
		i = s.space(s.value(i, depth))
		switch s.at(i) {
		case ',':
			i = s.space(i + 1)
			if count == s.width {
				s.levels = 0
			}
		case closer:
			s.levels = levels
			return i + 1
		default:
			return failed
		}
	}
}

// key reads all that comes before a member's value.
func (s *scanner) key(i, depth int) int {
	if s.at(i) != '"' {
		return failed
	}
	i = s.space(s.value(i, depth))
	if s.at(i) != ':' {
		return failed
	}
	return s.space(i + 1)
}

func (s *scanner) word(i int, word string) int {
	end := i + len(word)
	if end > len(s.text) || string(s.text[i:end]) != word {
		return failed
	}
	return end
}

func (s *scanner) number(i int) int {
	if s.at(i) == '-' {
		i++
	}
	if s.at(i) == '0' {
		i++
	} else {
		i = s.digits(i)
	}
	if s.at(i) == '.' {
		i = s.digits(i + 1)
	}
	if s.at(i) == 'e' || s.at(i) == 'E' {
		i++
		if s.at(i) == '+' || s.at(i) == '-' {
			i++
		}
		i = s.digits(i)
	}
	return i
}

func (s *scanner) digits(start int) int {
	end := start
	for '0' <= s.at(end) && s.at(end) <= '9' {
		end++
	}
	if end == start {
		return failed
	}
	return end
}

func (s *scanner) quoted(i int) int {
	for i++; ; {
		i = plainEnd(s.text, i)
		switch c := s.at(i); {
		case c == '"':
			return i + 1
		case c == '\\' && shortEscapes[s.at(i+1)] != 0:
			i += len(`\n`)
		case c == '\\' && s.at(i+1) == 'u' && s.isCodeUnit(i+len(`\u`)):
			i += len(`\u0000`)
		default:
			return failed
		}
	}
}

func (s *scanner) isCodeUnit(i int) bool {
	_, err := strconv.ParseUint(string(s.text[i:min(i+4, len(s.text))]), 16, 16)
	return err == nil && i+4 <= len(s.text)
}

// These serve to test all the bytes of a word at once.
const (
	ones     = 0x0101010101010101
	highBits = 0x80 * ones
)

// plainEnd returns the index of the first quote, backslash or control character
// from text[i] on, or the text's length. It tests eight bytes at a time.
func plainEnd(text []byte, i int) int {
	for ; i+8 <= len(text); i += 8 {
		// A subtraction sets the high bit of the first byte that is less than what it takes away.
		word := binary.LittleEndian.Uint64(text[i:])
		quotes, backslashes := word^('"'*ones), word^('\\'*ones)
		found := ((quotes - ones) | (backslashes - ones) | (word - ' '*ones)) &^ word & highBits
		if found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && text[i] >= ' ' && text[i] != '"' && text[i] != '\\' {
		i++
	}
	return i
}
