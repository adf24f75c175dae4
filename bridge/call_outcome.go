package bridge

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/codemode/codemode/bridge/internal/history"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/results"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

const messageBytes = 16 << 10

// explain gives an error its kind. Only a cancellation comes without one.
func (c *call) explain(ctx context.Context, err error) *starhost.Error {
	var known *starhost.Error
	switch {
	case errors.As(err, &known):
		return known
	case c.parent == nil && errors.As(context.Cause(ctx), &known):
		return &starhost.Error{Kind: starhost.Cancelled, Message: c.Name + " was cancelled. " + known.Message}
	default:
		return &starhost.Error{Kind: starhost.Cancelled, Message: c.Name + " was cancelled"}
	}
}

// mask hides the secrets in an outcome, and only then holds it to its size.
func (c *call) mask(done outcome) outcome {
	if done.receipt != nil { // it is made of results that were masked
		return done
	}
	vault := c.session.vault()
	done.Result = vault.Result(done.Result)
	if done.err == nil && c.parent != nil {
		done.err = world.CheckSize(c.Name, done.Result, c.resultLimit, c.parent.Traits)
	}
	if done.err != nil {
		if c.parent != nil {
			done.Result = Result{}
		}
		done.err = vault.Failure(*done.err)
		done.err.Message = diag.Clip(done.err.Message, messageBytes)
	}
	return done
}

// close records the outcome, and returns it whether or not that succeeds.
func (c *call) close(ctx context.Context, done outcome) Reply {
	reply := Reply{ID: c.ID, Result: done.Result}
	opened := c.record.Item()
	switch {
	case done.receipt != nil:
		reply = reply.withReceipt(*done.receipt)
	case done.err != nil:
		reply = failedReply(c.ID, done.err)
		reply.Attachments = done.Attachments
	case done.onlyData && c.parent == nil:
		reply.Output = string(done.Data)
	}
	reply.Files = c.session.config.Load().client().Shown(opened.Meta.Files)
	reply.Usage = opened.Meta.Usage // which a program has noted
	if done.receipt == nil {
		reply.Usage = Usage{Running: done.running, Waiting: max(0, time.Since(opened.Started)-done.running), ResultBytes: results.Bytes(done.Result)}
	}
	if done.receipt == nil && done.status() == starhost.StatusWaiting {
		return reply // its item stays as it is, for its program's pause
	}
	whole := reply.Result
	if c.parent == nil {
		reply = c.forModel(ctx, reply)
		reply.Usage.ModelBytes += len(reply.Output)
	}
	c.record.End(ctx, done.status(), func(item *Item) {
		item.Meta.Usage = reply.Usage
		c.noteOutcome(item, whole, done)
	})
	return reply
}

// noteOutcome puts in an item what the journal keeps of a result or an error.
func (c *call) noteOutcome(item *Item, result Result, done outcome) {
	if done.receipt != nil {
		result.Output = string(c.session.vault().JSON([]byte(result.Output)))
	}
	history.SetResult(item, result, done.err, history.Keeping{
		OnlyStart: c.parent != nil && c.parent.Bulk,
		Again:     c.isNamed && c.kind == CallItem || c.parent != nil && item.Meta.Write != "",
	})
	item.Meta.MayHaveRun = done.err != nil && done.mayHaveRun && !c.tool.isReadOnly()
}

// forModel holds a direct call's reply to Options.MaxDirectOutput.
func (c *call) forModel(ctx context.Context, reply Reply) Reply {
	limit := c.session.host.options.MaxDirectOutput
	if limit == 0 || c.tool != nil && c.tool.own || max(len(reply.Output), len(reply.Data)) <= limit {
		return reply
	}
	whole, what := reply.Data, "data"
	reply.Data, reply.Truncated = nil, true
	if len(reply.Output) <= limit {
		return reply
	}
	if string(whole) != reply.Output {
		whole, what = []byte(jsontext.Quote(reply.Output)), "text"
	}
	cure := "Ask the tool for less."
	if c.step.hasCode() && c.step.code.Stores {
		if key, err := c.session.programs.Values.Keep(ctx, c.ID, c.session.vault().JSON(whole)); err == nil {
			cure = fmt.Sprintf(`In a program, load(%q) is the whole %s.`, key, what)
		}
	}
	note := fmt.Sprintf("\n[Cut from %d bytes. %s]", len(reply.Output), cure)
	reply.Output = diag.Prefix(reply.Output, max(0, limit-len(note))) + note
	return reply
}
