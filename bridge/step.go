package bridge

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/starhost"
)

// abandonAfter is how long a cancelled call is waited for, as in the engine.
const abandonAfter = 5 * time.Second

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
	// ID is made up if empty. It must be unique in the journal.
	ID   string
	Name string
	// Input is {} if empty.
	Input json.RawMessage
}

// A Reply answers a [Request].
type Reply struct {
	// ID is the call's, as in the journal and in events.
	ID string
	// Result's Output is the text for the model in every case: the tool's
	// output, a program's receipt, or the error.
	Result
	// Error is why the call or the program failed, or nil.
	Error *starhost.Error
}

// A Step is one request to the model. Its settings and the tools that it offers
// stay as they were when it began.
type Step struct {
	turn *Turn
	offer
}

// Step begins the next request to the model.
func (t *Turn) Step() *Step { return &Step{t, t.session.offer()} }

// Tools returns the definitions to send to the model.
func (s *Step) Tools() []Definition { return s.definitions() }

// Tools returns the definitions that a step would have if it began now.
func (s *Session) Tools() []Definition { return s.offer().definitions() }

// Call makes a call that the model asked for, of code or of any other tool.
// Several may be made at once. The end of ctx cancels this call alone.
func (s *Step) Call(ctx context.Context, request Request) Reply {
	var tool *entry
	switch request.Name {
	case codeName:
		if s.hasCode() {
			return s.callProgram(ctx, request, s.host.code).Reply
		}
	case executeName:
		if s.host.options.Execute.Enabled {
			return s.callProgram(ctx, request, s.host.execute).Reply
		}
	case searchName:
		if s.hasDiscovery() {
			tool = s.searchTool()
		}
	}
	s.turn.calledDirectly()
	return s.direct(ctx, s.newCall(request, CallItem, tool))
}

// Run runs a program that comes from the daemon or its user instead of the
// model. It is like a call of code or execute, but needs neither to be on.
func (s *Step) Run(ctx context.Context, profile starhost.Profile, source string) starhost.Receipt {
	r := s.host.code
	if profile == starhost.Execute {
		r = s.host.execute
	}
	return s.callProgram(ctx, Request{Name: string(r.profile), Input: json.RawMessage(`{"code":` + jsontext.Quote(source) + `}`)}, r).receipt
}

// direct takes one of the model's own calls along the path.
func (s *Step) direct(ctx context.Context, c *call) Reply {
	if !s.turn.enter() {
		return reply(c.ID, Result{}, c.explain(ctx, errTurnEnded))
	}
	defer s.turn.open.Done()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	c.cancel = cancel
	defer context.AfterFunc(s.turn.ctx, func() { cancel(s.turn.Err()) })()

	if c.kind == ProgramItem { // the engine abandons a program's calls itself
		result, err := c.take(ctx)
		return reply(c.ID, result, err)
	}
	done := make(chan Reply, 1)
	go func() {
		result, err := c.take(ctx)
		done <- reply(c.ID, result, err)
	}()
	select {
	case r := <-done:
		return r
	case <-ctx.Done():
	}
	select {
	case r := <-done:
		return r
	case <-time.After(abandonAfter):
		c.abandon()
		return reply(c.ID, Result{}, &starhost.Error{
			Kind: starhost.Cancelled, Message: fmt.Sprintf("%s was cancelled but has not stopped; it may still take effect", c.Name),
		})
	}
}

func reply(id string, result Result, err *starhost.Error) Reply {
	if err != nil && result.Output == "" {
		result.Output = errorText(err)
	}
	return Reply{id, result, err}
}

func errorText(err *starhost.Error) string {
	if err.Hint == "" {
		return err.Error()
	}
	return err.Error() + "\n" + err.Hint
}
