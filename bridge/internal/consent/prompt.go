package consent

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/codemode/codemode/bridge/internal/guard"
	"github.com/codemode/codemode/internal/diag"
)

// ErrStale is the error of answering a question that is no longer open.
var ErrStale = errors.New("the approval was already answered or abandoned")

// An Answer is what is said to a question. Journals hold it.
type Answer string

// The answers, which package bridge describes.
const (
	Once         Answer = "once"
	Always       Answer = "always"
	Reject       Answer = "reject"
	Program      Answer = "program"
	Unattended   Answer = "unattended"
	LeftToClient Answer = "client"
)

// maxReasonBytes is how much of a user's reason the model is given.
const maxReasonBytes = 2048

// A Response is an answer, with the words for a rejection if it has its own.
type Response struct {
	Answer        Answer
	Message, Hint string
	// DeclareWith names, with LeftToClient, the tool that takes a program along with the tools that it declares.
	DeclareWith string
}

// Rejection is the response of a user who rejects a call, with a reason or without.
func Rejection(tool, reason string) Response {
	if reason == "" {
		return Response{Answer: Reject}
	}
	return Response{
		Answer: Reject, Message: "The user rejected the call of " + tool + ", and said: " + diag.Clip(reason, maxReasonBytes),
		Hint: "Do not try it again as it is; go by what the user said.",
	}
}

// IsUsers reports whether a user was asked.
func (r Response) IsUsers() bool { return r.Answer != Unattended && r.Answer != LeftToClient }

// Err returns what the model is told of a rejection, and nil for any other answer.
func (r Response) Err(tool string) error {
	if r.Answer != Reject {
		return nil
	}
	return &diag.Error{
		Kind: diag.UserRejected, Message: cmp.Or(r.Message, "The user rejected the call of "+tool),
		Hint: cmp.Or(r.Hint, "Do not try it again; ask the user how to go on."),
	}
}

// A Prompt is one question while it is before the user. It takes one response.
type Prompt struct {
	open   context.Context // ends when the question is no longer open
	settle context.CancelCauseFunc

	mu       sync.Mutex // guards all below
	response Response
	closed   bool
}

// Put has show ask the user, and waits for a response, a failure or the end of ctx.
func (p *Prompt) Put(ctx context.Context, show func(context.Context) error) (Response, error) {
	p.open, p.settle = context.WithCancelCause(ctx)
	go func() {
		if err := guard.Do(func() error { return show(p.open) }); err != nil {
			p.settle(err)
		}
	}()
	<-p.open.Done()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	if p.response.Answer == "" {
		return Response{}, context.Cause(p.open)
	}
	return p.response, nil
}

// Respond settles the question, or returns [ErrStale].
func (p *Prompt) Respond(r Response) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || p.open.Err() != nil {
		return ErrStale
	}
	p.response = r
	p.settle(nil)
	return nil
}
