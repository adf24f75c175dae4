package lower

import (
	"slices"

	"github.com/dop251/goja/ast"
	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/rt"
)

func (l *lowerer) try(n *ast.TryStatement) {
	guarded := func() { l.statement(n.Body) }
	if n.Catch != nil {
		guarded = func() { l.tryCatch(n) }
	}
	if n.Finally == nil {
		guarded()
		return
	}
	spans := l.spans(n.Body) || n.Catch != nil && l.spans(n.Catch)
	l.tryFinally(spans, guarded, func(expr) { l.statement(n.Finally) })
}

// attempt lowers a try block that holds no cut. It is a def, made outside any
// loop, and the control's completion tells how it ended:
//
//	def attempted():
//	    …
//	    return 0
//	_1 = attempt[attempted]
func (l *lowerer) attempt(lower func()) *control {
	c := &control{form: tryDef, completion: l.temporary()}
	d := &syntax.DefStmt{Name: ident(l.unique("attempted"))}
	beforeLoop, temporaries := l.beforeLoop, l.temporaries
	l.beforeLoop, l.inFrame = nil, false
	l.nesting.beginDef()
	d.Body = l.block(func() { l.within(c, lower) })
	if !endsInJump(d.Body) {
		d.Body = append(d.Body, returnStatement(l.integer(0)))
	}
	made := &def{resolved: &d.Function, operands: l.deepest, once: l.runsOnce()}
	l.defs = append(l.defs, made)
	d.Body = l.polish(made, l.chargeTry(made, d.Body))
	l.beforeLoop, l.temporaries = beforeLoop, temporaries
	l.nesting.endDef()
	if beforeLoop != nil {
		*beforeLoop = append(*beforeLoop, d)
	} else {
		l.add(d)
	}
	l.assign(c.completion, l.apply(rt.Attempt, expr{node: d.Name}, nowhere))
	return c
}

// runsOnce reports whether the code being lowered is at the top level, in no loop.
func (l *lowerer) runsOnce() bool {
	return l.scope == l.info.Main && !slices.ContainsFunc(l.controls, func(c *control) bool { return c.takesContinue })
}

// threw is the condition that the completion is an exception.
func (l *lowerer) threw(c *control) expr {
	if len(c.exits) == 0 && !c.returns {
		return c.completion
	}
	return l.apply(rt.Threw, c.completion, nowhere)
}

// tryCatch lowers try and catch:
//
//	_1 = attempt[attempted]
//	if threw[_1]:
//	    e = caught[_1]
//	    …
//	elif _1 != 0: return _1
func (l *lowerer) tryCatch(n *ast.TryStatement) {
	body := func() { l.statement(n.Body) }
	if !l.spans(n.Body) {
		c := l.attempt(body)
		l.branch(l.threw(c), l.spans(n.Catch), func() { l.catch(n.Catch, c.completion) }, func() { l.resume(c) })
		return
	}
	c, end := &control{form: statesWithCatch}, l.newState()
	handler := l.guard(c, body)
	l.setHandler(c.handler)
	l.goTo(end)
	l.begin(handler)
	l.setHandler(c.handler)
	l.catch(n.Catch, l.sent())
	l.fallInto(end)
}

func (l *lowerer) catch(clause *ast.CatchStatement, thrown expr) {
	l.enter(l.info.Scopes[clause])
	if clause.Parameter != nil {
		l.bind(clause.Parameter, nil, declaring, func() expr { return l.apply(rt.Caught, thrown, nowhere) })
	}
	l.enter(l.info.Scopes[clause.Body])
	l.statements(clause.Body.List)
}

// guard lowers a try block that spans a cut. It returns the state in which the
// coroutine is resumed with what the block throws.
func (l *lowerer) guard(c *control, lower func()) state {
	c.handler, l.handler = l.handler, l.newState()
	handler := l.handler
	l.setHandler(handler)
	l.within(c, lower)
	l.handler = c.handler
	return handler
}

// tryFinally runs the finalizer however the body ends, and then ends that way:
//
//	_1 = attempt[attempted]
//	…
//	if threw[_1]: throw[_1]
//	elif _1 == 1: break
func (l *lowerer) tryFinally(spans bool, body func(), finalizer func(completion expr)) {
	var c *control
	if spans {
		c = &control{form: statesWithFinally, completion: l.temporary(), end: l.newState()}
		handler := l.guard(c, body)
		l.assign(c.completion, l.integer(0))
		l.goTo(c.end)
		l.begin(handler)
		l.assign(c.completion, l.sent())
		l.fallInto(c.end)
		l.setHandler(c.handler)
	} else {
		c = l.attempt(body)
	}
	finalizer(c.completion)
	l.branch(l.threw(c), false, func() { l.discard(l.apply(rt.Throw, c.completion, nowhere)) }, func() { l.resume(c) })
}
