package lower

import (
	"math"

	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/rt"
)

// The files shorten*.go are a pass that makes a lowered function quicker. It comes
// after the charges, so a program costs the same operations with it and without,
// and each instruction keeps its place in the source.
//
// This file does arithmetic by index instructions, where code may run many times:
//
//	i + one            plus_one[i]
//	power(x, n_2)      power_n_2[x]
//	a[p_size] - b      minus[a[p_size]][b]
//	sum + a[p_size]    plus_to[a[p_size]][sum]
//
// No expression assigns to a name, so it is all one whether a name is read before
// the other operand or after it.

var operatorNames = [math.MaxInt8]string{
	js.Add: "plus", js.Subtract: "minus", js.Multiply: "times", js.Divide: "over", js.Remainder: "modulo", js.Power: "power",
	js.And: "bit_and", js.Or: "bit_or", js.Xor: "bit_xor", js.ShiftLeft: "left", js.ShiftRight: "right", js.ShiftUnsigned: "unsigned",
}

// shorten changes the statements in place, but not the defs among them, which have
// their own turn. Repeated says that they may run many times.
func (l *lowerer) shorten(statements []syntax.Stmt, repeated bool) {
	each := func(expressions ...*syntax.Expr) {
		for i := 0; repeated && i < len(expressions); i++ {
			l.shortenExpression(expressions[i], deepestShortened)
		}
	}
	for i, statement := range statements {
		if while, ok := statement.(*syntax.WhileStmt); ok {
			if counting := l.countingLoop(while); counting != nil {
				statement = l.inPlaceOf(while, counting)
				statements[i] = statement
			}
		}
		switch n := statement.(type) {
		case *syntax.AssignStmt:
			each(&n.LHS, &n.RHS)
		case *syntax.ExprStmt:
			each(&n.X)
		case *syntax.ReturnStmt:
			each(&n.Result)
		case *syntax.IfStmt:
			l.shortenChain(n, repeated)
		case *syntax.WhileStmt:
			l.shortenExpression(&n.Cond, deepestShortened)
			l.shorten(n.Body, true)
		case *syntax.ForStmt:
			l.chargeByIterator(n)
			l.shorten(n.Body, true)
		}
	}
}

// deepestShortened bounds how operations nest. Each holds a place on the operand
// stack while those inside it run, and a chain of sums may have thousands of links.
const deepestShortened = 6

func (l *lowerer) shortenExpression(x *syntax.Expr, depth int) {
	if depth == 0 {
		return
	}
	switch n := (*x).(type) {
	case *syntax.IndexExpr:
		l.shortenExpression(&n.X, depth)
		l.shortenExpression(&n.Y, depth)
	case *syntax.UnaryExpr:
		l.shortenExpression(&n.X, depth)
	case *syntax.CondExpr:
		l.shortenExpression(&n.Cond, depth)
		l.shortenExpression(&n.True, depth)
		l.shortenExpression(&n.False, depth)
	case *syntax.CallExpr:
		l.shortenExpression(&n.Fn, depth)
		for i := range n.Args {
			l.shortenExpression(&n.Args[i], depth)
		}
		if len(n.Args) == 2 && n.Fn == l.shared[rt.Power] {
			l.operateByIndex(x, n.Args[0], js.Power, n.Args[1], n.Lparen)
		}
	case *syntax.BinaryExpr:
		if n.Op == syntax.AND || n.Op == syntax.OR {
			if test := l.testOf(n); test != nil { // one boolean is made, in place of one for each side
				*x = l.truth(expr{node: l.shortenLogic(test.(*syntax.BinaryExpr), depth)}).node
			} else {
				*x = l.shortenLogic(n, depth)
			}
			return
		}
		if operatorNames[n.Op] != "" {
			depth--
		}
		l.shortenExpression(&n.X, depth)
		l.shortenExpression(&n.Y, depth)
		l.operateByIndex(x, n.X, n.Op, n.Y, n.OpPos)
	}
}

// operateByIndex replaces the operation if it is arithmetic, and an operand is a name.
func (l *lowerer) operateByIndex(operation *syntax.Expr, left syntax.Expr, op js.Operator, right syntax.Expr, at syntax.Position) {
	prefix := operatorNames[op]
	name, isName := right.(*syntax.Ident)
	other, isLeft := left, false
	if first, ok := left.(*syntax.Ident); ok && (!isName || !l.isOperand(name) && l.isOperand(first)) {
		name, other, isLeft = first, right, true
	}
	if prefix == "" || name == nil {
		return
	}
	if isLeft {
		prefix += "_to"
	}
	var result expr
	if operand, ok := l.operandOf[name]; ok {
		operator := constant(l, rt.WithConstant{Operator: op, Operand: operand, IsLeft: isLeft}, prefix+"_", name.Name)
		result = l.index(operator, expr{node: other}, nowhere)
	} else {
		operator := constant(l, rt.WithName{Operator: op, IsLeft: isLeft}, prefix, "")
		result = l.index(l.index(operator, expr{node: other}, nowhere), expr{node: name}, nowhere)
	}
	result.node.(*syntax.IndexExpr).Lbrack = at
	*operation = result.node
}

func (l *lowerer) isOperand(name *syntax.Ident) bool {
	_, ok := l.operandOf[name]
	return ok
}
