// Package unparse writes the Starlark trees that package lower makes as text that
// Starlark's parser reads back. Nothing that runs a program uses it.
package unparse

import (
	"fmt"
	"strings"

	"go.starlark.net/syntax"
)

// Statements returns the text of the statements. Above each goes the comment
// that it is given, unless that is empty.
func Statements(statements []syntax.Stmt, comment func(syntax.Stmt) string) string {
	p := printer{comment: comment}
	p.block(statements, "")
	return p.String()
}

type printer struct {
	strings.Builder
	comment func(syntax.Stmt) string
}

const step = "    "

func (p *printer) block(statements []syntax.Stmt, indent string) {
	if len(statements) == 0 {
		p.WriteString(indent + "pass\n")
	}
	for _, statement := range statements {
		p.annotate(statement, indent)
		p.WriteString(indent)
		p.statement(statement, indent)
	}
}

func (p *printer) annotate(statement syntax.Stmt, indent string) {
	for line := range strings.Lines(p.comment(statement)) {
		p.WriteString(indent + "# " + strings.TrimSuffix(line, "\n") + "\n")
	}
}

func (p *printer) statement(statement syntax.Stmt, indent string) {
	switch n := statement.(type) {
	case *syntax.ExprStmt:
		p.format("§\n", n.X)
	case *syntax.AssignStmt:
		p.format("§ = §\n", n.LHS, n.RHS)
	case *syntax.ReturnStmt:
		p.format("return §\n", n.Result)
	case *syntax.BranchStmt:
		p.WriteString(n.Token.String() + "\n")
	case *syntax.DefStmt:
		p.format("def §(", n.Name)
		p.list(n.Params)
		p.WriteString("):\n")
		p.block(n.Body, indent+step)
	case *syntax.WhileStmt:
		p.format("while §:\n", n.Cond)
		p.block(n.Body, indent+step)
	case *syntax.ForStmt:
		p.format("for § in §:\n", n.Vars, n.X)
		p.block(n.Body, indent+step)
	case *syntax.IfStmt:
		p.ifStatement(n, indent)
	default:
		panic(fmt.Sprintf("cannot print %T", n))
	}
}

func (p *printer) ifStatement(n *syntax.IfStmt, indent string) {
	if isOnlyTest(n) {
		p.WriteString("if ")
		p.expression(n.Cond, 0)
		p.WriteString(": pass\n")
		return
	}
	p.format("if §:\n", n.Cond)
	p.block(n.True, indent+step)
	if len(n.False) == 0 {
		return
	}
	if next, ok := n.False[0].(*syntax.IfStmt); ok && len(n.False) == 1 {
		p.annotate(next, indent)
		p.WriteString(indent + "el")
		p.ifStatement(next, indent)
		return
	}
	p.WriteString(indent + "else:\n")
	p.block(n.False, indent+step)
}

// format writes the template with an expression for each §.
func (p *printer) format(template string, expressions ...syntax.Expr) {
	for i, text := range strings.Split(template, "§") {
		if i > 0 {
			p.expression(expressions[i-1], loosest)
		}
		p.WriteString(text)
	}
}

func (p *printer) list(expressions []syntax.Expr) {
	for i, e := range expressions {
		if i > 0 {
			p.WriteString(", ")
		}
		p.expression(e, loosest)
	}
}

// How tightly Starlark's operators bind.
const (
	loosest = iota // a lambda or a conditional
	or
	and
	not
	comparison
	pipe
	circumflex
	ampersand
	shift
	sum
	product
	prefix
	primary
)

var binding = map[syntax.Token]int{
	syntax.OR: or, syntax.AND: and,
	syntax.EQL: comparison, syntax.NEQ: comparison, syntax.LT: comparison, syntax.GT: comparison, syntax.LE: comparison, syntax.GE: comparison,
	syntax.PIPE: pipe, syntax.CIRCUMFLEX: circumflex, syntax.AMP: ampersand, syntax.LTLT: shift, syntax.GTGT: shift,
	syntax.PLUS: sum, syntax.MINUS: sum, syntax.STAR: product, syntax.SLASH: product, syntax.SLASHSLASH: product, syntax.PERCENT: product,
}

func tightness(e syntax.Expr) int {
	switch n := e.(type) {
	case *syntax.LambdaExpr, *syntax.CondExpr:
		return loosest
	case *syntax.BinaryExpr:
		return binding[n.Op]
	case *syntax.UnaryExpr:
		if n.Op == syntax.NOT {
			return not
		}
		return prefix
	}
	return primary
}

// expression writes e, in parentheses if it binds less tightly than least.
func (p *printer) expression(e syntax.Expr, least int) {
	own := tightness(e)
	if own < least {
		p.format("(§)", e)
		return
	}
	switch n := e.(type) {
	case *syntax.Ident:
		p.WriteString(n.Name)
	case *syntax.Literal:
		if text, ok := n.Value.(string); ok {
			p.WriteString(syntax.Quote(strings.ToValidUTF8(text, "\uFFFD"), false))
		} else {
			fmt.Fprint(p, n.Value)
		}
	case *syntax.ParenExpr:
		p.expression(n.X, least)
	case *syntax.TupleExpr:
		p.WriteString("(")
		p.list(n.List)
		if len(n.List) > 0 {
			p.WriteString(",")
		}
		p.WriteString(")")
	case *syntax.IndexExpr:
		p.expression(n.X, primary)
		p.format("[§]", n.Y)
	case *syntax.DotExpr:
		p.expression(n.X, primary)
		p.WriteString("." + n.Name.Name)
	case *syntax.CallExpr:
		p.expression(n.Fn, primary)
		p.WriteString("(")
		p.list(n.Args)
		p.WriteString(")")
	case *syntax.UnaryExpr:
		p.WriteString(n.Op.String())
		if n.Op == syntax.NOT {
			p.WriteString(" ")
		}
		p.expression(n.X, own)
	case *syntax.BinaryExpr:
		p.binary(n, own)
	case *syntax.CondExpr:
		p.expression(n.True, or)
		p.WriteString(" if ")
		p.expression(n.Cond, or)
		p.format(" else §", n.False)
	case *syntax.LambdaExpr:
		p.WriteString("lambda ")
		p.list(n.Params)
		p.format(": §", n.Body)
	default:
		panic(fmt.Sprintf("cannot print %T", n))
	}
}

func (p *printer) binary(n *syntax.BinaryExpr, own int) {
	if n.Op == syntax.EQ {
		p.format("§=§", n.X, n.Y)
		return
	}
	if own == comparison { // which does not associate
		p.expression(n.X, own+1)
	} else {
		p.expression(n.X, own)
	}
	p.WriteString(" " + n.Op.String() + " ")
	p.expression(n.Y, own+1)
}

// isOnlyTest reports whether an if has nothing to do in either arm, as a charge.
func isOnlyTest(n *syntax.IfStmt) bool {
	if len(n.True) != 1 {
		return len(n.True)+len(n.False) == 0
	}
	only, ok := n.True[0].(*syntax.BranchStmt)
	return ok && only.Token == syntax.PASS && len(n.False) == 0
}
