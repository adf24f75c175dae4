package link

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/codemode/codemode/bridge/mcp/internal/child"
	"github.com/codemode/codemode/bridge/mcp/internal/lines"
)

// lastHandshake is the newest version of the protocol that has initialize.
const lastHandshake = "2025-11-25"

// Start runs a server and connects to it. It begins with initialize, since an
// older server may hang or exit at any other first message, and tries the newer
// protocol only on a server that refuses that.
func Start(ctx context.Context, command child.Command, stderr *child.Tail) (l *Link, err error) {
	for _, protocol := range []string{lastHandshake, ""} {
		var process *child.Process
		if process, err = child.Start(command, stderr); err != nil {
			break
		}
		p := &pipes{Conn: lines.New(process.Stdout, process.Stdin), process: process, unasked: newAllowance()}
		if l, err = open(ctx, p, protocol); !errors.As(err, new(*jsonrpc.Error)) {
			break
		}
	}
	return l, err
}

// pipes carry a session to a process.
type pipes struct {
	*lines.Conn
	process *child.Process
	unasked allowance
	taps    sync.Map // from the ID of an open request to its *tap
	broken  atomic.Pointer[error]
}

func (p *pipes) Connect(context.Context) (sdk.Connection, error) { return p, nil }

func (p *pipes) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && tapOf(ctx) != nil {
		p.taps.Store(request.ID, tapOf(ctx))
		context.AfterFunc(ctx, func() { p.taps.Delete(request.ID) })
	}
	err := p.Conn.Write(ctx, message)
	if err != nil && ctx.Err() == nil {
		return p.fail(io.EOF)
	}
	return err
}

// Read passes over lines that are no message, such as a server's banner.
func (p *pipes) Read(context.Context) (jsonrpc.Message, error) {
	for {
		line, err := p.Next()
		if err != nil {
			return nil, p.fail(err)
		}
		message, malformed := jsonrpc.DecodeMessage(line)
		if response, ok := message.(*jsonrpc.Response); ok {
			if t, ok := p.taps.LoadAndDelete(response.ID); ok {
				return message, t.(*tap).add(line)
			}
		}
		if err := p.unasked.spend(len(line)); err != nil {
			return nil, p.fail(err)
		}
		if malformed == nil {
			return message, nil
		}
	}
}

func (p *pipes) fail(err error) error {
	p.broken.CompareAndSwap(nil, &err)
	return err
}

func (p *pipes) fault(err error) error {
	switch broken := p.broken.Load(); {
	case broken == nil || refused(err):
		return nil
	case errors.Is(*broken, io.EOF):
		return p.process.Exit()
	default:
		return *broken
	}
}

func (p *pipes) release(goodbye func()) {
	p.process.Stop()
	p.Close()
	goodbye()
}
