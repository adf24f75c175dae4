package bridge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/codemode/codemode/starhost"
)

const loopLength = 3

func (c *call) detectLoop(ctx context.Context) error {
	if c.repeats < loopLength {
		return nil
	}
	if c.session.options.Load().Approver == nil || c.Session.Permissions == Full || c.inExecute() || c.tool.own && c.Name == executeName {
		return failure(starhost.DoomLoop, "Use the result that you already have, or change the input.",
			"%s was called %d times in a row with the same input", c.Name, c.repeats)
	}
	if err := c.ask(ctx, true); err != nil {
		return err
	}
	return c.checkPolicy(ctx)
}

func (c *call) approve(ctx context.Context) error {
	if c.verdict.Action == Allow {
		return nil
	}
	if granted, _ := c.session.holds(c.grants()); granted {
		c.noteApproval("grant")
		return nil
	}
	if c.inExecute() {
		return c.directCallRequired("needs approval, which execute cannot ask for")
	}
	approved := c.verdict.places
	allowed, err := c.review(ctx)
	if err == nil && !allowed {
		err = c.askSomeone(ctx)
	}
	if err == nil {
		err = c.checkPolicy(ctx)
	}
	if err == nil && c.verdict.Action != Allow && !slices.Equal(approved, c.verdict.places) {
		return failure(starhost.PermissionDenied, "Make the call again.", "%s is denied: its path came to lead elsewhere while it waited for approval", c.Name)
	}
	return err
}

func (c *call) grants() []Grant { return grantsFor(c.Name, c.verdict.places) }

func (c *call) noteApproval(how string) {
	c.record.note(func(item *Item) { item.Meta.Approval = how })
}

func (c *call) review(ctx context.Context) (allowed bool, err error) {
	reviewer := c.step.host.options.Reviewer
	if reviewer == nil {
		return false, nil
	}
	c.yield()
	shown := c.shown()
	decision, err := detached(ctx, func() (Decision, error) { return reviewer(ctx, shown) })
	switch {
	case ctx.Err() != nil:
		return false, ctx.Err()
	case err != nil:
		c.step.host.report(fmt.Errorf("the reviewer of %s %s: %s", c.Name, c.ID, c.step.host.masker.Text(err.Error())))
	case decision.Action == Allow:
		c.noteApproval("reviewer")
		return true, nil
	case decision.Action == Deny:
		c.noteApproval("reviewer")
		return false, failure(starhost.PermissionDenied, "", "%s is denied: %s", c.Name, cmp.Or(decision.Reason, "the host's reviewer says so"))
	}
	return false, nil
}

// shown is the call as it may be put before a person or another model.
func (c *call) shown() Call {
	shown := c.Call
	shown.Input = slices.Clone(c.recordedInput())
	return shown
}

func (c *call) askSomeone(ctx context.Context) error {
	options, byDefault := c.session.options.Load(), c.verdict.Reason == ""
	switch {
	case options.Approver != nil:
		return c.ask(ctx, false)
	case options.ClientApproves && c.program != nil:
		c.session.activate(c.ParentID, []string{c.Name})
		return c.directCallRequired("needs approval, which this client can give only to a direct call")
	case options.ClientApproves && byDefault:
		c.noteApproval("client")
		return nil
	}
	hint := "The user can allow it with the rule " + Rule{Tool: c.Name, Action: Allow}.String()
	if !byDefault {
		hint += " in place of the one that asks"
	}
	return failure(starhost.PermissionDenied, hint+".", "%s needs approval (%s), and there is nobody to ask", c.Name, c.reason())
}

func (c *call) reason() string { return cmp.Or(c.verdict.Reason, "it is not read-only") }

// ask puts the call before the user, when the session's other questions are
// settled, and returns nil if it may go on.
func (c *call) ask(ctx context.Context, doomLoop bool) error {
	if err := c.record.advance(StatusWaiting, nil); err != nil {
		return notRecorded(c.Name, err)
	}
	c.noteApproval("abandoned")
	mine, err := c.queue(ctx, doomLoop)
	if !mine {
		return err
	}
	defer func() { <-c.session.question }()
	// The question ahead may have ended the turn, or outlasted a rule.
	if err := inTurn(ctx, c, c.checkPolicy); err != nil {
		return err
	}
	if !doomLoop && c.verdict.Action == Allow {
		c.noteApproval("")
		return nil
	}
	approval := &Approval{Call: c.shown(), Reason: c.reason(), DoomLoop: doomLoop}
	if doomLoop {
		approval.Reason = fmt.Sprintf("it is the same call %d times in a row", c.repeats)
	}
	for _, place := range c.verdict.places {
		approval.Paths = append(approval.Paths, place.Rel)
	}
	defer c.stopClock()()
	answer, err := approval.put(ctx, c.session.options.Load().Approver)
	if err != nil {
		return cmp.Or(ctx.Err(), failure(starhost.PermissionDenied, "", "%s needs approval, and the user could not be asked: %v", c.Name, err))
	}
	c.noteApproval(string(answer))
	if answer == Reject {
		return c.rejected()
	}
	if answer == Always && !doomLoop {
		c.session.grant(c.grants())
	}
	return nil
}

// queue waits for the session's one question. It returns false with no error if
// a grant has made the question needless.
func (c *call) queue(ctx context.Context, doomLoop bool) (mine bool, err error) {
	select {
	case c.session.question <- struct{}{}: // taken before yielding, so the first call asks first
		mine = true
	default:
		defer c.stopClock()()
	}
	c.yield()
	for {
		granted, changed := c.session.holds(c.grants())
		if granted && !doomLoop {
			if mine {
				<-c.session.question
			}
			c.noteApproval("grant")
			return false, nil
		}
		if mine {
			return true, nil
		}
		select {
		case c.session.question <- struct{}{}:
			mine = true
		case <-changed:
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
}

// stopClock holds the program's clock until resume, or the approval timeout.
func (c *call) stopClock() (resume func()) {
	timeout := c.step.host.options.ApprovalTimeout
	if timeout == 0 {
		return func() {}
	}
	release := sync.OnceFunc(c.hold())
	timer := time.AfterFunc(timeout, release)
	return func() {
		timer.Stop()
		release()
	}
}

// rejected stops the turn and the program before the program can hear of it.
func (c *call) rejected() error {
	err := failure(starhost.UserRejected, "Do not try it again; ask the user how to go on.", "The user rejected the call of %s", c.Name)
	if !c.step.settings.ContinueLoopOnDeny {
		c.step.turn.cancel(err)
		c.cancel(err)
	}
	return err
}
