package mcp_test

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/mcp"
)

// A gateway is a host with both sides of the package, and what a test can see of it.
type gateway struct {
	t        testing.TB
	host     *bridge.Host
	upstream *mcp.Client
	server   *mcp.Server
	reports  record
}

// A record collects lines from any goroutine.
type record struct {
	mu    sync.Mutex
	lines []string
}

func (r *record) add(line string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lines = append(r.lines, line)
}

func (r *record) all() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return append([]string(nil), r.lines...)
}

func (r *record) String() string { return strings.Join(r.all(), "\n") }

func newGateway(t testing.TB, options bridge.Options, upstreams ...mcp.Upstream) *gateway {
	g := &gateway{t: t}
	options.Defaults = bridge.Settings{CodeMode: true, ToolDiscovery: true}
	var err error
	g.host, err = bridge.New(options)
	require.NoError(t, err)
	t.Cleanup(g.host.Close)
	g.upstream, err = mcp.Connect(g.host, mcp.ClientOptions{Upstreams: upstreams, OnError: func(err error) { g.reports.add(err.Error()) }})
	require.NoError(t, err)
	t.Cleanup(g.upstream.Close)
	g.server = mcp.NewServer(g.host, mcp.ServerOptions{Client: g.upstream})
	t.Cleanup(g.server.Close)
	return g
}

// behind returns a gateway whose servers have started, or failed to.
func behind(t testing.TB, upstreams ...mcp.Upstream) *gateway {
	g := newGateway(t, bridge.Options{}, upstreams...)
	g.upstream.Wait(t.Context())
	return g
}

func (g *gateway) session() *bridge.Session {
	session, err := g.host.OpenSession(g.t.Context(), bridge.SessionOptions{SessionInfo: bridge.SessionInfo{Permissions: bridge.Full}})
	require.NoError(g.t, err)
	return session
}

// call goes through the host alone.
func (g *gateway) call(ctx context.Context, name, input string) bridge.Reply {
	turn, err := g.session().StartTurn(ctx)
	require.NoError(g.t, err)
	defer turn.End()
	return turn.Step().Call(ctx, bridge.Request{Name: name, Input: json.RawMessage(input)})
}

func (g *gateway) output(name, input string) string { return g.call(g.t.Context(), name, input).Output }

func (g *gateway) names() (names []string) {
	matches, err := g.session().Search(g.t.Context(), "", 1000)
	require.NoError(g.t, err)
	for _, match := range matches {
		names = append(names, match.Name)
	}
	return names
}

// streams serves one client, and returns its ends.
func (g *gateway) streams() (io.ReadCloser, io.WriteCloser) {
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	served := make(chan struct{})
	go func() {
		defer close(served)
		_ = g.server.Serve(context.Background(), serverIn, serverOut)
		serverIn.Close()
		serverOut.Close()
	}()
	g.t.Cleanup(func() {
		clientOut.Close()
		clientIn.Close()
		<-served
	})
	return clientIn, clientOut
}

// A client is the SDK's, with what it has been told.
type client struct {
	*sdk.ClientSession
	t                                     testing.TB
	questions, progress, changes, updates record
}

// An answerer is a user. A client with none cannot elicit.
type answerer func(context.Context, *sdk.ElicitParams) *sdk.ElicitResult

func answering(action string, content map[string]any) answerer {
	return func(context.Context, *sdk.ElicitParams) *sdk.ElicitResult {
		return &sdk.ElicitResult{Action: action, Content: content}
	}
}

func connect(t testing.TB, transport sdk.Transport, protocol string, user answerer) *client {
	c := &client{t: t}
	options := &sdk.ClientOptions{
		ToolListChangedHandler:      func(context.Context, *sdk.ToolListChangedRequest) { c.changes.add("changed") },
		ResourceUpdatedHandler:      func(_ context.Context, r *sdk.ResourceUpdatedNotificationRequest) { c.updates.add(r.Params.URI) },
		ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) { c.progress.add(r.Params.Message) },
	}
	if user != nil {
		options.ElicitationHandler = func(ctx context.Context, r *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			c.questions.add(r.Params.Message)
			return user(ctx, r.Params), nil
		}
	}
	var err error
	c.ClientSession, err = sdk.NewClient(&sdk.Implementation{Name: "test"}, options).Connect(t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: protocol})
	require.NoError(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

func (g *gateway) connect(protocol string, user answerer) *client {
	in, out := g.streams()
	return connect(g.t, &sdk.IOTransport{Reader: in, Writer: out}, protocol, user)
}

func (c *client) call(name, input string) (text string, failed bool) {
	result, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(input)})
	require.NoError(c.t, err)
	return result.Content[0].(*sdk.TextContent).Text, result.IsError
}

func (c *client) run(source string) (receipt string, failed bool) {
	return c.call("code", program(source))
}

func (c *client) names() (names []string) {
	list, err := c.ListTools(c.t.Context(), nil)
	require.NoError(c.t, err)
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
	}
	return names
}

func program(source string) string { return object("code", source) }

func object(key, value string) string {
	text, _ := json.Marshal(map[string]string{key: value})
	return string(text)
}

func eventually(t testing.TB, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, 30*time.Second, 2*time.Millisecond)
}
