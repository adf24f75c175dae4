package lower

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/unistring"
	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/rt"
)

// A loop is the parts of any loop. All but node and body may be nil.
type loop struct {
	node     ast.Statement
	labels   []unistring.String
	test     ast.Expression // before each turn
	body     func()
	update   func()
	lastTest ast.Expression // after each turn
	// variables are those of a for loop's head.
	variables []string
}

func (l *lowerer) loop(n loop) {
	c := &control{labels: n.labels, takesBreak: true, takesContinue: true}
	between := func() {
		if n.update != nil {
			n.update()
		}
		if n.lastTest != nil {
			l.leaveUnless(l.test(n.lastTest))
		}
	}
	if l.spans(n.node) {
		l.loopInStates(c, n, between)
	} else {
		l.whileLoop(c, n, between)
	}
}

// leaveUnless breaks out of the innermost loop if the test fails.
func (l *lowerer) leaveUnless(test expr) {
	l.branch(not(test), false, func() { l.jump(l.exitOf(nil, false), expr{}) }, nil)
}

// whileLoop lowers a loop that holds no cut. If it has a continue, what comes
// between two turns moves to the top:
//
//	for (; a; b++) c();    while a:       _1 = 0
//	                           c…         while 1:
//	                           b = b…         if _1: b = b…
//	                                          _1 = 1
//	                                          if not a: break
//	                                          c…
func (l *lowerer) whileLoop(c *control, n loop, between func()) {
	var test expr
	var head, body, tail []syntax.Stmt
	again := l.temporary()
	l.insideLoop(c, func() {
		if n.test != nil {
			head = l.block(func() { test = l.test(n.test) })
		}
		body, tail = l.block(n.body), l.block(between)
	})
	var counting forHead
	if len(head) == 0 && len(tail) == 1 {
		counting = forHead{variables: n.variables, test: test.node, update: tail[0]}
	}
	if c.continued && len(tail) > 0 {
		l.assign(again, l.integer(0))
		head, tail = slices.Concat([]syntax.Stmt{ifStatement(again, tail, nil), l.assignment(again, l.integer(1))}, head), nil
	}
	if test.node != nil && len(head) > 0 {
		head, test = append(head, ifStatement(not(test), []syntax.Stmt{branchStatement(syntax.BREAK)}, nil)), expr{}
	}
	if test.node == nil {
		test = l.boolean(true)
	}
	while := &syntax.WhileStmt{While: position(n.node.Idx0()), Cond: test.node, Body: slices.Concat(head, body, tail)}
	if counting.variables != nil {
		counting.statements = slices.Concat(head, tail)
		l.forHeads[while] = counting
	}
	l.emitLoop(c, while, expr{})
}

// insideLoop lowers the inside of a Starlark loop.
func (l *lowerer) insideLoop(c *control, lower func()) {
	c.completion = l.temporary()
	outer := l.beforeLoop
	if outer == nil {
		l.beforeLoop = l.out
	}
	l.within(c, lower)
	l.beforeLoop = outer
}

// loopInStates lowers a loop that holds a cut.
func (l *lowerer) loopInStates(c *control, n loop, between func()) {
	head := l.newState()
	c.form, c.next, c.end = states, head, l.newState()
	if n.update != nil || n.lastTest != nil {
		c.next = l.newState()
	}
	l.states[head].startsTurn, l.states[c.next].startsTurn = true, true
	l.states[head].loop = n.node.Idx0()
	l.fallInto(head)
	l.within(c, func() {
		if n.test != nil {
			l.leaveUnless(l.test(n.test))
		}
		n.body()
		if c.next != head {
			l.fallInto(c.next)
			between()
		}
	})
	l.goTo(head)
	l.begin(c.end)
}

func (l *lowerer) forLoop(n *ast.ForStatement, labels []unistring.String) {
	head := l.info.Scopes[n]
	l.enter(head)
	var variables []string
	switch init := n.Initializer.(type) {
	case *ast.ForLoopInitializerLexicalDecl:
		l.declare(init.LexicalDeclaration.List, declaring)
		l.renew(head)
		variables = l.labels(head)
	case *ast.ForLoopInitializerVarDeclList:
		l.declare(init.List, assigning)
	case *ast.ForLoopInitializerExpression:
		l.effect(init.Expression)
	}
	l.loop(loop{node: n, labels: labels, variables: variables, test: n.Test, body: func() { l.statement(n.Body) }, update: func() {
		l.renew(head)
		if n.Update != nil {
			l.effect(n.Update)
		}
	}})
}

// An iteration is a for…in or a for…of.
type iteration struct {
	node   ast.Statement
	labels []unistring.String
	into   ast.ForInto
	body   ast.Statement
	at     file.Idx
}

// source lowers what a loop iterates, in the dead zone of the loop's variables.
func (l *lowerer) source(n ast.Statement, source ast.Expression) expr {
	if head := l.info.Scopes[n]; head != nil {
		for _, v := range head.Variables {
			if v.CanBeDead {
				l.create(v)
			}
		}
	}
	return l.value(source)
}

func (l *lowerer) forIn(n *ast.ForInStatement, labels []unistring.String) {
	each := iteration{n, labels, n.Into, n.Body, n.For}
	keys := l.apply(rt.IterateKeys, l.source(n, n.Source), n.For)
	if l.spans(n) {
		l.stepThrough(each, l.copy(keys))
	} else {
		l.forStatement(each, keys, false)
	}
}

func (l *lowerer) forOf(n *ast.ForOfStatement, labels []unistring.String) {
	each := iteration{n, labels, n.Into, n.Body, l.subjects.at(n.Source)}
	switch source := l.source(n, n.Source); {
	case n.Await:
		l.forAwait(each, source)
	case l.spans(n):
		l.iterateAcross(source, each.at, func(it expr) { l.stepThrough(each, it) })
	default:
		l.forStatement(each, l.copy(l.apply(rt.Iterate, source, each.at)), true)
	}
}

// forStatement lowers an iteration that holds no cut. If anything throws, the
// runtime closes the iterator.
//
//	for (const x of xs) …    _1 = iterate[xs]
//	                         for x in _1: …
//	                         close[_1]
func (l *lowerer) forStatement(n iteration, it expr, closes bool) {
	c := &control{labels: n.labels, takesBreak: true, takesContinue: true, closes: closes}
	element := l.temporary()
	turn := func() { l.turn(n, element) }
	if declaration, ok := n.into.(*ast.ForDeclaration); ok {
		if id, ok := declaration.Target.(*ast.Identifier); ok && l.info.At(id.Idx).Boxed == "" {
			element, turn = l.home(l.info.At(id.Idx)), func() { l.statement(n.body) }
		}
	}
	var body []syntax.Stmt
	l.insideLoop(c, func() { body = l.block(turn) })
	l.emitLoop(c, &syntax.ForStmt{For: position(n.at), Vars: element.node, X: it.node, Body: body}, it)
}

// turn binds the element and runs the body.
func (l *lowerer) turn(n iteration, element expr) {
	l.enter(l.info.Scopes[n.node])
	value := func() expr { return element }
	switch into := n.into.(type) {
	case *ast.ForDeclaration:
		l.bind(into.Target, nil, declaring, value)
	case *ast.ForIntoVar:
		l.bind(into.Binding.Target, nil, assigning, value)
	case *ast.ForIntoExpression:
		l.bind(into.Expression, nil, assigning, value)
	}
	l.statement(n.body)
}

// stepThrough lowers an iteration that holds a cut, which Starlark's for cannot.
func (l *lowerer) stepThrough(n iteration, it expr) {
	l.stepBy(n, it, func() expr { return l.apply(rt.Step, it, n.at) })
}

func (l *lowerer) stepBy(n iteration, it expr, step func() expr) {
	l.loop(loop{node: n.node, labels: n.labels, body: func() {
		next, inFrame := step(), l.inFrame
		l.inFrame = inFrame && l.spans(n.into) // else no cut comes before it is bound
		element := l.copy(next)
		l.inFrame = inFrame
		l.leaveUnless(not(l.apply(rt.Finished, it, nowhere)))
		l.turn(n, element)
	}})
}

// iterateAcross uses an iterator across cuts, and closes it in a finally.
func (l *lowerer) iterateAcross(source expr, at file.Idx, use func(it expr)) {
	it := l.copy(l.apply(rt.IterateAcross, source, at))
	l.tryFinally(true, func() { use(it) }, func(completion expr) {
		l.discard(l.call(l.op(rt.CloseAfter), at, it, completion))
	})
}

// forAwait lowers for await, as a loop in a try whose finally closes the iterator.
func (l *lowerer) forAwait(n iteration, source expr) {
	it, spans := l.copy(l.apply(rt.IterateAsync, source, n.at)), l.spans(n.node)
	l.tryFinally(spans, func() {
		inner := it
		if id, ok := it.node.(*syntax.Ident); ok {
			inner = l.local(id.Name, fixed) // for the try block's own def
		}
		l.stepBy(n, inner, func() expr {
			return l.call(l.op(rt.Receive), n.at, inner, l.await(l.apply(rt.Request, inner, n.at), n.at))
		})
	}, func(completion expr) {
		closing := l.copy(l.call(l.op(rt.CloseAfter), n.at, it, completion))
		l.branch(closing, spans, func() { l.discard(l.await(closing, n.at)) }, nil)
	})
}
