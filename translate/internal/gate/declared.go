package gate

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/unistring"

	"github.com/codemode/codemode/translate/internal/parse"
)

// declares reports whether the program has a variable of that name in any
// scope. If so, the runtime decides what the name means.
func (g *gate) declares(name unistring.String) bool {
	if g.declared == nil {
		g.declared = map[unistring.String]bool{}
		for _, statement := range g.program.Body {
			g.collect(statement)
		}
	}
	return g.declared[name]
}

func (g *gate) collect(node ast.Node) {
	switch n := node.(type) {
	case *ast.Binding:
		g.declare(n.Target)
	case *ast.ForDeclaration:
		g.declare(n.Target)
	case *ast.CatchStatement:
		g.declare(n.Parameter)
	case *ast.ParameterList:
		g.declare(n.Rest)
	case *ast.FunctionLiteral:
		if n.Name != nil {
			g.declare(n.Name)
		}
	case *ast.ClassLiteral:
		if n.Name != nil {
			g.declare(n.Name)
		}
	}
	parse.Children(node, g.collect)
}

func (g *gate) declare(target ast.Node) {
	switch n := target.(type) {
	case *ast.Identifier:
		g.declared[n.Name] = true
	case *ast.PropertyShort:
		g.declare(&n.Name)
	case *ast.PropertyKeyed:
		g.declare(n.Value)
	case *ast.AssignExpression:
		g.declare(n.Left)
	case ast.Pattern:
		parse.Children(n, g.declare)
	}
}
