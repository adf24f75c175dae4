package lower

import (
	"slices"
	"strconv"

	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/rt"
)

// What must outlive a cut has a slot in the coroutine's frame. The def gets the first
// slots as parameters, so it reads them as any local, and tells the frame of each change:
//
//	_s2 = keep_2[_s2 + one]
//
// Any other is frame[i]. So is one that a try block writes, as that may be a def of its own.

var slotNames = func() (names []string) {
	for i := range rt.PassedSlots {
		names = append(names, "_s"+strconv.Itoa(i))
	}
	return names
}()

func (l *lowerer) slot(i int, kind exprKind) expr {
	if i < rt.PassedSlots && !l.scope.SlotsOfTries[i] {
		return l.local(slotNames[i], kind)
	}
	return expr{l.index(l.local("frame", fixed), l.integer(i), nowhere).node, kind}
}

// coroutineParameters returns those of a resumable def that has so many slots.
func coroutineParameters(slots int) []syntax.Expr {
	params := []syntax.Expr{ident("frame"), ident("sent")}
	for _, name := range slotNames[:min(slots, rt.PassedSlots)] {
		params = append(params, ident(name))
	}
	return params
}

// keepSlots has each assignment to such a parameter tell the frame.
func (l *lowerer) keepSlots(statements []syntax.Stmt) {
	for _, statement := range statements {
		for _, block := range blocksOf(statement) {
			l.keepSlots(*block)
		}
		if n, ok := statement.(*syntax.AssignStmt); ok {
			if i := slices.Index(slotNames, nameIn(n.LHS)); i >= 0 {
				n.RHS = l.index(constant(l, rt.Keep(i), "keep_", strconv.Itoa(i)), expr{node: n.RHS}, nowhere).node
			}
		}
	}
}
