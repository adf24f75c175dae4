package lower

import (
	"maps"
	"slices"

	"go.starlark.net/syntax"
)

// A state of at most smallState nodes is written into one that runs into it, if
// that is the only one or if it starts a loop's turn; up to mostRepeats in a row.
// So a turn seldom needs a second dispatch.
const (
	smallState  = 60
	mostRepeats = 3
)

// dispatchCost is about the operations that it takes to find a state.
const dispatchCost = 4

// dispatch returns the coroutine's body: a tree of ifs with a state at each
// leaf, in a loop if one state goes to another.
func (l *lowerer) dispatch() []syntax.Stmt {
	bodies, loops := map[state][]syntax.Stmt{}, false
	for reached := []state{0}; len(reached) > 0; {
		s := reached[0]
		reached = reached[1:]
		if bodies[s] == nil {
			code := l.joined(*l.states[s])
			bodies[s], loops = code.statements, loops || len(code.jumps) > 0
			reached = append(append(reached, code.resumes...), code.jumps...)
		}
	}
	var tree func(states []state) []syntax.Stmt
	tree = func(states []state) []syntax.Stmt {
		if len(states) == 1 {
			return bodies[states[0]]
		}
		middle := len(states) / 2
		before := l.binary(l.local("state", fixed), syntax.LT, l.integer(int(states[middle])), nowhere)
		return []syntax.Stmt{ifStatement(before, tree(states[:middle]), tree(states[middle:]))}
	}
	body := tree(slices.Sorted(maps.Keys(bodies)))
	if loops {
		return []syntax.Stmt{whileStatement(l.integer(1), body)}
	}
	return body
}

// joined returns a state's code with its end written out.
func (l *lowerer) joined(code stateCode) stateCode {
	for repeats := 0; code.then != 0; repeats++ {
		next := *l.states[code.then]
		if repeats == mostRepeats || next.ways > 1 && !next.startsTurn || !isSmall(next.statements) {
			next = stateCode{statements: l.jumpTo(code.then), jumps: []state{code.then}}
		}
		code = stateCode{
			statements: slices.Concat(code.statements, next.statements), then: next.then,
			resumes: slices.Concat(code.resumes, next.resumes), jumps: slices.Concat(code.jumps, next.jumps),
		}
	}
	return code
}

// isSmall reports whether the statements may stand in a tree twice. Those that
// define a function may not, as Starlark's resolver writes to a definition.
func isSmall(statements []syntax.Stmt) bool {
	nodes := 0
	count := func(node syntax.Node) bool {
		switch node.(type) {
		case nil:
		case *syntax.DefStmt, *syntax.LambdaExpr:
			nodes = smallState + 1
		default:
			nodes++
		}
		return nodes <= smallState
	}
	return !slices.ContainsFunc(statements, func(statement syntax.Stmt) bool {
		syntax.Walk(statement, count)
		return nodes > smallState
	})
}
