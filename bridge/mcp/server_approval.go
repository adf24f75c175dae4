package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/internal/printable"
)

const (
	// answerTime bounds the question about a direct call, which has no deadline
	// of its own and would hold up the session's other questions. It is also
	// how long a parked turn's result is kept.
	answerTime = 5 * time.Minute
)

const (
	alwaysForm = `{"type":"object","properties":{"always":{"type":"boolean","title":"Always allow","description":"Do not ask about this again in this session","default":false}}}`
	emptyForm  = `{"type":"object","properties":{}}`
)

var errUnanswered = errors.New("no answer came within 5 minutes")

// noteCapabilities decides how the session asks. Without a handshake, each
// request says anew what its client can do.
func (c *connection) noteCapabilities(can *sdk.ClientCapabilities) error {
	elicits := canElicit(can, "form")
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
	return c.put(&question{t, approvalKey, formOf(approval), ctx, func(result *sdk.ElicitResult) error { return approval.Answer(answerOf(result)) }})
}

// formOf shows the whole input, as any part left out could be the one that matters.
func formOf(q *bridge.Approval) *sdk.ElicitParams {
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
