package link

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/mcpwire"
	"github.com/codemode/codemode/bridge/internal/tracing"
)

const (
	// maxRounds is how often a server may answer one request with questions.
	maxRounds = 100
	// lingering is how long an answered request's stream may take to end, so that
	// its connection can be used again.
	lingering = time.Second
	// cancelTimeout is how long a cancellation may take to send.
	cancelTimeout = 10 * time.Second
)

// A Request is sent to a server.
type Request struct {
	Method string
	Params Params
	// Caller is who hears of its progress and answers its questions. It is nil
	// in a request of codemode's own.
	Caller *Caller

	header http.Header
	// acknowledged is called when the server has taken up a subscriptions/listen.
	acknowledged func()
}

// A Caller is the user behind a request. Its functions may be nil.
type Caller struct {
	// Session tells one user from another.
	Session string
	Can     mcpwire.Abilities
	// Progress is given the params of each notifications/progress. It must not block.
	Progress func(params json.RawMessage)
	// Ask answers the params of an elicitation/create with its result.
	Ask func(ctx context.Context, params json.RawMessage) (json.RawMessage, error)
}

// An exchange is a request that waits for its answer.
type exchange struct {
	Request
	id     int64
	open   context.Context // it ends with a result, or else its cause is the failure
	end    context.CancelCauseFunc
	result chan jsontext.Value // has room for one
	unrun  atomic.Bool         // it has certainly not run, whatever ends it
}

// succeed ends the exchange with its result, unless it has ended.
func (x *exchange) succeed(result jsontext.Value) {
	if x.open.Err() != nil {
		return
	}
	select {
	case x.result <- result:
	default:
	}
	x.end(nil)
}

// Request returns the result of a request, after any questions that it leads to.
func (l *Link) Request(ctx context.Context, r Request) (json.RawMessage, error) {
	result, err := l.request(ctx, r)
	return bytes.Clone(result.Bytes()), err
}

func (l *Link) request(ctx context.Context, r Request) (jsontext.Value, error) {
	first := r.Params
	for round := range maxRounds {
		result, err := l.inSession(ctx, r)
		if err != nil || result.Get("resultType").Text() != "input_required" {
			traceFailure(ctx, result, err)
			return result, err
		}
		answers := Params{}
		for key, question := range maps.Collect(result.Get("inputRequests").Members()) {
			if answers[key], err = l.ask(ctx, r.Caller, question); err != nil {
				return jsontext.Value{}, fmt.Errorf("it wants to ask the user something: %w", err)
			}
		}
		r.Params = Params{}
		maps.Copy(r.Params, first)
		if state := result.Get("requestState"); state.Exists() {
			r.Params["requestState"] = state.Bytes()
		}
		if len(answers) > 0 {
			r.Params["inputResponses"] = encode(answers)
		} else {
			pause(ctx, time.Duration(round)*10*time.Millisecond) // it is only putting the work off
		}
	}
	return jsontext.Value{}, fmt.Errorf("it has asked %d times, and given no result", maxRounds)
}

func traceFailure(ctx context.Context, result jsontext.Value, err error) {
	if refusal, ok := errors.AsType[*mcpwire.Refusal](err); ok {
		tracing.Fail(ctx, strconv.FormatInt(refusal.Code, 10))
	} else if isFailure(result) {
		tracing.Fail(ctx, tracing.ToolError)
	}
}

func isFailure(result jsontext.Value) bool { return loosely(result.Get("isError")).Bool() }

// inSession sends a request once more if the server had forgotten its session, or
// no longer speaks its version.
func (l *Link) inSession(ctx context.Context, r Request) (jsontext.Value, error) {
	s := l.session.Load()
	result, err := l.exchange(ctx, s, r)
	switch {
	case errors.Is(err, errForgotten):
		if err := l.renew(ctx, s); err != nil {
			return jsontext.Value{}, err
		}
	case !l.followVersion(ctx, s, err):
		return result, err
	}
	return l.exchange(ctx, l.session.Load(), r)
}

// exchange sends a request once, and waits for its answer.
func (l *Link) exchange(ctx context.Context, s *session, r Request) (jsontext.Value, error) {
	if err := context.Cause(ctx); err != nil {
		return jsontext.Value{}, err
	}
	if err := l.Err(); err != nil {
		return jsontext.Value{}, Unrun{err}
	}
	x := &exchange{Request: r, id: l.lastID.Add(1), result: make(chan jsontext.Value, 1)}
	x.open, x.end = context.WithCancelCause(l.life)
	l.mu.Lock()
	l.open[x.id] = x
	l.mu.Unlock()

	var trace tracing.Fields
	if r.Caller != nil {
		trace = tracing.Send(ctx, tracing.Request{Method: r.Method, Protocol: s.protocol, ID: strconv.FormatInt(x.id, 10)})
	}
	hangUp := l.begin(ctx, x.message(s, trace, l.abilities))
	select {
	case <-x.open.Done():
		hangUp(lingering)
	case <-ctx.Done():
		x.end(context.Cause(ctx))
		hangUp(0)
		go l.cancel(s, x)
	}

	l.closeExchange(x)
	if len(x.result) > 0 {
		return s.hideInFailure(<-x.result), nil
	}
	err := context.Cause(x.open)
	if x.unrun.Load() {
		return jsontext.Value{}, Unrun{err}
	}
	if refusal := new(mcpwire.Refusal); errors.As(err, &refusal) && x.Method != "initialize" {
		refusal.Message, refusal.Data = s.hideID(refusal.Message), json.RawMessage(s.hideID(string(refusal.Data)))
	}
	return jsontext.Value{}, err
}

// begin sends a request, and ends its exchange if that fails. Over HTTP it has a stream
// of its own, which hangUp ends after a while.
func (l *Link) begin(ctx context.Context, m message) (hangUp func(after time.Duration)) {
	send := func(ctx context.Context) {
		if err := l.carrier.send(ctx, m); err != nil {
			m.exchange.end(err)
		}
	}
	if _, ok := l.carrier.(*pipes); ok {
		send(ctx)
		return func(time.Duration) {}
	}
	stream, end := context.WithCancel(l.life)
	go send(stream)
	return func(after time.Duration) { time.AfterFunc(after, end) }
}

func (x *exchange) message(s *session, trace tracing.Fields, abilities mcpwire.Abilities) message {
	params, meta := Params{}, Params{}
	maps.Copy(params, x.Params)
	if x.Caller != nil && x.Caller.Progress != nil {
		meta["progressToken"] = encode(x.id)
	}
	header := http.Header{}
	if s.stateless() {
		if x.Caller != nil {
			abilities.Forms = x.Caller.Can.Forms
			abilities.Pages = x.Caller.Can.Pages
		}
		meta["io.modelcontextprotocol/protocolVersion"] = encode(s.protocol)
		meta["io.modelcontextprotocol/clientInfo"] = clientInfo()
		meta["io.modelcontextprotocol/clientCapabilities"] = abilities.Capabilities()
		header = x.routingHeader()
	}
	trace.AddTo(header)
	for name, value := range trace {
		meta[name] = encode(value)
	}
	if len(meta) > 0 {
		params["_meta"] = encode(meta)
	}
	return message{requestText(encode(x.id), x.Method, params), s, header, x}
}

// cancel tells the server that nobody waits for an answer any more.
func (l *Link) cancel(s *session, x *exchange) {
	if _, streams := l.carrier.(*remote); x.Method == "initialize" || streams && s.stateless() {
		return // the one may not be cancelled, and the other is by the end of its stream
	}
	if p, ok := l.carrier.(*pipes); ok && x.Caller != nil {
		go p.probe(s)
	}
	ctx, stop := context.WithTimeout(l.life, cancelTimeout)
	defer stop()
	_ = l.notify(ctx, s, "notifications/cancelled", Params{"requestId": encode(x.id)}) // its late answer is dropped anyway
}

func (l *Link) notify(ctx context.Context, s *session, method string, params Params) error {
	return l.carrier.send(ctx, message{text: requestText(nil, method, params), session: s})
}

// pause reports whether the time has passed with ctx still alive.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
