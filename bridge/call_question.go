package bridge

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/codemode/codemode/bridge/internal/consent"
	"github.com/codemode/codemode/bridge/internal/history"
	"github.com/codemode/codemode/bridge/internal/program"
	"github.com/codemode/codemode/bridge/internal/saved"
	"github.com/codemode/codemode/starhost"
)

// A question is what a user is asked about one call.
type question struct {
	reason string
	// At most one of these is set. Then no standing permission answers it.
	doomLoop bool
	declared []string
	// planned has the writes of the preview of a program that declares tools.
	planned []program.Write
	// liftsPlan says that a yes frees the call's program from its plan.
	liftsPlan bool

	// grants are those that would answer it, if they are known to stand.
	grants         []saved.Grant
	grantsAreKnown bool

	// ask fills these in.
	call  Call
	paths []string
}

func (q *question) isPlain() bool { return !q.doomLoop && q.declared == nil }

func (q *question) isGranted(s *Session) bool {
	return q.grantsAreKnown && s.state.State().Holds(q.grants)
}

type (
	questionQueue = consent.Queue[*question, consent.Response]
	waiter        = consent.Waiter[*question, consent.Response]
)

// ask puts the call before the approver, when the session's earlier questions are
// settled. Meanwhile the call stands aside. A rejection is an error.
func (c *call) ask(ctx context.Context, q *question) (consent.Response, error) {
	if err := c.markWaiting(ctx); err != nil {
		return consent.Response{}, err
	}
	// The wait ends early if the program has given up on its user, and is to pause.
	wait, cancel := context.WithCancel(ctx)
	defer cancel()
	mayPause := q.isPlain() && c.canPause()
	if mayPause {
		defer context.AfterFunc(c.parent.Unattended(), cancel)()
		if c.parent.Unattended().Err() != nil {
			return consent.Response{Answer: Unattended}, nil
		}
	}
	comeBack := sync.OnceValue(c.ticket.Return)
	w := c.newWaiter(q, func() { comeBack() })
	c.session.questions.Join(w)
	given, err := c.awaitAnswer(wait, w, mayPause, func() { _ = comeBack()(wait) }) // a permission is given even if the call has ended
	w.Leave()
	switch {
	case err == nil:
		return given, comeBack()(ctx)
	case errors.Is(err, context.Canceled) && ctx.Err() == nil:
		return consent.Response{Answer: Unattended}, nil
	default:
		return given, err
	}
}

func (c *call) markWaiting(ctx context.Context) error {
	seal := ""
	if c.canPause() {
		seal = c.seal()
	}
	if item := c.record.Item(); item.Status != starhost.StatusWaiting || item.Meta.Seal != seal {
		err := c.record.Advance(ctx, starhost.StatusWaiting, func(item *Item) {
			item.Meta.Seal = seal
			item.Meta.Approval = ""
		})
		if err != nil {
			return history.NotRecorded(c.Name, err)
		}
	}
	c.noteApproval("abandoned")
	return nil
}

func (c *call) newWaiter(q *question, wake func()) *waiter {
	q.call = c.shown()
	for _, place := range c.verdict.places {
		q.paths = append(q.paths, place.Rel)
	}
	w := &waiter{Call: q, Turn: c.TurnID, Bytes: len(q.call.Input), Sleep: c.ticket.StepAside, Wake: wake}
	tool, mayBeAllowed := c.tool, c.parent != nil && !c.byRule()
	w.Granted = func() bool {
		return q.isPlain() && (q.isGranted(c.session) || mayBeAllowed && c.parent.mayCall(tool))
	}
	if q.isPlain() && c.parent != nil {
		w.Group = strings.Join([]string{c.ParentID, c.Name, tool.Origin, q.reason}, "\n")
	}
	return w
}

// awaitAnswer waits for another's question to cover the call, or else asks.
// ToGate brings the call back to its program's gate.
func (c *call) awaitAnswer(ctx context.Context, w *waiter, mayPause bool, toGate func()) (consent.Response, error) {
	resume := c.made.StopClocks(c.session.host.options.ApprovalTimeout, mayPause)
	state, shared := w.Await(ctx)
	resume()
	switch state {
	case consent.Answered:
		return shared, c.takeAnswer(shared)
	case consent.Granted:
		c.noteApproval("grant")
		if c.isAllowed() {
			c.noteApproval(string(Program))
		}
		return consent.Response{Answer: Once}, nil
	case consent.MayAsk:
		defer c.made.StopClocks(c.session.host.options.ApprovalTimeout, mayPause)()
		return c.putQuestion(ctx, w, toGate)
	default:
		return consent.Response{}, ctx.Err()
	}
}

// putQuestion asks about the call, and about those of its group.
func (c *call) putQuestion(ctx context.Context, w *waiter, toGate func()) (consent.Response, error) {
	q := w.Call
	if w.Group != "" {
		c.ticket.Gather(ctx)
	}
	// The question ahead may have ended the turn, or outlasted a rule or the approver.
	if err := c.inOrder(ctx, c.judge); err != nil {
		return consent.Response{}, err
	}
	approver := c.session.config.Load().Approver
	switch {
	case q.isPlain() && c.verdict.Action == Allow:
		c.noteApproval("")
		return consent.Response{Answer: Once}, nil
	case approver == nil:
		return consent.Response{Answer: Unattended}, nil
	}
	approval := &Approval{
		Name: c.Name, Reason: q.reason, ByRule: c.byRule(), DoomLoop: q.doomLoop, Allow: slices.Clone(q.declared),
		CanPause: q.isPlain() && c.canPause(), postpone: w.Postpone,
	}
	for _, write := range q.planned {
		approval.Planned = append(approval.Planned, Call{Name: write.Name, Input: write.Input})
	}
	var grants []saved.Grant
	for _, shown := range append([]*question{q}, w.Gather()...) {
		approval.Calls = append(approval.Calls, shown.call)
		approval.Paths = append(approval.Paths, shown.paths...)
		grants = append(grants, shown.grants...)
	}
	given, err := approval.prompt.Put(ctx, func(ctx context.Context) error { return approver(ctx, approval) })
	if err != nil {
		return given, cmp.Or(ctx.Err(), failure(starhost.PermissionDenied, "", "%s needs approval, and the user could not be asked: %v", c.Name, err))
	}
	w.Settle(given)
	// With this call at the gate, no later one can use a new permission before those
	// that wait for it have their places.
	switch {
	case given.Answer == Always && q.isPlain():
		toGate()
		c.session.host.report(c.session.change(func(state *saved.State) { state.Grant(grants) }))
	case given.Answer == Program && q.isPlain() && c.parent != nil:
		toGate()
		c.parent.root.Allowance.Add(c.Name, c.tool.Origin)
	}
	if given.IsUsers() && given.Answer != Reject {
		c.planned = q.planned
		if q.liftsPlan {
			toGate()
			c.parent.root.Plan.Hold(nil)
		}
	}
	return given, c.takeAnswer(given)
}

// takeAnswer stops the turn and the program at a rejection, before the program can hear of it.
func (c *call) takeAnswer(given consent.Response) error {
	if !given.IsUsers() {
		c.noteApproval("")
		return nil
	}
	c.noteApproval(string(given.Answer))
	err := given.Err(c.Name)
	if err != nil && !c.step.settings.ContinueLoopOnDeny {
		c.step.turn.cancel(err)
		c.stop(err)
	}
	return err
}
