package bridge

import (
	"context"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge/internal/program"
)

// A preview runs a program's reads, and notes its writes in place of making them. If
// the same program then declares its tools, the user is shown those writes, and the
// program is held to them as its plan.

func (c *call) asksForPreview() bool { return gjson.GetBytes(c.Input, "preview").Bool() }
func (c *call) inPreview() bool      { return c.parent != nil && c.parent.root.Preview != nil }

// programText is what a program's call has in common with its preview.
func (c *call) programText() string {
	return gjson.GetBytes(c.Input, "[code,args.@ugly]").Raw
}

func (c *call) planIfPreview(context.Context) error {
	if !c.inPreview() || !c.tool.isWrite() {
		return nil
	}
	c.parent.root.Preview.Add(program.Write{Name: c.Name, Input: c.shown().Input, Seal: c.seal()})
	return program.ErrPlanned
}

// isHeldToPlan reports whether only its program's plan keeps the call from being allowed.
func (c *call) isHeldToPlan() bool {
	return c.parent != nil && !c.byRule() && c.tool.isWrite() && c.parent.Allows(c.Name, c.tool.Origin)
}

// mayCall reports whether the program may call the tool unasked, whatever the input.
func (p *programHost) mayCall(tool *entry) bool {
	return p.Allows(tool.Name, tool.Origin) && (!tool.isWrite() || !p.root.Plan.IsHeld())
}
