package rt

import (
	"go.starlark.net/starlark"

	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/meter"
)

// Spend charges so many operations each time that it is tested, and is true:
//
//	if spend: pass
type Spend int

// Link implements Constant.
func (c Spend) Link(r *js.Run) js.Value {
	return &charge{meter: &r.Meter, block: meter.Block{Operations: int(c)}}
}

// SpendBlock is Spend for one block alone.
type SpendBlock struct{ *meter.Block }

// Link implements Constant.
func (c SpendBlock) Link(r *js.Run) js.Value { return &charge{meter: &r.Meter, block: *c.Block} }

type charge struct {
	js.Opaque
	meter *meter.Meter
	block meter.Block
}

func (c *charge) Truth() starlark.Bool {
	c.meter.Enter(&c.block)
	return true
}

// Get has an iterator pay at each turn of its loop: for x in spend[iterator].
func (c *charge) Get(iterator js.Value) (js.Value, bool, error) {
	iterator.(js.Looper).ChargeEachTurn(&c.block)
	return iterator, true, nil
}
