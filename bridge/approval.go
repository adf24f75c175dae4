package bridge

import (
	"context"
	"fmt"
	"slices"

	"github.com/codemode/codemode/bridge/internal/consent"
)

// ErrStale is the error of answering an approval that is no longer open.
var ErrStale = consent.ErrStale

// An Approver puts an approval before the user, whose answer goes to
// [Approval.Answer], before or after the Approver returns. Its context ends
// when the approval is no longer open. Its error or panic denies the call. A
// session has one approval open at a time, but for those that are postponed.
type Approver func(ctx context.Context, approval *Approval) error

// A Reviewer may settle a call in the user's place, with Allow or Deny. Any
// other action, an error or a panic passes the call on to the user.
type Reviewer func(ctx context.Context, call Call) (Decision, error)

// An Answer is what a user says to an [Approval]. It is a string, such as "once".
type Answer = consent.Answer

// The answers.
const (
	Once   = consent.Once
	Always = consent.Always // also grants the tool, on the call's paths, to the session
	Reject = consent.Reject
	// Program also allows the tool for the rest of the call's program, but for
	// calls that the policy itself says Ask of.
	Program = consent.Program
	// Unattended says that nobody can be asked. A durable program pauses, and any
	// other call is denied, with the rule that would allow it.
	Unattended = consent.Unattended
)

// An Approval is a question for the user. Its answer covers all its calls, so
// show every one of them.
type Approval struct {
	// Name is the tool's.
	Name string
	// Calls are one direct call, or waiting calls that one program has made of the tool.
	Calls []Call
	// Paths are the places that the calls' paths really lead to.
	Paths []string
	// Reason says in a phrase why the user is asked.
	Reason string
	// ByRule says that the policy itself said Ask.
	ByRule bool
	// DoomLoop marks the question whether a repeated call may go on. To that,
	// Always and Program mean no more than Once.
	DoomLoop bool
	// CanPause says that the answer Unattended pauses the program.
	CanPause bool
	// Allow marks the question whether a program may start, and call these tools
	// unasked. To that, too, Always and Program mean no more than Once.
	Allow []string
	// Planned has, beside Allow, the writes of the program's preview. Each covers one
	// call, and the first other write asks once for the rest of the program.
	Planned []Call

	prompt   consent.Prompt
	postpone func()
}

// Answer settles the approval. If its call has ended meanwhile, nothing runs
// and the error is [ErrStale].
func (a *Approval) Answer(answer Answer) error {
	if !slices.Contains([]Answer{Once, Always, Program, Reject, Unattended}, answer) {
		return fmt.Errorf("the answer must be once, always, program, reject or unattended, not %q", answer)
	}
	return a.prompt.Respond(consent.Response{Answer: answer})
}

// Reject is the answer [Reject] with the user's reason, which the model is given.
func (a *Approval) Reject(reason string) error {
	return a.prompt.Respond(consent.Rejection(a.Name, reason))
}

// Dismiss is the answer [Reject] for a question that was closed unanswered. The
// model is given the message and the hint.
func (a *Approval) Dismiss(message, hint string) error {
	return a.prompt.Respond(consent.Response{Answer: Reject, Message: message, Hint: hint})
}

// LeaveToClient is the answer that the client has asked already, as it prompts its
// user before each call of the model's. Such a call then runs, unless the policy
// itself said Ask. One within a program is DirectCallRequired. Its hint tells the
// model to call the tool directly or, if declareWith is not empty, to send the
// program to the tool of that name, which passes on [Request.Allow].
func (a *Approval) LeaveToClient(declareWith string) error {
	return a.prompt.Respond(consent.Response{Answer: consent.LeftToClient, DeclareWith: declareWith})
}

// Postpone says that nobody can see the question just now. It stays open, and the
// questions of the session's other turns go ahead.
func (a *Approval) Postpone() { a.postpone() }
