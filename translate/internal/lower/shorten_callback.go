package lower

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/unistring"
	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/rt"
)

// A callback is an arrow that is the first argument of a method, or the second of Array.from.
// The method's name only suggests how it will be called: the function works for any caller.
type callback struct {
	arrow  *ast.ArrowFunctionLiteral
	method js.Key
	call   file.Idx
	// hasDefs says that it holds a function or a try block.
	hasDefs bool
}

// noteCallback is called before argument i of a call is lowered.
func (l *lowerer) noteCallback(n *ast.CallExpression, i int) {
	l.callback = callback{}
	arrow, isArrow := n.ArgumentList[i].(*ast.ArrowFunctionLiteral)
	if !isArrow || arrow.Async || l.options.Plain {
		return
	}
	object, _ := parts(n.Callee)
	method, _ := knownKey(n.Callee)
	isCallback := i == 0
	switch method {
	case "from":
		isCallback = i == 1 && isIdentifier(object, "Array")
	case "map", "filter", "flatMap":
		isCallback = i == 0 && !l.looksLazy(object)
	}
	if isCallback {
		l.callback = callback{arrow: arrow, method: method, call: n.LeftParenthesis}
	}
}

func isIdentifier(e ast.Expression, name unistring.String) bool {
	id, ok := e.(*ast.Identifier)
	return ok && id.Name == name
}

// looksLazy guesses whether e is an iterator, whose helpers make one call at a time.
func (l *lowerer) looksLazy(e ast.Expression) bool {
	const longestChain = 8
	for range longestChain {
		call, ok := e.(*ast.CallExpression)
		if !ok {
			break
		}
		if id, ok := call.Callee.(*ast.Identifier); ok {
			return l.info.At(id.Idx) != nil && l.info.At(id.Idx).IsGenerator
		}
		e, _ = parts(call.Callee)
		switch method, _ := knownKey(call.Callee); method {
		case "keys", "values", "entries":
			return len(call.ArgumentList) == 0
		case "matchAll", "take", "drop":
			return true
		case "from":
			return isIdentifier(e, "Iterator")
		case "map", "filter", "flatMap":
		default:
			return false
		}
	}
	return false
}

// shortenCallback returns the parameters and the body of the def for a callback.
func (l *lowerer) shortenCallback(c callback, code *js.Code, params []syntax.Expr, body []syntax.Stmt) ([]syntax.Expr, []syntax.Stmt) {
	way := loopFor(c.method)
	if c.method == "sort" || c.method == "toSorted" {
		code.Order = l.orderOf(c.arrow)
	}
	if way == js.NoLoop || c.hasDefs || code.Variadic || code.Params == 0 || code.Params > len(js.TurnArguments) || returnsFromLoop(body, false) {
		return params, body
	}
	if way == js.AnswersLast && code.Params < 2 || way == js.AnswersTrue && !l.answerOnlyTrue(body, c.call) {
		way = js.AnswersEach
	}
	code.Loop = way
	return []syntax.Expr{ident(turns)}, l.loopOverTurns(way, params[1:], body, c.call)
}

func loopFor(method js.Key) js.Loop {
	switch method {
	case "map", "forEach", "flatMap", "every", "from":
		return js.AnswersEach
	case "filter", "some", "find", "findIndex", "findLast", "findLastIndex":
		return js.AnswersTrue
	case "reduce", "reduceRight":
		return js.AnswersLast
	}
	return js.NoLoop
}

// turns is the one parameter of a def that loops: see [js.Turns].
const turns = "_turns"

func turnsField(name string, at file.Idx) expr {
	return attr(expr{node: ident(turns)}, ident(name), at)
}

// loopOverTurns makes a loop of a function's body. The function must make no
// closure, since all turns of a loop share their variables. What the method does
// between two turns has the place of its call.
func (l *lowerer) loopOverTurns(way js.Loop, params []syntax.Expr, body []syntax.Stmt, call file.Idx) []syntax.Stmt {
	receive := func(i int) syntax.Stmt {
		return l.assignment(expr{node: params[i]}, turnsField(js.TurnArguments[i], nowhere))
	}
	answer, variable := turnsField("answer", call), 0
	result := answer
	if way == js.AnswersLast {
		result, variable = expr{node: params[0]}, 1
	}
	var turn []syntax.Stmt
	for i := variable + 1; i < len(params); i++ {
		turn = append(turn, receive(i))
	}
	turn = append(turn, l.assignInstead(result, body, true)...)
	loop := &syntax.ForStmt{For: position(call), Vars: params[variable], X: ident(turns), Body: turn}
	if way == js.AnswersLast {
		return []syntax.Stmt{receive(0), loop, l.assignment(answer, result)}
	}
	return []syntax.Stmt{loop}
}

// assignInstead replaces each return. IsLast says that nothing follows the statements.
func (l *lowerer) assignInstead(result expr, statements []syntax.Stmt, isLast bool) []syntax.Stmt {
	for i, statement := range statements {
		switch n := statement.(type) {
		case *syntax.IfStmt:
			ends := isLast && i == len(statements)-1
			n.True, n.False = l.assignInstead(result, n.True, ends), l.assignInstead(result, n.False, ends)
		case *syntax.ReturnStmt:
			statements = append(statements[:i:i], l.inPlaceOf(n, l.assignment(result, expr{node: n.Result})))
			if !isLast {
				statements = append(statements, branchStatement(syntax.CONTINUE))
			}
			return statements
		}
	}
	return statements
}

// inPlaceOf gives a new statement the origin of the old.
func (l *lowerer) inPlaceOf(old, made syntax.Stmt) syntax.Stmt {
	if l.Origins != nil {
		l.Origins[made] = l.Origins[old]
	}
	return made
}

// answerOnlyTrue changes the last statement, if that returns a boolean:
//
//	return true if a < b else false    if a < b: _turns.answer = true
func (l *lowerer) answerOnlyTrue(body []syntax.Stmt, call file.Idx) bool {
	last, ok := body[len(body)-1].(*syntax.ReturnStmt)
	if !ok {
		return false
	}
	test := l.testOf(last.Result)
	if test != nil {
		answer := l.assignment(turnsField("answer", call), l.boolean(true))
		body[len(body)-1] = l.inPlaceOf(last, ifStatement(expr{node: test}, []syntax.Stmt{answer}, nil))
	}
	return test != nil
}

// testOf returns the condition that x makes a boolean of, or nil if x may be no boolean.
func (l *lowerer) testOf(x syntax.Expr) syntax.Expr {
	switch n := x.(type) {
	case *syntax.CondExpr:
		if n.True == l.shared[rt.True] && n.False == l.shared[rt.False] {
			return n.Cond
		}
	case *syntax.BinaryExpr:
		if n.Op != syntax.AND && n.Op != syntax.OR {
			return nil
		}
		left, right := l.testOf(n.X), l.testOf(n.Y)
		if n.Op == syntax.AND && l.isCharge(n.X) {
			left = n.X
		}
		if left != nil && right != nil {
			return l.binary(expr{node: left}, n.Op, expr{node: right}, nowhere).node
		}
	}
	return nil
}

func returnsFromLoop(statements []syntax.Stmt, inLoop bool) bool {
	return slices.ContainsFunc(statements, func(statement syntax.Stmt) bool {
		switch n := statement.(type) {
		case *syntax.IfStmt:
			return returnsFromLoop(n.True, inLoop) || returnsFromLoop(n.False, inLoop)
		case *syntax.WhileStmt:
			return returnsFromLoop(n.Body, true)
		case *syntax.ForStmt:
			return returnsFromLoop(n.Body, true)
		case *syntax.ReturnStmt:
			return inLoop
		}
		return false
	})
}
