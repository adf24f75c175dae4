package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/codemode/codemode/bridge/internal/effect"
	"github.com/codemode/codemode/bridge/internal/guard"
	"github.com/codemode/codemode/bridge/internal/program"
	"github.com/codemode/codemode/bridge/internal/results"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

// kindsOfTools are the kinds of error that a tool may give itself.
var kindsOfTools = []starhost.Kind{starhost.ToolFailure, starhost.InvalidToolInput, starhost.PermissionDenied, starhost.ValueLimitExceeded}

// An outcome is how a call ended. Only a program has both a result and an error.
type outcome struct {
	Result
	err *starhost.Error
	// receipt is that of a program that has run.
	receipt *starhost.Receipt
	// running is how long its tool took.
	running time.Duration
	// onlyData says that the tool gave no text of its own. A workspace tool's empty
	// text is its own: an empty file, or a list of nothing.
	onlyData bool
	// instead is the status of a call that was skipped or planned.
	instead starhost.Status
	// mayHaveRun says that it took effect, or may have, even if it has an error.
	mayHaveRun bool
}

func (o outcome) status() starhost.Status {
	if o.err == nil {
		return cmp.Or(o.instead, starhost.StatusCompleted)
	}
	status := world.StatusOf(o.err.Kind)
	if status == starhost.StatusDenied && o.receipt != nil && o.err.Kind != starhost.UserRejected {
		return starhost.StatusFailed // the program ran, and only a call of it was denied
	}
	return status
}

// run gives the tool its secrets, runs it, and says what its answer means.
func (c *call) run(ctx context.Context) outcome {
	switch {
	case c.runs != nil:
		return c.runs.start(ctx)
	case c.tool == searchEntry():
		return c.searchDirectly(ctx)
	}
	start := time.Now()
	result, err := guard.Call(func() (Result, error) { return c.runTool(ctx) })
	done := outcome{running: time.Since(start), mayHaveRun: true}
	panicked, hasPanicked := errors.AsType[*guard.Panic](err)
	if hasPanicked {
		c.session.host.report(fmt.Errorf("the tool %s, in the call %s: %s\n%s", c.Name, c.ID, c.session.Mask(panicked.Error()), panicked.Stack))
	}
	known, _ := errors.AsType[*starhost.Error](err)
	switch {
	case err == nil && results.IsValid(&result):
		done.Result = result
		done.Title = cmp.Or(result.Title, c.Name)
		done.onlyData = result.Output == "" && (result.Title == "" || !reachedByExecute(c.tool))
		return done
	case err == nil:
		done.err = diag.Errorf(diag.ToolFailure, "%s ran, but its data is not JSON, or its meta is not a JSON object", c.Name)
		return done
	case errors.Is(err, program.ErrPlanned):
		return outcome{instead: starhost.StatusPlanned}
	case c.tool.Program != nil && known != nil && known.Kind == starhost.Paused:
		return outcome{err: known}
	case c.gaveUp(ctx, err):
		return outcome{err: c.explain(ctx, ctx.Err()), running: done.running}
	case known != nil && slices.Contains(kindsOfTools, known.Kind):
		done.err = known
	default:
		done.err = diag.Errorf(diag.ToolFailure, "%v", err)
	}
	if c.parent == nil && results.IsValid(&result) {
		done.Attachments = result.Attachments
	}
	done.mayHaveRun = hasPanicked || effect.IsPossible(err) || errors.Is(err, context.DeadlineExceeded)
	return done
}

func (c *call) runTool(ctx context.Context) (Result, error) {
	input, middleware := c.session.vault().Substitute(c.Name, c.Input), c.session.host.options.Middleware
	tool, immediate := c.tool.Run, false
	switch {
	case c.tool.Program != nil:
		tool = c.runSaved
	case tool == nil:
		tool, immediate = c.tool.Begin(input)
	}
	if !immediate || len(middleware) > 0 {
		c.ticket.Pass()
	}
	c.root = c.tool.Root
	run := func(ctx context.Context) (Result, error) { return tool(ctx, input) }
	for _, outer := range slices.Backward(middleware) {
		inner := run
		run = func(ctx context.Context) (Result, error) {
			result, err := outer(ctx, c.Call, c.tool.Tool, inner)
			world.TakeCheck(&result) // it may have changed the data in place
			return result, err
		}
	}
	return run(context.WithValue(ctx, callKey{}, c.Call))
}

// gaveUp reports whether an error says that the call was cancelled, and had no
// effect. A tool that may write says so only with the error of its context.
func (c *call) gaveUp(ctx context.Context, err error) bool {
	isOfContext := errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx))
	return ctx.Err() != nil && (c.tool.ReadOnly || isOfContext && !effect.IsPossible(err))
}
