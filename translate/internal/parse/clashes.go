package parse

import (
	"slices"
	"strings"
)

// topLevel stands for the opener of the source as a whole.
const topLevel = -1

// A clashFinder finds the names that may be at odds with a declaration:
//
//	let a; let a    (a) => { let a }    let a; { var a }    const a = 1; a = 2
//
// It goes by the tokens alone, and takes each pair of brackets for a scope, so it
// finds some that are not.
type clashFinder struct {
	tokens []token
	// hasEscapes says that some word is spelt with a backslash. All names then
	// count as the same.
	hasEscapes bool

	// The offsets of a name's first declaration in a scope, and of its latest as a
	// parameter of a function there.
	first, parameter map[scopedName]int
	// Where, in any scope, a name is declared: other than by var, and by const.
	lexical, constant map[string]stretch

	roles     []role // by token
	distances []int  // by token
}

// A role is what a name does where it stands.
type role uint8

const (
	asValue role = iota
	asTarget
	asVar
	asLexical // declared by let, or as a class, an enum, its member or a function
	asConstant
	asParameter
)

// A scope is the opener of a pair of brackets, and that of the pair around it.
type scope struct{ opener, outer int }

type scopedName struct {
	opener int
	name   string
}

// A stretch runs from one offset to another.
type stretch struct{ from, to int }

// clashDistances returns, for each token, how far away a declaration may lie that
// it is at odds with.
func clashDistances(tokens []token) []int {
	f := clashFinder{
		tokens: tokens, hasEscapes: hasEscapedWord(tokens),
		first: map[scopedName]int{}, parameter: map[scopedName]int{},
		lexical: map[string]stretch{}, constant: map[string]stretch{},
		roles: make([]role, len(tokens)), distances: make([]int, len(tokens)),
	}
	f.walk(scope{topLevel, topLevel}, len(tokens)-1)
	// These two may clash with a later declaration, in any scope around them.
	for i, role := range f.roles {
		switch role {
		case asTarget:
			f.distances[i] = f.farthest(i, f.constant)
		case asVar:
			f.distances[i] = f.farthest(i, f.lexical)
		}
	}
	return f.distances
}

func (f *clashFinder) farthest(i int, declared map[string]stretch) int {
	s, isDeclared := declared[f.spelling(i)]
	if !isDeclared {
		return 0
	}
	return max(f.tokens[i].at-s.from, s.to-f.tokens[i].at)
}

// walk gives a role to the names from a scope's opener up to token end.
func (f *clashFinder) walk(in scope, end int) {
	for i := in.opener + 1; i < end; i = f.tokens[i].partner + 1 {
		t := &f.tokens[i]
		inner := scope{opener: i, outer: in.opener}
		switch {
		case declaredAs(f.tokens, i) != asValue:
			f.list(i+1, declaredAs(f.tokens, i), in)
		case t.text == "{" && textOf(f.tokens, i-2) == "enum":
			f.list(i+1, asLexical, in) // enums of one name share their members
		case mayBeParameters(f.tokens, i):
			f.list(i+1, asParameter, inner)
		}
		switch {
		case mayNameItsDeclaration(f.tokens, i):
			f.item(i, asLexical, in)
		case mayBeAssigned(f.tokens, i):
			f.item(i, asTarget, in)
		}
		if t.kind == opener {
			f.walk(inner, t.partner)
		}
	}
}

// list gives a role to the name or pattern that starts each item, from token i up
// to the end of the declaration or of the brackets:
//
//	a = 1, [b, ...c]: T, { d, key: e }
func (f *clashFinder) list(i int, r role, in scope) {
	inBraces, atStart := textOf(f.tokens, i-1) == "{", true
	for ; f.tokens[i].kind != closer && f.tokens[i].kind != endOfText; i = min(f.tokens[i].partner+1, len(f.tokens)-1) {
		t := &f.tokens[i]
		switch {
		case !inBraces && t.text == ";":
			return
		case t.text == "," || inBraces && (t.text == ";" || t.text == ":"):
			atStart = true
		case atStart && t.text != "..." && (r != asParameter || !isParameterModifier(f.tokens, i)):
			atStart = false
			if !inBraces || textOf(f.tokens, t.partner+1) != ":" {
				f.item(i, r, in)
			}
		}
		if !inBraces && declaredAs(f.tokens, i) != asValue {
			return // the rest is that declaration's
		}
	}
}

func (f *clashFinder) item(i int, r role, in scope) {
	switch {
	case f.tokens[i].kind == opener:
		f.list(i+1, r, in)
	case r != asTarget:
		f.declare(i, r, in)
	case f.roles[i] == asValue && isName(&f.tokens[i]):
		f.roles[i] = asTarget
	}
}

func (f *clashFinder) declare(i int, r role, in scope) {
	name, at := f.spelling(i), f.tokens[i].at
	f.roles[i] = r
	if first, isRepeated := f.first[scopedName{in.opener, name}]; isRepeated {
		f.distances[i] = at - first
	} else {
		f.first[scopedName{in.opener, name}] = at
	}
	if r == asParameter {
		f.parameter[scopedName{in.outer, name}] = at
	} else if parameter, isHidden := f.parameter[scopedName{in.outer, name}]; isHidden {
		f.distances[i] = max(f.distances[i], at-parameter)
	}
	if r != asVar {
		widen(f.lexical, name, at)
	}
	if r == asConstant {
		widen(f.constant, name, at)
	}
}

func widen(declared map[string]stretch, name string, at int) {
	s, isDeclared := declared[name]
	if !isDeclared {
		s = stretch{at, at}
	}
	declared[name] = stretch{min(s.from, at), max(s.to, at)}
}

func (f *clashFinder) spelling(i int) string {
	if f.hasEscapes {
		return ""
	}
	return strings.Trim(f.tokens[i].text, `"'`)
}

func hasEscapedWord(tokens []token) bool {
	return slices.ContainsFunc(tokens, func(t token) bool {
		return (t.kind == word || t.kind == property) && strings.Contains(t.text, `\`)
	})
}

func isName(t *token) bool { return t.kind == word || t.kind == keyword }

// declaredAs returns the role of the names that token i declares, or asValue if it
// starts no declaration.
func declaredAs(tokens []token, i int) role {
	if !isName(&tokens[i]) || !isName(&tokens[i+1]) && tokens[i+1].kind != opener {
		return asValue
	}
	switch tokens[i].text {
	case "let":
		return asLexical
	case "const", "using":
		return asConstant
	case "var":
		return asVar
	}
	return asValue
}

func isParameterModifier(tokens []token, i int) bool {
	switch tokens[i].text {
	case "public", "private", "protected", "readonly", "override":
		return isName(&tokens[i+1])
	}
	return false
}

// mayBeParameters is true of the opener in:
//
//	(a) =>    (a) {    (a): T
func mayBeParameters(tokens []token, i int) bool {
	after := textOf(tokens, tokens[i].partner+1)
	isCondition := slices.Contains([]string{"if", "while", "switch"}, textOf(tokens, i-1))
	return tokens[i].text == "(" && (after == "=>" || after == "{" || after == ":") && !isCondition
}

// mayNameItsDeclaration is true of the name in:
//
//	function* a    class a    enum a    #a
func mayNameItsDeclaration(tokens []token, i int) bool {
	if !isName(&tokens[i]) {
		return false
	}
	switch textOf(tokens, i-1) {
	case "function", "class", "enum", "namespace", "module", "import":
		return true
	case "*":
		return textOf(tokens, i-2) == "function"
	}
	return tokens[i].text[0] == '#'
}

// mayBeAssigned is true of the name or the opener in:
//
//	a = 1    ++a    a! += 1    (a as T)++    [a] = b    for (a of b)
func mayBeAssigned(tokens []token, i int) bool {
	if before := textOf(tokens, i-1); before == "++" || before == "--" {
		return true
	}
	switch after := textOf(tokens, tokens[i].partner+1); after {
	case "++", "--", "of", "in", "!", "as", "satisfies", "<":
		return true
	case "==", "===", "!=", "!==", "<=", ">=":
		return false
	default:
		return strings.HasSuffix(after, "=")
	}
}
