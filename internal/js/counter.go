package js

import (
	"unsafe"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/meter"
)

// A Counter is the head of one counting loop, such as for (let i = 0; i < n; i++), as
// an iterator. Starlark's for statement then steps, tests and pays in one instruction:
//
//	for i in counter[i][n][one]: …
//
// A body that assigns to i tells the counter: counter.v = i.
type Counter struct {
	Opaque
	run        *Run
	test, step Operator
	// length, if set, is read from the bound before each test.
	length *Site
	turn   *meter.Block

	operands [3]Value // while they arrive
	have     int
	count
	// outer has the counts of the same loop in the calls that wait for this one.
	outer []count
}

type count struct {
	value, bound, by Value
	hasBegun         bool
}

// NewCounter returns the counter of a loop that compares by test, and goes on by step.
func NewCounter(r *Run, test syntax.Token, step Operator, toLength bool) *Counter {
	c := &Counter{run: r, test: test, step: step}
	if toLength {
		c.length = NewSite(r, "length")
	}
	return c
}

// Get takes the first value, then the bound, then the step. No code may run in between.
func (c *Counter) Get(operand Value) (Value, bool, error) {
	c.operands[c.have] = operand
	c.have++
	return c, true, nil
}

// ChargeEachTurn implements [Looper].
func (c *Counter) ChargeEachTurn(b *meter.Block) { c.turn = b }

// Iterate begins the loop.
func (c *Counter) Iterate() starlark.Iterator {
	if c.value != nil {
		if len(c.outer) == cap(c.outer) {
			c.run.Alloc((1 + 2*len(c.outer)) * int(unsafe.Sizeof(count{})))
		}
		c.outer = append(c.outer, c.count)
	}
	c.count = count{value: c.operands[0], bound: c.operands[1], by: c.operands[2]}
	c.operands = [3]Value{}
	c.have = 0
	return c
}

// Done ends it, also when it throws.
func (c *Counter) Done() {
	c.count = count{}
	if last := len(c.outer) - 1; last >= 0 {
		c.count, c.outer[last] = c.outer[last], count{}
		c.outer = c.outer[:last]
	}
}

// Next implements starlark.Iterator.
func (c *Counter) Next(p *Value) bool {
	v := c.value
	if c.hasBegun {
		v = Operate(c.step, v, c.by)
		c.value = v
	}
	c.hasBegun = true
	bound := c.bound
	if c.length != nil {
		bound = c.length.read(bound)
	}
	if !c.goesOn(v, bound) {
		return false
	}
	if c.turn != nil {
		c.run.Enter(c.turn)
	}
	*p = v
	return true
}

func (c *Counter) goesOn(v, bound Value) bool {
	if i, ok := v.(Int); ok {
		if n, ok := bound.(Int); ok {
			return holds(c.test, i.Int(), n.Int())
		}
	}
	goesOn, _ := v.(starlark.Comparable).CompareSameType(c.test, bound, 1) // ours return no errors
	return goesOn
}

// SetField takes the value that the body has given the variable.
func (c *Counter) SetField(_ string, v Value) error {
	c.value = v
	return nil
}

// Attr implements starlark.HasAttrs.
func (c *Counter) Attr(string) (Value, error) { return c.value, nil }

// AttrNames implements starlark.HasAttrs.
func (*Counter) AttrNames() []string { return nil }
