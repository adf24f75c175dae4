package lower

import (
	"maps"
	"slices"
	"strconv"

	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/rt"
)

// dispatchCost is about the operations that it takes to find a state.
const dispatchCost = 4

// dispatch returns the coroutine's body: a tree of ifs with a state at each
// leaf, in a loop if one state goes to another.
func (l *lowerer) dispatch() []syntax.Stmt {
	layout, bodies, loops := l.newLayout(), map[state][]syntax.Stmt{}, false
	for reached := []state{0}; len(reached) > 0; {
		s := reached[0]
		reached = reached[1:]
		if bodies[s] == nil {
			leaf := leaf{layout: layout, own: s}
			bodies[s] = leaf.body()
			loops = loops || len(leaf.exits) > 0
			reached = append(reached, leaf.reaches...)
		}
	}
	var tree func(states []state) []syntax.Stmt
	tree = func(states []state) []syntax.Stmt {
		if len(states) == 1 {
			return bodies[states[0]]
		}
		middle := len(states) / 2
		before := constant(l, rt.Before(states[middle]), "before_", strconv.Itoa(int(states[middle])))
		return []syntax.Stmt{ifStatement(before, tree(states[:middle]), tree(states[middle:]))}
	}
	body := tree(slices.Sorted(maps.Keys(bodies)))
	if loops {
		return []syntax.Stmt{whileStatement(l.integer(1), body)}
	}
	return body
}

// A leaf writes out the code at one leaf of the tree, with its jumps settled.
type leaf struct {
	*layout
	own state
	// reaches has the states that need a leaf because of this one.
	reaches []state
	// exits has the statements that go back to the tree.
	exits   []*syntax.BranchStmt
	repeats bool
}

func (f *leaf) body() []syntax.Stmt {
	code := f.states[f.own]
	f.reaches = append(f.reaches, code.resumes...)
	at := f.placeOf(f.own)
	body := f.joinCharges(f.goOn(f.write(nil, code.statements, at), code.then, at))
	if !f.repeats {
		return body
	}
	for _, exit := range f.exits {
		exit.Token = syntax.BREAK
	}
	return []syntax.Stmt{whileStatement(f.integer(1), body)}
}

// write appends the statements to out. It changes none, as they may be written
// again. Jumps stand only in ifs: a loop or a try block is left before one is taken.
func (f *leaf) write(out, statements []syntax.Stmt, at place) []syntax.Stmt {
	for _, statement := range statements {
		if to, isJump := f.jumps[statement]; isJump {
			return f.goOn(out, to, at)
		}
		if n, ok := statement.(*syntax.IfStmt); ok && !f.isCharge(n.Cond) {
			written, inside := *n, place{at.depth + 1, at.copies}
			written.True, written.False = f.write(nil, n.True, inside), f.write(nil, n.False, inside)
			statement = f.inPlaceOf(n, &written)
		}
		out = append(out, statement)
	}
	return out
}

// goOn appends the way to a state, unless that is 0.
func (f *leaf) goOn(out []syntax.Stmt, to state, at place) []syntax.Stmt {
	for to != 0 {
		to = f.skipEmpty(to)
		if to == f.own {
			f.repeats = true
			return append(out, branchStatement(syntax.CONTINUE))
		}
		next, isInPlace := f.inPlace(to, at)
		if !isInPlace {
			exit := &syntax.BranchStmt{Token: syntax.CONTINUE}
			f.exits, f.reaches = append(f.exits, exit), append(f.reaches, to)
			return append(out, f.assignment(attr(f.local("frame", fixed), stateField, nowhere), f.integer(int(to))), exit)
		}
		code := f.states[to]
		f.reaches = append(f.reaches, code.resumes...)
		out, to, at = f.write(out, code.statements, next), code.then, next
	}
	return out
}
