package early

import (
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
)

// A use is what is done to a target. Only an assignment can set a property.
type use bool

const (
	declaring use = true
	assigning use = false
)

func (c *checker) target(node ast.Expression, how use) {
	switch n := node.(type) {
	case nil:
	case *ast.Identifier:
		c.name(n)
		if n.Name == "eval" || n.Name == "arguments" {
			c.fail(n.Idx, "%q cannot be declared or assigned in strict mode", n.Name).cure("Choose another name.")
		}
	case *ast.ArrayPattern:
		for _, element := range n.Elements {
			c.element(element, how, n.LeftBracket)
		}
		c.part(n.Rest, how, n.LeftBracket)
	case *ast.ObjectPattern:
		c.objectPattern(n, how)
	case *ast.DotExpression, *ast.BracketExpression, *ast.PrivateDotExpression:
		if how == declaring {
			c.fail(n.Idx0(), "A property cannot be declared as a variable")
		}
		c.node(n)
	default:
		c.fail(n.Idx0(), "This cannot be assigned to")
	}
}

func (c *checker) objectPattern(n *ast.ObjectPattern, how use) {
	for _, property := range n.Properties {
		switch p := property.(type) {
		case *ast.PropertyShort:
			c.target(&p.Name, how)
			c.optional(p.Initializer)
		case *ast.PropertyKeyed:
			c.node(p.Key)
			c.element(p.Value, how, n.LeftBrace)
		}
	}
	if n.Rest == nil {
		return
	}
	switch n.Rest.(type) {
	case *ast.Identifier, *ast.DotExpression, *ast.BracketExpression, *ast.PrivateDotExpression:
		c.part(n.Rest, how, n.LeftBrace)
	default:
		c.fail(n.Rest.Idx0(), "The rest of an object must go to a name")
	}
	if c.precededBy(n.RightBrace, ',') {
		c.fail(n.RightBrace, "A comma cannot follow a rest element")
	}
}

// element checks a part of a pattern that may have a default.
func (c *checker) element(node ast.Expression, how use, pattern file.Idx) {
	if withDefault, ok := node.(*ast.AssignExpression); ok && withDefault.Operator == token.ASSIGN {
		c.part(withDefault.Left, how, pattern)
		c.node(withDefault.Right)
		return
	}
	c.part(node, how, pattern)
}

// part checks a target within the pattern that starts at the given place.
func (c *checker) part(node ast.Expression, how use, pattern file.Idx) {
	if node == nil {
		return
	}
	if _, nested := node.(ast.Pattern); (nested || how == declaring) && c.precededBy(node.Idx0(), '(') && c.program.Parenthesized(node, pattern) {
		c.fail(node.Idx0(), "This part of a pattern cannot be in parentheses")
	}
	c.target(node, how)
}

func (c *checker) binding(b *ast.Binding) {
	c.target(b.Target, declaring)
	c.optional(b.Initializer)
}

func (c *checker) optional(e ast.Expression) {
	if e != nil {
		c.node(e)
	}
}

// precededBy looks back over spaces only: a line may end in a comment.
func (c *checker) precededBy(at file.Idx, mark byte) bool {
	before := strings.TrimRight(c.program.Text[:at-1], " \t")
	return before != "" && before[len(before)-1] == mark
}
