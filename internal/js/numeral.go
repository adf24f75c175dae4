package js

import (
	"unicode/utf8"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/numtext"
)

// longestNumeral bounds the reading of one number, which cannot be interrupted.
const longestNumeral = 1 << 21

// Cut skips white space, and divides text after the characters that a
// number could have. It charges for reading those, however long the rest is.
func (nums Numerals) Cut(text string) (numeral, rest string) {
	r := nums.run
	text = nums.skipSpace(text)
	n := 0
	for ; n < len(text) && inNumerals(text[n]); n++ {
		if n%2 == 0 {
			r.Work(1)
		}
		if n == longestNumeral {
			panic(r.Refuse(RangeErrorPrototype, diag.Errorf(diag.ValueLimitExceeded,
				"The text of a number may have at most %d characters", longestNumeral).WithHint("Cut the number out of the text first.")))
		}
	}
	return text[:n], text[n:]
}

func inNumerals(c byte) bool {
	return c-'0' < 10 || c|0x20-'a' < 26 || c == '.' || c == '+' || c == '-'
}

func (nums Numerals) skipSpace(text string) string {
	for n := 0; ; n++ {
		c, size := utf8.DecodeRuneInString(text)
		if !numtext.IsSpace(c) {
			return text
		}
		text = text[size:]
		if n%2 == 0 {
			nums.run.Work(1)
		}
	}
}

// whole charges for reading all of text as a number. It returns text that
// reads the same, and is short enough.
func (nums Numerals) whole(text string) string {
	if len(text) <= 64 {
		nums.run.Work(2 + len(text)/4)
		return text
	}
	numeral, rest := nums.Cut(text)
	if nums.skipSpace(rest) != "" {
		return "NaN"
	}
	return numeral
}

// Read returns what read makes of a numeral that Cut has paid for,
// and charges for the rounding.
func (nums Numerals) Read(numeral string, read func(string) float64) float64 {
	const stepsPerOperation, paidSteps = 16, 512
	f := read(numeral)
	nums.run.Work(max(numtext.RoundingSteps(numeral, f)-paidSteps, 0) / stepsPerOperation)
	return f
}
