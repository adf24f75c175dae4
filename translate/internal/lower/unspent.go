package lower

import (
	"slices"

	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/js"
)

// A block is paid for as it begins, and a throw skips the rest of it. This file
// notes how much that is at each place, for the runtime to give back when the throw
// is caught. It goes through charged code backwards, and counts no more than the
// charges did.

// Unspent implements js.Source.
func (s *subjects) Unspent(offset int) int { return s.unspent[offset] }

// noteUnspent is given what is paid for after the statements, by the blocks around them.
func (l *lowerer) noteUnspent(statements []syntax.Stmt, outer int, repeated bool) {
	after := outer
	before := func(x syntax.Expr) {
		if repeated {
			after = l.noteUnspentIn(x, after)
		}
	}
	for _, statement := range slices.Backward(statements) {
		switch n := statement.(type) {
		case *syntax.AssignStmt:
			before(n.LHS)
			before(n.RHS)
		case *syntax.ExprStmt:
			before(n.X)
		case *syntax.ReturnStmt:
			before(n.Result)
		case *syntax.IfStmt:
			if l.isCharge(n.Cond) {
				after = outer
				continue
			}
			l.noteUnspent(n.True, after, repeated)
			l.noteUnspent(n.False, after, repeated)
			before(n.Cond)
		case *syntax.WhileStmt:
			l.noteUnspent(n.Body, after, true)
		case *syntax.ForStmt:
			l.noteUnspent(n.Body, after, true)
			before(n.X)
		}
	}
}

// noteUnspentIn is given what is paid for after x, and adds x to it.
func (l *lowerer) noteUnspentIn(x syntax.Expr, after int) int {
	note := func(at syntax.Position) {
		// Of several instructions at one place, the last is met first.
		if _, noted := l.subjects.unspent[js.Offset(at)]; !noted && at.IsValid() {
			l.subjects.unspent[js.Offset(at)] = after
		}
	}
	switch n := x.(type) {
	case *syntax.IndexExpr:
		note(n.Lbrack)
		return l.noteUnspentIn(n.X, l.noteUnspentIn(n.Y, after+1))
	case *syntax.DotExpr:
		note(n.Dot)
		return l.noteUnspentIn(n.X, after+1)
	case *syntax.UnaryExpr:
		note(n.OpPos)
		return l.noteUnspentIn(n.X, after)
	case *syntax.CallExpr:
		note(n.Lparen)
		after++
		for _, argument := range slices.Backward(n.Args) {
			after = l.noteUnspentIn(argument, after)
		}
		return l.noteUnspentIn(n.Fn, after)
	case *syntax.BinaryExpr:
		if n.Op == syntax.AND || n.Op == syntax.OR {
			l.noteUnspentIn(n.Y, after)
			return l.noteUnspentIn(n.X, after)
		}
		note(n.OpPos)
		return l.noteUnspentIn(n.X, l.noteUnspentIn(n.Y, after+1))
	case *syntax.CondExpr:
		l.noteUnspentIn(n.True, after)
		l.noteUnspentIn(n.False, after)
		return l.noteUnspentIn(n.Cond, after+2)
	}
	return after + 1
}
