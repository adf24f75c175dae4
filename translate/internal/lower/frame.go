package lower

import (
	"go.starlark.net/resolve"
	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/meter"
	"github.com/codemode/codemode/internal/rt"
)

// A def is a def or a lambda, whose size is known once Starlark has resolved it.
type def struct {
	resolved *any         // the node's field for its *resolve.Function
	code     *rt.Function // nil for the program's body and for a try block
	entry    *meter.Block // what a call of it is charged
	operands int          // about the depth of its operand stack
	once     bool         // it is called at most once
	tries    []madeTry
	// isExpression says that, unshortened, it only returns a value.
	isExpression bool
	// placed counts the locals that are free, as those that name a def in place of a lambda.
	placed int
}

// A madeTry is the def of a try block, and the block that pays for making it.
type madeTry struct {
	statement *syntax.DefStmt
	payer     *meter.Block
}

// How many of each cost one operation.
const (
	slotsPerOperation    = 16 // cleared when a call begins
	cellsPerOperation    = 2  // allocated when a call begins
	capturesPerOperation = 2  // copied when a def is made
)

// measure completes the def's charges. It returns about how many values a call
// of it holds: its frame, its cells, and what its try blocks capture.
func (d *def) measure() (slots int) {
	resolved, ok := (*d.resolved).(*resolve.Function)
	if !ok { // it is in code that nothing reaches, which has been left out
		return 0
	}
	cells := 0
	for _, local := range resolved.Locals {
		if local.Scope == resolve.Cell {
			cells++
		}
	}
	slots = len(resolved.Locals) + d.operands
	d.entry.Operations += (slots-d.placed)/slotsPerOperation + cells/cellsPerOperation
	if d.code != nil {
		d.code.Captures = len(resolved.FreeVars) + len(resolved.Params)
	}
	for _, try := range d.tries {
		if made, ok := try.statement.Function.(*resolve.Function); ok {
			try.payer.Operations += len(made.FreeVars) / capturesPerOperation
			slots += len(made.FreeVars)
		}
	}
	return slots + cells
}
