package bridge

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

// A Definition is a tool as a model is offered it.
type Definition struct {
	Name         string          `json:"name"`
	Description  string          `json:"description"`
	InputSchema  json.RawMessage `json:"inputSchema"`
	OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
	ReadOnly     bool            `json:"readOnly,omitempty"`
}

// A Request is a call that a model made.
type Request struct {
	// ID is made up if empty. If a [HistoryStore] has it already, for the same
	// session, name and input, nothing runs, and the reply is the recorded
	// one. Any other use of it is refused.
	ID   string
	Name string
	// Input is {} if empty.
	Input json.RawMessage
	// Allow declares, for code, the tools that the program may call unasked. The
	// user is asked once instead, before it starts. It outranks no rule that asks
	// or denies, no hook and no reviewer.
	Allow []string
}

// A Reply answers a [Request].
type Reply struct {
	// ID is the call's, as in the journal and in events.
	ID string
	// Result's Output is the text for the model in every case: the tool's
	// output, or its data, a program's receipt, or the error. A program's
	// Attachments are the images that it sent.
	Result
	// Error is why the call or the program failed, or nil.
	Error *starhost.Error
	Usage Usage
}

// Err returns Error as an error that is nil if the call succeeded.
func (r Reply) Err() error {
	if r.Error == nil {
		return nil
	}
	return r.Error
}

func failedReply(id string, err *starhost.Error) Reply {
	return Reply{ID: id, Result: Result{Output: errorText(err)}, Error: err}
}

func errorText(err *starhost.Error) string {
	if err.Hint == "" {
		return err.Error()
	}
	return err.Error() + "\n" + err.Hint
}

// A Step is one request to the model. Its settings and the tools that it offers
// stay as they were when it began.
type Step struct {
	turn *Turn
	offer
}

// Step begins the next request to the model.
func (t *Turn) Step() *Step { return &Step{t, t.session.offer(t.ctx)} }

// Tools returns the definitions to send to the model.
func (s *Step) Tools() []Definition { return s.definitions() }

// Tools returns the definitions that a step would have if it began now.
func (s *Session) Tools() []Definition { return s.offer(s.host.life).definitions() }

// Call makes a call that the model asked for, of code or of any other tool.
// Several may be made at once. The end of ctx cancels this call alone.
func (s *Step) Call(ctx context.Context, request Request) Reply {
	var tool *entry
	switch {
	case request.Name == s.names.Code && s.hasCode():
		return s.callProgram(ctx, request, s.code).Reply
	case request.Name == s.names.Execute && s.hasExecute:
		return s.callProgram(ctx, request, s.execute).Reply
	case request.Name == s.names.Search && s.hasDiscovery():
		request.Name, tool = searchName, s.turn.session.searchTool()
	default:
		// A tool that is hidden, and was so when the step began, does not exist.
		if now := s.turn.session.view(); s.Has(request.Name) || now.Has(request.Name) {
			tool = now.LookUp(request.Name)
		}
	}
	s.turn.programs.Break()
	c := s.newCall(request, CallItem, tool)
	return s.turn.within(ctx, c.ID, func(ctx context.Context, stop context.CancelCauseFunc) Reply {
		c.stop = stop
		return answerOrAbandon(ctx, c)
	})
}

// Run runs a program that comes from the daemon or its user instead of the
// model. It is like a call of code or execute, but needs neither to be on. The
// profile code stands for whichever the host's code tool has.
func (s *Step) Run(ctx context.Context, profile starhost.Profile, source string) starhost.Receipt {
	r := s.code
	switch profile {
	case starhost.Execute:
		r = s.execute
	case starhost.Large:
		r.profile = profile
		r = r.with(nil)
	}
	return s.callProgram(ctx, Request{Input: json.RawMessage(`{"code":` + jsontext.Quote(source) + `}`)}, r).receipt
}

// answerOrAbandon gives a direct call that is cancelled as long to return as a
// program gives its own.
func answerOrAbandon(ctx context.Context, c *call) Reply {
	id, name := c.ID, c.Name
	done := make(chan Reply, 1)
	go func() {
		growStack(0)
		done <- c.take(ctx)
	}()
	select {
	case r := <-done:
		return r
	case <-ctx.Done():
	}
	select {
	case r := <-done:
		return r
	case <-time.After(world.AbandonAfter):
		c.abandon(ctx)
		return failedReply(id, &starhost.Error{
			Kind: starhost.Cancelled, Message: fmt.Sprintf("%s was cancelled but has not stopped; it may still take effect", name),
		})
	}
}
