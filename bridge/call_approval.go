package bridge

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/codemode/codemode/bridge/internal/consent"
	"github.com/codemode/codemode/bridge/internal/paths"
	"github.com/codemode/codemode/bridge/internal/saved"
	"github.com/codemode/codemode/starhost"
)

const loopLength = 3

// An asker takes the two steps that may need a person: it finds who can settle
// a call, and call_question.go has how that one is asked.
type asker struct {
	*subject
	*caller
	mayGoOn  pathStep
	approver func() Approver
	reviewer Reviewer
	timeout  time.Duration // of Options.ApprovalTimeout
	report   func(error)
	// onRejection stops the turn and the program before the program can hear of it.
	onRejection func(error)
	// grantsUnknown says that the store could not tell which grants still stand.
	grantsUnknown bool
}

func (a *asker) askAboutLoop(ctx context.Context, repeats int) error {
	if a.approver() == nil || a.Session.Permissions == Full || a.inExecute || a.tool.own && a.Name == executeName {
		return failure(starhost.DoomLoop, a.loopHint(), "%s was called %d times in a row with the same input", a.Name, repeats)
	}
	if err := a.ask(ctx, question{doomLoop: true, reason: fmt.Sprintf("it is the same call %d times in a row", repeats)}); err != nil {
		return err
	}
	return a.judge(ctx)
}

func (a *asker) loopHint() string {
	const hint = "Use the result that you already have, or change the input."
	switch {
	case a.program == nil || a.inExecute:
		return hint
	case a.program.profile != starhost.Large:
		return hint + " This profile has no timers to poll with: return now, and look again in a later turn."
	case a.tool.ReadOnly:
		return hint + " To poll, wait between the calls: await sleep(1000)."
	default:
		return hint + " A tool that is not read-only may be sent again only after it has failed, and after a wait: await sleep(1000)."
	}
}

func (a *asker) approve(ctx context.Context) error {
	switch {
	case len(a.declared) > 0 && a.declaresWhatAsks():
		return a.approveDeclared(ctx)
	case a.verdict.Action == Allow:
		a.declared = nil // nobody has approved them
		return nil
	}
	a.declared = nil
	switch {
	case a.waited != nil && a.waited.Meta.Approval == string(Once) && a.waited.Meta.Seal == a.seal():
		return a.takeAnswer(response{answer: Once})
	case a.isGranted(ctx):
		a.noteApproval("grant")
		return nil
	case a.inExecute:
		return directCallRequired(a.Name, "needs approval, which execute cannot ask for")
	}
	approved := a.verdict.places
	allowed, err := a.review(ctx)
	if err == nil && !allowed {
		err = a.askSomeone(ctx, question{reason: a.reason()})
	}
	if err == nil {
		err = a.judge(ctx)
	}
	if err == nil && a.verdict.Action != Allow && !slices.Equal(approved, a.verdict.places) {
		return failure(starhost.PermissionDenied, "Make the call again.", "%s is denied: its path came to lead elsewhere while it waited for approval", a.Name)
	}
	return err
}

// declaresWhatAsks reports whether a question before the program would spare any in it.
func (a *asker) declaresWhatAsks() bool {
	v := a.session.view()
	return slices.ContainsFunc(a.declared, func(name string) bool { return v.asksByDefault(v.LookUp(name)) })
}

// asksByDefault reports whether a call of the tool asks unless a rule allows its input.
func (a *authority) asksByDefault(e *entry) bool {
	return e != nil && a.decide(Call{Name: e.Name}, e, paths.Path{}) == Decision{Action: Ask}
}

// approveDeclared asks about a program and its tools. The reviewer sees each of
// its calls, so it may refuse the program but not approve it, and no grant does.
func (a *asker) approveDeclared(ctx context.Context) error {
	q := question{reason: "it declares tools that are not read-only", declared: a.declared}
	if a.byRule() {
		q.reason = a.verdict.Reason
		if _, err := a.review(ctx); err != nil {
			return err
		}
	}
	if err := a.askSomeone(ctx, q); err != nil {
		return err
	}
	return a.judge(ctx)
}

func (a *asker) byRule() bool   { return a.verdict.Action == Ask && a.verdict.Reason != "" }
func (a *asker) reason() string { return cmp.Or(a.verdict.Reason, "it is not read-only") }

func (a *asker) grants() (needed []saved.Grant) {
	for _, g := range grantsFor(a.Name, a.verdict.places) {
		needed = append(needed, saved.Grant{Tool: g.Tool, Path: g.Path, Origin: a.tool.Origin})
	}
	return needed
}

// isGranted counts no grant that another host may have revoked.
func (a *asker) isGranted(ctx context.Context) bool {
	err := a.session.refresh(ctx)
	a.report(err)
	a.grantsUnknown = err != nil
	return !a.grantsUnknown && a.session.state.State().Holds(a.grants())
}

// allowance has the tools that the call's program may call unasked. It is nil
// if it does not count for this call.
func (a *asker) allowance() *consent.Allowance {
	if a.program == nil || a.byRule() {
		return nil
	}
	return &a.program.allowance
}

// seal stands for all that an approval of the call is for. Journals hold it, so
// how it is made cannot change.
func (a *asker) seal() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %s", a.Name, a.tool.Group, a.tool.Origin, grantsFor(a.Name, a.verdict.places), a.Input))
	return hex.EncodeToString(sum[:])
}

func (a *asker) noteApproval(how string) {
	a.record.note(func(item *Item) { item.Meta.Approval = how })
}

func (a *asker) review(ctx context.Context) (allowed bool, err error) {
	if a.reviewer == nil {
		return false, nil
	}
	a.ticket.Pass()
	shown := a.shown()
	decision, err := detached(ctx, func() (Decision, error) { return a.reviewer(ctx, shown) })
	switch {
	case ctx.Err() != nil:
		return false, ctx.Err()
	case err != nil:
		a.report(fmt.Errorf("the reviewer of %s %s: %s", a.Name, a.ID, a.session.vault().masker.Text(err.Error())))
	case decision.Action == Allow:
		a.noteApproval("reviewer")
		return true, nil
	case decision.Action == Deny:
		a.noteApproval("reviewer")
		return false, failure(starhost.PermissionDenied, "", "%s is denied: %s", a.Name, cmp.Or(decision.Reason, "the host's reviewer says so"))
	}
	return false, nil
}

func (a *asker) askSomeone(ctx context.Context, q question) error {
	config := a.session.config.Load()
	clientComesFirst := config.ClientApproves && config.AskOnlyByRule && !a.byRule()
	clientApproves := clientComesFirst || config.ClientApproves && a.approver() == nil
	switch {
	case a.allowance().Has(a.Name):
		a.noteApproval(string(Program))
		return nil
	case a.approver() != nil && !clientApproves:
		return a.ask(ctx, q)
	case a.program.canPause() && !clientComesFirst:
		return inTurn(ctx, a.mayGoOn, a.markWaiting, a.park)
	case clientApproves && a.program != nil:
		return a.program.leaveToClient(a.Name, config.WriteTool, a.byRule())
	case clientApproves && !a.byRule():
		a.noteApproval("client")
		return nil
	}
	hint := "The user can allow it with the rule " + Rule{Tool: a.Name, Action: Allow}.String()
	switch {
	case a.byRule():
		hint += " in place of the one that asks"
	case q.declared != nil:
		hint = "The user can allow each of its tools with a rule, such as " + Rule{Tool: q.declared[0], Action: Allow}.String()
	}
	return failure(starhost.PermissionDenied, hint+".", "%s needs approval (%s), and there is nobody to ask", a.Name, q.reason)
}
