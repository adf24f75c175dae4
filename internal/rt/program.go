// Package rt is the runtime that generated code calls: the constants and the
// operations that a lowered program names, and the drivers of its generators
// and async functions. It sees no JavaScript syntax and no library.
package rt

import (
	"go.starlark.net/starlark"

	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/meter"
)

// The names by which a lowered program and the runtime find each other.
const (
	// ConstantsName is the one predeclared name: a tuple of all the constants.
	ConstantsName = "constants"
	// MainName is the def of the program's body. It takes this.
	MainName = "main"
)

// A Program is a lowered program, compiled.
type Program struct {
	Code      *starlark.Program
	Constants []Constant
	Source    js.Source
	// FrameSlots is about the size of the largest frame that can recur.
	FrameSlots int
	// Entry is the first block of the program's body.
	Entry meter.Block
}

// A Constant is a value that a program's code names. It becomes a Starlark
// global, which is read by index.
type Constant interface {
	// Link makes the value for one run.
	Link(r *js.Run) js.Value
}

// Run runs the program to its settled result, and throws what it throws.
func (p *Program) Run(r *js.Run) js.Value {
	r.Source, r.FrameBytes = p.Source, p.FrameSlots*js.ValueBytes
	constants := make(starlark.Tuple, len(p.Constants))
	for i, constant := range p.Constants {
		constants[i] = constant.Link(r)
		if c, ok := constant.(WithConstant); ok {
			constants[i].(*operator).held = constants[c.Operand]
		}
	}
	globals, err := p.Code.Init(&r.Thread, starlark.StringDict{ConstantsName: constants})
	if err != nil {
		r.CheckStop() // only a stop can fail the top level
		panic(err)
	}
	r.Enter(&p.Entry)
	result := r.TryDef(globals[MainName], starlark.Tuple{js.Undefined}, true)
	if thrown, ok := result.(*js.Thrown); ok {
		panic(thrown)
	}
	return r.Jobs().Settle(result)
}
