package parse

import "github.com/dop251/goja/ast"

// Children calls visit on each node directly beneath node, in source order.
// It leaves out labels, the names of properties, and what is absent.
func Children(node ast.Node, visit func(ast.Node)) {
	switch n := node.(type) {
	case *ast.Identifier, *ast.StringLiteral, *ast.NumberLiteral:
	case *ast.DotExpression:
		visit(n.Left)
	case *ast.PrivateDotExpression:
		visit(n.Left)
	case *ast.BracketExpression:
		each(visit, n.Left, n.Member)
	case *ast.CallExpression:
		visit(n.Callee)
		each(visit, n.ArgumentList...)
	case *ast.NewExpression:
		visit(n.Callee)
		each(visit, n.ArgumentList...)
	case *ast.BinaryExpression:
		each(visit, n.Left, n.Right)
	case *ast.AssignExpression:
		each(visit, n.Left, n.Right)
	case *ast.UnaryExpression:
		visit(n.Operand)
	case *ast.ConditionalExpression:
		each(visit, n.Test, n.Consequent, n.Alternate)
	case *ast.SequenceExpression:
		each(visit, n.Sequence...)
	case *ast.AwaitExpression:
		visit(n.Argument)
	case *ast.YieldExpression:
		each(visit, n.Argument)
	case *ast.OptionalChain:
		visit(n.Expression)
	case *ast.Optional:
		visit(n.Expression)
	case *ast.SpreadElement:
		visit(n.Expression)
	case *ast.TemplateLiteral:
		each(visit, n.Tag)
		each(visit, n.Expressions...)
	case *ast.ArrayLiteral:
		each(visit, n.Value...)
	case *ast.ArrayPattern:
		each(visit, n.Elements...)
		each(visit, n.Rest)
	case *ast.ObjectLiteral:
		each(visit, n.Value...)
	case *ast.ObjectPattern:
		each(visit, n.Properties...)
		each(visit, n.Rest)
	case *ast.PropertyKeyed:
		each(visit, n.Key, n.Value)
	case *ast.PropertyShort:
		visit(&n.Name)
		each(visit, n.Initializer)
	case *ast.Binding:
		visit(n.Target)
		each(visit, n.Initializer)
	default:
		definitionChildren(node, visit)
	}
}

func definitionChildren(node ast.Node, visit func(ast.Node)) {
	switch n := node.(type) {
	case *ast.FunctionLiteral:
		if n.Name != nil {
			visit(n.Name)
		}
		visit(n.ParameterList)
		visit(n.Body)
	case *ast.ArrowFunctionLiteral:
		visit(n.ParameterList)
		visit(n.Body)
	case *ast.ParameterList:
		each(visit, n.List...)
		each(visit, n.Rest)
	case *ast.ExpressionBody:
		visit(n.Expression)
	case *ast.ClassLiteral:
		if n.Name != nil {
			visit(n.Name)
		}
		each(visit, n.SuperClass)
		each(visit, n.Body...)
	case *ast.FieldDefinition:
		each(visit, n.Key, n.Initializer)
	case *ast.MethodDefinition:
		visit(n.Key)
		visit(n.Body)
	case *ast.ClassStaticBlock:
		visit(n.Block)
	case *ast.FunctionDeclaration:
		visit(n.Function)
	case *ast.ClassDeclaration:
		visit(n.Class)
	default:
		statementChildren(node, visit)
	}
}

func statementChildren(node ast.Node, visit func(ast.Node)) {
	switch n := node.(type) {
	case *ast.ExpressionStatement:
		visit(n.Expression)
	case *ast.BlockStatement:
		each(visit, n.List...)
	case *ast.LexicalDeclaration:
		each(visit, n.List...)
	case *ast.VariableStatement:
		each(visit, n.List...)
	case *ast.ReturnStatement:
		each(visit, n.Argument)
	case *ast.ThrowStatement:
		visit(n.Argument)
	case *ast.IfStatement:
		each[ast.Node](visit, n.Test, n.Consequent, n.Alternate)
	case *ast.ForStatement:
		each[ast.Node](visit, n.Initializer, n.Test, n.Update, n.Body)
	case *ast.ForInStatement:
		each[ast.Node](visit, n.Into, n.Source, n.Body)
	case *ast.ForOfStatement:
		each[ast.Node](visit, n.Into, n.Source, n.Body)
	case *ast.ForLoopInitializerExpression:
		visit(n.Expression)
	case *ast.ForLoopInitializerVarDeclList:
		each(visit, n.List...)
	case *ast.ForLoopInitializerLexicalDecl:
		visit(&n.LexicalDeclaration)
	case *ast.ForIntoVar:
		visit(n.Binding)
	case *ast.ForDeclaration:
		visit(n.Target)
	case *ast.ForIntoExpression:
		visit(n.Expression)
	case *ast.WhileStatement:
		each[ast.Node](visit, n.Test, n.Body)
	case *ast.DoWhileStatement:
		each[ast.Node](visit, n.Body, n.Test)
	case *ast.WithStatement:
		each[ast.Node](visit, n.Object, n.Body)
	case *ast.LabelledStatement:
		visit(n.Statement)
	case *ast.SwitchStatement:
		visit(n.Discriminant)
		each(visit, n.Body...)
	case *ast.CaseStatement:
		each(visit, n.Test)
		each(visit, n.Consequent...)
	case *ast.TryStatement:
		visit(n.Body)
		if n.Catch != nil {
			visit(n.Catch)
		}
		if n.Finally != nil {
			visit(n.Finally)
		}
	case *ast.CatchStatement:
		each[ast.Node](visit, n.Parameter, n.Body)
	}
}

func each[N ast.Node](visit func(ast.Node), nodes ...N) {
	for _, n := range nodes {
		if node := ast.Node(n); node != nil {
			visit(node)
		}
	}
}
