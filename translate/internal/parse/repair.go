package parse

import (
	"slices"

	"github.com/dop251/goja/ast"
)

// repair undoes what esbuild changes besides dropping types.
func (p *Program) repair(node ast.Node) {
	switch n := node.(type) {
	case *ast.ClassLiteral:
		n.Body = slices.DeleteFunc(n.Body, p.dropTypedField)
	case *ast.CaseStatement:
		if len(n.Consequent) > 0 {
			n.Consequent = slices.Replace(n.Consequent, 0, 1, p.hoisted(n.Consequent[0])...)
		}
	}
	Children(node, p.repair)
}

// dropTypedField reports an `x: number`, which defines nothing, though esbuild
// prints it like a bare `x`.
func (p *Program) dropTypedField(element ast.ClassElement) bool {
	field, ok := element.(*ast.FieldDefinition)
	if !ok || field.Initializer != nil {
		return false
	}
	if _, private := field.Key.(*ast.PrivateIdentifier); private {
		return false
	}
	tokens := p.typed.tokens
	key := tokenAt(tokens, p.codeOffset(field.Key.Idx0()))
	for field.Computed && key > 0 && tokens[key].text != "[" {
		key--
	}
	after := tokens[key].partner + 1
	if mark := textOf(tokens, after); mark == "?" || mark == "!" {
		after++
	}
	if textOf(tokens, after) != ":" || isParameter(tokens, key) {
		return false
	}
	if p.typed.droppedFields == nil {
		p.typed.droppedFields = map[int]bool{}
	}
	p.typed.droppedFields[int(field.Idx)-1] = true
	return true
}

var parameterModifiers = []string{"public", "private", "protected", "readonly", "override"}

// isParameter tells a parameter property, which does define a field, by what
// precedes its modifiers.
func isParameter(tokens []token, name int) bool {
	for slices.Contains(parameterModifiers, textOf(tokens, name-1)) {
		name--
	}
	return textOf(tokens, name-1) == "(" || textOf(tokens, name-1) == ","
}

// hoisted gives back the function declarations of a case. esbuild prints them
// as one `let f = function () {}` at its start, which other cases cannot use.
func (p *Program) hoisted(first ast.Statement) []ast.Statement {
	let, ok := first.(*ast.LexicalDeclaration)
	if !ok {
		return []ast.Statement{first}
	}
	var declarations []ast.Statement
	for _, binding := range let.List {
		name, named := binding.Target.(*ast.Identifier)
		function, ok := binding.Initializer.(*ast.FunctionLiteral)
		if !ok || !named {
			return []ast.Statement{first}
		}
		tokens := p.typed.tokens
		if before := textOf(tokens, tokenAt(tokens, p.codeOffset(name.Idx))-1); before != "function" && before != "*" {
			return []ast.Statement{first}
		}
		function.Name = name
		declarations = append(declarations, &ast.FunctionDeclaration{Function: function})
	}
	return declarations
}
