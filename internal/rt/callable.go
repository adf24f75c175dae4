package rt

import (
	"go.starlark.net/starlark"

	"github.com/codemode/codemode/internal/js"
)

// An operation of one operand is applied by an index instruction, op[x], which
// allocates nothing. Any other is called, op(x, y).

type indexed struct {
	js.Opaque
	run   *js.Run
	apply func(r *js.Run, v js.Value) js.Value
}

func byIndex(r *js.Run, apply func(*js.Run, js.Value) js.Value) js.Value {
	return &indexed{run: r, apply: apply}
}

func (op *indexed) Get(v js.Value) (js.Value, bool, error) { return op.apply(op.run, v), true, nil }

type called struct {
	js.Opaque
	run   *js.Run
	apply func(r *js.Run, args js.Args) js.Value
}

func byCall(r *js.Run, apply func(*js.Run, js.Args) js.Value) js.Value {
	return &called{run: r, apply: apply}
}

func (*called) Name() string { return "operation" }

// CallInternal gets a copy of the arguments, which the operation may keep.
func (op *called) CallInternal(_ *starlark.Thread, args starlark.Tuple, _ []starlark.Tuple) (js.Value, error) {
	return op.run.Stack().Aside(op.apply, js.Args(args)), nil
}

// literal returns the text of a Starlark string that generated code passes.
func literal(v js.Value) string { return string(v.(starlark.String)) }

// small returns the value of a Starlark integer that generated code passes.
func small(v js.Value) int {
	n, _ := v.(starlark.Int).Int64()
	return int(n)
}
