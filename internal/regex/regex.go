// Package regex parses, compiles and matches the regular expressions of
// ES2025, Annex B included. All of its time and memory goes through a meter,
// and no input drives Go's stack. It knows nothing of JavaScript's values.
//
// A pattern is parsed to a tree, in which letter case is already resolved into
// sets of characters. The tree is compiled to one instruction or a few for each
// node, as counted repetition is never unrolled. A backtracking machine runs
// those, and skips every choice that the next character already rules out.
package regex

import (
	"strings"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/meter"
)

// Flags is a set of the letters that follow a pattern.
type Flags uint8

// The flags, in the order of flagLetters.
const (
	HasIndices Flags = 1 << iota
	Global
	IgnoreCase
	Multiline
	DotAll
	Unicode
	UnicodeSets
	Sticky
)

const flagLetters = "dgimsuvy"

// ParseFlags reads flags, and reports whether they are legal together.
func ParseFlags(text string) (Flags, bool) {
	var flags Flags
	for i := range len(text) {
		bit := strings.IndexByte(flagLetters, text[i])
		if bit < 0 || flags.Has(1<<bit) {
			return 0, false
		}
		flags |= 1 << bit
	}
	return flags, !flags.Has(Unicode) || !flags.Has(UnicodeSets)
}

// Has reports whether f holds any of the given flags.
func (f Flags) Has(flags Flags) bool { return f&flags != 0 }

// FullUnicode reports whether a surrogate pair counts as one character.
func (f Flags) FullUnicode() bool { return f.Has(Unicode | UnicodeSets) }

func (f Flags) String() string {
	letters := make([]byte, 0, len(flagLetters))
	for bit := range len(flagLetters) {
		if f.Has(1 << bit) {
			letters = append(letters, flagLetters[bit])
		}
	}
	return string(letters)
}

// A SyntaxError says, in V8's words, why a pattern is not legal. The only other
// error of this package is a *diag.Error, for a legal pattern that it refuses.
type SyntaxError string

func (e SyntaxError) Error() string { return string(e) }

// longestQuoted bounds the part of a pattern that a message repeats.
const longestQuoted = 1000

func quote(pattern string, flags Flags) string {
	return "/" + diag.Clip(pattern, longestQuoted) + "/" + flags.String()
}

// Check reports what is wrong with a literal, in time linear in its length.
func Check(pattern, flags string) error {
	parsed, ok := ParseFlags(flags)
	if !ok {
		return SyntaxError("Invalid regular expression flags")
	}
	_, err := parse(meter.Unlimited(), pattern, parsed, true)
	return err
}

// A Name is the name of one or more groups.
type Name struct {
	Text   string
	Groups []int
}

// A Program is a compiled pattern. It is never changed.
type Program struct {
	Flags Flags
	// Groups counts the capturing groups, with the whole match as group 0.
	Groups int
	// Names is in the order of the pattern.
	Names []Name

	code      []instruction
	registers int
	start     startRule
	chain     int // see CheckInput; -1 if no cap applies
}

// Compile translates a pattern, which is WTF-8.
func Compile(m *meter.Meter, pattern string, flags Flags) (*Program, error) {
	t, err := parse(m, pattern, flags, false)
	if err != nil {
		return nil, err
	}
	return compile(m, t), nil
}
