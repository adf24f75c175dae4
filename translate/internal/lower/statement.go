package lower

import (
	"fmt"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"
	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/rt"
)

func (l *lowerer) statements(list []ast.Statement) {
	for _, statement := range list {
		l.statement(statement)
	}
}

func (l *lowerer) statement(statement ast.Statement) {
	l.atStatement(statement, l.spans(statement), func() { l.labelled(statement, nil) })
}

// atStatement lowers a statement or the like, and then frees its temporaries.
func (l *lowerer) atStatement(node ast.Node, spans bool, lower func()) {
	before, origin := l.temporaries, l.origin
	l.inFrame = spans
	if l.Origins != nil {
		l.origin = node.Idx0()
	}
	lower()
	l.temporaries, l.origin = before, origin
}

// labelled lowers a statement that has the labels.
func (l *lowerer) labelled(statement ast.Statement, labels []unistring.String) {
	switch n := statement.(type) {
	case *ast.LabelledStatement:
		l.labelled(n.Statement, append(labels, n.Label.Name))
	case *ast.WhileStatement:
		l.loop(loop{node: n, labels: labels, test: n.Test, body: func() { l.statement(n.Body) }})
	case *ast.DoWhileStatement:
		l.loop(loop{node: n, labels: labels, lastTest: n.Test, body: func() { l.statement(n.Body) }})
	case *ast.ForStatement:
		l.forLoop(n, labels)
	case *ast.ForInStatement:
		l.forIn(n, labels)
	case *ast.ForOfStatement:
		l.forOf(n, labels)
	case *ast.SwitchStatement:
		l.switchCases(n, labels)
	default:
		if labels == nil {
			l.plain(n)
		} else {
			l.breakable(&control{labels: labels}, l.spans(n), func() { l.plain(n) })
		}
	}
}

// plain lowers a statement that no bare break or continue can name.
func (l *lowerer) plain(statement ast.Statement) {
	switch n := statement.(type) {
	case *ast.ExpressionStatement:
		if n == l.program.Final {
			l.emit(returnStatement(l.ending(l.value(n.Expression), n.Idx0(), true)))
		} else {
			l.effect(n.Expression)
		}
	case *ast.LexicalDeclaration:
		l.declare(n.List, declaring)
	case *ast.VariableStatement:
		l.declare(n.List, assigning)
	case *ast.ClassDeclaration:
		l.initialize(l.info.At(n.Class.Name.Idx), l.class(n.Class, ""))
	case *ast.BlockStatement:
		l.enter(l.info.Scopes[n])
		l.statements(n.List)
	case *ast.IfStatement:
		l.ifStatement(n)
	case *ast.ReturnStatement:
		value := l.valueOrUndefined(n.Argument, "")
		if l.kind == js.AsyncGeneratorFunction && n.Argument != nil {
			value = l.await(value, n.Return)
		}
		if l.scope == l.info.Main {
			value = l.ending(value, n.Return, false)
		}
		l.jump(exit{}, value)
	case *ast.BranchStatement:
		l.jump(l.exitOf(n.Label, n.Token == token.CONTINUE), expr{})
	case *ast.ThrowStatement:
		l.discard(l.apply(rt.Throw, l.value(n.Argument), n.Throw))
	case *ast.TryStatement:
		l.try(n)
	case *ast.FunctionDeclaration, *ast.EmptyStatement, *ast.DebuggerStatement:
	default:
		panic(fmt.Sprintf("no lowering for %T", n))
	}
}

// ending notes the place of the program's result, for an error that comes of it.
func (l *lowerer) ending(result expr, at file.Idx, isFinal bool) expr {
	return l.index(l.newConstant(rt.Ending{At: int(at), IsFinal: isFinal}, "ending"), result, nowhere)
}

// declare lowers the bindings of let and const, or those of var, which assign.
func (l *lowerer) declare(bindings []*ast.Binding, how mode) {
	for _, binding := range bindings {
		target, value := binding.Target, binding.Initializer
		switch _, isPattern := target.(ast.Pattern); {
		case isPattern:
			l.destructure(target, l.value(value), how, value)
		case value != nil:
			l.bind(target, nil, how, func() expr { return l.namedAfter(target, value) })
		case how == declaring:
			l.bind(target, nil, how, l.undefined)
		}
	}
}

func (l *lowerer) ifStatement(n *ast.IfStatement) {
	var otherwise func()
	if n.Alternate != nil {
		otherwise = func() { l.statement(n.Alternate) }
	}
	l.branch(l.test(n.Test), l.spans(n.Consequent) || l.spans(n.Alternate), func() { l.statement(n.Consequent) }, otherwise)
}

// branch lowers an if; otherwise may be nil. Arms that span a cut are states.
func (l *lowerer) branch(test expr, spans bool, then, otherwise func()) {
	if !spans {
		var alternative []syntax.Stmt
		consequence := l.block(then)
		if otherwise != nil {
			alternative = l.block(otherwise)
		}
		l.emit(ifStatement(test, consequence, alternative))
		return
	}
	end := l.newState()
	alternative := end
	if otherwise != nil {
		alternative = l.newState()
	}
	l.goToIf(not(test), alternative)
	then()
	if otherwise != nil {
		l.goTo(end)
		l.begin(alternative)
		otherwise()
	}
	l.fallInto(end)
}
