package program

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/codemode/codemode/bridge/internal/history"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

// unstartedInputBytes is the longest input that the journal keeps of a call whose program
// ended before its turn came. Writing hundreds of long ones would hold up the receipt.
const unstartedInputBytes = 64 << 10

// A Call is one that a program has made. Its exported fields never change.
type Call struct {
	// ID is that of its item.
	ID, Name string
	Record   *history.Record
	Ticket   *world.Ticket
	// Waited is its item, if it was waiting when its program paused.
	Waited *history.Item

	run    *Run
	number int // in the program
	// These are set before the outcome is handed over. Kept is how many bytes of the
	// result's text the journal has, and operations those of the saved program that it ran.
	kept, operations int
	ranProgram       bool
}

// Begin implements world.Host.
func (r *Run) Begin(request world.Call, ticket *world.Ticket) func(context.Context) world.Outcome {
	if limit := r.Limits[starhost.ToolCalls]; r.Budget.Add(1) > int64(limit) {
		return func(context.Context) world.Outcome { return world.Outcome{Error: world.BudgetSpent(limit, r.Traits)} }
	}
	c := &Call{ID: history.NewID("call"), Name: request.Name, Record: r.record.Another(), Ticket: ticket, run: r, number: request.ID}
	c.Waited = r.root.takeWaiting(r.takenUp[request.ID])
	if c.Waited != nil {
		c.ID = c.Waited.ID
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls = append(r.calls, c)
	return func(ctx context.Context) world.Outcome { return c.serve(ctx, request.Input) }
}

func (c *Call) serve(ctx context.Context, input json.RawMessage) world.Outcome {
	if ctx.Err() != nil && c.Waited == nil && len(input) > unstartedInputBytes {
		input = fmt.Appendf(nil, `{"bytesLeftOut":%d}`, len(input))
	}
	result, err := c.run.host.Take(ctx, c, input)
	status := c.Record.Item().Status
	c.dropBulk(err == nil)
	if failure, ok := errors.AsType[*starhost.Error](err); ok {
		return world.Outcome{Error: failure, Operations: c.operations}
	}
	outcome := world.OutcomeOf(result, c.run.Traits)
	outcome.Skipped = status == starhost.StatusSkipped
	outcome.Planned = status == starhost.StatusPlanned
	outcome.HoldsPlanned = c.run.root.Preview != nil && c.ranProgram && strings.Contains(outcome.Data, `"output":"`+world.Placeholder+`"`)
	outcome.Operations = c.operations
	return outcome
}

// dropBulk leaves only the outline of a finished call, which its program still lists.
func (c *Call) dropBulk(hasResult bool) {
	isJournalled := hasResult && !c.Record.TurnHasLostEnd() && c.run.session.Runner.KeepsCalls
	c.Record.Note(func(item *history.Item) {
		if !item.Status.Final() {
			return
		}
		if isJournalled {
			c.kept = history.KeptBytes(*item)
		}
		*item = history.Outline(*item)
	})
}

// StopClocks holds the deadline of the call's program, and of those that have called that,
// until resume or for the longest time. At that, a program that may pause gives up on its
// user. The nil Call has no clock.
func (c *Call) StopClocks(longest time.Duration, mayPause bool) (resume func()) {
	if longest == 0 {
		return func() {}
	}
	release := c.holdClocks()
	timer := time.AfterFunc(longest, func() {
		if mayPause {
			c.run.giveUp()
		}
		release()
	})
	return func() {
		timer.Stop()
		release()
	}
}

func (c *Call) holdClocks() (release func()) {
	if c == nil {
		return func() {}
	}
	releaseOwn, releaseCallers := c.Ticket.Hold(), c.run.via.holdClocks()
	return func() {
		releaseOwn()
		releaseCallers()
	}
}

// Park waits for the program to pause, or to end.
func (c *Call) Park(ctx context.Context) error {
	c.Ticket.StepAside()
	c.Ticket.Park()
	<-ctx.Done()
	if reason := world.StopReason(ctx); reason.Kind == starhost.Paused {
		return reason
	}
	return ctx.Err()
}

// Calls returns the program's own, since its latest start.
func (r *Run) Calls() []*Call {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clip(r.calls)
}

// allCalls adds those of the saved programs below it.
func (r *Run) allCalls() []*Call {
	r.mu.Lock()
	calls, called := slices.Clip(r.calls), slices.Clip(r.called)
	r.mu.Unlock()
	for _, callee := range called {
		calls = append(calls, callee.allCalls()...)
	}
	return calls
}

// items returns those of all its calls, also from before a pause. One that has ended is an outline.
func (r *Run) items() []history.Item {
	items := slices.Clone(r.earlier)
	for _, c := range r.allCalls() {
		items = append(items, c.Record.Item())
	}
	return items
}

// Item implements runlog.Journal.
func (r *Run) Item(number int) (id string, kept int) {
	calls := r.Calls()
	i, ok := slices.BinarySearchFunc(calls, number, func(c *Call, number int) int { return c.number - number })
	if !ok {
		return "", 0
	}
	c := calls[i]
	c.Record.Note(func(*history.Item) { kept = c.kept })
	return c.ID, kept
}
