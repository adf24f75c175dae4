package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge/internal/jsontext"
)

// The keys of a round trip's one question.
const (
	approvalKey = "approval"
	relayedKey  = "question"
)

// A question is on its way to a client: an approval, or a server's own.
type question struct {
	turn *turn
	key  string
	form *sdk.ElicitParams
	// open ends when the question is answered, or is no longer wanted.
	open   context.Context
	answer func(*sdk.ElicitResult) error
}

// An inputResult answers a request with a question.
type inputResult struct {
	sdk.ResultBase
	ResultType    string              `json:"resultType"`
	InputRequests sdk.InputRequestMap `json:"inputRequests"`
	RequestState  string              `json:"requestState"`
}

// put asks in the form that the turn's version of the protocol has.
func (c *connection) put(q *question) error {
	switch {
	case q.turn.mute:
		return errors.New("no question can be asked in this request")
	case q.turn.protocol < roundTrips:
		return c.elicit(q)
	}
	select {
	case q.turn.questions <- q:
		<-q.open.Done()
	case <-q.open.Done():
	}
	return context.Cause(q.open)
}

// elicit asks by a request of the server's own.
func (c *connection) elicit(q *question) error {
	ctx, cancel := context.WithCancel(q.turn.request)
	defer cancel()
	defer context.AfterFunc(q.open, cancel)()
	result, err := c.peer.Elicit(ctx, q.form)
	switch {
	case q.turn.request.Err() != nil:
		q.turn.stop()
		<-q.open.Done() // so the call is cancelled, and not denied
		return nil
	case q.open.Err() != nil:
		return context.Cause(q.open)
	case err != nil:
		return err
	}
	return q.answer(result)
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
			if c.unpark(state, q.turn.subject) != nil {
				q.turn.stop()
				c.forget(q.turn)
			}
		})
	})
	return &inputResult{ResultType: inputRequired, InputRequests: sdk.InputRequestMap{q.key: q.form}, RequestState: state}
}

func (c *connection) unpark(state, subject string) *question {
	c.mu.Lock()
	defer c.mu.Unlock()
	q := c.parked[state]
	if q == nil || q.turn.subject != subject {
		return nil
	}
	delete(c.parked, state)
	return q
}

// resume takes up a parked turn. Nothing starts over, so no call runs twice.
func (c *connection) resume(ctx context.Context, retry job) (sdk.Result, error) {
	q := c.unpark(retry.state, retry.subject)
	if q == nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "no call waits under this requestState: it was used already, or has expired"}
	}
	if result, ok := retry.answers[q.key].(*sdk.ElicitResult); ok {
		_ = q.answer(result) // if it comes too late, the turn's result says so
	} else if q.open.Err() == nil {
		return c.park(q), nil
	}
	return c.attend(ctx, retry.token, q.turn)
}

// relayQuestions returns how a server asks the client that made the turn. The
// message names the server, so that none can pass for codemode's own approval.
func (c *connection) relayQuestions(t *turn) func(context.Context, string, json.RawMessage) (json.RawMessage, error) {
	return func(ctx context.Context, server string, params json.RawMessage) (json.RawMessage, error) {
		params = c.server.maskJSON(params)
		form := new(sdk.ElicitParams)
		if err := json.Unmarshal(params, form); err != nil {
			return nil, fmt.Errorf("the question is not valid: %w", err)
		}
		if !canElicit(t.can, form.Mode) {
			return nil, errors.New("the client cannot ask its user such a question")
		}
		if schema := gjson.GetBytes(params, "requestedSchema"); schema.IsObject() {
			form.RequestedSchema = json.RawMessage(schema.Raw) // with its fields in their order
		}
		form.Meta, form.Message = nil, "The server "+server+" asks: "+form.Message

		ctx, cancel := context.WithTimeoutCause(ctx, answerTime, errUnanswered)
		defer cancel()
		defer context.AfterFunc(t.life, cancel)()
		answers := make(chan *sdk.ElicitResult, 1)
		err := c.put(&question{t, relayedKey, form, ctx, func(result *sdk.ElicitResult) error {
			answers <- &sdk.ElicitResult{Action: result.Action, Content: result.Content}
			cancel()
			return nil
		}})
		if len(answers) == 0 {
			return nil, cmp.Or(err, context.Canceled)
		}
		return jsontext.Marshal(<-answers)
	}
}

// canElicit takes a client that names no mode for one that has forms.
func canElicit(can *sdk.ClientCapabilities, mode string) bool {
	if can == nil || can.Elicitation == nil {
		return false
	}
	if mode == "url" {
		return can.Elicitation.URL != nil
	}
	return can.Elicitation.Form != nil || can.Elicitation.URL == nil
}
