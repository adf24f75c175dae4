package lower

import (
	"slices"

	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/rt"
)

// shortenLogic regroups a chain of and, or of or, from the right. Starlark compiles
// a and (b and c) to jumps alone, but makes a value of the left side of (a and b) and c.
func (l *lowerer) shortenLogic(n *syntax.BinaryExpr, depth int) syntax.Expr {
	terms := appendTerms(nil, n, n.Op)
	for i := range terms {
		l.shortenExpression(&terms[i], depth)
	}
	if n.Op == syntax.AND {
		terms = l.shortenCharacterTests(terms)
	}
	return l.chain(terms, n.Op)
}

func appendTerms(terms []syntax.Expr, x syntax.Expr, op syntax.Token) []syntax.Expr {
	if n, ok := x.(*syntax.BinaryExpr); ok && n.Op == op {
		return appendTerms(appendTerms(terms, n.X, op), n.Y, op)
	}
	return append(terms, x)
}

func (l *lowerer) chain(terms []syntax.Expr, op syntax.Token) syntax.Expr {
	chain := expr{node: terms[len(terms)-1]}
	for _, term := range slices.Backward(terms[:len(terms)-1]) {
		chain = l.binary(expr{node: term}, op, chain, nowhere)
	}
	return chain.node
}

// shortenCharacterTests puts one test before the first run of those of one character:
//
//	s[i] != s_a and s[i] != s_b    is_other[s][i] or s[i] != s_a and s[i] != s_b
func (l *lowerer) shortenCharacterTests(terms []syntax.Expr) []syntax.Expr {
	var initials rt.BeginsLike
	var text, index *syntax.Ident
	var start, end, tests int
	for i, term := range terms {
		s, at, literal := l.characterTest(term)
		if s != nil && tests == 0 {
			text, index, start = s, at, i
		}
		if s != nil && s.Name == text.Name && at.Name == index.Name {
			initials.Add(literal)
			end, tests = i+1, tests+1
		} else if tests > 0 && !l.isCharge(term) {
			break
		}
	}
	if tests < 2 {
		return terms
	}
	isOther := constant(l, rt.IsOther(initials), "is_other", "")
	quick := l.index(l.index(isOther, expr{node: text}, nowhere), expr{node: index}, nowhere)
	return slices.Replace(terms, start, end, l.binary(quick, syntax.OR, expr{node: l.chain(terms[start:end], syntax.AND)}, nowhere).node)
}

// characterTest takes apart "s[i] != literal". It returns nil for any other condition.
func (l *lowerer) characterTest(test syntax.Expr) (s, i *syntax.Ident, literal string) {
	n, ok := test.(*syntax.BinaryExpr)
	if !ok || n.Op != syntax.NEQ {
		return nil, nil, ""
	}
	if character, ok := n.X.(*syntax.IndexExpr); ok {
		s, _ = character.X.(*syntax.Ident)
		i, _ = character.Y.(*syntax.Ident)
	}
	literal = l.textNamed(n.Y)
	if i == nil || literal == "" {
		return nil, nil, ""
	}
	return s, i, literal
}

// textNamed returns the string that x names, or "".
func (l *lowerer) textNamed(x syntax.Expr) string {
	name, _ := x.(*syntax.Ident)
	if i, ok := l.operandOf[name]; ok {
		text, _ := l.Constants[i].(rt.Text)
		return string(text)
	}
	return ""
}
