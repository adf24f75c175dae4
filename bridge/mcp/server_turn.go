package mcp

import (
	"cmp"
	"context"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/tracing"
)

// lastEventTime bounds the wait for a turn's last event, which a journal that
// fails never publishes.
const lastEventTime = time.Second

// A job is a client's request that needs a turn.
type job struct {
	// subject is what it is about, such as a tool. Only a request about the same
	// can take up its turn.
	subject  string
	protocol string
	can      *sdk.ClientCapabilities
	token    progressToken
	// state and answers are those of a round trip's second request.
	state   string
	answers sdk.InputResponseMap
	// mute jobs ask nothing: a client makes them by itself, and may have no way to answer.
	mute bool
	// direct jobs are one request to one server, whose progress is then the job's own.
	direct bool
	work   func(*turn) (sdk.Result, error)
}

// A turn is one job. It may outlive its request: in a round trip the answer is
// a question, and another request takes the turn up.
type turn struct {
	*bridge.Turn
	job
	user user
	// traced is the connection's life, with the trace context of the request.
	traced context.Context
	// life ends when the turn is stopped.
	life context.Context
	stop func()
	// request is the first request's context, by which the SDK finds its stream.
	request context.Context

	questions chan *question
	news      chan news // nil if the client wants no progress
	progress  float64

	done   chan struct{}
	result sdk.Result
	err    error
}

// newJob has the parts that every request has.
func newJob[P sdk.Params](request *sdk.ServerRequest[P], subject string, work func(*turn) (sdk.Result, error)) job {
	return job{subject: subject, protocol: request.ProtocolVersion(), can: request.ClientCapabilities(), work: work}
}

// do runs a job, or takes it up again.
func (c *connection) do(ctx context.Context, j job) (sdk.Result, error) {
	if j.state != "" {
		return c.resume(ctx, j)
	}
	t, err := c.start(ctx, j)
	if err != nil {
		return nil, err
	}
	return c.attend(ctx, j.token, t)
}

func (c *connection) start(ctx context.Context, j job) (*turn, error) {
	if err := cmp.Or(ctx.Err(), c.noteCapabilities(j.can)); err != nil {
		return nil, err
	}
	incoming := tracing.IncomingOf(ctx)
	incoming.Protocol = j.protocol
	traced := tracing.WithIncoming(c.life, incoming)
	life, stop := context.WithCancel(traced)
	started, err := c.session.StartTurn(traced)
	if err != nil {
		stop()
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
	}
	t := &turn{Turn: started, job: j, traced: traced, life: life, request: ctx, questions: make(chan *question), done: make(chan struct{})}
	t.stop = func() {
		t.Stop()
		stop()
	}
	t.user.ask = c.relayQuestions(t)
	if j.token != nil {
		t.news = make(chan news, maxProgress)
		t.user.progress = t.noteProgress
	}
	c.mu.Lock()
	c.turns[t.ID()] = t
	c.mu.Unlock()
	c.server.options.Client.users.Store(t.ID(), &t.user)
	go func() {
		defer close(t.done)
		defer stop()
		defer c.server.options.Client.users.Delete(t.ID())
		t.result, t.err = j.work(t)
		t.End()
	}()
	return t, nil
}

// attend serves a turn for the length of one request, whose end stops it.
func (c *connection) attend(ctx context.Context, token progressToken, t *turn) (sdk.Result, error) {
	defer context.AfterFunc(ctx, t.stop)()
	done, lastEvent := t.done, (<-chan time.Time)(nil)
	for {
		select {
		case q := <-t.questions:
			if ctx.Err() == nil {
				return c.park(q), nil
			}
		case n := <-t.news:
			if n.last {
				return c.finish(t)
			}
			c.notify(ctx, token, t, n)
		case <-done:
			if t.news == nil {
				return c.finish(t)
			}
			done, lastEvent = nil, time.After(lastEventTime)
		case <-lastEvent:
			return c.finish(t)
		}
	}
}

func (c *connection) finish(t *turn) (sdk.Result, error) {
	<-t.done
	c.forget(t)
	return t.result, t.err
}

func (c *connection) forget(t *turn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.turns, t.ID())
}
