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

const simplify = "Split it into several statements, and give the parts names."

// An excess is a place where the source is too much for a parser.
type excess struct {
	reason string
	at     int
}

func (e *excess) note(reason string, at int) {
	if e.reason == "" {
		*e = excess{reason, at}
	}
}

func (s *source) refuse(e excess) *diag.Error {
	return s.errorAt(e.at, diag.ParseError, "%s", e.reason).WithHint(simplify)
}

// findings are what one linear pass over the tokens tells before any parser runs.
type findings struct {
	excess          excess
	typedExcess     excess // too much for esbuild only
	typed           bool   // it holds a type, or what TypeScript may read as one
	guessed         bool   // the lexer may have been misled
	unnamedFunction int    // where the `function (` that it starts with is, or -1
}

// A level is the state of the survey within one pair of brackets. The counts
// of depth, chain, heads, retries and arrows include those of the levels around it.
type level struct {
	depth      int
	chain      int
	elses      int  // the links of an `else if`, which outlast its semicolons
	heads      int  // each if or loop whose body, without braces, is another
	retries    int  // `? (…) : … =>`, which esbuild parses on trial
	arrowHeads int  // how deeply arrows' parameter lists nest inside, which goja parses twice
	arrows     int  // each => whose body this is in
	angles     int  // each < that may still turn out to open type arguments
	questions  int  // each ? that has not had its colon
	mayRetry   bool // a `? (…) :` awaits its arrow
	braces     bool
}

type surveyor struct {
	findings
	level
	outer       []level
	before      token // the token before the present one
	earlier     string
	prefixes    int // prefix operators in a row
	closedHeads int // arrowHeads of the brackets just closed
	closedAngle bool
}

func survey(code string) findings {
	s := surveyor{outer: make([]level, 0, 8)}
	s.braces = true
	l := lexer{text: code, open: make([]bracket, 0, 16)}
	for t := l.next(); t.kind != endOfText && s.excess.reason == ""; t = l.next() {
		s.spotTypes(t)
		s.measure(t)
		s.earlier, s.before = s.before.text, *t
	}
	s.guessed, s.unnamedFunction = l.guessed, unnamedFunction(code)
	return s.findings
}

// spotTypes saves goja a doomed parse where the signs of TypeScript are plain.
// It must not miss `f<T>(x)`, which goja would take for two comparisons.
func (s *surveyor) spotTypes(t *token) {
	switch {
	case s.closedAngle && (t.newline || t.text == "(" || t.text == "as" || t.text == "satisfies" || t.text[0] == '`'):
		s.typed = true
	case t.text == ":" && s.questions == 0:
		s.typed = s.typed || !s.braces || s.before.kind == word && (s.earlier == "const" || s.earlier == "let")
	case t.kind == word && s.before.operand && !t.newline:
		switch s.before.text {
		case "async", "get", "set", "static", ")", "}":
		default:
			s.typed = true
		}
	}
	s.closedAngle = false
}

func (s *surveyor) measure(t *token) {
	prefix := false
	switch t.kind {
	case opener:
		s.chain++
		s.outer = append(s.outer, s.level)
		s.level = level{depth: s.depth + s.angles + s.prefixes + 1, chain: s.chain, elses: s.elses, heads: s.heads, retries: s.retries, arrows: s.arrows, braces: t.text == "{"}
	case closer:
		if n := len(s.outer); n > 0 {
			s.closedHeads = s.arrowHeads
			s.level, s.outer = s.outer[n-1], s.outer[:n-1]
			s.arrowHeads = max(s.arrowHeads, s.closedHeads)
		}
	case middle:
		s.endExpression()
	case keyword:
		prefix = s.keyword(t)
	case operator:
		s.chain++
		prefix = !s.before.operand && !t.operand && t.text != ";" && t.text != "," && t.text[0] != '>'
		s.operator(t)
	default:
		if t.newline && s.before.operand {
			s.endExpression()
		} else if t.text[0] == '`' {
			s.chain++
		}
	}
	if s.prefixes++; !prefix {
		s.prefixes = 0
	}
	switch {
	case len(s.outer) > MaxNesting || s.prefixes > MaxNesting || s.arrows > MaxNesting:
		s.excess.note(tooDeep, t.at)
	case s.chain+s.elses > maxChain:
		s.excess.note(tooLong, t.at)
	case s.arrowHeads > maxRereading:
		s.excess.note(tooTangled, t.at)
	case s.depth+s.angles > 2*MaxNesting || s.angles > MaxNesting || s.heads > 2*MaxNesting:
		s.typedExcess.note(tooDeep, t.at)
	case s.retries > maxRereading:
		s.typedExcess.note(tooTangled, t.at)
	}
}

// keyword reports whether t is a prefix operator.
func (s *surveyor) keyword(t *token) bool {
	switch t.text {
	case "await", "delete", "new", "typeof", "void", "yield", "do":
		return true
	case "const", "let", "var", "return", "throw", "case":
		s.endExpression()
	case "else":
		s.elses++
	case "if", "for", "while":
		if t.text == "if" && s.before.text != "else" && s.before.text != ")" {
			s.elses = 0
		}
		s.countHead()
	}
	s.chain++
	return false
}

func (s *surveyor) countHead() {
	switch {
	case s.before.text == "else", s.before.text == ":":
	case s.before.text == ")" && !s.before.operand, s.before.text == "do":
		s.heads++
	case len(s.outer) > 0:
		s.heads = s.outer[len(s.outer)-1].heads
	default:
		s.heads = 0
	}
}

func (s *surveyor) operator(t *token) {
	switch t.text {
	case ";":
		s.endExpression()
		s.questions = 0
	case ",":
		angles := s.angles
		s.endExpression()
		s.angles = angles
	case "<", "<<":
		s.angles++
	case ">", ">>", ">>>":
		s.closedAngle = s.angles > 0
		s.angles = max(s.angles-len(t.text), 0)
	case ".", "|", "&", "-":
	case "=>":
		if s.arrows++; s.before.text == ")" {
			s.arrowHeads = max(s.arrowHeads, s.closedHeads+1)
		}
		if s.mayRetry {
			s.retries++
			s.mayRetry = false
		}
	case "?":
		s.questions++
		s.angles = 0
	case ":":
		s.mayRetry = s.mayRetry || s.questions > 0 && s.before.text == ")"
		s.questions = max(s.questions-1, 0)
		s.angles = 0
	default:
		s.angles = 0
	}
}

func (s *surveyor) endExpression() {
	s.chain, s.retries, s.arrows, s.angles, s.mayRetry = 0, 0, 0, 0, false
	if n := len(s.outer); n > 0 {
		s.chain, s.retries, s.arrows = s.outer[n-1].chain, s.outer[n-1].retries, s.outer[n-1].arrows
	}
}

func unnamedFunction(code string) int {
	l := lexer{text: code}
	start := l.next().at
	if l.last.text == "async" {
		l.next()
	}
	if l.last.text != "function" {
		return -1
	}
	if l.next().text == "*" {
		l.next()
	}
	if l.last.text != "(" && l.last.text != "<" {
		return -1
	}
	return start
}
