package lower

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"
	"go.starlark.net/syntax"
)

// switchCases finds the clause to start at, and then runs all from there:
//
//	switch (x) {       if x == n_1: _1 = 0
//	case 1: a();       else: _1 = 1
//	default: b();      if _1 <= 0: a[call_0](undefined)
//	}                  if _1 <= 1: b[call_0](undefined)
func (l *lowerer) switchCases(n *ast.SwitchStatement, labels []unistring.String) {
	discriminant := l.atLeast(fixed, l.value(n.Discriminant))
	l.enter(l.info.Scopes[n])
	if !l.spans(n) && hasSeparateClauses(n) {
		l.breakable(&control{labels: labels, takesBreak: true}, false, func() { l.chooseClause(n.Body, discriminant) })
		return
	}
	start, lastCut := l.temporary(), 0
	for i, clause := range n.Body {
		if clause.Test != nil && l.spans(clause.Test) {
			lastCut = i
		}
	}
	l.findClause(n, 0, lastCut, discriminant, start)
	l.breakable(&control{labels: labels, takesBreak: true}, l.spans(n), func() {
		for i, clause := range n.Body {
			if len(clause.Consequent) > 0 {
				l.branch(l.binary(start, syntax.LE, l.integer(i), nowhere), l.spans(clause), func() { l.statements(clause.Consequent) }, nil)
			}
		}
	})
}

// findClause tests the clauses from i on. LastCut is the last whose test holds a cut, or 0.
func (l *lowerer) findClause(n *ast.SwitchStatement, i, lastCut int, discriminant, start expr) {
	switch {
	case i == len(n.Body) && n.Default >= 0:
		l.assign(start, l.integer(n.Default))
	case i == len(n.Body):
		l.assign(start, l.integer(i))
	case i == n.Default:
		l.findClause(n, i+1, lastCut, discriminant, start)
	default:
		l.branch(l.equal(discriminant, l.value(n.Body[i].Test)), i < lastCut,
			func() { l.assign(start, l.integer(i)) }, func() { l.findClause(n, i+1, lastCut, discriminant, start) })
	}
}

// hasSeparateClauses reports whether no clause's statements run on into the next, and
// any default comes last and alone. Such a switch is a chain of ifs.
func hasSeparateClauses(n *ast.SwitchStatement) bool {
	last, labels := len(n.Body)-1, 0
	for i, clause := range n.Body {
		labels++
		switch {
		case i == n.Default && (i < last || labels > 1) || labels > mostLabels:
			return false
		case len(clause.Consequent) == 0:
		case i < last && !leaves(clause.Consequent):
			return false
		default:
			labels = 0
		}
	}
	return true
}

// mostLabels bounds the cases that share their statements, and so one condition.
const mostLabels = 16

// leaves reports whether the last of the statements is a jump.
func leaves(statements []ast.Statement) bool {
	if len(statements) == 0 {
		return false
	}
	switch last := statements[len(statements)-1].(type) {
	case *ast.BranchStatement, *ast.ReturnStatement, *ast.ThrowStatement:
		return true
	case *ast.BlockStatement:
		return leaves(last.List)
	}
	return false
}

// chooseClause lowers separate clauses:
//
//	case 1: case 2: a(); break;    if x == n_1 or x == n_2: a[call_0](undefined)
//	default: b();                  else: b[call_0](undefined)
func (l *lowerer) chooseClause(clauses []*ast.CaseStatement, discriminant expr) {
	if len(clauses) == 0 {
		return
	}
	if clauses[0].Test == nil {
		l.statements(clauses[0].Consequent)
		return
	}
	last := slices.IndexFunc(clauses, func(c *ast.CaseStatement) bool { return len(c.Consequent) > 0 })
	if last < 0 {
		last = len(clauses) - 1
	}
	test := l.equal(discriminant, l.value(clauses[0].Test))
	for _, clause := range clauses[1 : last+1] {
		test = l.logical(test, token.LOGICAL_OR, false, func() expr { return l.equal(discriminant, l.value(clause.Test)) })
	}
	l.branch(test, false, func() { l.statements(clauses[last].Consequent) }, func() { l.chooseClause(clauses[last+1:], discriminant) })
}
