package js

import (
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/diag"
)

const (
	// entryFrames is the program's body, which call_depth does not count.
	entryFrames = 1
	// maxLevels caps Go's own recursion, whatever call_depth is.
	maxLevels = 20_000
	// maxArguments bounds the copy that a call makes. Node's stack holds half as many.
	maxArguments = 1 << 18
	// levelBytes is Go's stack for one level of recursion.
	levelBytes = 2048
)

// callStack counts what Starlark's own stack does not tell.
type callStack struct {
	uncounted int // Starlark's frames that are no call of the program's
	native    int // Go's recursion between Starlark's frames
	deepest   int // the most levels that have been charged
}

// mayEnter charges a call of the code, and reports whether call_depth allows it.
func (stack Stack) mayEnter(code *Code) bool {
	r := stack.run
	frames := r.Thread.CallStackDepth()
	r.Enter(&code.Entry)
	if frames+r.stack.native > r.stack.deepest {
		stack.deepen()
	}
	return frames-r.stack.uncounted < r.CallDepth
}

// deepen charges a level of the stack that the run has not reached before.
// Frames are freed on return, so only the deepest stack counts.
func (stack Stack) deepen() {
	r := stack.run
	levels := r.Thread.CallStackDepth() + r.stack.native
	if levels > maxLevels {
		panic(stack.overflow("", "Use a loop instead of recursion, or data that is nested less deeply."))
	}
	r.Alloc((levels - r.stack.deepest) * (levelBytes + r.FrameBytes))
	r.stack.deepest = levels
}

// CheckDepth throws unless call_depth allows one more call.
func (stack Stack) CheckDepth() {
	if r := stack.run; r.Thread.CallStackDepth()-r.stack.uncounted >= r.CallDepth {
		panic(stack.tooDeep())
	}
}

func (stack Stack) tooDeep() *Thrown {
	return stack.overflow(fmt.Sprintf(": call_depth is %d", stack.run.CallDepth),
		"Check that the recursion ends, or use a loop with an array as its stack.")
}

func (stack Stack) tooManyArguments(n int) *Thrown {
	return stack.overflow(fmt.Sprintf(": a call has %d arguments", n),
		"Do not spread a large array into a call: use a loop, reduce or concat.")
}

// overflow is Node's error for a full stack, with a detail after its message.
func (stack Stack) overflow(detail, hint string) *Thrown {
	return stack.run.Refuse(RangeErrorPrototype, diag.Errorf(diag.ExecutionFailure, "Maximum call stack size exceeded%s", detail).WithHint(hint))
}

// Descend is called before Go code recurses as deep as a program's data, and
// Ascend after. A throw in between needs no Ascend.
func (stack Stack) Descend() {
	r := stack.run
	r.Work(1)
	r.stack.native++
	if r.Thread.CallStackDepth()+r.stack.native > r.stack.deepest {
		stack.deepen()
	}
}

// Ascend undoes Descend.
func (stack Stack) Ascend() { stack.run.stack.native-- }

// Delegate runs a step of yield*. The generator that waits for it has no frame
// on Starlark's stack, but counts toward call_depth.
func (stack Stack) Delegate(step func()) {
	r := stack.run
	stack.Descend()
	r.stack.uncounted--
	step()
	r.stack.uncounted++
	stack.Ascend()
}

// Aside runs a part of the runtime that Starlark has called, and whose frame
// therefore does not count toward call_depth.
func (stack Stack) Aside(f func(r *Run, args Args) Value, args Args) Value {
	r := stack.run
	r.stack.uncounted++
	result := f(r, args)
	r.stack.uncounted--
	return result
}

// positionColumns packs an offset into Starlark's line and column, whose table
// is smallest when neighbours differ by little in both.
const positionColumns = 32

// Position returns the Starlark position that stands for an offset in the
// program's text.
func Position(offset int) syntax.Position {
	return syntax.MakePosition(&fileName, int32(offset/positionColumns+1), int32(offset%positionColumns+1))
}

var fileName = "program"

// Offset is the inverse of Position.
func Offset(p syntax.Position) int { return int(p.Line-1)*positionColumns + int(p.Col-1) }

// Here returns the offset in the program's text of what is running, or 0.
func (stack Stack) Here() int {
	r := stack.run
	for depth := range r.Thread.CallStackDepth() {
		frame := r.Thread.DebugFrame(depth)
		if _, ok := frame.Callable().(*starlark.Function); ok {
			return max(Offset(frame.Position()), 0)
		}
	}
	return 0
}

// Subject returns the text of the expression that the running instruction
// calls, iterates or reads from.
func (stack Stack) Subject() string {
	r := stack.run
	r.Work(16)
	if r.Source != nil {
		if subject := r.Source.Subject(stack.Here()); subject != "" {
			return subject
		}
	}
	return Unnamed
}

// Unnamed is the subject of an expression that has no short name.
const Unnamed = "(intermediate value)"
