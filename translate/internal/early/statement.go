package early

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
)

// statement checks a node, and reports whether it has seen to its children.
func (c *checker) statement(node ast.Node) (done bool) {
	switch n := node.(type) {
	case *ast.Binding:
		c.binding(n)
	case *ast.LexicalDeclaration:
		for _, b := range n.List {
			if n.Token == token.CONST && b.Initializer == nil {
				c.fail(b.Target.Idx0(), "A const needs a value").cure("Give it one, or declare it with let.")
			}
			c.binding(b)
		}
	case *ast.FunctionDeclaration:
		c.target(n.Function.Name, declaring)
		c.function(n.Function, context{})
	case *ast.IfStatement:
		c.node(n.Test)
		c.body(n.Consequent)
		if _, chained := n.Alternate.(*ast.IfStatement); chained {
			c.node(n.Alternate)
		} else if n.Alternate != nil {
			c.body(n.Alternate)
		}
	case *ast.ForStatement:
		if n.Initializer != nil {
			c.node(n.Initializer)
		}
		c.optional(n.Test)
		c.optional(n.Update)
		c.body(n.Body)
	case *ast.ForInStatement:
		c.forEach(n.Into, n.Source, n.Body)
	case *ast.ForOfStatement:
		c.forEach(n.Into, n.Source, n.Body)
	case *ast.WhileStatement:
		c.node(n.Test)
		c.body(n.Body)
	case *ast.DoWhileStatement:
		c.body(n.Body)
		c.node(n.Test)
	case *ast.LabelledStatement:
		c.labelled(n)
	case *ast.BranchStatement:
		c.branch(n)
	case *ast.CatchStatement:
		c.target(n.Parameter, declaring)
		c.node(n.Body)
	case *ast.ReturnStatement:
		if !c.returns {
			c.fail(n.Return, `"return" is not allowed in a static block`)
		}
		c.optional(n.Argument)
	case *ast.WithStatement:
		c.fail(n.With, `"with" is not allowed in strict mode`).cure("Destructure the object instead.")
	default:
		return false
	}
	return true
}

// body checks the statement that an if, a loop or a label governs.
func (c *checker) body(statement ast.Statement) {
	switch statement.(type) {
	case *ast.BlockStatement:
		c.node(statement)
	case *ast.FunctionDeclaration, *ast.ClassDeclaration, *ast.LexicalDeclaration:
		c.fail(statement.Idx0(), "A declaration cannot be the body of an if, a loop or a label").cure("Put braces around it.")
	default:
		c.nested(statement)
	}
}

func (c *checker) forEach(into ast.ForInto, source ast.Expression, body ast.Statement) {
	switch n := into.(type) {
	case *ast.ForIntoVar:
		if n.Binding.Initializer != nil {
			c.fail(n.Binding.Idx0(), "The variable of a for…in loop cannot have a value")
		}
		c.target(n.Binding.Target, declaring)
	case *ast.ForDeclaration:
		c.target(n.Target, declaring)
	case *ast.ForIntoExpression:
		c.target(n.Expression, assigning)
	}
	c.node(source)
	c.body(body)
}

func (c *checker) labelled(n *ast.LabelledStatement) {
	c.name(n.Label)
	outer := c.loopLabels
	if isLoop(n.Statement) {
		c.loopLabels = append(c.loopLabels, n.Label)
	}
	c.body(n.Statement)
	c.loopLabels = outer
}

func isLoop(statement ast.Statement) bool {
	switch n := statement.(type) {
	case *ast.LabelledStatement:
		return isLoop(n.Statement)
	case *ast.ForStatement, *ast.ForInStatement, *ast.ForOfStatement, *ast.WhileStatement, *ast.DoWhileStatement:
		return true
	}
	return false
}

// branch leaves unknown labels, and jumps outside any loop, to goja.
func (c *checker) branch(n *ast.BranchStatement) {
	if n.Token == token.CONTINUE && n.Label != nil &&
		!slices.ContainsFunc(c.loopLabels, func(label *ast.Identifier) bool { return label.Name == n.Label.Name }) {
		c.fail(n.Idx, "The label %q is not on a loop, so it cannot be continued", n.Label.Name).cure("Use break, or move the label to the loop.")
	}
}
