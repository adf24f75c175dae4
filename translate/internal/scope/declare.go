package scope

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/codemode/codemode/translate/internal/parse"
)

// boundNames calls visit with each name that a binding's target declares.
func boundNames(target ast.Node, visit func(*ast.Identifier)) {
	switch n := target.(type) {
	case *ast.Identifier:
		visit(n)
	case *ast.AssignExpression:
		boundNames(n.Left, visit)
	case *ast.PropertyShort:
		visit(&n.Name)
	case *ast.PropertyKeyed:
		boundNames(n.Value, visit)
	case *ast.ArrayPattern, *ast.ObjectPattern:
		parse.Children(n, func(child ast.Node) { boundNames(child, visit) })
	}
}

// declare adds names that nothing else in the current scope may have.
func (a *analyzer) declare(target ast.Node, kind Kind) {
	boundNames(target, func(id *ast.Identifier) {
		if a.scope.Find(id.Name) != nil {
			a.redeclared(id)
		}
		v := a.scope.add(id.Name, kind)
		v.Declared = id
		a.record(id.Idx, v)
	})
}

func lexicalKind(isConst bool) Kind {
	if isConst {
		return Const
	}
	return Let
}

// declareLexical declares the let, const, class and function declarations that
// stand directly in a list of statements.
func (a *analyzer) declareLexical(statements []ast.Statement) {
	for _, statement := range statements {
		switch n := statement.(type) {
		case *ast.LexicalDeclaration:
			for _, binding := range n.List {
				a.declare(binding.Target, lexicalKind(n.Token == token.CONST))
			}
		case *ast.ClassDeclaration:
			a.declare(n.Class.Name, Let)
		case *ast.FunctionDeclaration:
			a.declareFunction(n)
		}
	}
}

func (a *analyzer) declareFunction(n *ast.FunctionDeclaration) {
	s, id := a.scope, n.Function.Name
	s.Functions = append(s.Functions, n)
	// At the top of a function's body, a function is like a var.
	if v := s.Find(id.Name); v != nil && s == a.function.Body && v.Kind != Let && v.Kind != Const {
		v.written = true
		a.record(id.Idx, v)
		return
	}
	a.declare(id, Hoisted)
	a.At(id.Idx).state = ready
	a.At(id.Idx).IsGenerator = n.Function.Generator
}

// hoistVars declares in the function's body each var found in a statement.
func (a *analyzer) hoistVars(node ast.Node) {
	switch n := node.(type) {
	case *ast.Binding:
		boundNames(n.Target, func(id *ast.Identifier) {
			if a.scope.Find(id.Name) == nil {
				v := a.scope.add(id.Name, Var)
				v.Declared, v.state = id, ready
			}
		})
	case ast.Expression, *ast.ExpressionStatement, *ast.LexicalDeclaration, *ast.FunctionDeclaration, *ast.ClassDeclaration:
	default:
		parse.Children(n, a.hoistVars)
	}
}

// checkVar refuses a var that would pass a lexical declaration of its name on
// the way to the function's body.
func (a *analyzer) checkVar(target ast.Node) {
	boundNames(target, func(id *ast.Identifier) {
		for s := a.scope; s != a.function.Body; s = s.parent {
			if v := s.Find(id.Name); v != nil && v.Kind != Caught {
				a.redeclared(id)
			}
		}
	})
}

// refuseShadowing refuses a declaration of the current scope that repeats a
// parameter of the scope around it.
func (a *analyzer) refuseShadowing(functionsToo bool) {
	for _, v := range a.scope.Variables {
		lexical := v.Kind == Let || v.Kind == Const || v.Kind == Hoisted && functionsToo
		if lexical && a.scope.parent.Find(v.Name) != nil {
			a.redeclared(v.Declared)
		}
	}
}

// pattern walks what is assigned to or, if binds is set, initialized.
func (a *analyzer) pattern(target ast.Node, binds bool) {
	switch n := target.(type) {
	case *ast.Identifier:
		if binds {
			a.initialize(a.At(n.Idx))
		} else {
			a.name(n, true)
		}
	case *ast.AssignExpression:
		a.withDefault(n.Left, n.Right, binds)
	case *ast.PropertyShort:
		a.withDefault(&n.Name, n.Initializer, binds)
	case *ast.PropertyKeyed:
		a.node(n.Key)
		a.pattern(n.Value, binds)
	case *ast.ArrayPattern, *ast.ObjectPattern:
		before := a.function.cuts
		parse.Children(n, func(child ast.Node) { a.pattern(child, binds) })
		a.noteCuts(n, before)
	default:
		a.node(n)
	}
}

func (a *analyzer) withDefault(target ast.Node, value ast.Expression, binds bool) {
	if id, ok := target.(*ast.Identifier); ok && binds && isFunction(value) {
		a.At(id.Idx).state = pending
	}
	if value != nil {
		a.node(value)
	}
	a.pattern(target, binds)
}

func isFunction(e ast.Expression) bool {
	switch e.(type) {
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral:
		return true
	}
	return false
}
