package parse

import (
	"fmt"

	"github.com/dop251/goja/file"

	"github.com/codemode/codemode/internal/diag"
)

const (
	// MaxNesting is how deep a program's constructs may lie within each other.
	MaxNesting = 200
	// maxRereading caps the nesting of what a parser reads twice, for each
	// level doubles its time.
	maxRereading = 6
	// maxChain caps the links of a chain, over which the passes recurse. No
	// source of the default size comes near it.
	maxChain = 33_000
)

var (
	tooDeep    = fmt.Sprintf("The program is nested more than %d deep", MaxNesting)
	tooLong    = fmt.Sprintf("A statement is a chain of more than %d parts", maxChain)
	tooTangled = "Arrow functions are nested too deeply within parameters or conditional expressions"
)

// TooDeep is the error for nesting past MaxNesting.
func (p *Program) TooDeep(at file.Idx) *diag.Error {
	return p.source.refuse(excess{tooDeep, p.codeOffset(at)})
}

// An excess is a place where the source is too much for a parser.
type excess struct {
	reason string
	at     int
}

// note keeps the first.
func (e *excess) note(reason string, at int) {
	if e.reason == "" {
		*e = excess{reason, at}
	}
}

func (s *source) refuse(e excess) *diag.Error {
	return s.errorAt(e.at, diag.ParseError, "%s", e.reason).WithHint("Split it into several statements, and give the parts names.")
}

// nesting counts whatever makes a parser recurse or go back. It has no tree, so
// each count is of tokens, and starts again where they show that the construct
// has ended. Beside each count is a source that it refuses, if repeated.
//
// An opening bracket saves the counts, and its closing one brings them back. In
// between, a count starts from the saved one and not from 0, so it is always the
// whole depth.
type nesting struct {
	counts
	outer []counts

	prefixes         int // - - - a
	closedParameters int // parameters, of the brackets that have just closed
}

type counts struct {
	depth  int // ( - a<( - a<( …, brackets with the prefixes and angles before them
	chain  int // a + a + a …, a.b().b() …
	arrows int // a => a => a …

	elses int // if (a); else if (a); else …, which outlasts its semicolons
	heads int // if (a) for (;;) b: while (a) …, each the body of the last
	dos   int // each do that has not had its while

	retries  int  // a ? (b) : c => a ? (b) : c => …, which esbuild parses on trial
	mayRetry bool // a `? (…) :` awaits its arrow
	// parameters is the one count that goes from the inside outward.
	parameters int // (a = (a = … ) => 1) => 1
}

// base returns the counts from which those in the present brackets start.
func (n *nesting) base() counts {
	if len(n.outer) == 0 {
		return counts{}
	}
	return n.outer[len(n.outer)-1]
}

func (n *nesting) count(t *token, s *surroundings) {
	if t.kind == opener || t.kind == operator || t.kind == keyword || t.text[0] == '`' {
		n.chain++
	}
	if s.endsExpression(t) {
		base := n.base()
		n.chain, n.arrows, n.retries, n.mayRetry = base.chain, base.arrows, base.retries, false
	}
	switch {
	case t.kind == opener:
		n.open(s)
	case t.kind == closer:
		n.close()
	case t.kind == keyword:
		n.countKeyword(t, s)
	case t.text == "=>":
		n.countArrow(s)
	case t.text == ":":
		n.countColon(s)
	}
	n.prefixes++
	if !isPrefix(t, s) {
		n.prefixes = 0
	}
}

// judge notes a count that t has taken past its cap.
func (n *nesting) judge(t *token, s *surroundings, found *findings) {
	found.deepest = max(found.deepest, n.depth+n.heads)
	switch {
	case len(n.outer) > MaxNesting || n.prefixes > MaxNesting || n.arrows > MaxNesting:
		found.excess.note(tooDeep, t.at)
	case n.chain+n.elses > maxChain:
		found.excess.note(tooLong, t.at)
	case n.parameters > maxRereading:
		found.excess.note(tooTangled, t.at)
	case n.depth+s.angles > 2*MaxNesting || s.angles > MaxNesting || n.heads > 2*MaxNesting:
		found.typedExcess.note(tooDeep, t.at)
	case n.retries > maxRereading:
		found.typedExcess.note(tooTangled, t.at)
	}
}

func (n *nesting) open(s *surroundings) {
	n.outer = append(n.outer, n.counts)
	n.depth += s.angles + n.prefixes + 1
	n.dos, n.mayRetry, n.parameters = 0, false, 0
}

func (n *nesting) close() {
	if len(n.outer) == 0 {
		return
	}
	n.closedParameters = n.parameters
	n.counts = n.base()
	n.outer = n.outer[:len(n.outer)-1]
	n.parameters = max(n.parameters, n.closedParameters)
}

func (n *nesting) countArrow(s *surroundings) {
	n.arrows++
	if s.before.text == ")" {
		n.parameters = max(n.parameters, n.closedParameters+1)
	}
	if n.mayRetry {
		n.retries++
		n.mayRetry = false
	}
}

func (n *nesting) countColon(s *surroundings) {
	switch {
	case s.questions > 0:
		n.mayRetry = n.mayRetry || s.before.text == ")"
	case s.inBraces && s.before.kind == word: // a label, or else a key or an annotation
		n.countHead(&s.earlier)
	}
}

func (n *nesting) countKeyword(t *token, s *surroundings) {
	switch before := &s.before; t.text {
	case "else":
		n.elses++
	case "if":
		if before.text == "else" {
			return // a link of a chain, and no deeper
		}
		if !governs(before) {
			n.elses = 0
		}
		n.countHead(before)
	case "do":
		n.dos++
		n.countHead(before)
	case "while":
		if n.dos > 0 && !governs(before) {
			n.dos--
			return
		}
		n.countHead(before)
	case "for", "with":
		n.countHead(before)
	}
}

// countHead counts a statement that has another as its body.
func (n *nesting) countHead(before *token) {
	if !governs(before) {
		n.heads = n.base().heads
	}
	n.heads++
}

// governs reports whether a statement after t may be the body of another.
func governs(t *token) bool {
	return t.text == ")" && !t.operand || t.text == ":" || t.kind == keyword && (t.text == "do" || t.text == "else")
}

func isPrefix(t *token, s *surroundings) bool {
	switch t.kind {
	case operator:
		return !s.before.operand && !t.operand && t.text != ";" && t.text != "," && t.text[0] != '>'
	case keyword:
		switch t.text {
		case "await", "delete", "new", "typeof", "void", "yield", "do":
			return true
		}
	}
	return false
}
