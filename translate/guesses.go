package translate

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"github.com/codemode/codemode/translate/internal/parse"
)

// The runtime sees that a key was missing, or that a text was added. This file asks the
// program's text whether that was meant.

// find returns the first node that is wanted, in the order of the text, after all that are around it.
func (p *Program) find(wanted func(ast.Node) bool) (path []ast.Node) {
	found := false
	var visit func(ast.Node)
	visit = func(node ast.Node) {
		if found {
			return
		}
		path = append(path, node)
		found = wanted(node)
		parse.Children(node, visit)
		if !found {
			path = path[:len(path)-1]
		}
	}
	for _, statement := range p.parsed.Body {
		visit(statement)
	}
	return path
}

func keyOf(node ast.Node) string {
	e, _ := node.(ast.Expression)
	_, key := memberOf(e)
	return key
}

// AllowsForMiss reports whether the program allows for the key that it read at the offset to be
// missing: it sets that key itself, or has a fallback that reads no key which isUnknown.
//
//	row.status ?? row.state    data.items || data    row.a ? row.a : row.b    if (!r.data) return r.output
func (p *Program) AllowsForMiss(offset int, key string, isUnknown func(key string) bool) bool {
	isSet := p.find(func(node ast.Node) bool {
		assignment, ok := node.(*ast.AssignExpression)
		return ok && keyOf(assignment.Left) == key
	})
	if len(isSet) > 0 {
		return true
	}
	path := p.find(func(node ast.Node) bool { return keyOf(node) == key && keyIsAt(node, file.Idx(offset)) })
	const mostLevels = 16
	for i := len(path) - 2; i >= max(len(path)-mostLevels, 0); i-- {
		var choices []ast.Expression
		switch n := path[i].(type) {
		case *ast.DotExpression, *ast.BracketExpression, *ast.Optional, *ast.OptionalChain, *ast.UnaryExpression, *ast.CallExpression:
		case *ast.BinaryExpression:
			if n.Operator == token.COALESCE || n.Operator == token.LOGICAL_OR {
				choices = []ast.Expression{n.Left, n.Right}
			}
		case *ast.ConditionalExpression:
			if path[i+1] == ast.Node(n.Test) && (reads(n.Consequent, key) || reads(n.Alternate, key)) {
				choices = []ast.Expression{n.Consequent, n.Alternate}
			}
		case *ast.IfStatement:
			readsTextInstead := key == "data" && reads(n.Consequent, "output")
			return path[i+1] == ast.Node(n.Test) && (readsTextInstead || n.Alternate != nil && reads(n.Consequent, key))
		default:
			return false
		}
		owner, _ := memberOf(path[len(path)-1].(ast.Expression))
		if slices.ContainsFunc(choices, func(choice ast.Expression) bool { return isFallback(choice, owner, isUnknown) }) {
			return true
		}
	}
	return false
}

// keyIsAt reports whether the offset is that of the key in a property access.
func keyIsAt(member ast.Node, at file.Idx) bool {
	switch n := member.(type) {
	case *ast.DotExpression:
		return at == n.Identifier.Idx
	case *ast.BracketExpression:
		return n.LeftBracket <= at && at <= n.RightBracket
	}
	return false
}

// holds reports whether a node, or one within it, is wanted.
func holds(node ast.Node, wanted func(ast.Node) bool) bool {
	found := wanted(node)
	parse.Children(node, func(child ast.Node) { found = found || holds(child, wanted) })
	return found
}

func reads(node ast.Node, key string) bool {
	return holds(node, func(n ast.Node) bool { return keyOf(n) == key })
}

// isFallback reports whether a choice looks for the data elsewhere, and may have found it. A constant does not.
func isFallback(choice, owner ast.Expression, isUnknown func(key string) bool) bool {
	switch n := choice.(type) {
	case *ast.Identifier:
		name, isName := owner.(*ast.Identifier)
		return !isName && n.Name != "undefined" || isName && name.Name == n.Name
	case *ast.BinaryExpression:
		isChoice := n.Operator == token.COALESCE || n.Operator == token.LOGICAL_OR
		return isChoice && (isFallback(n.Left, owner, isUnknown) || isFallback(n.Right, owner, isUnknown))
	case *ast.ConditionalExpression:
		return isFallback(n.Consequent, owner, isUnknown) || isFallback(n.Alternate, owner, isUnknown)
	case *ast.DotExpression, *ast.BracketExpression, *ast.OptionalChain, *ast.CallExpression:
		return !holds(choice, func(node ast.Node) bool { return keyOf(node) != "" && isUnknown(keyOf(node)) })
	}
	return false
}

// JoinsText reports whether the + or += at the offset is written as a joining of texts:
// an operand is plainly one, or is a variable that starts as one.
func (p *Program) JoinsText(offset int) bool {
	at := file.Idx(offset)
	var operands []ast.Expression
	p.find(func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.BinaryExpression:
			if n.Operator == token.PLUS && n.Right.Idx0() == at {
				operands = []ast.Expression{n.Left, n.Right}
			}
		case *ast.AssignExpression:
			if n.Operator == token.PLUS && (n.Left.Idx0() == at || keyIsAt(n.Left, at)) {
				operands = []ast.Expression{n.Left, n.Right}
			}
		}
		return operands != nil
	})
	return slices.ContainsFunc(operands, func(operand ast.Expression) bool { return isText(operand) || p.startsAsText(operand) })
}

var textMakers = []string{"toString", "toFixed", "padStart", "padEnd", "repeat", "join"}

func isText(e ast.Expression) bool {
	switch n := e.(type) {
	case *ast.StringLiteral, *ast.TemplateLiteral:
		return true
	case *ast.BinaryExpression:
		return n.Operator == token.PLUS && (isText(n.Left) || isText(n.Right))
	case *ast.ConditionalExpression:
		return isText(n.Consequent) || isText(n.Alternate)
	case *ast.CallExpression:
		name, isName := n.Callee.(*ast.Identifier)
		return isName && name.Name == "String" || slices.Contains(textMakers, keyOf(n.Callee))
	}
	return false
}

func (p *Program) startsAsText(e ast.Expression) bool {
	id, ok := e.(*ast.Identifier)
	if !ok || p.info.At(id.Idx) == nil {
		return false
	}
	declared := ast.Node(p.info.At(id.Idx).Declared)
	return len(p.find(func(node ast.Node) bool {
		binding, ok := node.(*ast.Binding)
		return ok && ast.Node(binding.Target) == declared && isText(binding.Initializer)
	})) > 0
}
