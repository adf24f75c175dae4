package lower

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/codemode/codemode/internal/js"
)

// orderOf describes (a, b) => a.x - b.x or a.x.localeCompare(b.x), also with || and more
// after it. It returns nil for any other arrow.
func (l *lowerer) orderOf(arrow *ast.ArrowFunctionLiteral) *js.Order {
	body, isExpression := arrow.Body.(*ast.ExpressionBody)
	params := arrow.ParameterList.List
	if !isExpression || len(params) != 2 || arrow.ParameterList.Rest != nil || params[0].Initializer != nil || params[1].Initializer != nil {
		return nil
	}
	var order js.Order
	first := body.Expression
	for or, ok := first.(*ast.BinaryExpression); ok && or.Operator == token.LOGICAL_OR; or, ok = first.(*ast.BinaryExpression) {
		first = or.Left
		order.BreaksTies = true
	}
	var x, y ast.Expression
	switch n := first.(type) {
	case *ast.BinaryExpression:
		if n.Operator == token.MINUS {
			x, y = n.Left, n.Right
		}
	case *ast.CallExpression:
		if method, ok := n.Callee.(*ast.DotExpression); ok && method.Identifier.Name == "localeCompare" && len(n.ArgumentList) == 1 {
			x, y = method.Left, n.ArgumentList[0]
			order.ByLocale = true
		}
	}
	if x == nil {
		return nil
	}
	for _, order.Descending = range [...]bool{false, true} {
		first, second := params[0].Target, params[1].Target
		if order.Descending {
			first, second = second, first
		}
		path, isFirst := l.pathFrom(first, x)
		otherPath, isSecond := l.pathFrom(second, y)
		if isFirst && isSecond && slices.Equal(path, otherPath) && isArrayPattern(first) == isArrayPattern(second) {
			order.Path = path
			order.Iterates = isArrayPattern(first)
			return &order
		}
	}
	return nil
}

func isArrayPattern(parameter ast.Expression) bool {
	_, ok := parameter.(*ast.ArrayPattern)
	return ok
}

// pathFrom returns the keys that lead from the parameter's argument to e. The parameter
// is a name, or a pattern such as [, count] or [name, count].
func (l *lowerer) pathFrom(parameter, e ast.Expression) (path []js.Key, ok bool) {
	name, path := l.pathOf(e)
	if name == nil {
		return nil, false
	}
	if pattern, ok := parameter.(*ast.ArrayPattern); ok && hasOnlyNames(pattern) {
		i := slices.IndexFunc(pattern.Elements, func(element ast.Expression) bool { return isIdentifier(element, name.Name) })
		return slices.Insert(path, 0, js.IndexKey(i)), i >= 0
	}
	return path, isIdentifier(parameter, name.Name)
}

// longestPath keeps the work of a comparison small.
const longestPath = 4

// pathOf takes apart a name and its properties, such as a.sizes[0]. It returns nil
// for anything else.
func (l *lowerer) pathOf(e ast.Expression) (name *ast.Identifier, path []js.Key) {
	for len(path) <= longestPath {
		if id, ok := e.(*ast.Identifier); ok {
			slices.Reverse(path)
			return id, path
		}
		key, known := knownKey(e)
		if bracket, ok := e.(*ast.BracketExpression); ok {
			if number, ok := bracket.Member.(*ast.NumberLiteral); ok {
				key, known = l.literalKey(number), true
			}
		}
		if !known {
			break
		}
		path = append(path, key)
		e, _ = parts(e)
	}
	return nil, nil
}
