// Package lower turns a resolved JavaScript tree into a Starlark tree.
//
// Control flow, variables and operators become Starlark's own, in direct style.
// Starlark's assignment is no expression, so an expression lowers to the
// statements that it emits and a result. Only a generator or an async function
// that awaits is cut into states, and only its statements that hold a cut.
//
// Everything that a program names, from a string to an operation of package
// rt, is a constant: a global that the first statement fills from one tuple.
// The tree names nothing of Starlark's universe, and the only Starlark values
// in it are the integers and strings that it hands to the runtime.
package lower

import (
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/meter"
	"github.com/codemode/codemode/internal/rt"
	"github.com/codemode/codemode/translate/internal/parse"
	"github.com/codemode/codemode/translate/internal/scope"
)

// A Tree is a lowered program.
type Tree struct {
	File *syntax.File
	// Constants has the value of each name in the first statement.
	Constants []rt.Constant
	// Origins tells where in the source a statement comes from, if that was asked.
	Origins map[syntax.Stmt]file.Idx

	*builder
	defs     []*def
	entry    meter.Block // of the program's body
	subjects subjects
}

// Globals is what the lowering asks of the library.
type Globals interface {
	scope.Globals
	// Names lists the globals that the program has.
	Names() []string
	// HasMember reports whether some object of the library has such a property.
	HasMember(key js.Key) bool
}

// Options say how a program is lowered.
type Options struct {
	// KeepOrigins asks for [Tree.Origins].
	KeepOrigins bool
	// Plain leaves out the pass that shortens the code.
	Plain bool
}

type lowerer struct {
	*Tree
	*function // the one being lowered
	program   *parse.Program
	info      *scope.Info
	globals   Globals
	options   Options
	callback  callback      // that is about to be lowered
	targets   []syntax.Expr // the constants' names
	nesting   nesting
	origin    file.Idx // of the statement being lowered, if Origins is kept
}

var fileOptions = &syntax.FileOptions{While: true, Recursion: true}

// Lower makes the tree:
//
//	undefined, n_1, … = constants
//	def main(this): …
func Lower(p *parse.Program, info *scope.Info, globals Globals, options Options) (*Tree, *diag.Error) {
	many := len(p.Text) / 16 // about how many constants a program has
	l := &lowerer{
		Tree:    &Tree{builder: spareBuilders.Get().(*builder), Constants: make([]rt.Constant, 0, many), subjects: subjects{program: p, noted: make([]subject, 0, many)}},
		program: p, info: info, globals: globals, options: options, targets: make([]syntax.Expr, 0, many),
	}
	if options.KeepOrigins {
		l.Origins = map[syntax.Stmt]file.Idx{}
	}
	if strings.Contains(p.Text, "catch") || strings.Contains(p.Text, "finally") || strings.Contains(p.Text, "allSettled") {
		l.subjects.unspent = map[int]int{}
	}
	l.undefined()
	main := l.main()
	fill := &syntax.AssignStmt{Op: syntax.EQ, LHS: &syntax.TupleExpr{List: l.targets}, RHS: ident(rt.ConstantsName)}
	l.File = &syntax.File{Path: "program", Options: fileOptions, Stmts: []syntax.Stmt{fill, main}}
	return l.Tree, l.checkNesting()
}

func (l *lowerer) main() syntax.Stmt {
	f := l.info.Main
	l.function = newFunction(f)
	this := l.receive(nil)
	l.enter(f.Body)
	for _, statement := range l.program.Body {
		l.statement(statement)
	}
	main := &syntax.DefStmt{Name: ident(rt.MainName), Params: this}
	main.Body = l.finish(&def{resolved: &main.Function, entry: &l.entry, once: true})
	return main
}

// Compile hands the tree to Starlark's compiler. That is the end of File, unless
// Origins was asked for.
func (t *Tree) Compile() (*rt.Program, error) {
	code, err := starlark.FileProgram(t.File, func(name string) bool { return name == rt.ConstantsName })
	if err != nil {
		return nil, err
	}
	program := &rt.Program{Code: code, Constants: t.Constants, Source: &t.subjects}
	for _, d := range t.defs {
		if slots := d.measure(); !d.once {
			program.FrameSlots = max(program.FrameSlots, slots)
		}
	}
	program.Entry = t.entry
	if t.Origins == nil {
		t.release()
		t.builder, t.File, t.defs = nil, nil, nil
	}
	return program, nil
}

// spans reports whether a yield or an await in the node cuts the function.
func (l *lowerer) spans(node ast.Node) bool { return l.info.Cut != nil && l.info.Cut[node] }
