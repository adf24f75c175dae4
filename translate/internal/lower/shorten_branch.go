package lower

import (
	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/rt"
)

func (l *lowerer) isCharge(x syntax.Expr) bool {
	name, _ := x.(*syntax.Ident)
	_, ok := l.charges[name]
	return ok
}

// joinCharges makes one of the charges that follow each other.
func (l *lowerer) joinCharges(statements []syntax.Stmt) []syntax.Stmt {
	chargeOf := func(statement syntax.Stmt) (name *syntax.Ident) {
		if n, ok := statement.(*syntax.IfStmt); ok && len(n.True)+len(n.False) == 0 {
			name, _ = n.Cond.(*syntax.Ident)
		}
		return name
	}
	joined := statements[:0]
	var before *syntax.Ident
	for _, statement := range statements {
		charge := chargeOf(statement)
		if l.charges[before] > 0 && l.charges[charge] > 0 {
			statement = ifStatement(l.sharedCharge(l.charges[before]+l.charges[charge], before.NamePos), nil, nil)
			joined = joined[:len(joined)-1]
		}
		joined = append(joined, statement)
		before = chargeOf(statement)
	}
	return joined
}

// chargeByIterator has a loop's iterator pay for each turn:
//
//	for x in _1:             for x in spend_9[_1]:
//	    if spend_9: pass         …
//	    …
func (l *lowerer) chargeByIterator(n *syntax.ForStmt) {
	if len(n.Body) < 2 {
		return
	}
	if first, ok := n.Body[0].(*syntax.IfStmt); ok && l.isCharge(first.Cond) {
		n.X, n.Body = l.index(expr{node: first.Cond}, expr{node: n.X}, nowhere).node, n.Body[1:]
	}
}

// shortenChain shortens an if and its elifs. Where they compare one name with
// strings, as a parser's do, a string that is like none of them takes one test:
//
//	if c == s_a: A             if begins_like[c]:
//	elif c == s_b and x: B         if c == s_a: A
//	elif c != s_c: C               …
//	else: D                    else: C
func (l *lowerer) shortenChain(first *syntax.IfStmt, repeated bool) {
	for n := first; n != nil; n = elif(n) {
		if repeated {
			l.shortenExpression(&n.Cond, deepestShortened)
		}
		l.shorten(n.True, repeated)
		if elif(n) == nil {
			l.shorten(n.False, repeated)
		}
	}
	if !repeated {
		return
	}
	var subject *syntax.Ident
	var initials rt.BeginsLike
	var otherwise []syntax.Stmt
	tests := 0
	for n := first; n != nil; n = elif(n) {
		name, text, isEqual := l.stringTest(n.Cond)
		if name == nil || subject != nil && name.Name != subject.Name {
			break
		}
		initials.Add(text)
		subject, otherwise = name, n.False
		tests++
		if !isEqual {
			otherwise = n.True
			break
		}
	}
	if tests >= fewestTests && isSmall(otherwise) {
		chain := *first
		first.Cond = l.index(constant(l, initials, "begins_like", ""), expr{node: subject}, nowhere).node
		first.True, first.False = []syntax.Stmt{l.inPlaceOf(first, &chain)}, otherwise
	}
}

// fewestTests is the length of a chain from which the one test pays.
const fewestTests = 3

func elif(n *syntax.IfStmt) *syntax.IfStmt {
	if len(n.False) != 1 {
		return nil
	}
	next, _ := n.False[0].(*syntax.IfStmt)
	return next
}

// stringTest takes apart "name == text and …", and "name != text or …". Either is
// decided if the name is not the text. It returns nil for any other condition.
func (l *lowerer) stringTest(test syntax.Expr) (name *syntax.Ident, text string, isEqual bool) {
	n, ok := test.(*syntax.BinaryExpr)
	if !ok {
		return nil, "", false
	}
	if n.Op == syntax.AND || n.Op == syntax.OR {
		name, text, isEqual = l.stringTest(n.X)
		if isEqual != (n.Op == syntax.AND) {
			name = nil
		}
		return name, text, isEqual
	}
	text = l.textNamed(n.Y)
	if text != "" && (n.Op == syntax.EQL || n.Op == syntax.NEQ) {
		name, _ = n.X.(*syntax.Ident)
	}
	return name, text, n.Op == syntax.EQL
}
