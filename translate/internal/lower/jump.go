package lower

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/unistring"
	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/rt"
)

// A control is a construct that a break, a continue or a return ends at or
// passes through.
type control struct {
	form                      form
	labels                    []unistring.String
	takesBreak, takesContinue bool
	// closes says that an iterator must be closed when the construct is left.
	closes bool

	// completion tells the code after the construct which of the exits to take,
	// by its number from 1.
	completion expr
	exits      []exit
	// returns says that the completion may also be a value that is returned.
	returns   bool
	continued bool
	breaks    int

	// end and next are the states that break and continue go to. A finally
	// begins at end.
	end, next state
	// handler is that of the code around a try.
	handler state
}

// A form is what a control has been lowered to.
type form uint8

const (
	starlarkLoop form = iota
	tryDef
	states
	statesWithCatch
	statesWithFinally
)

// An exit is a break or a continue of its target, or else a return.
type exit struct {
	target    *control
	continues bool
}

func (l *lowerer) exitOf(label *ast.Identifier, continues bool) exit {
	for _, c := range slices.Backward(l.controls) {
		if label != nil && slices.Contains(c.labels, label.Name) || label == nil && (c.takesContinue || c.takesBreak && !continues) {
			return exit{c, continues}
		}
	}
	panic("a jump has no target")
}

// within lowers the inside of a control.
func (l *lowerer) within(c *control, lower func()) {
	l.controls = append(l.controls, c)
	lower()
	l.controls = l.controls[:len(l.controls)-1]
}

// exitNumber returns the completion that stands for an exit through the control.
func (l *lowerer) exitNumber(c *control, e exit) expr {
	if !slices.Contains(c.exits, e) {
		c.exits = append(c.exits, e)
	}
	return l.integer(slices.Index(c.exits, e) + 1)
}

// completionFor is exitNumber, but a return is its value.
func (l *lowerer) completionFor(c *control, e exit, value expr) expr {
	if e.target != nil {
		return l.exitNumber(c, e)
	}
	c.returns = true
	return value
}

// returning names the local that carries a return's value out of loops.
const returning = "returning"

// jump takes an exit as far as one statement can. A control in its way notes
// the exit, and takes it up again in resume.
func (l *lowerer) jump(e exit, value expr) {
	for i, c := range slices.Backward(l.controls) {
		switch {
		case c == e.target:
			l.arrive(c, e.continues)
			return
		case c.form == tryDef:
			l.emit(returnStatement(l.completionFor(c, e, value)))
			return
		case c.form == statesWithFinally:
			l.assign(c.completion, l.completionFor(c, e, value))
			l.goTo(c.end)
			return
		case c.form == statesWithCatch && e.target != nil:
			l.setHandler(c.handler)
		case c.form == starlarkLoop && (e.target != nil || !canReturn(l.controls[:i+1])):
			if id, ok := value.node.(*syntax.Ident); e.target == nil && (!ok || id.Name != returning) {
				l.assign(l.local(returning, fixed), value)
			}
			l.assign(c.completion, l.exitNumber(c, e))
			l.emit(branchStatement(syntax.BREAK))
			return
		}
	}
	l.emit(returnStatement(value))
}

// canReturn reports whether a return statement may leave the def at once.
func canReturn(controls []*control) bool {
	for _, c := range slices.Backward(controls) {
		if c.form == tryDef {
			break
		}
		if c.closes || c.form == statesWithFinally {
			return false
		}
	}
	return true
}

func (l *lowerer) arrive(c *control, continues bool) {
	switch {
	case c.form == states && continues:
		l.goTo(c.next)
	case c.form == states:
		l.goTo(c.end)
	case continues:
		c.continued = true
		l.emit(branchStatement(syntax.CONTINUE))
	default:
		c.breaks++
		l.emit(branchStatement(syntax.BREAK))
	}
}

// resume goes on with the exits that have left the control:
//
//	if _1 == 1: continue
//	elif _1 != 0: return _1
func (l *lowerer) resume(c *control) {
	var from func(i int)
	from = func(i int) {
		if i < len(c.exits) {
			l.branch(l.equal(c.completion, l.integer(i+1)), false,
				func() { l.jump(c.exits[i], l.local(returning, fixed)) }, func() { from(i + 1) })
		} else if c.returns {
			l.branch(l.binary(c.completion, syntax.NEQ, l.integer(0), nowhere), false, func() { l.jump(exit{}, c.completion) }, nil)
		}
	}
	from(0)
}

// emitLoop emits the Starlark loop of a control, with its way out.
func (l *lowerer) emitLoop(c *control, loop syntax.Stmt, iterator expr) {
	if len(c.exits) > 0 {
		l.assign(c.completion, l.integer(0))
	}
	l.emit(loop)
	if c.closes {
		l.discard(l.apply(rt.Close, iterator, nowhere))
	}
	l.resume(c)
}

// breakable lowers a switch's clauses or a labelled statement. If anything jumps
// out of them before their end, they are a loop of one turn.
func (l *lowerer) breakable(c *control, spans bool, lower func()) {
	if spans {
		c.form, c.end = states, l.newState()
		l.within(c, lower)
		l.fallInto(c.end)
		return
	}
	c.completion = l.temporary()
	body := l.block(func() { l.within(c, lower) })
	if len(c.exits) == 0 && dropLastBreaks(&body) == c.breaks {
		l.inline(body)
		return
	}
	l.emitLoop(c, whileStatement(l.integer(1), append(body, branchStatement(syntax.BREAK))), expr{})
}

// dropLastBreaks removes the breaks that nothing follows, and returns how many.
func dropLastBreaks(statements *[]syntax.Stmt) int {
	last := len(*statements) - 1
	if last < 0 {
		return 0
	}
	switch n := (*statements)[last].(type) {
	case *syntax.IfStmt:
		return dropLastBreaks(&n.True) + dropLastBreaks(&n.False)
	case *syntax.BranchStmt:
		if n.Token == syntax.BREAK {
			*statements = (*statements)[:last]
			return 1
		}
	}
	return 0
}
