package lower

import (
	"slices"

	"go.starlark.net/syntax"
)

// This file spares a coroutine most of its dispatches, by writing a state's code in
// place of a jump to it. A state with only one way in is moved there. A small one
// is copied, if it starts a loop's turn, is also resumed at, or only returns. So the
// turn of a loop mostly comes back to its own state, which then needs no dispatch either:
//
//	for (; a; b()) if (c) yield;    while 1:
//	                                    if not a: frame.state = 2; break
//	                                    if not c: b…; continue
//	                                    return yield_then_4[undefined]

// These keep the code, and the work of making it, linear in the source.
const (
	smallState   = 60 // nodes
	mostCopies   = 3  // for one jump, with those that the copies bring
	deepestMoved = 16 // ifs around a moved state
)

// A layout knows the ways into each state of one coroutine.
type layout struct {
	*lowerer
	ways    []int // the jumps to each state
	resumed []bool
	// past has, for each state, the first from there on that has any code.
	past map[state]state
}

func (l *lowerer) newLayout() *layout {
	y := &layout{lowerer: l, ways: make([]int, len(l.states)), resumed: make([]bool, len(l.states)), past: map[state]state{}}
	y.resumed[0] = true
	for _, code := range l.states {
		for _, s := range code.resumes {
			y.resumed[s] = true
		}
	}
	for s, code := range l.states {
		y.countJumps(code.statements)
		if code.then != 0 && (len(code.statements) > 0 || y.resumed[s]) {
			y.ways[y.skipEmpty(code.then)]++
		}
	}
	return y
}

func (y *layout) countJumps(statements []syntax.Stmt) {
	for _, statement := range statements {
		if n, ok := statement.(*syntax.IfStmt); ok {
			y.countJumps(n.True)
			y.countJumps(n.False)
		} else if to, ok := y.jumps[statement]; ok {
			y.ways[y.skipEmpty(to)]++
		}
	}
}

// skipEmpty ends, as the head of every loop has at least its charge.
func (y *layout) skipEmpty(s state) state {
	code := y.states[s]
	if len(code.statements) > 0 || code.then == 0 {
		return s
	}
	if y.past[s] == 0 {
		y.past[s] = y.skipEmpty(code.then)
	}
	return y.past[s]
}

// A place is where a state's code is being written.
type place struct {
	depth int
	// copies is how many more may be made. It is nil in code that is written only
	// once, which alone may have a state moved into it.
	copies *int
}

// placeOf returns the place of a state's own leaf.
func (y *layout) placeOf(s state) place {
	if y.mayCopy(s) {
		return place{copies: new(mostCopies)}
	}
	return place{}
}

func (y *layout) mayCopy(s state) bool {
	code := y.states[s]
	var ends bool
	if len(code.statements) == 1 {
		_, ends = code.statements[0].(*syntax.ReturnStmt)
	}
	return (code.startsTurn || ends || y.ways[s] == 1 && y.resumed[s]) && isSmall(code.statements)
}

// inPlace reports whether the state is written in place of a jump at from, and as what place.
func (y *layout) inPlace(s state, from place) (place, bool) {
	switch {
	case y.options.Plain:
		return from, false
	case y.mayCopy(s):
		if from.copies == nil {
			from.copies = new(mostCopies)
		}
		*from.copies--
		return from, *from.copies >= 0
	}
	return from, y.ways[s] == 1 && !y.resumed[s] && from.copies == nil && from.depth < deepestMoved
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
