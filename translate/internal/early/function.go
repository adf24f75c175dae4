package early

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/unistring"
)

// function checks anything with a `this` of its own. The context says what it
// may do with super.
func (c *checker) function(n *ast.FunctionLiteral, inner context) {
	outer := c.context
	c.context = inner
	if n.Name != nil {
		c.target(n.Name, declaring)
	}
	c.awaitReserved = n.Async
	c.parameters(n.ParameterList, n.Body)
	c.await, c.yield, c.returns = n.Async, n.Generator, true
	c.node(n.Body)
	c.context = outer
}

func (c *checker) arrow(n *ast.ArrowFunctionLiteral) {
	outer := c.context
	c.await, c.yield, c.loopLabels = false, false, nil
	c.awaitReserved = c.awaitReserved || n.Async
	block, _ := n.Body.(*ast.BlockStatement)
	c.parameters(n.ParameterList, block)
	c.await, c.awaitReserved, c.returns = n.Async, n.Async, true
	if block != nil {
		c.node(block)
	} else {
		c.nested(n.Body)
	}
	c.context = outer
}

func (c *checker) parameters(list *ast.ParameterList, body *ast.BlockStatement) {
	simple := list.Rest == nil
	for _, parameter := range list.List {
		_, named := parameter.Target.(*ast.Identifier)
		simple = simple && named && parameter.Initializer == nil
		c.binding(parameter)
	}
	c.target(list.Rest, declaring)
	if simple || body == nil {
		return
	}
	for _, statement := range body.List {
		expression, ok := statement.(*ast.ExpressionStatement)
		if !ok {
			return
		}
		directive, ok := expression.Expression.(*ast.StringLiteral)
		if !ok {
			return
		}
		if directive.Literal[1:len(directive.Literal)-1] == "use strict" {
			c.fail(directive.Idx, `"use strict" is not allowed in a function with default, rest or destructured parameters`).
				cure("Remove it: the whole program is strict.")
		}
	}
}

func (c *checker) class(n *ast.ClassLiteral) {
	if n.Name != nil {
		c.target(n.Name, declaring)
	}
	if n.SuperClass != nil {
		c.nested(n.SuperClass)
	}
	c.classes = append(c.classes, c.privateNamesOf(n))
	hasConstructor := false
	for _, element := range n.Body {
		switch e := element.(type) {
		case *ast.MethodDefinition:
			c.key(e.Key, e.Computed)
			constructs := !e.Static && isNamed(e.Key, e.Computed, "constructor")
			if constructs && hasConstructor {
				c.fail(e.Idx, "A class can have only one constructor")
			}
			hasConstructor = hasConstructor || constructs
			c.function(e.Body, context{superProperty: true, superCall: constructs && n.SuperClass != nil})
		case *ast.FieldDefinition:
			c.key(e.Key, e.Computed)
			if list, ok := e.Initializer.(*ast.SequenceExpression); ok && !c.program.Parenthesized(list, e.Idx) {
				c.fail(list.Sequence[1].Idx0(), "A comma cannot separate the fields of a class").cure("Use a semicolon.")
			}
			if e.Initializer != nil {
				c.initializer(e.Initializer)
			}
		case *ast.ClassStaticBlock:
			c.initializer(e.Block)
		}
	}
	c.classes = c.classes[:len(c.classes)-1]
}

func (c *checker) key(key ast.Expression, computed bool) {
	if _, private := key.(*ast.PrivateIdentifier); computed || !private {
		c.node(key)
	}
}

func (c *checker) initializer(node ast.Node) {
	outer := c.context
	c.context = context{superProperty: true, noArguments: true, awaitReserved: true}
	c.node(node)
	c.context = outer
}

// privateNames holds how each private name of one class is declared.
type privateNames map[unistring.String]privateName

type privateName struct {
	kind   ast.PropertyKind
	static bool
}

// completes reports whether the two are a getter and its setter.
func (a privateName) completes(b privateName) bool {
	return a.static == b.static &&
		(a.kind == ast.PropertyKindGet && b.kind == ast.PropertyKindSet || a.kind == ast.PropertyKindSet && b.kind == ast.PropertyKindGet)
}

func (c *checker) privateNamesOf(n *ast.ClassLiteral) privateNames {
	names := privateNames{}
	for _, element := range n.Body {
		var key ast.Expression
		var declared privateName
		switch e := element.(type) {
		case *ast.MethodDefinition:
			key, declared = e.Key, privateName{e.Kind, e.Static}
		case *ast.FieldDefinition:
			key, declared = e.Key, privateName{ast.PropertyKindValue, e.Static}
		}
		id, private := key.(*ast.PrivateIdentifier)
		if !private {
			continue
		}
		if id.Name == "constructor" {
			c.fail(id.Idx, "A private member cannot be named #constructor")
		}
		if earlier, repeated := names[id.Name]; repeated {
			if !declared.completes(earlier) {
				c.fail(id.Idx, "The private name #%s is declared twice", c.program.Name(&id.Identifier))
			}
			declared.kind = ast.PropertyKindValue
		}
		names[id.Name] = declared
	}
	return names
}

func (c *checker) privateUse(id *ast.PrivateIdentifier) {
	if !slices.ContainsFunc(c.classes, func(names privateNames) bool { return names[id.Name].kind != "" }) {
		c.fail(id.Idx, "The private name #%s is not declared in a class around it", c.program.Name(&id.Identifier)).
			cure("Declare it in the body of the class, and use it only there.")
	}
}
