package bridge

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/codemode/codemode/bridge/internal/program"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/starhost"
)

// runSaved is the ToolFunc of a saved program, which has a programHost of its own.
func (c *call) runSaved(ctx context.Context, _ json.RawMessage) (Result, error) {
	p := c.newProgram(c.step.code.With(starhost.Large, nil))
	p.Name = c.Name
	p.Source = c.tool.Program.Source
	p.Args = program.WithDefaults(c.tool.InputSchema, c.recordedInput())
	if !c.inPreview() && !c.made.HasPaused() {
		p.Allow(c.tool.Program.Allow)
	}
	if c.parent == nil {
		return p.runDirectly(ctx)
	}
	p.root = c.parent.root
	return c.made.RunSaved(ctx, p.Run)
}

// runDirectly is for a model's own call, whose text is then the whole receipt.
func (p *programHost) runDirectly(ctx context.Context) (Result, error) {
	done := p.perform(ctx)
	if done.err != nil {
		if strings.Contains(done.err.Hint, "on_repeat") { // which is no input of this tool
			done.receipt.Error = new(*done.err).WithHint(done.err.Hint + " For that, call " + p.self.Name + " from a program.")
		}
		return Result{}, diag.Errorf(diag.ToolFailure, "%s", done.receipt.JSON())
	}
	p.ForgetWrites()
	done.Output = string(done.receipt.JSON())
	if !done.receipt.Truncated {
		done.Data = done.receipt.Value
	}
	return done.Result, nil
}

// checkMayWrite refuses a write from within a saved program that is read-only.
func (c *call) checkMayWrite() error {
	for p := c.parent; p != nil && !c.tool.ReadOnly; p = p.self.parent {
		if caller := p.self.tool; caller.Program != nil && caller.ReadOnly {
			return failure(starhost.PermissionDenied, "The user can add @allow "+c.Name+" to its comment.",
				"%s is denied: the saved program %s is read-only", c.Name, p.self.Name)
		}
	}
	return nil
}
