package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/program"
	"github.com/codemode/codemode/bridge/internal/readiness"
	"github.com/codemode/codemode/bridge/internal/results"
	"github.com/codemode/codemode/internal/diag"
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
	Annotations  json.RawMessage `json:"annotations,omitempty"`
}

// A Request is a call that a model made.
type Request struct {
	// ID is made up if empty. If the journal has it already, for the same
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

	isJob bool
}

// A Job is a program that comes from the daemon or its user, instead of the model.
type Job struct {
	Source string
	// Profile is that of the code tool if empty.
	Profile starhost.Profile
	// Allow is as in a [Request].
	Allow    []string
	OnRepeat OnRepeat
	// Args is a JSON object, which the program has as args under the large profile.
	Args json.RawMessage
	// Preview runs its reads, and only plans its writes. If the same job then comes
	// with Allow, the question about that shows them; see [Approval.Planned].
	Preview bool
}

// A Reply answers a [Request] or a [Job].
type Reply struct {
	// ID is the call's, as in the journal and in events.
	ID string
	// Result's Output is the text for the model in every case: the tool's
	// output, or its data, a program's receipt, or the error. A program's
	// Attachments are the images that it sent.
	Result
	// Receipt is a program's, even if that was refused, and otherwise nil.
	Receipt *starhost.Receipt
	// Files are all that a program saved, also one that was called directly as a tool.
	Files []starhost.File
	// Err is why the call or the program failed, as a [*starhost.Error], or nil.
	Err   error
	Usage Usage

	config    *program.Config // a program's
	delivered func()
}

// Delivered says that the model has the reply; see [SessionOptions.ConfirmsDelivery].
// Until then, the writes of a program that succeeded are remembered as if it had failed.
func (r Reply) Delivered() {
	if r.delivered != nil {
		r.delivered()
	}
}

// WithHint returns the reply to a program that has not succeeded, with another hint
// in its receipt. It is for a daemon that knows a better cure than the host.
func (r Reply) WithHint(hint string) Reply {
	if r.Receipt == nil || r.Receipt.Error == nil {
		return r
	}
	receipt := *r.Receipt
	receipt.Error = new(*receipt.Error).WithHint(hint)
	return r.withReceipt(r.config.Fit(receipt))
}

func (r Reply) withReceipt(receipt starhost.Receipt) Reply {
	r.Receipt = &receipt
	r.Output = string(receipt.JSON())
	r.Truncated = receipt.Truncated
	if receipt.Error != nil {
		r.Err = receipt.Error
	}
	return r
}

// ofProgram gives the reply to a program that was refused its receipt.
func (r Reply) ofProgram(config *program.Config) Reply {
	r.config = config
	if r.Receipt != nil {
		return r
	}
	refusal, _ := errors.AsType[*starhost.Error](r.Err)
	return r.withReceipt(config.Fit(starhost.Receipt{Error: refusal}))
}

func failedReply(id string, err *starhost.Error) Reply {
	return Reply{ID: id, Result: Result{Output: results.ErrorText(err)}, Err: err}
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
func (s *Step) Tools() []Definition {
	defer s.turn.session.Listed()
	return s.definitions()
}

// Tools returns the definitions that a step would have if it began now.
func (s *Session) Tools() []Definition { return s.offer(s.host.life).definitions() }

// Listed says that the model has been given what [Session.Tools] last returned, so
// that no receipt need repeat it. [Step.Tools] does that itself.
func (s *Session) Listed() { s.briefing.NoteCatalog() }

// Call makes a call that the model asked for, of code or of any other tool.
// Several may be made at once. The end of ctx cancels this call alone.
func (s *Step) Call(ctx context.Context, request Request) Reply {
	switch {
	case request.Name == s.names.Code && s.hasCode():
		return s.callProgram(ctx, request, s.code)
	case request.Name == s.names.Execute && s.hasExecute:
		return s.callProgram(ctx, request, s.execute)
	}
	s.turn.programs.Break()
	c := s.newCall(request, CallItem)
	if request.Name == s.names.Search && s.hasDiscovery() {
		c.Name = searchName
		c.tool = searchEntry()
	}
	return s.turn.within(ctx, c.ID, func(ctx context.Context, stop context.CancelCauseFunc) Reply {
		c.stop = stop
		readiness.AwaitNeeded(ctx, c.session.readiness, c.Name)
		// A tool that is hidden, and was so when the step began, does not exist.
		if now := c.session.view(); s.view.Has(c.Name) || now.Has(c.Name) {
			c.tool = now.LookUp(c.Name)
		}
		return answerOrAbandon(ctx, c)
	})
}

// Run runs a job. It is like a call of code or execute, but needs neither to be on.
func (s *Step) Run(ctx context.Context, job Job) Reply {
	config := s.execute
	if !job.Profile.Traits().Selects {
		config = s.code.With(job.Profile, nil)
	}
	input, err := jsontext.Marshal(struct {
		Code     string          `json:"code"`
		OnRepeat OnRepeat        `json:"on_repeat,omitempty"`
		Args     json.RawMessage `json:"args,omitempty"`
		Preview  bool            `json:"preview,omitempty"`
	}{job.Source, job.OnRepeat, job.Args, job.Preview})
	if err != nil {
		return failedReply("", diag.Errorf(diag.InvalidToolInput, "The job's args are not JSON")).ofProgram(config)
	}
	return s.callProgram(ctx, Request{Input: input, Allow: job.Allow, isJob: true}, config)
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
		c.record.Abandon(ctx)
		return failedReply(id, &starhost.Error{
			Kind: starhost.Cancelled, Message: fmt.Sprintf("%s was cancelled but has not stopped; it may still take effect", name),
		})
	}
}
