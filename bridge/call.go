package bridge

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/codemode/codemode/bridge/internal/history"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/loops"
	"github.com/codemode/codemode/bridge/internal/program"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

// loopLength is how many calls alike in a row make a loop.
const loopLength = 3

// A call is one [Call] on its way along the path.
type call struct {
	Call
	kind   ItemKind
	step   *Step
	tool   *entry // nil if there is none of that name
	record *history.Record
	// isNamed says that the daemon chose the ID.
	isNamed bool
	// stop ends the direct call, or the program that the call is part of.
	stop context.CancelCauseFunc

	// runs is the program of a call of code or execute, declared has its [Request.Allow],
	// and planned the writes that the user saw when approving those.
	runs     *programHost
	declared []string
	planned  []program.Write

	// These are set for a call that a program makes. The last two are made's.
	parent *programHost
	made   *program.Call
	ticket *world.Ticket
	waited *Item

	parsed    jsontext.Checked // the input
	malformed error            // why there is none
	verdict   verdict
	// recorded is the result of the earlier write, for a call that is skipped.
	recorded Result
}

var idPrefixes = map[ItemKind]string{CallItem: "call", ProgramItem: "prog"}

// newCall returns one that no program has made.
func (s *Step) newCall(request Request, kind ItemKind) *call {
	c := &call{Call: s.describe(request), kind: kind, step: s, isNamed: request.ID != "", record: s.turn.record.Another()}
	if !c.isNamed {
		c.ID = history.NewID(idPrefixes[kind])
	}
	return c
}

func (s *Step) describe(request Request) Call {
	if len(request.Input) == 0 {
		request.Input = json.RawMessage("{}")
	}
	return Call{ID: request.ID, TurnID: s.turn.id, Session: s.turn.session.Info(), Name: request.Name, Input: request.Input, session: s.turn.session}
}

// take is the path of every call, direct or nested. A program has counted its own,
// which is step 1.
func (c *call) take(ctx context.Context) Reply {
	if err := c.open(ctx); err != nil { // 2. Record.
		return c.unopened(ctx, err)
	}
	ctx, untrace := c.record.Trace(ctx, c.TurnID)
	defer untrace()
	repeats, noteFailure := c.row().Add(loops.Call{Name: c.Name, Input: c.Input, Digest: c.parsed.Digest, ReadOnly: c.tool.isReadOnly(), Program: c.madeBy()})
	var done outcome
	err := c.inOrder(ctx,
		c.endIfRejected,
		c.validate,    // 3. Validate.
		c.judge,       // 4. Check policy.
		c.runHooks,    // 5. Run hooks, and after a rewrite 3 and 4 again.
		c.meetEarlier, // 6. Detect a repeated write, or a loop.
		c.planIfPreview,
		func(ctx context.Context) error { return c.detectLoop(ctx, repeats) },
		c.approve, // 7. Approve, and after a wait 4 again.
		c.markRunning,
		func(ctx context.Context) error { // 8. Substitute secrets. 9. Run.
			done = c.run(ctx)
			return c.dropIfLate()
		},
	)
	switch {
	case errors.Is(err, errSkipped):
		done = outcome{Result: c.recorded, instead: starhost.StatusSkipped}
	case errors.Is(err, program.ErrPlanned):
		done = outcome{instead: starhost.StatusPlanned}
	case err != nil:
		done.err = c.explain(ctx, err)
	}
	done = c.mask(done) // 10. Mask.
	if done.status() == starhost.StatusFailed {
		noteFailure()
	}
	return c.close(ctx, done) // 11. Record the outcome.
}

// growStack makes room on a new goroutine's stack while that is cheap to move.
// Left to the deep frames of the validator and the store, the moves cost more.
//
//go:noinline
func growStack(i int) byte {
	var room [26 << 10]byte
	return room[i]
}

// inOrder takes the steps until one fails or the call may not go on.
func (c *call) inOrder(ctx context.Context, steps ...func(context.Context) error) error {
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
	turn := c.step.turn
	if err := turn.Err(); err != nil {
		c.stop(err) // the news may not have reached ctx yet
	}
	if ctx.Err() == nil && c.record.TurnHasLostEnd() {
		return failure(starhost.ToolFailure, history.Hint, "%s did not run, because the host could not record the outcome of an earlier call", c.Name)
	}
	return ctx.Err()
}

func (c *call) row() *loops.Row {
	if c.kind == ProgramItem {
		return &c.step.turn.programs
	}
	return &c.step.turn.calls
}

// madeBy is the ID of the program that made the call, or of the call that runs a saved one.
func (c *call) madeBy() string {
	if c.parent == nil {
		return ""
	}
	return c.parent.self.ID
}

func (c *call) inExecute() bool { return c.parent != nil && c.parent.ReadsWorkspace }

// dropIfLate drops the result of a read of execute's that outlasted its turn.
func (c *call) dropIfLate() error {
	if err := c.step.turn.Err(); err != nil && c.inExecute() {
		c.stop(err)
		return context.Canceled
	}
	return nil
}
