// Package early finds the strict-mode early errors that goja's parser lets
// through, in one walk of the tree. It keeps no table of variables, so
// redeclarations and unknown names are not its business.
package early

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/translate/internal/parse"
)

// Check returns the first early error of the program, or nil.
func Check(p *parse.Program) *diag.Error {
	c := &checker{program: p, context: context{await: true, returns: true, awaitReserved: true}}
	c.visit = c.node
	for _, statement := range p.Body {
		c.node(statement)
	}
	return c.failure
}

type checker struct {
	context
	program *parse.Program
	visit   func(ast.Node) // c.node, bound once
	failure *diag.Error
	classes []privateNames
	depth   int // of the nesting that has no brackets, which the parser has not capped
}

// A context is what the function or class element around a node allows.
type context struct {
	await, yield  bool
	returns       bool
	superProperty bool
	superCall     bool
	awaitReserved bool
	noArguments   bool
	loopLabels    []*ast.Identifier
}

// fail keeps the first error.
func (c *checker) fail(at file.Idx, format string, args ...any) fault {
	if c.failure != nil {
		return fault{new(diag.Error)}
	}
	c.failure = c.program.ErrorAt(at, diag.ParseError, format, args...)
	return fault{c.failure}
}

// A fault is an error that has been noted, and may yet get its cure.
type fault struct{ noted *diag.Error }

func (f fault) cure(hint string) { f.noted.Hint = hint }

func (c *checker) node(node ast.Node) {
	if c.failure == nil && !c.expression(node) && !c.statement(node) {
		parse.Children(node, c.visit)
	}
}

// nested checks a node that lies one level deeper.
func (c *checker) nested(node ast.Node) {
	c.depth++
	if c.depth > parse.MaxNesting && c.failure == nil {
		c.failure = c.program.TooDeep(node.Idx0())
	}
	c.node(node)
	c.depth--
}

// name checks a variable's or a label's name, wherever it stands.
func (c *checker) name(id *ast.Identifier) {
	switch id.Name {
	case "implements", "interface", "let", "package", "private", "protected", "public", "static", "yield":
		c.fail(id.Idx, "%q is a reserved word in strict mode", id.Name).cure("Choose another name.")
	case "await":
		if c.awaitReserved {
			c.fail(id.Idx, `"await" cannot be a name here`).cure("Choose another name.")
		}
	}
}
