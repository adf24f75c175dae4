// Package gate refuses what the text of a program shows to be outside the
// confined dialect, by package dialect's table. What only a run can show,
// such as a computed key, is refused by the runtime.
package gate

import (
	"math/big"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/unistring"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/dialect"
	"github.com/codemode/codemode/internal/regex"
	"github.com/codemode/codemode/translate/internal/parse"
)

// builtInParents are the classes that the text can show to be built in. The run
// refuses any other.
var builtInParents = map[unistring.String]bool{
	"Object": true, "Array": true, "String": true, "Number": true, "Boolean": true, "Map": true, "Set": true,
	"Date": true, "RegExp": true, "Promise": true, "URL": true, "URLSearchParams": true,
}

// Check returns the first refusal, or nil. The program must have passed
// package early.
func Check(p *parse.Program) *diag.Error {
	g := &gate{program: p}
	g.visit = g.node
	for _, statement := range p.Body {
		g.node(statement)
	}
	return g.refusal
}

type gate struct {
	program  *parse.Program
	visit    func(ast.Node) // g.node, bound once
	refusal  *diag.Error
	declared map[unistring.String]bool
}

func (g *gate) node(node ast.Node) {
	if g.refusal != nil {
		return
	}
	switch n := node.(type) {
	case *ast.DotExpression:
		g.member(n.Left, n.Identifier.Name, n.Identifier.Idx)
	case *ast.BracketExpression:
		g.member(n.Left, spelling(n.Member), n.LeftBracket)
	case *ast.ObjectPattern:
		g.pattern(n, nil)
	case *ast.Binding:
		g.pattern(n.Target, n.Initializer)
	case *ast.AssignExpression:
		g.pattern(n.Left, n.Right)
	case *ast.ObjectLiteral:
		for _, property := range n.Value {
			if p, ok := property.(*ast.PropertyKeyed); ok && p.Kind == ast.PropertyKindValue && !p.Computed && spelling(p.Key) == "__proto__" {
				g.member(nil, "__proto__", p.Key.Idx0())
			}
		}
	case *ast.CallExpression:
		g.create(n)
	case *ast.MetaProperty:
		g.refuse(n.Idx, dialect.NewTarget.Failure())
	case *ast.TemplateLiteral:
		if n.Tag != nil {
			g.refuse(n.OpenQuote, dialect.TaggedTemplate.Failure())
		}
	case *ast.NumberLiteral:
		if _, ok := n.Value.(*big.Int); ok {
			g.refuse(n.Idx, dialect.BigIntLiteral.Failure())
		}
	case *ast.ClassLiteral:
		if parent, ok := n.SuperClass.(*ast.Identifier); ok && builtInParents[parent.Name] && !g.declares(parent.Name) {
			g.refuse(parent.Idx, dialect.BuiltInParent.FailureOf("extends "+parent.Name.String()))
		}
	case *ast.RegExpLiteral:
		if unsafe := regex.Unsafe(n.Pattern, n.Flags); unsafe != nil {
			g.refuse(n.Idx, unsafe)
		}
	}
	parse.Children(node, g.visit)
}

func (g *gate) member(object ast.Expression, name unistring.String, at file.Idx) {
	if refusal := dialect.Properties.Find(string(name)); refusal != nil {
		g.refuse(at, refusal.Failure())
	} else if refusal := dialect.ObjectFunctions.Find(string(name)); refusal != nil && g.isGlobalObject(object) {
		g.refuse(at, refusal.Failure())
	}
}

// pattern checks the keys that a target takes from an object, which is nil if
// the text does not show it.
func (g *gate) pattern(target ast.Node, object ast.Expression) {
	pattern, ok := target.(*ast.ObjectPattern)
	if !ok {
		return
	}
	for _, property := range pattern.Properties {
		switch p := property.(type) {
		case *ast.PropertyShort:
			g.member(object, p.Name.Name, p.Name.Idx)
		case *ast.PropertyKeyed:
			g.member(object, spelling(p.Key), p.Key.Idx0())
		}
	}
}

// create refuses Object.create where its argument plainly is not null.
func (g *gate) create(call *ast.CallExpression) {
	callee, ok := call.Callee.(*ast.DotExpression)
	if !ok || callee.Identifier.Name != "create" || len(call.ArgumentList) == 0 {
		return
	}
	switch call.ArgumentList[0].(type) {
	case *ast.ObjectLiteral, *ast.ArrayLiteral, *ast.NewExpression, *ast.FunctionLiteral, *ast.ArrowFunctionLiteral, *ast.ClassLiteral:
		if g.isGlobalObject(callee.Left) {
			g.refuse(callee.Identifier.Idx, dialect.CreateWithPrototype.Failure())
		}
	}
}

func (g *gate) refuse(at file.Idx, why *diag.Error) {
	if g.refusal == nil {
		g.refusal = why
		why.Line, why.Column = g.program.Position(at)
	}
}

func (g *gate) isGlobalObject(e ast.Expression) bool {
	id, ok := e.(*ast.Identifier)
	return ok && id.Name == "Object" && !g.declares(id.Name)
}

// spelling returns the key that a literal spells out, or "".
func spelling(key ast.Expression) unistring.String {
	switch n := key.(type) {
	case *ast.StringLiteral:
		return n.Value
	case *ast.TemplateLiteral:
		if n.Tag == nil && len(n.Elements) == 1 {
			return n.Elements[0].Parsed
		}
	}
	return ""
}
