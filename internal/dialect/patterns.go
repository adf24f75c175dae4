package dialect

import (
	"fmt"

	"github.com/codemode/codemode/internal/diag"
)

// LongestPattern bounds a regular expression, in UTF-16 code units.
const LongestPattern = 500

// A PatternFault is what makes a regular expression unsafe. Package regex finds it.
type PatternFault struct{ fault, cure, taught string }

// The faults.
var (
	LongPattern = PatternFault{
		fault: fmt.Sprintf("is longer than %d characters", LongestPattern),
		cure:  "Use several shorter patterns, or a Set or includes for a list of words.",
	}
	Backreference = PatternFault{fault: "has a backreference", cure: "Capture both parts, and compare them in code.", taught: "backreferences"}
	NestedRepeat  = PatternFault{
		fault: "repeats a group that holds *, + or {n,}", taught: "nested repeats",
		cure: `Use one character class, such as [\w\s]+, or bound the inner repeat, as in (\d{1,3}\.){3}, or split the text first.`,
	}
	RepeatedAlternation = PatternFault{
		fault: "has an alternation (|) under *, + or {n,}",
		cure:  "Use a character class, such as [ab]*, or match one item at a time with the flag g.",
	}
)

// FailureOf returns the error that refuses a pattern, given as a program writes it.
func (f *PatternFault) FailureOf(literal string) *diag.Error {
	return diag.Errorf(diag.UnsafeRegExp, "The regular expression %s %s", literal, f.fault).WithHint(f.cure)
}

// inputCaps gives the longest input for each length of chain.
var inputCaps = [...]int{16384, 16384, 1600, 256, 84, 40}

// CheckInput returns why a pattern may not run on so many characters, or nil. Its
// chain is the most unbounded atoms in a row that can match the same text.
func CheckInput(chain, length int) *diag.Error {
	limit := inputCaps[min(chain, len(inputCaps)-1)]
	if length <= limit {
		return nil
	}
	hint := `Split the text into lines with split("\n") and match each line, or use indexOf and slice.`
	if chain > 1 {
		hint += ` The limit is higher for a pattern whose repeats cannot overlap: write [^,]*, rather than .*, before a comma.`
	}
	return diag.Errorf(diag.ValueLimitExceeded,
		"This regular expression takes at most %d characters of input, and was given %d", limit, length).WithHint(hint)
}
