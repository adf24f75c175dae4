package bridge

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// ErrStale is the error of answering an approval that is no longer open.
var ErrStale = errors.New("the approval was already answered or abandoned")

// An Approver puts an approval before the user, whose answer goes to
// [Approval.Answer], before or after the Approver returns. Its context ends
// when the approval is no longer open. Its error or panic denies the call. A
// session has one approval open at a time.
type Approver func(ctx context.Context, approval *Approval) error

// A Reviewer may settle a call in the user's place, with Allow or Deny. Any
// other action, an error or a panic passes the call on to the user.
type Reviewer func(ctx context.Context, call Call) (Decision, error)

// An Answer is what a user says to an [Approval].
type Answer string

// The answers.
const (
	Once   Answer = "once"
	Always Answer = "always" // also grants the tool, on the call's paths, to the session
	Reject Answer = "reject"
)

// An Approval is a call that waits for the user.
type Approval struct {
	Call
	// Paths are the places that the call's paths really lead to.
	Paths []string
	// Reason says in a phrase why the user is asked.
	Reason string
	// DoomLoop marks the question whether a repeated call may go on. To that,
	// Always means no more than Once.
	DoomLoop bool

	open   context.Context
	mu     sync.Mutex
	answer Answer
	closed bool
	settle context.CancelCauseFunc
}

// Answer settles the approval. If its call has ended meanwhile, nothing runs
// and the error is [ErrStale].
func (a *Approval) Answer(answer Answer) error {
	if answer != Once && answer != Always && answer != Reject {
		return fmt.Errorf("the answer must be once, always or reject, not %q", answer)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed || a.open.Err() != nil {
		return ErrStale
	}
	a.answer = answer
	a.settle(nil)
	return nil
}

// put asks the user, and waits for an answer, a failure or the end of ctx.
func (a *Approval) put(ctx context.Context, approver Approver) (Answer, error) {
	a.open, a.settle = context.WithCancelCause(ctx)
	go func() {
		if _, err := guarded(func() (struct{}, error) { return struct{}{}, approver(a.open, a) }); err != nil {
			a.settle(err)
		}
	}()
	<-a.open.Done()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closed = true
	if a.answer == "" {
		return "", context.Cause(a.open)
	}
	return a.answer, nil
}
