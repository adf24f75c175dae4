package lower

import (
	"fmt"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/codemode/codemode/internal/rt"
)

// value lowers an expression.
func (l *lowerer) value(e ast.Expression) expr {
	switch n := e.(type) {
	case *ast.Identifier:
		return l.read(n)
	case *ast.DotExpression, *ast.BracketExpression, *ast.PrivateDotExpression:
		return l.member(n)
	case *ast.CallExpression:
		return l.callExpression(n)
	case *ast.BinaryExpression:
		return l.binaryExpression(n)
	case *ast.StringLiteral:
		return l.text(wtf8(n.Value))
	case *ast.NumberLiteral:
		return l.numberLiteral(n)
	case *ast.BooleanLiteral:
		return l.boolean(n.Value)
	case *ast.NullLiteral:
		return l.op(rt.Null)
	case *ast.RegExpLiteral:
		return l.index(constant(l, rt.RegExp{Pattern: n.Pattern, Flags: n.Flags}, "regexp", ""), l.integer(0), n.Idx)
	case *ast.TemplateLiteral:
		return l.template(n)
	case *ast.ArrayLiteral:
		return l.array(n.Value)
	case *ast.ObjectLiteral:
		return l.object(n)
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral, *ast.ClassLiteral:
		return l.named(n, "")
	case *ast.UnaryExpression:
		return l.unaryExpression(n)
	case *ast.AssignExpression:
		return l.assignExpression(n, true)
	case *ast.ConditionalExpression:
		return l.choose(l.test(n.Test), l.spans(n.Consequent) || l.spans(n.Alternate),
			func() expr { return l.value(n.Consequent) }, func() expr { return l.value(n.Alternate) })
	case *ast.SequenceExpression:
		last := len(n.Sequence) - 1
		for _, earlier := range n.Sequence[:last] {
			l.effect(earlier)
		}
		return l.value(n.Sequence[last])
	case *ast.NewExpression:
		return l.construct(n)
	case *ast.OptionalChain:
		return l.optionalChain(n, l.undefined(), l.value)
	case *ast.Optional:
		return l.tested.value
	case *ast.AwaitExpression:
		return l.await(l.value(n.Argument), n.Await)
	case *ast.YieldExpression:
		return l.yield(n)
	case *ast.ThisExpression, *ast.PrivateIdentifier, *ast.MetaProperty:
		return l.load(l.info.At(n.Idx0()), n.Idx0())
	}
	panic(fmt.Sprintf("no lowering for %T", e))
}

// effect lowers an expression whose value is not used.
func (l *lowerer) effect(e ast.Expression) {
	switch n := e.(type) {
	case *ast.AssignExpression:
		l.assignExpression(n, false)
		return
	case *ast.UnaryExpression:
		if n.Operator == token.INCREMENT || n.Operator == token.DECREMENT {
			l.update(n, false)
			return
		}
	case *ast.SequenceExpression:
		for _, part := range n.Sequence {
			l.effect(part)
		}
		return
	}
	l.discard(l.value(e))
}

// named is value, but gives an anonymous function or class the name.
func (l *lowerer) named(e ast.Expression, name string) expr {
	switch n := e.(type) {
	case *ast.FunctionLiteral:
		return l.functionExpression(n, name)
	case *ast.ArrowFunctionLiteral:
		return l.arrow(n, name)
	case *ast.ClassLiteral:
		return l.class(n, name)
	}
	return l.value(e)
}

// namedAfter is named, for a value that is given to the target.
func (l *lowerer) namedAfter(target ast.Node, e ast.Expression) expr {
	if id, ok := target.(*ast.Identifier); ok && isAnonymous(e) {
		return l.named(e, l.program.Name(id))
	}
	return l.value(e)
}

func isAnonymous(e ast.Expression) bool {
	switch n := e.(type) {
	case *ast.FunctionLiteral:
		return n.Name == nil
	case *ast.ClassLiteral:
		return n.Name == nil
	case *ast.ArrowFunctionLiteral:
		return true
	}
	return false
}

// pair lowers two operands in order.
func (l *lowerer) pair(left, right ast.Expression) (x, y expr) {
	l.push(l.value(left))
	y = l.value(right)
	return l.pop(), y
}
