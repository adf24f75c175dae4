package lower

import "go.starlark.net/syntax"

// A callback that loops cannot be a lambda, and neither can the function around
// it. So that the code around such a function is lowered and charged as for a lambda,
// its def is put in only afterwards, before the statement that names it.

// placeDefs returns the statements with the defs that they name.
func (l *lowerer) placeDefs(statements []syntax.Stmt) []syntax.Stmt {
	if len(l.unplaced) == 0 {
		return statements
	}
	placed := make([]syntax.Stmt, 0, len(statements)+1)
	for _, statement := range statements {
		switch n := statement.(type) {
		case *syntax.AssignStmt:
			placed = l.appendDefs(l.appendDefs(placed, n.RHS), n.LHS)
		case *syntax.ExprStmt:
			placed = l.appendDefs(placed, n.X)
		case *syntax.ReturnStmt:
			placed = l.appendDefs(placed, n.Result)
		case *syntax.IfStmt:
			placed = l.appendDefs(placed, n.Cond)
			n.True, n.False = l.placeDefs(n.True), l.placeDefs(n.False)
		case *syntax.ForStmt:
			placed = l.appendDefs(placed, n.X)
			n.Body = l.placeDefs(n.Body)
		case *syntax.WhileStmt:
			n.Body = l.placeDefs(n.Body)
			if head := l.appendDefs(nil, n.Cond); head != nil { // each turn needs its own
				head = append(head, ifStatement(not(expr{node: n.Cond}), []syntax.Stmt{branchStatement(syntax.BREAK)}, nil))
				n.Cond, n.Body = l.integer(1).node, append(head, n.Body...)
			}
		}
		placed = append(placed, statement)
	}
	return placed
}

func (l *lowerer) appendDefs(statements []syntax.Stmt, x syntax.Expr) []syntax.Stmt {
	syntax.Walk(x, func(node syntax.Node) bool {
		if index, ok := node.(*syntax.IndexExpr); ok && l.unplaced[index.Y] != nil {
			statements = append(statements, l.unplaced[index.Y])
			delete(l.unplaced, index.Y)
		}
		_, isLambda := node.(*syntax.LambdaExpr)
		return !isLambda && len(l.unplaced) > 0
	})
	return statements
}
