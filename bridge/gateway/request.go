package gateway

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/mcpwire"
	"github.com/codemode/codemode/bridge/internal/tracing"
	"github.com/codemode/codemode/internal/printable"
	"github.com/codemode/codemode/internal/script"
)

// clientNameBytes is how much of a client's name the journal keeps.
const clientNameBytes = 64

// A job is a client's request that needs a turn.
type job struct {
	// subject is what it is about, such as a tool. Only a request about the same
	// can take up its turn.
	subject  string
	protocol string
	from     *sdk.Implementation
	can      *sdk.ClientCapabilities
	token    progressToken
	peer     *sdk.ServerSession
	// post names the HTTP request that it came in, if it did.
	post   string
	script *script.Script // nil unless one has sent it
	// programID is set if the work is a program, which may outlive the request.
	programID string
	// state and answers are those of a round trip's second request.
	state   string
	answers sdk.InputResponseMap
	// mute jobs ask nothing: a client makes them by itself, and may have no way to answer.
	mute bool
	// direct jobs are one request to one server, whose progress is then the job's own.
	direct bool
	work   func(*activeRequest) (sdk.Result, error)
}

// An activeRequest is one job at work, as a turn. It may outlive its request: the
// answer may be a question or the receipt so far, and another request then attends to it.
type activeRequest struct {
	*bridge.Turn
	job
	client mcpwire.Client
	// life ends when the turn is stopped, and cancel gives the reason. It has the
	// trace context of the request.
	life   context.Context
	cancel context.CancelCauseFunc

	// questions are taken by a request that attends, and wait while none does.
	questions chan *question
	// rounds counts those that have ended a request, since the client's call began.
	rounds atomic.Int32
	news   chan news // nil if the client wants no progress
	// told is closed when news has had all that the turn's events tell.
	told chan struct{}

	done   chan struct{} // closed when all below are set
	result sdk.Result
	err    error
	paused bool
	// delivered, if not nil, tells the host that the client has the result.
	delivered func()
}

func (t *activeRequest) stop() {
	t.Stop()
	t.cancel(t.Err())
}

// newJob has the parts that every request has.
func newJob[P sdk.Params](request *sdk.ServerRequest[P], subject string, work func(*activeRequest) (sdk.Result, error)) job {
	j := job{subject: subject, protocol: request.ProtocolVersion(), from: request.ClientInfo(), can: request.ClientCapabilities(), peer: request.Session, work: work}
	if request.Extra != nil {
		j.post = request.Extra.Header.Get(postHeader)
		j.script = script.Of(request.Extra.Header)
	}
	return j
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
	return c.attend(ctx, j, t)
}

func (c *connection) start(ctx context.Context, j job) (*activeRequest, error) {
	if c.server.draining.Load() {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: errDraining.Error()}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	incoming := tracing.IncomingOf(ctx)
	incoming.Protocol = j.protocol
	incoming.Code = new(atomic.Int64)
	if j.from != nil {
		incoming.Client = printable.Label(j.from.Name, clientNameBytes)
	}
	traced := tracing.WithIncoming(c.life, incoming)
	started, err := c.session.StartTurn(traced)
	if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
	}
	t := &activeRequest{Turn: started, job: j, questions: make(chan *question), done: make(chan struct{}), told: make(chan struct{})}
	t.life, t.cancel = context.WithCancelCause(mcpwire.WithClient(traced, &t.client))
	t.client.Session = c.session.Info().ID
	t.client.Can = abilitiesOf(j.can)
	t.client.Ask = c.relayQuestions(t)
	if j.token != nil {
		t.news = make(chan news, maxProgress)
		t.client.Progress = t.noteProgress
	}
	c.mu.Lock()
	c.turns[t.ID()] = t
	c.mu.Unlock()
	go func() {
		defer close(t.done)
		defer t.cancel(nil)
		t.result, t.err = j.work(t)
		if refusal, ok := errors.AsType[*jsonrpc.Error](t.err); ok {
			incoming.Code.Store(refusal.Code)
		}
		t.End()
	}()
	return t, nil
}

func (c *connection) forget(t *activeRequest) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.turns, t.ID())
}
