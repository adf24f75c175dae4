package lower

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/rt"
)

// A state is a place at which a coroutine's def can be entered; 0 is its start.
type state int

// coroutine is the part of a function that only one with cuts needs. Each cut
// returns from the def, and the runtime calls it again with the next state:
//
//	async (a) => 1 + await a    def anonymous_def(frame, state, sent):
//	                                if state < 1:
//	                                    frame.next = 1
//	                                    return awaiting[frame[1]]
//	                                else:
//	                                    return n_1 + sent
type coroutine struct {
	states    []*[]syntax.Stmt // from 1
	handler   state            // of the innermost try that spans a cut, or 0
	mostSlots int              // that temporaries take at once
	jumps     bool             // one state goes to another
}

func (l *lowerer) slot(i int, kind exprKind) expr {
	return expr{index(l.local("frame", fixed), integer(i), nowhere).node, kind}
}

// sent is what the coroutine has been resumed with.
func (l *lowerer) sent() expr { return l.local("sent", repeatable) }

func (l *lowerer) setState(which *syntax.Ident, s state) {
	l.assign(attr(l.local("frame", fixed), which, nowhere), integer(int(s)))
}

func (l *lowerer) newState() state {
	l.states = append(l.states, new([]syntax.Stmt))
	return state(len(l.states))
}

// begin goes on in a state. The one before has ended in a jump.
func (l *lowerer) begin(s state) { l.out = l.states[s-1] }

func (l *lowerer) goTo(s state) {
	if l.save(); !endsInJump(*l.out) {
		l.jumps = true
		l.assign(l.local("state", fixed), integer(int(s)))
		l.emit(branchStatement(syntax.CONTINUE))
	}
}

func (l *lowerer) goToIf(test expr, s state) { l.branch(test, false, func() { l.goTo(s) }, nil) }

func (l *lowerer) fallInto(s state) {
	l.goTo(s)
	l.begin(s)
}

// suspend cuts the function, and returns what it is resumed with.
func (l *lowerer) suspend(why *rt.Operation, value expr, at file.Idx) expr {
	next := l.newState()
	l.save()
	l.setState(nextState, next)
	// A generator's return method has to run the finally blocks around a yield.
	var returning state
	if why != rt.Await && slices.ContainsFunc(l.controls, func(c *control) bool { return c.form == statesWithFinally }) {
		returning = l.newState()
		l.setState(exitState, returning)
	}
	l.emit(returnStatement(l.apply(why, value, at)))
	if returning != 0 {
		l.begin(returning)
		l.jump(exit{}, l.sent())
	}
	l.begin(next)
	return l.sent()
}

// await cuts a function. The program's top level blocks instead: block[v].
func (l *lowerer) await(value expr, at file.Idx) expr {
	if l.scope == l.info.Main {
		return l.apply(rt.Block, value, at)
	}
	return l.suspend(rt.Await, value, at)
}

func (l *lowerer) yield(n *ast.YieldExpression) expr {
	value := l.valueOrUndefined(n.Argument, "")
	if n.Delegate {
		return l.suspend(rt.Delegate, value, n.Yield)
	}
	if l.kind == js.AsyncGeneratorFunction {
		value = l.await(value, n.Yield)
	}
	return l.suspend(rt.Yield, value, n.Yield)
}

// dispatch returns the coroutine's body: a tree of ifs with a state at each leaf.
func (l *lowerer) dispatch() []syntax.Stmt {
	all := append([]*[]syntax.Stmt{&l.entry}, l.states...)
	var tree func(from, to int) []syntax.Stmt
	tree = func(from, to int) []syntax.Stmt {
		if to-from == 1 {
			return *all[from]
		}
		middle := (from + to) / 2
		before := binary(l.local("state", fixed), syntax.LT, integer(middle), nowhere)
		return []syntax.Stmt{ifStatement(before, tree(from, middle), tree(middle, to))}
	}
	if l.jumps {
		return []syntax.Stmt{whileStatement(integer(1), tree(0, len(all)))}
	}
	return tree(0, len(all))
}
