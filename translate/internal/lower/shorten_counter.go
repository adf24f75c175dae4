package lower

import (
	"slices"

	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/rt"
)

// This file gives the test and the update of a counting loop to a [js.Counter]:
//
//	while i < a[p_length]:    for i in count_i[i][a][one]:
//	    …                         …
//	    i = i + one

// A forHead is what the head of for (let …; test; update) has been lowered to.
type forHead struct {
	// variables are those that it declares, which nothing reads after the loop.
	variables []string
	test      syntax.Expr
	update    syntax.Stmt
	// statements are all those of the loop's body that stand for the head.
	statements []syntax.Stmt
}

// countingLoop returns the for statement that does the same as the loop, or nil.
func (l *lowerer) countingLoop(n *syntax.WhileStmt) *syntax.ForStmt {
	head := l.forHeads[n]
	test, isTest := head.test.(*syntax.BinaryExpr)
	update, isUpdate := head.update.(*syntax.AssignStmt)
	if !isTest || !isUpdate || !isComparison(test.Op) {
		return nil
	}
	step, isStep := update.RHS.(*syntax.BinaryExpr)
	if !isStep || operatorNames[step.Op] == "" {
		return nil
	}
	count, bound, at := rt.Count{Test: test.Op, Step: step.Op}, test.Y, test.OpPos
	if length, ok := bound.(*syntax.IndexExpr); ok && length.Y == l.shared[rt.Property("length")] {
		count.ToLength = true
		bound, at = length.X, length.Lbrack
	} else if step.Y != l.shared[rt.One] {
		at = step.OpPos // the head has one position, and a step that mixes BigInts is the likeliest to throw
	}
	variable := nameIn(update.LHS)
	if !slices.Contains(head.variables, variable) || nameIn(test.X) != variable || nameIn(step.X) != variable {
		return nil
	}
	for _, operand := range [...]syntax.Expr{bound, step.Y} {
		if name := nameIn(operand); name == "" || assigns(n.Body, name) {
			return nil
		}
	}
	counter := l.newConstant(count, "count_"+variable)
	body := slices.DeleteFunc(n.Body, func(s syntax.Stmt) bool { return slices.Contains(head.statements, s) })
	body = afterAssignments(body, variable, func(assignment syntax.Stmt) syntax.Stmt {
		return l.inPlaceOf(assignment, l.assignment(attr(counter, contents, nowhere), l.local(variable, repeatable)))
	})
	for _, operand := range [...]syntax.Expr{test.X, bound, step.Y} {
		counter = l.index(counter, expr{node: operand}, nowhere)
	}
	return &syntax.ForStmt{For: at, Vars: update.LHS, X: counter.node, Body: l.joinCharges(body)}
}

func isComparison(op syntax.Token) bool { return syntax.LT <= op && op <= syntax.NEQ }

// nameIn returns the name that x is, or "".
func nameIn(x syntax.Expr) string {
	if id, ok := x.(*syntax.Ident); ok {
		return id.Name
	}
	return ""
}

// blocksOf returns the blocks that the statement holds, but not a def's body.
func blocksOf(statement syntax.Stmt) []*[]syntax.Stmt {
	switch n := statement.(type) {
	case *syntax.IfStmt:
		return []*[]syntax.Stmt{&n.True, &n.False}
	case *syntax.WhileStmt:
		return []*[]syntax.Stmt{&n.Body}
	case *syntax.ForStmt:
		return []*[]syntax.Stmt{&n.Body}
	}
	return nil
}

// assigns reports whether the statements, or any within them, give the name a value.
func assigns(statements []syntax.Stmt, name string) bool {
	return slices.ContainsFunc(statements, func(statement syntax.Stmt) bool {
		switch n := statement.(type) {
		case *syntax.AssignStmt:
			return nameIn(n.LHS) == name
		case *syntax.ForStmt:
			return nameIn(n.Vars) == name || assigns(n.Body, name)
		}
		return slices.ContainsFunc(blocksOf(statement), func(block *[]syntax.Stmt) bool { return assigns(*block, name) })
	})
}

// afterAssignments puts a new statement after each assignment to the name, however deep.
func afterAssignments(statements []syntax.Stmt, name string, after func(syntax.Stmt) syntax.Stmt) []syntax.Stmt {
	for i := len(statements) - 1; i >= 0; i-- {
		for _, block := range blocksOf(statements[i]) {
			*block = afterAssignments(*block, name, after)
		}
		if n, ok := statements[i].(*syntax.AssignStmt); ok && nameIn(n.LHS) == name {
			statements = slices.Insert(statements, i+1, after(n))
		}
	}
	return statements
}
