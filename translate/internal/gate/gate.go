// Package gate refuses what the text of a program shows to be outside the
// confined dialect, and says what to write instead. What only a run can show,
// such as a computed key, is refused by the runtime.
package gate

import (
	"math/big"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/unistring"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/regex"
	"github.com/codemode/codemode/translate/internal/parse"
)

// The tables give each refused name its cure.
var (
	refusedProperties = map[unistring.String]string{
		"constructor": "Test a type with instanceof, Array.isArray or typeof; an error's type is its name.",
		"prototype": "Call the method on the value itself, and write a class for shared methods. " +
			"For hasOwnProperty.call(o, key) write Object.hasOwn(o, key).",
		"__proto__": "Write a class with extends, or copy properties with {...base}.",
	}
	refusedObjectFunctions = map[unistring.String]string{
		"getPrototypeOf":            "Test a type with instanceof, Array.isArray or typeof.",
		"setPrototypeOf":            "Write a class with extends.",
		"defineProperty":            "Assign the property, or write a getter in a literal or a class.",
		"defineProperties":          "Use Object.assign, or write getters in a literal or a class.",
		"getOwnPropertyDescriptor":  "Use Object.hasOwn(o, key) and o[key].",
		"getOwnPropertyDescriptors": "Use Object.entries(o), or copy with {...o}.",
	}
	refusedParents = map[unistring.String]bool{
		"Object": true, "Array": true, "String": true, "Number": true, "Boolean": true, "Map": true, "Set": true,
		"Date": true, "RegExp": true, "Promise": true, "URL": true, "URLSearchParams": true,
	}
)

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
		g.refuse(n.Idx, "new.target", "Test this with instanceof, or pass the name to the constructor.")
	case *ast.TemplateLiteral:
		if n.Tag != nil {
			g.refuse(n.OpenQuote, "A tagged template", `Call the function with a plain template; for String.raw, double each backslash.`)
		}
	case *ast.NumberLiteral:
		if _, ok := n.Value.(*big.Int); ok {
			g.refuse(n.Idx, "A BigInt literal", "Use a number, which is exact up to 2**53, or keep the digits in a string.")
		}
	case *ast.ClassLiteral:
		if parent, ok := n.SuperClass.(*ast.Identifier); ok && refusedParents[parent.Name] && !g.declares(parent.Name) {
			g.refuse(parent.Idx, "extends "+parent.Name.String(),
				"Keep the "+parent.Name.String()+" in a field. A class can extend only another of the program, or an Error type.")
		}
	case *ast.RegExpLiteral:
		if g.refusal = regex.Unsafe(n.Pattern, n.Flags); g.refusal != nil {
			g.refusal.Line, g.refusal.Column = g.program.Position(n.Idx)
		}
	}
	parse.Children(node, g.visit)
}

func (g *gate) member(object ast.Expression, name unistring.String, at file.Idx) {
	if cure, refused := refusedProperties[name]; refused {
		g.refuse(at, "The property "+name.String(), cure)
	} else if cure, refused := refusedObjectFunctions[name]; refused && g.isGlobalObject(object) {
		g.refuse(at, "Object."+name.String(), cure)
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
			g.refuse(callee.Identifier.Idx, "Object.create with anything but null", refusedProperties["__proto__"])
		}
	}
}

func (g *gate) refuse(at file.Idx, what, cure string) {
	if g.refusal == nil {
		g.refusal = g.program.ErrorAt(at, diag.UnsupportedSyntax, "%s is not supported in the confined dialect", what).WithHint(cure)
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
