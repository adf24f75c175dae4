package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/effect"
	"github.com/codemode/codemode/bridge/internal/web"
	"github.com/codemode/codemode/bridge/mcp/internal/link"
)

// A user is whoever made a turn, as the servers that it calls can reach them.
type user struct {
	// progress and ask are told the name of the tool or server that speaks.
	progress func(tool string, params json.RawMessage) // may be nil
	ask      func(ctx context.Context, server string, params json.RawMessage) (json.RawMessage, error)
	// lastRefusal is the turn's last error of JSON-RPC, which a tool's error cannot carry.
	lastRefusal atomic.Pointer[refusalBy]
}

type refusalBy struct {
	server string
	*link.Refusal
}

// caller returns who is behind a call. A turn that no [Server] made has nobody to ask.
func (u *upstream) caller(call bridge.Call) *link.Caller {
	caller := &link.Caller{Session: call.Session.ID}
	if user := u.client.userOf(call.TurnID); user != nil {
		caller.Ask = func(ctx context.Context, params json.RawMessage) (json.RawMessage, error) {
			return user.ask(ctx, u.Name, params)
		}
		if user.progress != nil {
			caller.Progress = func(params json.RawMessage) { user.progress(call.Name, params) }
		}
	}
	return caller
}

func (u *upstream) call(ctx context.Context, tool link.Tool, readOnly bool, input json.RawMessage) (bridge.Result, error) {
	text, err := u.use(ctx, bridge.CallFrom(ctx), func(l *link.Link, caller *link.Caller) (json.RawMessage, error) {
		if readOnly {
			return l.Call(ctx, tool, input, caller)
		}
		ctx, cancel := effect.Outlast(ctx)
		defer cancel()
		return l.Call(ctx, tool, input, caller)
	})
	if err != nil {
		return bridge.Result{}, err
	}
	if result, ok := textResult(text); ok {
		return result, nil
	}
	var result callResult
	if json.Unmarshal(text, &result) != nil {
		return bridge.Result{}, u.failure("gave an answer that is not a tool's result")
	}
	converted, err := result.forHost()
	for i, a := range converted.Attachments {
		converted.Attachments[i].Original = maskBlobs(a.Original, maskOf(bridge.CallFrom(ctx)))
	}
	return converted, err
}

// use sends a request when the server is connected. One that a lost link has
// certainly not run is sent once more, on the next.
func (u *upstream) use(ctx context.Context, call bridge.Call, send func(*link.Link, *link.Caller) (json.RawMessage, error)) (json.RawMessage, error) {
	for again := false; ; again = true {
		l, err := u.await(ctx)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		result, err := send(l, u.caller(call))
		if err == nil || errors.Is(err, ctx.Err()) {
			return result, err
		}
		if again || l.Err() == nil || !errors.As(err, new(link.Unrun)) {
			return nil, u.explain(ctx, call, l, err)
		}
	}
}

// explain says whether a request that failed may have run, and what can be done.
func (u *upstream) explain(ctx context.Context, call bridge.Call, l *link.Link, err error) error {
	if refusal, user := new(link.Refusal), u.client.userOf(call.TurnID); user != nil && errors.As(err, &refusal) {
		user.lastRefusal.Store(&refusalBy{u.Name, refusal})
	}
	failure := u.failure("failed: %v", err)
	if errors.As(err, new(link.Unrun)) {
		failure = u.failure("did not get the call: %v", err)
	} else if errors.Is(err, l.Err()) {
		failure = u.failure("was lost during the call, which may have taken effect: %v", err)
	}
	if cure := u.cure(ctx, err); cure != "" {
		failure.Message += "; " + cure
		if last := u.lastCure.Swap(&cure); last == nil || *last != cure {
			u.report("turns calls away: "+cure, "")
		}
	}
	if refusal := new(link.StatusError); errors.As(err, &refusal) {
		failure.Status, failure.RetryAfterMS = refusal.Status, int(web.RetryAfter(refusal.Header).Milliseconds())
	}
	return failure
}
