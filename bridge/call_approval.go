package bridge

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/codemode/codemode/bridge/internal/consent"
	"github.com/codemode/codemode/bridge/internal/guard"
	"github.com/codemode/codemode/bridge/internal/paths"
	"github.com/codemode/codemode/bridge/internal/saved"
	"github.com/codemode/codemode/starhost"
)

// A call that needs an approval gets it in two parts. Here, [consent.WhoDecides] says from
// some facts who is to settle it, and approve does as it says. call_question.go has the wait for the user.

// questionAndFacts returns what would be asked about the call, and how it stands.
func (c *call) questionAndFacts(ctx context.Context) (*question, consent.Facts) {
	q := &question{reason: cmp.Or(c.verdict.Reason, "it is not read-only")}
	if c.verdict.Reason == "" && c.tool.Asks != 0 {
		q.reason = asksReason
	}
	f := consent.Facts{
		Asks: c.verdict.Action == Ask, ByRule: c.byRule(), InProgram: c.parent != nil, InExecute: c.inExecute(), CanPause: c.canPause(),
		ToReview: c.session.host.options.Reviewer != nil,
	}
	if c.session.config.Load().Approver == nil {
		f.Approver = Unattended
	}
	// The reviewer sees each call of a program that declares its tools, so it can
	// refuse such a program but not approve it, and no grant does.
	if c.declaresWhatAsks() {
		q.declared = c.declared
		q.planned = c.session.programs.Previews.Take(c.programText())
		if !f.ByRule {
			q.reason = "it declares tools that are not read-only"
		}
		f.Asks = true
		f.ToReview = f.ToReview && f.ByRule
		return q, f
	}
	c.declared = nil // nobody approves them
	if c.tool.Program != nil && !c.tool.ReadOnly {
		f.Asks = f.Asks && !c.inPreview() && !c.made.HasPaused()
		if !f.ByRule {
			q.reason = "it may call " + strings.Join(c.tool.Program.Allow, ", ") + " unasked"
		}
	}
	if f.Asks {
		f.Answered = c.waited != nil && c.waited.Meta.Approval == string(Once) && c.waited.Meta.Seal == c.seal()
		// No grant counts that another host may have revoked.
		err := c.session.refresh(ctx)
		c.session.host.report(err)
		q.grantsAreKnown = err == nil
		q.grants = c.grants()
		f.Granted = q.isGranted(c.session)
		f.Allowed = c.isAllowed()
		if !f.Allowed && c.isHeldToPlan() {
			f.Allowed = c.parent.root.Plan.Take(c.seal())
			q.liftsPlan = true
			q.reason = "the preview did not show it; your answer holds for the rest of the program"
		}
	}
	return q, f
}

func (c *call) approve(ctx context.Context) error {
	q, f := c.questionAndFacts(ctx)
	approved := c.verdict.places
	var given consent.Response
	for {
		switch consent.WhoDecides(f) {
		case consent.ByPolicy:
			return nil
		case consent.ByEarlierAnswer:
			c.noteApproval(string(Once))
			return nil
		case consent.ByGrant:
			c.noteApproval("grant")
			return nil
		case consent.ByAllowance:
			c.noteApproval(string(Program))
			return c.judgeAgain(ctx, approved)
		case consent.ByClient:
			c.noteApproval(string(consent.LeftToClient))
			return c.judgeAgain(ctx, approved)
		case consent.ByReviewer:
			isAllowed, err := c.review(ctx)
			if err != nil || isAllowed && q.declared == nil {
				return cmp.Or(err, c.judgeAgain(ctx, approved))
			}
			f.ToReview = false
		case consent.ByUser:
			var err error
			given, err = c.ask(ctx, q)
			if err != nil || given.IsUsers() {
				return cmp.Or(err, c.judgeAgain(ctx, approved))
			}
			f.Approver = given.Answer
		case consent.ByLaterAnswer:
			return c.inOrder(ctx, c.markWaiting, c.made.Park)
		case consent.ByDirectCall:
			return c.parent.leaveToModel(c.Name, given.DeclareWith, f.ByRule)
		case consent.ByNobody:
			return c.nobodyToAsk(q)
		}
	}
}

func (c *call) byRule() bool   { return c.verdict.Action == Ask && c.verdict.Reason != "" }
func (c *call) canPause() bool { return c.parent != nil && c.parent.CanPause() }

// isAllowed reports whether the call's program may make it unasked.
func (c *call) isAllowed() bool {
	return c.parent != nil && !c.byRule() && c.parent.mayCall(c.tool)
}

func (c *call) noteApproval(how string) {
	c.record.Note(func(item *Item) { item.Meta.Approval = how })
}

// judgeAgain is for a call that may have waited for its approval of those places.
func (c *call) judgeAgain(ctx context.Context, approved []paths.Path) error {
	if err := c.judge(ctx); err != nil {
		return err
	}
	if c.verdict.Action != Allow && !slices.Equal(approved, c.verdict.places) {
		return failure(starhost.PermissionDenied, "Make the call again.", "%s is denied: its path came to lead elsewhere while it waited for approval", c.Name)
	}
	return nil
}

func (c *call) grants() (needed []saved.Grant) {
	for _, g := range grantsFor(c.Name, c.verdict.places) {
		needed = append(needed, saved.Grant{Tool: g.Tool, Path: g.Path, Origin: c.tool.Origin, Group: c.tool.Group})
	}
	return needed
}

// seal stands for all that an approval of the call is for. Journals hold it, so
// how it is made cannot change.
func (c *call) seal() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %s", c.Name, c.tool.Group, c.tool.Origin, grantsFor(c.Name, c.verdict.places), c.Input))
	return hex.EncodeToString(sum[:])
}

func (c *call) review(ctx context.Context) (isAllowed bool, err error) {
	c.ticket.Pass()
	host, shown := c.session.host, c.shown()
	decision, err := guard.Detached(ctx, func() (Decision, error) { return host.options.Reviewer(ctx, shown) })
	switch {
	case ctx.Err() != nil:
		return false, ctx.Err()
	case err != nil:
		host.report(fmt.Errorf("the reviewer of %s %s: %s", c.Name, c.ID, c.session.Mask(err.Error())))
	case decision.Action == Allow:
		c.noteApproval("reviewer")
		return true, nil
	case decision.Action == Deny:
		c.noteApproval("reviewer")
		return false, failure(starhost.PermissionDenied, "", "%s is denied: %s", c.Name, cmp.Or(decision.Reason, "the host's reviewer says so"))
	}
	return false, nil
}

func (c *call) nobodyToAsk(q *question) error {
	hint := "The user can allow it with the rule " + Rule{Tool: c.Name, Action: Allow}.String()
	switch {
	case q.reason == sensitiveReason:
		hint = "Go on without it, or tell the user"
	case c.byRule():
		hint += " in place of the one that asks"
	case q.declared != nil:
		hint = "The user can allow each of its tools with a rule, such as " + Rule{Tool: q.declared[0], Action: Allow}.String()
	}
	return failure(starhost.PermissionDenied, hint+".", "%s needs approval (%s), and there is nobody to ask", c.Name, q.reason)
}

// endIfRejected makes an answer given in a pause hold, whatever has become of the tool.
func (c *call) endIfRejected(context.Context) error {
	if c.waited == nil || c.waited.Meta.Approval != string(Reject) {
		return nil
	}
	return c.takeAnswer(consent.Rejection(c.Name, c.waited.Output))
}
