package lower

import (
	"strconv"

	"go.starlark.net/syntax"
)

// An emitter collects the statements of one function.
//
// An operand that has been lowered waits on a stack while the next is. If that
// one emits a statement, the waiting operands are first saved in temporaries,
// so that all is evaluated in JavaScript's order:
//
//	f(g(), x = 1)    _1 = f[call_2]
//	                 _2 = g[call_0](undefined)
//	                 x = n_1
//	                 _1(undefined, _2, n_1)
type emitter struct {
	out      *[]syntax.Stmt
	operands []expr
	saved    int // how many of the operands are not this block's to save
	deepest  int
	temporaries
}

// temporaries counts those in use. They are free again after their statement.
type temporaries struct {
	locals, slots int
	// inFrame is set for a statement that holds a cut, which locals do not outlive.
	inFrame bool
}

func (l *lowerer) push(x expr) {
	l.operands = append(l.operands, x)
	l.deepest = max(l.deepest, len(l.operands)+2)
}

func (l *lowerer) pop() expr { return l.popFrom(len(l.operands) - 1)[0] }

// popFrom takes the operands from base on. They are valid until the next push.
func (l *lowerer) popFrom(base int) []expr {
	taken := l.operands[base:]
	l.operands, l.saved = l.operands[:base], min(l.saved, base)
	return taken
}

// save evaluates the waiting operands.
func (l *lowerer) save() {
	for ; l.saved < len(l.operands); l.saved++ {
		if x := l.operands[l.saved]; x.kind != fixed {
			l.operands[l.saved] = l.temporary()
			l.add(l.assignment(l.operands[l.saved], x))
		}
	}
}

// add appends a statement that may come before the waiting operands.
func (l *lowerer) add(statement syntax.Stmt) {
	*l.out = append(*l.out, statement)
	if l.Origins != nil {
		l.Origins[statement] = l.origin
	}
}

func (l *lowerer) emit(statement syntax.Stmt) {
	l.save()
	l.add(statement)
}

func (l *lowerer) assign(target, value expr) { l.emit(l.assignment(target, value)) }

// discard evaluates x for its effects.
func (l *lowerer) discard(x expr) {
	if x.kind == computed {
		l.emit(&syntax.ExprStmt{X: x.node})
	}
}

// block returns the statements that lower emits, for the caller to place.
func (l *lowerer) block(lower func()) (statements []syntax.Stmt) {
	out, saved := l.out, l.saved
	l.out, l.saved = &statements, len(l.operands)
	lower()
	l.out, l.saved = out, min(saved, len(l.operands))
	return statements
}

// inline emits statements that block has returned.
func (l *lowerer) inline(statements []syntax.Stmt) {
	l.save()
	*l.out = append(*l.out, statements...)
}

var temporaryNames = [...]string{"_1", "_2", "_3", "_4", "_5", "_6", "_7", "_8"}

func (l *lowerer) temporary() expr {
	if l.inFrame {
		l.slots++
		l.mostSlots = max(l.mostSlots, l.slots)
		return l.slot(l.scope.Slots+l.slots-1, fixed)
	}
	l.locals++
	if l.locals <= len(temporaryNames) {
		return l.local(temporaryNames[l.locals-1], fixed)
	}
	return l.local("_"+strconv.Itoa(l.locals), fixed)
}

// local names a local variable. A node serves one def only, as Starlark's
// resolver writes to it.
func (l *lowerer) local(name string, kind exprKind) expr {
	id := l.ident(name)
	id.NamePos = position(l.origin)
	return expr{id, kind}
}

// ident is the function ident, for a name that generated code uses.
func (l *lowerer) ident(name string) *syntax.Ident {
	l.nesting.use(name)
	id := l.idents.New()
	id.Name = name
	return id
}

// copy evaluates x into a new temporary.
func (l *lowerer) copy(x expr) expr {
	t := l.temporary()
	l.assign(t, x)
	return t
}

// atLeast returns x, or its copy if x is not of that kind or a better one.
func (l *lowerer) atLeast(kind exprKind, x expr) expr {
	if x.kind >= kind {
		return x
	}
	return l.copy(x)
}
