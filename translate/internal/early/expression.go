package early

import (
	"errors"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/regex"
)

// expression checks a node, and reports whether it has seen to its children.
func (c *checker) expression(node ast.Node) (done bool) {
	switch n := node.(type) {
	case *ast.Identifier:
		c.name(n)
		if c.noArguments && n.Name == "arguments" {
			c.fail(n.Idx, `"arguments" is not allowed in a class field or static block`)
		}
		return true
	case *ast.StringLiteral:
		if n.Sloppy {
			c.fail(n.Idx, `Octal escapes, \8 and \9 are not allowed in strict mode`).cure(`Write \x1b for \033, or \\1 for a backslash and a digit.`)
		}
		return true
	case *ast.NumberLiteral:
		if n.Kind != ast.NumberLiteralPlain {
			c.fail(n.Idx, "A number cannot start with 0 in strict mode").cure("Drop the zero, or write 0o for an octal number.")
		}
		return true
	case *ast.RegExpLiteral:
		err := regex.Check(n.Pattern, n.Flags)
		if refusal, ok := errors.AsType[*diag.Error](err); ok {
			noted := c.fail(n.Idx, "%s", refusal.Message).noted
			noted.Kind, noted.Hint = refusal.Kind, refusal.Hint
		} else if err != nil {
			c.fail(n.Idx, "%s", diag.Clip(err.Error(), 300))
		}
	case *ast.TemplateLiteral:
		c.template(n)
	case *ast.AssignExpression:
		c.target(n.Left, assigning)
		c.nested(n.Right)
		return true
	case *ast.UnaryExpression:
		c.unary(n)
		return true
	case *ast.BinaryExpression:
		c.binary(n)
		return true
	case *ast.ConditionalExpression:
		c.node(n.Test)
		c.nested(n.Consequent)
		c.node(n.Alternate)
		return true
	case *ast.CallExpression:
		if _, super := n.Callee.(*ast.SuperExpression); super {
			c.superCalled(n)
			return true
		}
	case *ast.NewExpression:
		if call, ok := n.Callee.(*ast.CallExpression); ok && !c.program.Parenthesized(call, n.New) {
			c.fail(n.New, `"super" cannot follow "new"`)
		}
	case *ast.SuperExpression:
		if !c.superProperty {
			c.fail(n.Idx, `"super" is only allowed in a method`)
		}
	case *ast.Optional:
		if callee, ok := n.Expression.(*ast.NewExpression); ok && callee.LeftParenthesis == 0 && !c.program.Parenthesized(callee, 0) {
			c.fail(callee.New, `An optional chain cannot follow "new"`).cure("Write new X()?.y.")
		}
	case *ast.AwaitExpression:
		if !c.await {
			c.fail(n.Await, `"await" is not allowed in a parameter list, a class field or a static block`)
		}
	case *ast.YieldExpression:
		if !c.yield {
			c.fail(n.Yield, `"yield" is only allowed in the body of a generator`)
		} else if n.Delegate && n.Argument == nil {
			c.fail(n.Yield, `"yield*" needs a value`)
		}
	case *ast.PrivateDotExpression:
		c.privateUse(&n.Identifier)
	case *ast.PrivateIdentifier:
		c.fail(n.Idx, "Unexpected private name #%s", c.program.Name(&n.Identifier))
	case *ast.ObjectLiteral:
		c.object(n)
		return true
	case *ast.FunctionLiteral:
		c.function(n, context{})
		return true
	case *ast.ArrowFunctionLiteral:
		c.arrow(n)
		return true
	case *ast.ClassLiteral:
		c.class(n)
		return true
	}
	return false
}

// template finds \0 before 8 or 9, the one bad escape that goja accepts.
func (c *checker) template(n *ast.TemplateLiteral) {
	for _, element := range n.Elements {
		if n.Tag == nil && strings.Contains(element.Literal, `\0`) {
			if text := strings.ReplaceAll(element.Literal, `\\`, " "); strings.Contains(text, `\08`) || strings.Contains(text, `\09`) {
				c.fail(n.OpenQuote, "Octal escapes are not allowed in a template")
			}
		}
	}
}

func (c *checker) superCalled(call *ast.CallExpression) {
	if !c.superCall {
		c.fail(call.Idx0(), "super() is only allowed in the constructor of a class that extends another")
	}
	for _, argument := range call.ArgumentList {
		c.node(argument)
	}
}

func (c *checker) unary(n *ast.UnaryExpression) {
	switch n.Operator {
	case token.INCREMENT, token.DECREMENT:
		c.target(n.Operand, assigning)
		return
	case token.DELETE:
		operand := n.Operand
		if chain, ok := operand.(*ast.OptionalChain); ok {
			operand = chain.Expression
		}
		switch operand.(type) {
		case *ast.Identifier:
			c.fail(n.Idx, "A variable cannot be deleted in strict mode").cure("Set it to undefined.")
		case *ast.PrivateDotExpression:
			c.fail(n.Idx, "A private member cannot be deleted").cure("Set it to undefined.")
		}
	}
	c.nested(n.Operand)
}

func (c *checker) binary(n *ast.BinaryExpression) {
	switch n.Operator {
	case token.COALESCE:
		if isAnd(n.Left) {
			c.unmixed(n.Left, n.Right.Idx0())
		}
		if isAnd(n.Right) {
			c.unmixed(n.Right, n.Left.Idx1()-1)
		}
	case token.EXPONENT:
		if await, ok := n.Left.(*ast.AwaitExpression); ok && !c.program.Parenthesized(await, n.Right.Idx0()) {
			c.fail(await.Await, `"await" cannot stand right before **`).cure("Write (await x) ** y.")
		}
	case token.IN:
		if name, ok := n.Left.(*ast.PrivateIdentifier); ok {
			c.privateUse(name)
			c.node(n.Right)
			return
		}
	}
	c.node(n.Left)
	c.node(n.Right)
}

func isAnd(e ast.Expression) bool {
	binary, ok := e.(*ast.BinaryExpression)
	return ok && binary.Operator == token.LOGICAL_AND
}

func (c *checker) unmixed(operand ast.Expression, neighbour file.Idx) {
	if !c.program.Parenthesized(operand, neighbour) {
		c.fail(operand.Idx0(), "?? cannot be mixed with && or ||").cure("Put parentheses around one of them.")
	}
}

func (c *checker) object(n *ast.ObjectLiteral) {
	hasProto := false
	for _, property := range n.Value {
		switch p := property.(type) {
		case *ast.PropertyShort:
			if p.Initializer != nil {
				c.fail(p.Name.Idx, `Unexpected "=" in an object`).cure("Write name: value.")
			}
			c.node(&p.Name)
		case *ast.PropertyKeyed:
			c.node(p.Key)
			if p.Kind != ast.PropertyKindValue {
				c.function(p.Value.(*ast.FunctionLiteral), context{superProperty: true})
				continue
			}
			if isNamed(p.Key, p.Computed, "__proto__") {
				if hasProto {
					c.fail(p.Key.Idx0(), "An object cannot have __proto__ twice")
				}
				hasProto = true
			}
			c.node(p.Value)
		default:
			c.node(p)
		}
	}
}

func isNamed(key ast.Expression, computed bool, name string) bool {
	literal, ok := key.(*ast.StringLiteral)
	return ok && !computed && string(literal.Value) == name
}
