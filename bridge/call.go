package bridge

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/codemode/codemode/starhost"
)

// A call is a [Call] on its way along the path.
type call struct {
	Call
	step    *Step
	kind    ItemKind
	tool    *entry   // nil until it is looked up, unless it is the host's own
	program *program // nil for a direct call
	record  record

	// cancel ends the direct call, or the program that this call is part of.
	cancel context.CancelCauseFunc
	// hold stops the program's clock.
	hold func() (release func())
	// The calls of a program take the path in order: this one starts when
	// ahead is closed, and lets the next one go by calling yield.
	ahead <-chan struct{}
	yield func()

	overBudget bool
	immediate  bool  // its tool answers at once
	value      any   // the decoded input
	malformed  error // why there is none
	repeats    int   // how many calls alike this one ends
	verdict    verdict
}

func (s *Step) newCall(request Request, kind ItemKind, tool *entry) *call {
	t := s.turn
	if request.ID == "" {
		request.ID = newID(idPrefixes[kind])
	}
	if len(request.Input) == 0 {
		request.Input = json.RawMessage("{}")
	}
	return &call{
		Call: Call{ID: request.ID, TurnID: t.id, Session: t.session.Info(), Name: request.Name, Input: request.Input, session: t.session},
		step: s, kind: kind, tool: tool, record: record{host: s.host},
		hold: func() func() { return func() {} }, yield: func() {},
	}
}

var idPrefixes = map[ItemKind]string{CallItem: "call", ProgramItem: "prog"}

// follow puts the call behind the one that closes ahead, and returns what the
// next call must wait for.
func (c *call) follow(ahead <-chan struct{}) <-chan struct{} {
	passed := make(chan struct{})
	c.ahead, c.yield = ahead, sync.OnceFunc(func() { close(passed) })
	return passed
}

// leave lets the next call go: after an immediate one, only when the engine has
// the outcome and so ends ctx, which keeps their outcomes in order.
func (c *call) leave(ctx context.Context) {
	if c.immediate {
		context.AfterFunc(ctx, c.yield)
	} else {
		c.yield()
	}
}

// take is the path of every call, direct or nested.
func (c *call) take(ctx context.Context) (Result, *starhost.Error) {
	if c.overBudget { // 1. Count.
		return Result{}, c.program.budgetSpent()
	}
	defer c.leave(ctx)
	growStack(0)
	if err := c.open(); err != nil { // 2. Record.
		return Result{}, err
	}
	var result Result
	err := inTurn(ctx, c,
		c.validate,    // 3. Validate.
		c.checkPolicy, // 4. Check policy.
		c.runHooks,    // 5. Run hooks, and after a rewrite 3 and 4 again.
		c.detectLoop,  // 6. Detect a loop.
		c.approve,     // 7. Approve, and after a wait 4 again.
		func(ctx context.Context) (err error) {
			input := c.substituteSecrets()  // 8. Substitute secrets.
			result, err = c.run(ctx, input) // 9. Run.
			return err
		},
	)
	result, failed := c.mask(result, c.explain(ctx, err)) // 10. Mask.
	return c.close(result, failed)                        // 11. Record the outcome.
}

// growStack makes room on a new goroutine's stack while that is cheap to move.
// Left to the validator's deep frames, the moves cost as much as the whole path.
//
//go:noinline
func growStack(i int) byte {
	var room [24 << 10]byte
	return room[i]
}

// inTurn takes the steps until one fails or the call may not go on.
func inTurn(ctx context.Context, c *call, steps ...func(context.Context) error) error {
	for _, step := range steps {
		if err := c.mayGoOn(ctx); err != nil {
			return err
		}
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (c *call) mayGoOn(ctx context.Context) error {
	t := c.step.turn
	if err := t.Err(); err != nil {
		c.cancel(err) // the news may not have reached ctx yet
	}
	if ctx.Err() == nil && t.unrecorded.Load() {
		return failure(starhost.ToolFailure, journalHint, "%s did not run, because the host could not record the outcome of an earlier call", c.Name)
	}
	return ctx.Err()
}
