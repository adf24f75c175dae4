// Package link is one connection to one MCP server, from the handshake to its
// end. It hands back results as the server wrote them, bounds what a server can
// make it hold, and never retries or reconnects.
package link

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/codemode/codemode/internal/version"
)

const (
	maxPages     = 1000
	maxListBytes = 64 << 20
	// lingering is how long a finished request's stream may take to end, so
	// that its connection can be used again.
	lingering = time.Second
)

// A Link is a session with a server.
type Link struct {
	// Changed has a value when the server's tools may have changed.
	Changed chan struct{}

	session *sdk.ClientSession
	carrier carrier
	life    context.Context
	end     context.CancelCauseFunc
}

// A carrier is a transport that knows more of its own failures than the SDK.
type carrier interface {
	sdk.Transport
	// fault says why the connection is lost, given an error of the SDK. It is
	// nil if only one request failed.
	fault(err error) error
	// release frees what the carrier holds, after giving goodbye some time.
	release(goodbye func())
}

func open(ctx context.Context, c carrier, protocol string) (*Link, error) {
	l := &Link{Changed: make(chan struct{}, 1), carrier: c}
	l.life, l.end = context.WithCancelCause(context.Background())
	client := sdk.NewClient(&sdk.Implementation{Name: "codemode", Version: version.String()}, &sdk.ClientOptions{
		Capabilities:   &sdk.ClientCapabilities{},
		MultiRoundTrip: &sdk.MultiRoundTripOptions{Disabled: true},
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) {
			select {
			case l.Changed <- struct{}{}:
			default:
			}
		},
	})
	stop := context.AfterFunc(ctx, func() { c.release(func() {}) }) // parts of the handshake heed no context
	session, err := client.Connect(ctx, c, &sdk.ClientSessionOptions{ProtocolVersion: protocol})
	if l.session = session; !stop() {
		err = context.Cause(ctx)
	} else if err != nil {
		err = cmp.Or(c.fault(err), err)
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	go func() {
		err := cmp.Or(session.Wait(), sdk.ErrConnectionClosed)
		l.end(cmp.Or(c.fault(err), err))
	}()
	return l, nil
}

// Done is closed when the link is lost.
func (l *Link) Done() <-chan struct{} { return l.life.Done() }

// Err says why the link is lost, or is nil.
func (l *Link) Err() error { return context.Cause(l.life) }

// Close ends the link, and the server's process if it has one.
func (l *Link) Close() {
	l.end(errors.New("the connection was closed"))
	l.carrier.release(func() {
		if l.session != nil {
			l.session.Close()
		}
	})
}

// Tools returns the definitions on all the pages of the server's list.
func (l *Link) Tools(ctx context.Context) (tools []json.RawMessage, err error) {
	cursor, size := "", 0
	for range maxPages {
		result, err := l.request(ctx, func(ctx context.Context) error {
			decoded, err := l.session.ListTools(ctx, &sdk.ListToolsParams{Cursor: cursor})
			if err == nil {
				decoded.TTLMs = 0 // or the SDK's cache would answer in the server's place
			}
			return err
		})
		if refusal := new(jsonrpc.Error); errors.As(err, &refusal) && refusal.Code == jsonrpc.CodeMethodNotFound {
			return nil, nil // it has only resources or prompts
		}
		var page struct {
			Tools      []json.RawMessage
			NextCursor string
		}
		if err == nil {
			err = json.Unmarshal(result, &page)
		}
		if err != nil {
			return nil, fmt.Errorf("listing its tools: %w", err)
		}
		if tools = append(tools, page.Tools...); page.NextCursor == "" {
			return tools, nil
		}
		if size += len(result); size > maxListBytes || page.NextCursor == cursor {
			break
		}
		cursor = page.NextCursor
	}
	return nil, errors.New("its list of tools does not end")
}

// Call calls a tool once.
func (l *Link) Call(ctx context.Context, name string, input json.RawMessage) (json.RawMessage, error) {
	return l.request(ctx, func(ctx context.Context) error {
		_, err := l.session.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: input})
		return err
	})
}

// request returns the result of the one request that send makes.
func (l *Link) request(ctx context.Context, send func(context.Context) error) (json.RawMessage, error) {
	if err := cmp.Or(context.Cause(ctx), l.Err()); err != nil {
		return nil, err
	}
	t := new(tap)
	sending, cancel := context.WithCancel(context.WithValue(l.life, tapKey{}, t))
	defer time.AfterFunc(lingering, cancel)
	defer context.AfterFunc(ctx, cancel)()
	err := send(sending)
	if result := t.result(); result != nil {
		return result, nil // even if the SDK's types could not hold it
	}
	if err := cmp.Or(context.Cause(ctx), l.Err()); err != nil {
		return nil, err
	}
	if fault := l.carrier.fault(err); fault != nil {
		l.end(fault)
		return nil, fault
	}
	return nil, cmp.Or(err, errors.New("its answer has no result"))
}

// refused reports whether err is the server's own answer. The SDK gives its own
// failures codes too, but wraps them further.
func refused(err error) bool {
	_, ok := errors.Unwrap(err).(*jsonrpc.Error) //nolint:errorlint // the depth is what tells
	return ok
}
