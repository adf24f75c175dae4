package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/starhost"
)

const messageBytes = 16 << 10

// kindsOfTools are the kinds of error that a tool may give itself.
var kindsOfTools = []starhost.Kind{starhost.ToolFailure, starhost.InvalidToolInput, starhost.PermissionDenied, starhost.ValueLimitExceeded}

func (c *call) run(ctx context.Context, input json.RawMessage) (Result, error) {
	if err := c.record.advance(StatusRunning, nil); err != nil {
		return Result{}, notRecorded(c.Name, err)
	}
	if err := c.mayGoOn(ctx); err != nil {
		return Result{}, err
	}
	result, err := guarded(func() (Result, error) {
		run := c.tool.Run
		if run == nil {
			run, c.immediate = c.tool.Begin(input)
		}
		if !c.immediate {
			c.yield()
		}
		c.root = c.tool.Root
		if c.program != nil {
			c.resultLimit = c.program.limits[starhost.ResultBytes]
		}
		return run(context.WithValue(ctx, callKey{}, c.Call), input)
	})
	var known *starhost.Error
	switch {
	case c.tool.own:
		return result, err
	case err == nil:
		result.Title = cmp.Or(result.Title, c.Name)
		return result, result.validate(c.Name)
	case ctx.Err() != nil:
		c.record.note(func(item *Item) { item.Meta.MayHaveRun = true })
		return Result{}, ctx.Err()
	case errors.As(err, &known) && known != nil && slices.Contains(kindsOfTools, known.Kind):
		return Result{}, known
	default:
		return Result{}, failure(starhost.ToolFailure, "", "%v", err)
	}
}

func (r Result) validate(tool string) error {
	parts := []json.RawMessage{r.Meta, r.Data}
	for _, a := range r.Attachments {
		parts = append(parts, a.Original)
	}
	if slices.ContainsFunc(parts, func(part json.RawMessage) bool { return len(part) > 0 && !json.Valid(part) }) ||
		len(r.Meta) > 0 && !gjson.ParseBytes(r.Meta).IsObject() {
		return failure(starhost.ToolFailure, "", "%s ran, but its data is not JSON, or its meta is not a JSON object", tool)
	}
	return nil
}

// explain gives an error its kind. Only a cancellation comes without one.
func (c *call) explain(ctx context.Context, err error) *starhost.Error {
	var known *starhost.Error
	switch {
	case err == nil || errors.As(err, &known):
		return known
	case c.program == nil && errors.As(context.Cause(ctx), &known):
		return &starhost.Error{Kind: starhost.Cancelled, Message: c.Name + " was cancelled. " + known.Message}
	default:
		return &starhost.Error{Kind: starhost.Cancelled, Message: c.Name + " was cancelled"}
	}
}

// mask hides the secrets in an outcome, and only then holds it to its size.
func (c *call) mask(result Result, err *starhost.Error) (Result, *starhost.Error) {
	h := c.step.host
	if c.kind == ProgramItem && result.Output != "" {
		return result, err // a receipt is made of results that were masked
	}
	if err != nil {
		err = h.maskError(*err)
		err.Message = diag.Clip(err.Message, messageBytes)
		return Result{}, err
	}
	result = h.maskResult(result)
	if c.program == nil {
		return result, nil
	}
	if size, limit := max(len(result.Output), len(result.Data), len(result.Meta), len(result.Title)), c.program.limits[starhost.ResultBytes]; size > limit {
		return Result{}, &starhost.Error{
			Kind:    starhost.ValueLimitExceeded,
			Message: fmt.Sprintf("The result of %s has %d bytes, more than the %d of the limit result_bytes", c.Name, size, limit),
			Hint:    "The call did run. Ask the tool for less: a filter, a page or a smaller range.",
		}
	}
	return result, nil
}

// close records the outcome, and returns it whether or not that succeeds.
func (c *call) close(result Result, err *starhost.Error) (Result, *starhost.Error) {
	status := statusOf(err)
	if status == StatusDenied && c.kind == ProgramItem && result.Output != "" && err.Kind != starhost.UserRejected {
		status = StatusFailed // it ran, and only a call of it was denied
	}
	c.finish(status, func(item *Item) {
		item.Output, item.Meta.Title, item.Meta.Truncated = result.Output, result.Title, result.Truncated
		switch {
		case c.kind == ProgramItem && result.Output != "":
			item.Output = string(c.step.host.masker.JSON([]byte(result.Output)))
		case err != nil:
			item.Output = errorText(err)
		case result.Output == "":
			item.Output = string(result.Data)
		}
		if err != nil {
			item.Meta.Error = err.Kind
		}
	})
	return result, err
}

// abandon gives up on a call that is still open. Its late outcome is dropped.
func (c *call) abandon() {
	c.finish(StatusAbandoned, func(item *Item) { item.Meta.MayHaveRun = item.Status == StatusRunning })
}

func (c *call) finish(status Status, change func(*Item)) {
	if c.record.advance(status, change) != nil {
		c.step.turn.unrecorded.Store(true)
	}
}

func statusOf(err *starhost.Error) Status {
	if err == nil {
		return StatusCompleted
	}
	switch err.Kind {
	case starhost.PermissionDenied, starhost.DoomLoop, starhost.DirectCallRequired, starhost.UserRejected:
		return StatusDenied
	case starhost.Cancelled:
		return StatusCancelled
	default:
		return StatusFailed
	}
}
