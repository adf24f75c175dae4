package lower

import (
	"github.com/dop251/goja/file"
	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/js"
)

// An expr is a Starlark expression, and what may be done with it.
type expr struct {
	node syntax.Expr
	kind exprKind
}

type exprKind uint8

const (
	// computed must be evaluated once, in its turn.
	computed exprKind = iota
	// repeatable has no effect, and keeps its value until the next statement.
	repeatable
	// fixed has no effect and keeps its value.
	fixed
)

// nowhere is the place of an instruction that cannot fail.
const nowhere file.Idx = 0

func position(at file.Idx) syntax.Position {
	if at == nowhere {
		return syntax.Position{}
	}
	return js.Position(int(at))
}

func ident(name string) *syntax.Ident { return &syntax.Ident{Name: name} }

// integer is Starlark's own: a state, a slot, a flag or a completion.
func integer(n int) expr { return expr{&syntax.Literal{Token: syntax.INT, Value: int64(n)}, fixed} }

// word is Starlark's own string, for the runtime to read.
func word(text string) expr { return expr{&syntax.Literal{Token: syntax.STRING, Value: text}, fixed} }

func index(x, key expr, at file.Idx) expr {
	return expr{node: &syntax.IndexExpr{X: x.node, Y: key.node, Lbrack: position(at)}}
}

// attr is x.name. Nothing changes the name's node, so a few serve all trees.
func attr(x expr, name *syntax.Ident, at file.Idx) expr {
	return expr{node: &syntax.DotExpr{X: x.node, Name: name, Dot: position(at)}}
}

var (
	contents     = ident("v")
	nextState    = ident("next")
	exitState    = ident("exit")
	handlerState = ident("handler")
)

func call(f expr, at file.Idx, args ...expr) expr {
	nodes := make([]syntax.Expr, len(args))
	for i, arg := range args {
		nodes[i] = arg.node
	}
	return expr{node: &syntax.CallExpr{Fn: f.node, Args: nodes, Lparen: position(at)}}
}

func binary(x expr, op syntax.Token, y expr, at file.Idx) expr {
	return expr{node: &syntax.BinaryExpr{X: x.node, Op: op, Y: y.node, OpPos: position(at)}}
}

func unary(op syntax.Token, x expr, at file.Idx) expr {
	return expr{node: &syntax.UnaryExpr{Op: op, X: x.node, OpPos: position(at)}}
}

func equal(x, y expr) expr { return binary(x, syntax.EQL, y, nowhere) }

// not is for conditions only: its value is not JavaScript's.
func not(x expr) expr {
	if negation, ok := x.node.(*syntax.UnaryExpr); ok && negation.Op == syntax.NOT {
		return expr{node: negation.X}
	}
	return unary(syntax.NOT, x, nowhere)
}

func conditional(test, then, otherwise expr) expr {
	return expr{node: &syntax.CondExpr{Cond: test.node, True: then.node, False: otherwise.node}}
}

func assignment(target, value expr) syntax.Stmt {
	return &syntax.AssignStmt{LHS: target.node, Op: syntax.EQ, RHS: value.node}
}

func ifStatement(test expr, then, otherwise []syntax.Stmt) syntax.Stmt {
	return &syntax.IfStmt{Cond: test.node, True: then, False: otherwise}
}

func whileStatement(test expr, body []syntax.Stmt) syntax.Stmt {
	return &syntax.WhileStmt{Cond: test.node, Body: body}
}

func returnStatement(value expr) syntax.Stmt { return &syntax.ReturnStmt{Result: value.node} }

func branchStatement(token syntax.Token) syntax.Stmt { return &syntax.BranchStmt{Token: token} }

// endsInJump reports whether control cannot run off the end of the statements.
func endsInJump(statements []syntax.Stmt) bool {
	if len(statements) == 0 {
		return false
	}
	switch last := statements[len(statements)-1].(type) {
	case *syntax.ReturnStmt, *syntax.BranchStmt:
		return true
	case *syntax.IfStmt:
		return endsInJump(last.True) && endsInJump(last.False)
	}
	return false
}
