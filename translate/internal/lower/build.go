package lower

import (
	"sync"

	"github.com/dop251/goja/file"
	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/rt"
	"github.com/codemode/codemode/internal/slab"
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

// A builder makes the commonest nodes, and keeps the tables of names. A tree is
// of no use once it is compiled, so one builder serves many in turn.
type builder struct {
	idents      slab.Slab[syntax.Ident]
	literals    slab.Slab[syntax.Literal]
	indexes     slab.Slab[syntax.IndexExpr]
	calls       slab.Slab[syntax.CallExpr]
	arguments   slab.Slab[syntax.Expr]
	binaries    slab.Slab[syntax.BinaryExpr]
	assignments slab.Slab[syntax.AssignStmt]

	names  map[string]int
	shared map[rt.Constant]*syntax.Ident
	// operandOf has the index of each number, BigInt and string among the constants, by its name.
	operandOf map[*syntax.Ident]int
	// charges has what each charge costs, or 0 if there is more to know of it.
	charges  map[*syntax.Ident]int
	forHeads map[*syntax.WhileStmt]forHead
}

var spareBuilders = sync.Pool{New: func() any {
	return &builder{
		names: map[string]int{}, shared: map[rt.Constant]*syntax.Ident{},
		operandOf: map[*syntax.Ident]int{}, charges: map[*syntax.Ident]int{}, forHeads: map[*syntax.WhileStmt]forHead{},
	}
}}

// mostNames bounds the tables of a builder that is kept.
const mostNames = 1000

func (b *builder) release() {
	if len(b.names) > mostNames {
		return
	}
	for _, s := range [...]interface{ Reset() }{&b.idents, &b.literals, &b.indexes, &b.calls, &b.arguments, &b.binaries, &b.assignments} {
		s.Reset()
	}
	clear(b.names)
	clear(b.shared)
	clear(b.operandOf)
	clear(b.charges)
	clear(b.forHeads)
	spareBuilders.Put(b)
}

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
func (b *builder) integer(n int) expr {
	literal := b.literals.New()
	literal.Token, literal.Value = syntax.INT, int64(n)
	return expr{literal, fixed}
}

// word is Starlark's own string, for the runtime to read.
func word(text string) expr { return expr{&syntax.Literal{Token: syntax.STRING, Value: text}, fixed} }

func (b *builder) index(x, key expr, at file.Idx) expr {
	node := b.indexes.New()
	node.X, node.Y, node.Lbrack = x.node, key.node, position(at)
	return expr{node: node}
}

// attr is x.name. Nothing changes the name's node, so a few serve all trees.
func attr(x expr, name *syntax.Ident, at file.Idx) expr {
	return expr{node: &syntax.DotExpr{X: x.node, Name: name, Dot: position(at)}}
}

var contents, handlerField, stateField = ident("v"), ident("handler"), ident("state")

func (b *builder) call(f expr, at file.Idx, args ...expr) expr {
	node := b.calls.New()
	node.Fn, node.Args, node.Lparen = f.node, b.arguments.Take(len(args)), position(at)
	for i, arg := range args {
		node.Args[i] = arg.node
	}
	return expr{node: node}
}

func (b *builder) binary(x expr, op syntax.Token, y expr, at file.Idx) expr {
	node := b.binaries.New()
	node.X, node.Op, node.Y, node.OpPos = x.node, op, y.node, position(at)
	return expr{node: node}
}

func unary(op syntax.Token, x expr, at file.Idx) expr {
	return expr{node: &syntax.UnaryExpr{Op: op, X: x.node, OpPos: position(at)}}
}

func (b *builder) equal(x, y expr) expr { return b.binary(x, syntax.EQL, y, nowhere) }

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

func (b *builder) assignment(target, value expr) syntax.Stmt {
	node := b.assignments.New()
	node.LHS, node.Op, node.RHS = target.node, syntax.EQ, value.node
	return node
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
