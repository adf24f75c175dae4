package lower

import (
	"slices"
	"strconv"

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
//	async (a) => 1 + await a    def anonymous_def(frame, sent, _s0, _s1):
//	                                if before_1:
//	                                    return await_then_1[_s1]
//	                                else:
//	                                    return n_1 + sent
type coroutine struct {
	states    []*stateCode
	current   *stateCode
	handler   state // of the innermost try that spans a cut, or 0
	mostSlots int   // that temporaries take at once
	// jumps has the statements that stand for a jump to a state, until dispatch settles them.
	jumps map[syntax.Stmt]state
}

// stateCode is the statements of one state, and the states that they name.
type stateCode struct {
	statements []syntax.Stmt
	// The runtime may enter those in resumes. At its end the code goes to then,
	// unless that is 0.
	resumes []state
	then    state
	// startsTurn marks the head and the update of a loop.
	startsTurn bool
	// loop is the place of the loop whose head this is, if it is one.
	loop file.Idx
}

// sent is what the coroutine has been resumed with.
func (l *lowerer) sent() expr { return l.local("sent", repeatable) }

func (l *lowerer) setHandler(s state) {
	l.current.resumes = append(l.current.resumes, s)
	l.assign(attr(l.local("frame", fixed), handlerField, nowhere), l.integer(int(s)))
}

func (l *lowerer) newState() state {
	l.states = append(l.states, new(stateCode))
	return state(len(l.states) - 1)
}

// begin goes on in a state. The one before has ended in a jump.
func (l *lowerer) begin(s state) { l.current, l.out = l.states[s], &l.states[s].statements }

// goTo ends the block.
func (l *lowerer) goTo(s state) {
	l.save()
	switch {
	case l.hasEnded():
	case l.out == &l.current.statements:
		l.current.then, l.out = s, new([]syntax.Stmt) // what follows is dead
	default:
		if l.jumps == nil {
			l.jumps = map[syntax.Stmt]state{}
		}
		jump := branchStatement(syntax.CONTINUE)
		l.jumps[jump] = s
		l.inline([]syntax.Stmt{jump})
	}
}

func (l *lowerer) hasEnded() bool { return endsInJump(*l.out) }

func (l *lowerer) goToIf(test expr, s state) { l.branch(test, false, func() { l.goTo(s) }, nil) }

func (l *lowerer) fallInto(s state) {
	l.goTo(s)
	l.begin(s)
}

// suspend cuts the function, and returns what it is resumed with.
func (l *lowerer) suspend(why rt.Pause, value expr, at file.Idx) expr {
	var returning state
	next := l.newState()
	// A generator's return method has to run the finally blocks around a yield.
	if why != rt.Awaiting && slices.ContainsFunc(l.controls, func(c *control) bool { return c.form == statesWithFinally }) {
		returning = l.newState()
	}
	l.current.resumes = append(l.current.resumes, next, returning)
	cut := constant(l, rt.Cut{Why: why, Next: int(next), Exit: int(returning)}, cutNames[why], strconv.Itoa(int(next)))
	l.emit(returnStatement(l.index(cut, value, at)))
	if returning != 0 {
		l.begin(returning)
		l.jump(exit{}, l.sent())
	}
	l.begin(next)
	return l.sent()
}

var cutNames = [...]string{rt.Awaiting: "await_then_", rt.Yielding: "yield_then_", rt.Delegating: "delegate_then_"}

// await cuts a function. The program's top level blocks instead: block[v].
func (l *lowerer) await(value expr, at file.Idx) expr {
	if l.scope == l.info.Main {
		return l.apply(rt.Block, value, at)
	}
	return l.suspend(rt.Awaiting, value, at)
}

func (l *lowerer) yield(n *ast.YieldExpression) expr {
	value := l.valueOrUndefined(n.Argument, "")
	if n.Delegate {
		iterate := rt.IterateAcross
		if l.kind == js.AsyncGeneratorFunction {
			iterate = rt.IterateAsync
		}
		return l.suspend(rt.Delegating, l.apply(iterate, value, n.Yield), n.Yield)
	}
	if l.kind == js.AsyncGeneratorFunction {
		value = l.await(value, n.Yield)
	}
	return l.suspend(rt.Yielding, value, n.Yield)
}
