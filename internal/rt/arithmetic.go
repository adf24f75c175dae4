package rt

import (
	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/js"
)

// Starlark takes as long to find the operand that handles an arithmetic
// instruction as it takes for three index instructions. These constants do
// arithmetic by index.

// WithConstant is an operator that has one of its operands: minus_1[x] is x - 1.
type WithConstant struct {
	Operator js.Operator
	// Operand is the index of an earlier constant of the program.
	Operand int
	// IsLeft says that the constant is the left operand.
	IsLeft bool
}

// Link implements Constant. [Program.Run] then gives the operator its operand.
func (c WithConstant) Link(*js.Run) js.Value { return &operator{op: c.Operator, isLeft: c.IsLeft} }

type operator struct {
	js.Opaque
	op     js.Operator
	held   js.Value
	isLeft bool
}

func (o *operator) Get(v js.Value) (js.Value, bool, error) {
	if o.isLeft {
		return js.Operate(o.op, o.held, v), true, nil
	}
	return js.Operate(o.op, v, o.held), true, nil
}

// Count is the head of a counting loop: see [js.Counter].
type Count struct {
	Test syntax.Token
	Step js.Operator
	// ToLength says that the variable is compared with the length of the bound.
	ToLength bool
}

// Link implements Constant.
func (c Count) Link(r *js.Run) js.Value { return js.NewCounter(r, c.Test, c.Step, c.ToLength) }

// WithName is an operator whose second index is a plain name, so that nothing runs
// between the two: minus[x][y] is x - y.
type WithName struct {
	Operator js.Operator
	// IsLeft says that the name is the left operand.
	IsLeft bool
}

// Link implements Constant.
func (c WithName) Link(*js.Run) js.Value { return &firstOperand{op: c.Operator, isLeft: !c.IsLeft} }

type (
	firstOperand  operator
	secondOperand operator
)

func (o *firstOperand) Get(v js.Value) (js.Value, bool, error) {
	o.held = v
	return (*secondOperand)(o), true, nil
}

func (o *secondOperand) Get(v js.Value) (js.Value, bool, error) {
	held := o.held
	o.held = nil
	if o.isLeft {
		return js.Operate(o.op, held, v), true, nil
	}
	return js.Operate(o.op, v, held), true, nil
}
