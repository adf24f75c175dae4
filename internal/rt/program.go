// Package rt is the runtime that generated code calls: the constants and the
// operations that a lowered program names, and the drivers of its generators
// and async functions. It sees no JavaScript syntax and no library.
package rt

import (
	"go.starlark.net/starlark"

	"github.com/codemode/codemode/internal/js"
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
	// FrameSlots is about the size of the largest frame of its functions.
	FrameSlots int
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
	}
	globals, err := p.Code.Init(&r.Thread, starlark.StringDict{ConstantsName: constants})
	if err != nil {
		r.Work(0) // only a stop can fail the top level
		panic(err)
	}
	result := r.TryDef(globals[MainName], starlark.Tuple{js.Undefined}, true)
	if thrown, ok := result.(*js.Thrown); ok {
		panic(thrown)
	}
	return r.Settle(result)
}
