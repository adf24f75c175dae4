package mcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/internal/printable"
)

const (
	// answerTime bounds the question about a direct call, which has no deadline
	// of its own and would hold up the session's other questions. It is also
	// how long a parked turn's result is kept.
	answerTime  = 5 * time.Minute
	questionKey = "approval"
)

const (
	alwaysForm = `{"type":"object","properties":{"always":{"type":"boolean","title":"Always allow","description":"Do not ask about this again in this session","default":false}}}`
	emptyForm  = `{"type":"object","properties":{}}`
)

var errUnanswered = errors.New("no answer came within 5 minutes")

// A question is an approval on its way to a client.
type question struct {
	*bridge.Approval
	turn *turn
	open context.Context
}

// An inputResult answers a call with a question.
type inputResult struct {
	sdk.ResultBase
	ResultType    string              `json:"resultType"`
	InputRequests sdk.InputRequestMap `json:"inputRequests"`
	RequestState  string              `json:"requestState"`
}

// noteCapabilities decides how the session asks. Without a handshake, each
// request says anew what its client can do.
func (c *connection) noteCapabilities(can *sdk.ClientCapabilities) error {
	elicits := can != nil && can.Elicitation != nil && (can.Elicitation.Form != nil || can.Elicitation.URL == nil)
	c.mu.Lock()
	defer c.mu.Unlock()
	if elicits == c.elicits {
		return nil
	}
	c.elicits = elicits
	return c.session.Update(c.sessionOptions())
}

// ask is the session's Approver.
func (c *connection) ask(ctx context.Context, approval *bridge.Approval) error {
	c.mu.Lock()
	t := c.turns[approval.TurnID]
	c.mu.Unlock()
	if t == nil {
		return bridge.ErrStale
	}
	if approval.ParentID == "" {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, answerTime, errUnanswered)
		defer cancel()
	}
	q := &question{approval, t, ctx}
	if t.protocol < roundTrips {
		return c.elicit(q)
	}
	select {
	case t.questions <- q:
		<-ctx.Done()
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

// elicit asks by a request of the server's own.
func (c *connection) elicit(q *question) error {
	ctx, cancel := context.WithCancel(q.turn.request)
	defer cancel()
	defer context.AfterFunc(q.open, cancel)()
	result, err := c.peer.Elicit(ctx, q.form())
	switch {
	case q.turn.request.Err() != nil:
		q.turn.Stop()
		<-q.open.Done() // so the call is cancelled, and not denied
		return nil
	case q.open.Err() != nil:
		return context.Cause(q.open)
	case err != nil:
		return err
	}
	return q.Answer(answerOf(result))
}

// park leaves a turn running, and returns the question that ends its request.
// The state is good for one answer, on this connection.
func (c *connection) park(q *question) sdk.Result {
	state := rand.Text()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.parked[state] = q
	context.AfterFunc(q.open, func() {
		time.AfterFunc(answerTime, func() {
			if c.unpark(state, q.turn.tool) != nil {
				q.turn.Stop()
				c.forget(q.turn)
			}
		})
	})
	return &inputResult{ResultType: inputRequired, InputRequests: sdk.InputRequestMap{questionKey: q.form()}, RequestState: state}
}

func (c *connection) unpark(state, tool string) *question {
	c.mu.Lock()
	defer c.mu.Unlock()
	q := c.parked[state]
	if q == nil || q.turn.tool != tool {
		return nil
	}
	delete(c.parked, state)
	return q
}

// resume takes up a parked turn. Nothing starts over, so no call runs twice.
func (c *connection) resume(ctx context.Context, request *sdk.CallToolRequest) (sdk.Result, error) {
	q := c.unpark(request.Params.RequestState, request.Params.Name)
	if q == nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "no call waits under this requestState: it was used already, or has expired"}
	}
	if result, ok := request.Params.InputResponses[questionKey].(*sdk.ElicitResult); ok {
		_ = q.Answer(answerOf(result)) // if it comes too late, the turn's result says so
	} else if q.open.Err() == nil {
		return c.park(q), nil
	}
	return c.attend(ctx, request, q.turn)
}

// form shows the whole input, as any part left out could be the one that matters.
func (q *question) form() *sdk.ElicitParams {
	schema := alwaysForm
	if q.DoomLoop {
		schema = emptyForm
	}
	message := fmt.Sprintf("Allow %s? You are asked because %s.\n\nIts input:\n%s", q.Name, q.Reason, q.Input)
	return &sdk.ElicitParams{Mode: "form", Message: printable.Text(message), RequestedSchema: json.RawMessage(schema)}
}

func answerOf(result *sdk.ElicitResult) bridge.Answer {
	switch {
	case result.Action != "accept":
		return bridge.Reject
	case result.Content["always"] == true:
		return bridge.Always
	default:
		return bridge.Once
	}
}
