package scope

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

	"github.com/codemode/codemode/translate/internal/parse"
)

func (a *analyzer) node(node ast.Node) {
	before := a.function.cuts
	a.walk(node)
	a.noteCuts(node, before)
}

// noteCuts marks a node if a cut was met since the count was before.
func (a *analyzer) noteCuts(node ast.Node, before int) {
	if a.function.cuts > before {
		put(&a.Cut, node, true)
	}
}

func (a *analyzer) walk(node ast.Node) {
	switch n := node.(type) {
	case *ast.Identifier:
		a.name(n, false)
	case *ast.DotExpression:
		a.node(n.Left)
	case *ast.StringLiteral, *ast.NumberLiteral:
	case *ast.AssignExpression:
		a.node(n.Right)
		a.pattern(n.Left, false)
	case *ast.UnaryExpression:
		a.unary(n)
	case *ast.ThisExpression:
		a.use(n.Idx, a.this(), false)
	case *ast.SuperExpression:
		a.use(n.Idx, a.this(), false)
		a.use(n.Idx+1, a.thisFunction().home, false)
	case *ast.MetaProperty:
		f := a.thisFunction()
		f.NewTarget = a.implicit(f, "new.target")
		a.use(n.Idx, f.NewTarget, false)
	case *ast.PrivateDotExpression:
		a.node(n.Left)
		a.node(&n.Identifier)
	case *ast.PrivateIdentifier:
		a.use(n.Idx, a.lookup(privateName(n)), false)
	case *ast.AwaitExpression, *ast.YieldExpression:
		parse.Children(n, a.visit)
		a.cut()
	case *ast.FunctionLiteral:
		a.functionExpression(n)
	case *ast.ArrowFunctionLiteral:
		a.functionBody(&Function{Node: n, isArrow: true}, n.ParameterList, n.Body)
	case *ast.ClassLiteral:
		a.class(n)
	case *ast.ObjectLiteral:
		a.object(n)
	case ast.Statement:
		a.statement(n)
	default:
		parse.Children(n, a.visit)
	}
}

func (a *analyzer) this() *Variable {
	f := a.thisFunction()
	f.This = a.implicit(f, "this")
	return f.This
}

func (a *analyzer) unary(n *ast.UnaryExpression) {
	id, isName := n.Operand.(*ast.Identifier)
	if isName && n.Operator == token.TYPEOF && a.lookup(id.Name) == nil {
		if a.tested == nil {
			a.tested = map[unistring.String]bool{}
		}
		a.tested[id.Name] = true
	}
	if isName {
		a.name(id, n.Operator == token.INCREMENT || n.Operator == token.DECREMENT)
	} else {
		a.node(n.Operand)
	}
}

func (a *analyzer) statement(statement ast.Statement) {
	switch n := statement.(type) {
	case *ast.LexicalDeclaration:
		a.lexical(n)
	case *ast.VariableStatement:
		a.vars(n.List)
	case *ast.FunctionDeclaration:
		a.plainFunction(&Function{declared: a.At(n.Function.Name.Idx)}, n.Function)
	case *ast.ClassDeclaration:
		a.class(n.Class)
		a.pattern(n.Class.Name, true)
	case *ast.BlockStatement:
		a.block(n, false)
	case *ast.ReturnStatement:
		parse.Children(n, a.visit)
		if literal, ok := a.function.Node.(*ast.FunctionLiteral); ok && literal.Async && literal.Generator {
			a.cut()
		}
	case *ast.WhileStatement, *ast.DoWhileStatement:
		a.function.loops++
		parse.Children(n, a.visit)
		a.function.loops--
	case *ast.ForStatement:
		a.forLoop(n)
	case *ast.ForInStatement:
		a.forEach(n, n.Into, n.Source, n.Body, false)
	case *ast.ForOfStatement:
		a.forEach(n, n.Into, n.Source, n.Body, n.Await)
	case *ast.SwitchStatement:
		a.switchCases(n)
	case *ast.TryStatement:
		a.try(n)
	default:
		parse.Children(n, a.visit)
	}
}

func (a *analyzer) lexical(n *ast.LexicalDeclaration) {
	for _, binding := range n.List {
		a.withDefault(binding.Target, binding.Initializer, true)
	}
}

func (a *analyzer) vars(bindings []*ast.Binding) {
	for _, binding := range bindings {
		a.checkVar(binding.Target)
		if binding.Initializer != nil {
			a.withDefault(binding.Target, binding.Initializer, false)
		}
	}
}

func (a *analyzer) statements(list []ast.Statement) {
	for _, statement := range list {
		a.node(statement)
	}
}

func (a *analyzer) block(n *ast.BlockStatement, ofCatch bool) {
	a.enter()
	a.declareLexical(n.List)
	if ofCatch {
		a.refuseShadowing(true)
	}
	a.statements(n.List)
	a.leave(n)
}

func (a *analyzer) forLoop(n *ast.ForStatement) {
	a.function.loops++
	a.enter()
	switch init := n.Initializer.(type) {
	case *ast.ForLoopInitializerLexicalDecl:
		a.declareLexical([]ast.Statement{&init.LexicalDeclaration})
		a.lexical(&init.LexicalDeclaration)
	case *ast.ForLoopInitializerVarDeclList:
		a.vars(init.List)
	case *ast.ForLoopInitializerExpression:
		a.node(init.Expression)
	}
	for _, part := range []ast.Node{n.Test, n.Body, n.Update} {
		if part != nil {
			a.node(part)
		}
	}
	a.leave(n)
	a.function.loops--
}

func (a *analyzer) forEach(n ast.Statement, into ast.ForInto, source ast.Expression, body ast.Statement, awaits bool) {
	a.function.loops++
	s := a.enter()
	declaration, declares := into.(*ast.ForDeclaration)
	if declares {
		a.declare(declaration.Target, lexicalKind(declaration.IsConst))
	}
	a.node(source)
	if awaits { // closing its iterator awaits, so the loop is a try block
		a.cut()
		a.function.tries++
		s.try++
	}
	before := a.function.cuts
	switch into := into.(type) {
	case *ast.ForDeclaration:
		a.pattern(into.Target, true)
	case *ast.ForIntoVar:
		a.checkVar(into.Binding.Target)
		a.pattern(into.Binding.Target, false)
	case *ast.ForIntoExpression:
		a.pattern(into.Expression, false)
	}
	a.noteCuts(into, before)
	a.node(body)
	if awaits {
		a.function.tries--
	}
	a.leave(n)
	a.function.loops--
}

func (a *analyzer) switchCases(n *ast.SwitchStatement) {
	a.node(n.Discriminant)
	s := a.enter()
	s.isSwitch = true
	for _, clause := range n.Body {
		a.declareLexical(clause.Consequent)
	}
	for _, clause := range n.Body {
		a.node(clause)
		// The next case can be entered without this one's declarations.
		for _, statement := range clause.Consequent {
			a.uninitialize(statement)
		}
	}
	a.leave(n)
}

func (a *analyzer) uninitialize(statement ast.Statement) {
	kill := func(id *ast.Identifier) { a.At(id.Idx).state = dead }
	switch n := statement.(type) {
	case *ast.LexicalDeclaration:
		for _, binding := range n.List {
			boundNames(binding.Target, kill)
		}
	case *ast.ClassDeclaration:
		kill(n.Class.Name)
	}
}

func (a *analyzer) try(n *ast.TryStatement) {
	f, outside := a.function, a.function.tries
	if n.Finally != nil {
		f.tries++
	}
	f.tries++
	a.inTry++
	a.node(n.Body)
	a.inTry--
	f.tries--
	if clause := n.Catch; clause != nil {
		before := f.cuts
		a.enter()
		if _, lone := clause.Parameter.(*ast.Identifier); lone {
			a.declare(clause.Parameter, Caught)
		} else {
			a.declare(clause.Parameter, Let)
		}
		if clause.Parameter != nil {
			a.pattern(clause.Parameter, true)
		}
		a.block(clause.Body, true)
		a.leave(clause)
		a.noteCuts(clause, before)
	}
	f.tries = outside
	if n.Finally != nil {
		a.node(n.Finally)
	}
}
