package parse

import (
	"slices"
	"strings"

	"github.com/codemode/codemode/internal/diag"
)

// esbuild makes every error and warning of a source, even those that it is told
// to drop, and finds the line of each by scanning from the place of the last. That
// is linear while they come in order. But some remarks have a note that points
// elsewhere, and each of those costs a scan there and back:
//
//	let a; let a; let a                  to the first declaration
//	const a = 1; a = 2; a = 3            to the constant
//	case 1: case 1:    a: { a: ; }       to the first case, label or __proto__
//	1 ?? a ?? a    (a => a) || a || a    to the left operand
//	class { m() { 010; 010 } }           to what made the code strict
//	/a/ggg                               to the first flag
//
// This file adds up those scans from the tokens, and errs on the large side.

// scannedPerByte is how far esbuild may go to its notes, for each byte of the source.
const scannedPerByte = 1024

func (s *source) refuseRemarks(tokens []token) *diag.Error {
	n := noteFinder{tokens: tokens, strictAt: len(s.code), labels: map[string]int{}}
	n.within = []enclosure{{opener: topLevel}}
	budget := scannedPerByte * max(len(s.code), shortSource)
	lineScan := longestLine(s.code)
	if lineScan == len(s.code) {
		lineScan = 0 // the ends of a line are sought only on coming from another
	}
	for i, clash := range clashDistances(tokens) {
		distance := clash + n.step(i)
		if distance > 0 {
			budget -= distance + lineScan
		}
		if budget < 0 {
			return s.errorAt(tokens[i].at, diag.ParseError, "The program repeats one form too many times: a declaration, a case, an assignment to a const, or a link of one chain").
				WithHint("Put what repeats in an array, and loop over it.")
		}
	}
	return nil
}

func longestLine(code string) int {
	longest := 0
	for line := range strings.FieldsFuncSeq(code, isLineEnd) {
		longest = max(longest, len(line))
	}
	return longest
}

// A noteFinder walks the tokens in order.
type noteFinder struct {
	tokens   []token
	within   []enclosure    // the open brackets, innermost last
	strictAt int            // the offset of the first class or "use strict"
	labels   map[string]int // for each name, its first token as a label in the open brackets
}

// An enclosure is an open bracket.
type enclosure struct {
	opener int
	// The offsets of its start, and of its latest ; or comma.
	at, itemAt int
	labels     []string // that end with it
}

// step returns how far the notes about token i may lie from it, but for those of a clash.
func (n *noteFinder) step(i int) int {
	t, in := &n.tokens[i], &n.within[len(n.within)-1]
	distance := 0
	if mayBreakStrictMode(n.tokens, i) {
		distance += max(t.at-n.strictAt, 0)
	}
	switch {
	case t.kind == opener:
		n.within = append(n.within, enclosure{opener: i, at: t.at, itemAt: t.at})
	case t.kind == closer && len(n.within) > 1:
		for _, label := range in.labels {
			delete(n.labels, label)
		}
		n.within = n.within[:len(n.within)-1]
	case t.text == ";" || t.text == ",":
		in.itemAt = t.at
	case t.text == "??" || t.text == "||" || t.text == "&&":
		distance += t.at - in.itemAt
	case t.text == "class" || strings.Contains(t.text, "use strict"):
		n.strictAt = min(n.strictAt, t.at)
	case t.text == "case", mayBeProtoKey(n.tokens, i):
		distance += t.at - in.at
	case t.kind == literal && t.text[0] == '/':
		flags := len(t.text) - 1 - strings.LastIndexByte(t.text, '/')
		distance += flags * len(t.text)
	}
	if mayBeLabel(n.tokens, i, in.opener) {
		distance += n.label(i, in)
	}
	return distance
}

// label returns the distance to an earlier label of the same name.
func (n *noteFinder) label(i int, in *enclosure) int {
	name := n.tokens[i].text
	if strings.Contains(name, `\`) {
		return n.tokens[i].at // it may spell any
	}
	if first, isKnown := n.labels[name]; isKnown {
		return n.tokens[i].at - n.tokens[first].at
	}
	n.labels[name] = i
	in.labels = append(in.labels, name)
	return 0
}

// mayBeLabel is false for the keys of most objects, and for the types of parameters.
func mayBeLabel(tokens []token, i, opener int) bool {
	if !isName(&tokens[i]) || textOf(tokens, i+1) != ":" || textOf(tokens, i-1) == "," {
		return false
	}
	return opener == topLevel || tokens[opener].text == "{" && !slices.Contains([]string{"[", ",", "(", "="}, textOf(tokens, opener-1))
}

func mayBeProtoKey(tokens []token, i int) bool {
	return textOf(tokens, i+1) == ":" && (strings.Contains(tokens[i].text, "__proto__") || strings.Contains(tokens[i].text, `\`))
}

func mayBreakStrictMode(tokens []token, i int) bool {
	t, before := &tokens[i], textOf(tokens, i-1)
	switch {
	case t.kind == literal && isDigit(t.text[0]):
		return t.text[0] == '0' && len(t.text) > 1 && isDigit(t.text[1])
	case t.kind == literal:
		return hasOctalEscape(t.text)
	case !isName(t):
		return false
	}
	switch t.text {
	case "implements", "interface", "let", "package", "private", "protected", "public", "static", "yield":
		next := &tokens[i+1] // a name, if this is a keyword
		return next.kind != word || next.newline || next.text == "as" || next.text == "satisfies"
	case "with", "delete", "eval", "arguments":
		return true
	case "function": // as the body of an if or a label
		return before == ")" || before == "else" || before == ":"
	case "var": // for (var a = 1 in b)
		return before == "("
	}
	return strings.Contains(t.text, `\`)
}

func hasOctalEscape(text string) bool {
	for _, rest, found := strings.Cut(text, `\`); found && rest != ""; _, rest, found = strings.Cut(rest[1:], `\`) {
		if isDigit(rest[0]) {
			return true
		}
	}
	return false
}
