package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/starhost"
)

const (
	// maxProgress is how far a client's notifications may lag; more are dropped.
	maxProgress = 1024
	// lastEventTime bounds the wait for a turn's last event, which a journal
	// that fails never publishes.
	lastEventTime = time.Second
)

// A turn is one tools/call. It may outlive its request: in a round trip the
// answer is a question, and another request takes the turn up.
type turn struct {
	*bridge.Turn
	tool     string
	protocol string
	// request is the first request's context, by which the SDK finds its stream.
	request context.Context

	questions chan *question
	events    chan bridge.Event // nil if the client wants no progress
	progress  float64

	done  chan struct{}
	reply bridge.Reply
}

func (c *connection) callTool(ctx context.Context, request *sdk.CallToolRequest) (sdk.Result, error) {
	if request.Params.RequestState != "" {
		return c.resume(ctx, request)
	}
	t, err := c.start(ctx, request)
	if err != nil {
		return nil, err
	}
	return c.attend(ctx, request, t)
}

func (c *connection) start(ctx context.Context, request *sdk.CallToolRequest) (*turn, error) {
	call := bridge.Request{Name: request.Params.Name, Input: unlessNull(request.Params.Arguments)}
	if call.Name == "code" {
		c.server.options.Client.prepare(ctx, gjson.GetBytes(call.Input, "code").Str)
	} else {
		c.server.options.Client.prepare(ctx, call.Name)
	}
	if err := cmp.Or(ctx.Err(), c.noteCapabilities(request.ClientCapabilities())); err != nil {
		return nil, err
	}
	started, err := c.session.StartTurn(c.life)
	if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
	}
	t := &turn{Turn: started, tool: call.Name, protocol: request.ProtocolVersion(), request: ctx, questions: make(chan *question), done: make(chan struct{})}
	if request.Params.GetProgressToken() != nil {
		t.events = make(chan bridge.Event, maxProgress)
	}
	c.mu.Lock()
	c.turns[t.ID()] = t
	c.mu.Unlock()
	go func() {
		defer close(t.done)
		t.reply = t.Step().Call(c.life, call)
		t.End()
	}()
	return t, nil
}

// attend serves a turn for the length of one request, whose end stops it.
func (c *connection) attend(ctx context.Context, request *sdk.CallToolRequest, t *turn) (sdk.Result, error) {
	defer context.AfterFunc(ctx, t.Stop)()
	done, lastEvent := t.done, (<-chan time.Time)(nil)
	for {
		select {
		case q := <-t.questions:
			if ctx.Err() == nil {
				return c.park(q), nil
			}
		case event := <-t.events:
			if event.Kind == bridge.TurnItem {
				return c.finish(t)
			}
			t.notify(ctx, request, event)
		case <-done:
			if t.events == nil {
				return c.finish(t)
			}
			done, lastEvent = nil, time.After(lastEventTime)
		case <-lastEvent:
			return c.finish(t)
		}
	}
}

// note keeps the changes of the turn's calls, and the turn's own end.
func (t *turn) note(event bridge.Event) {
	if event.Kind == bridge.CallItem && event.Status != bridge.StatusPending || event.Kind == bridge.TurnItem && event.Status.Final() {
		select {
		case t.events <- event:
		default:
		}
	}
}

func (t *turn) notify(ctx context.Context, request *sdk.CallToolRequest, event bridge.Event) {
	token := request.Params.GetProgressToken()
	if token == nil || ctx.Err() != nil {
		return
	}
	t.progress++
	message := strings.TrimSpace(event.Name+" "+event.Text) + ": " + string(event.Status)
	// A client that misses one still gets the result.
	_ = request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: t.progress, Message: message})
}

func (c *connection) finish(t *turn) (sdk.Result, error) {
	<-t.done
	c.forget(t)
	reply := t.reply
	if reply.Error == nil || reply.Error.Kind != starhost.UnknownTool {
		return forClient(reply, t.protocol), nil
	}
	why := c.server.options.Client.whyUnknown(reply.Error.Message)
	var receipt starhost.Receipt
	if json.Unmarshal([]byte(reply.Output), &receipt) != nil || receipt.Error == nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: strings.TrimSpace(reply.Error.Message + ". " + cmp.Or(why, reply.Error.Hint))}
	}
	if why != "" && !receipt.Truncated {
		receipt.Error.Hint = why
		reply.Output = string(receipt.JSON())
	}
	return forClient(reply, t.protocol), nil
}

func (c *connection) forget(t *turn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.turns, t.ID())
}
