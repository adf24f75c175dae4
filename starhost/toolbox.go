package starhost

import (
	"context"
	"errors"
	"fmt"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/order"
	"github.com/codemode/codemode/internal/world"
)

// A toolbox serves [Options] to a live world, for a run that was given no other.
// It has no session, so what a program stores lasts as long as the run.
type toolbox struct {
	options *Options
	stored  map[string][]byte
}

func newLiveWorld(ctx context.Context, options *Options) *world.Live {
	if options.Tools == nil {
		options.Tools = Tools(nil)
	}
	return world.NewLive(ctx, world.Config{
		Host: &toolbox{options: options}, Line: order.NewLine(options.limit(ConcurrentCalls)),
		TimeoutMS: options.limit(TimeoutMS), MemoryBytes: options.limit(MemoryBytes),
	})
}

func (t *toolbox) Ask(ctx context.Context, q world.Question) (answer world.Answer) {
	switch q.Topic {
	case world.HasTool:
		answer.Yes = t.options.Tools.Has(q.Key)
	case world.ToolNames:
		answer.Names = t.options.Tools.Names()
	case world.Search:
		found, err := t.options.Search(ctx, q.Body)
		answer = world.Answer{Body: found, Error: failureOf(err)}
	case world.Load:
		answer.Body = t.stored[q.Key]
	case world.Store:
		if t.stored == nil {
			t.stored = map[string][]byte{}
		}
		t.stored[q.Key] = q.Body
	case world.Image:
		answer.Error = diag.Errorf(diag.ExecutionFailure, "This host takes no images")
	case world.WhyNoTool:
	}
	return answer
}

func (t *toolbox) Begin(call world.Call, ticket *world.Ticket) func(context.Context) world.Outcome {
	work := t.options.Tools.Begin(Call{Name: call.Name, Input: call.Input, Hold: ticket.Hold})
	return func(ctx context.Context) world.Outcome {
		ticket.Pass()
		result, err := work(ctx)
		failure := failureOf(err)
		if failure == nil {
			return world.Outcome{Output: result.Output, Title: result.Title, Truncated: result.Truncated, Meta: string(result.Meta), Data: string(result.Data)}
		}
		if ctx.Err() != nil && (failure.Kind == diag.ToolFailure || failure.Kind == diag.TimeoutExceeded) {
			failure.Kind = diag.Cancelled
		}
		return world.Outcome{Error: failure}
	}
}

// failureOf returns a tool's error as a program gets it.
func failureOf(err error) *diag.Error {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*Error](err); ok && known != nil && known.Kind != "" {
		return known.internal()
	}
	return &diag.Error{Kind: diag.ToolFailure, Message: fmt.Sprint(err)} // which survives a nil pointer's Error
}
