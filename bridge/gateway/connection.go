package gateway

import (
	"context"
	"crypto/rand"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/mcpwire"
	"github.com/codemode/codemode/bridge/internal/tracing"
	"github.com/codemode/codemode/bridge/mcp"
	"github.com/codemode/codemode/internal/script"
	"github.com/codemode/codemode/internal/version"
)

// A connection is one client and its session. It has an SDK server of its own,
// since that tells all its clients of a change. It holds nothing that needs
// closing until its first request opens it.
type connection struct {
	server  *Server
	account *account
	sdk     *sdk.Server
	// sharedID is the session's ID, if this stands for all of a user's requests
	// that have no session. It then has no peer.
	sharedID string
	// isLocal says that the client is on a pair of streams, and so on this machine.
	isLocal bool
	// script is nil for any other client. One with a named session has no peer.
	script  *script.Script
	lastUse time.Time // of a named session; its account guards it

	opening sync.Once
	failed  error // why it could not be opened
	peer    *sdk.ServerSession
	session *bridge.Session
	life    context.Context
	end     context.CancelFunc
	stale   chan struct{} // has a value when the tools may have changed
	notices chan notice
	closed  chan struct{}

	fitting sync.Mutex // held from reading fit to giving the session its options
	fit     fit
	own     []bridge.Source // the session's sources
	copies  copies          // its servers of the scope session

	firstList sync.Once
	listing   sync.Mutex          // guards offered
	offered   []bridge.Definition // as the client was last told

	mu       sync.Mutex                // guards all below
	turns    map[string]*activeRequest // those whose end the client has not had, by ID
	slow     map[string]*activeRequest // those that outlived a request, by their program's ID
	parked   map[string]*question      // by the requestState that takes them up
	followed map[*mcp.Server]func()    // how to stop listening to each of its servers
	watched  map[string]subscription   // by the URI that the client has subscribed to
	visits   map[visit]bool            // those that its user has been asked to make
}

func (s *Server) newConnection(a *account) *connection {
	c := &connection{
		server: s, account: a, turns: map[string]*activeRequest{}, slow: map[string]*activeRequest{}, parked: map[string]*question{}, watched: map[string]subscription{},
		followed: map[*mcp.Server]func(){},
		visits:   map[visit]bool{}, stale: make(chan struct{}, 1), notices: make(chan notice, maxProgress), closed: make(chan struct{}),
	}
	servers := upstreamsIn(s.host.Sources(noWait))
	options := &sdk.ServerOptions{Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{ListChanged: true}}, Instructions: instructions(servers)}
	if node := s.options.Load().Node; node != "" {
		options.GetSessionID = func() string { return node + "." + rand.Text() }
	}
	if s.host.TakesFiles() {
		options.Capabilities.Resources = new(sdk.ResourceCapabilities)
	}
	if len(servers) > 0 { // what they have is not known before they start
		options.Capabilities.Resources = &sdk.ResourceCapabilities{ListChanged: true, Subscribe: true}
		options.Capabilities.Prompts = &sdk.PromptCapabilities{ListChanged: true}
		options.Capabilities.Completions = &sdk.CompletionCapabilities{}
		options.SubscribeHandler, options.UnsubscribeHandler = c.subscribe, c.unsubscribe
	}
	c.sdk = sdk.NewServer(&sdk.Implementation{Name: "codemode", Version: version.String()}, options)
	c.sdk.AddReceivingMiddleware(c.intercept)
	c.sdk.AddSendingMiddleware(sendAsWritten)
	return c
}

// instructions name the servers even before they have started, for a client
// that lists the tools once and never again.
func instructions(servers []upstream) string {
	var names []string
	for _, u := range servers {
		names = append(names, u.name)
	}
	if len(names) == 0 {
		return ""
	}
	return "The tools of these MCP servers are here, named SERVER_TOOL: " + strings.Join(names, ", ") + ". Search for one that is not listed."
}

// intercept answers the requests about tools, resources and prompts, and leaves the rest to the SDK.
func (c *connection) intercept(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if method == "server/discover" { // over HTTP it belongs to no session
			return next(ctx, method, request)
		}
		c.opening.Do(func() { c.failed = c.open(request.GetSession().(*sdk.ServerSession)) })
		if c.failed != nil {
			return nil, c.failed
		}
		c.tellAudience(method, request)
		ctx = tracing.WithIncoming(ctx, tracing.Incoming{Request: tracing.Request{Method: method}, Fields: traceOf(request)})
		switch request := request.(type) {
		case *sdk.ListToolsRequest:
			return c.listTools(ctx, request)
		case *sdk.CallToolRequest:
			return c.callTool(ctx, request)
		case *sdk.ListResourcesRequest:
			return c.do(ctx, resourceListJob(c, request, "resources"))
		case *sdk.ListResourceTemplatesRequest:
			return c.do(ctx, resourceListJob(c, request, "resourceTemplates"))
		case *sdk.ReadResourceRequest:
			return c.readResource(ctx, request)
		case *sdk.ListPromptsRequest:
			return c.listPrompts(ctx, request)
		case *sdk.GetPromptRequest:
			return c.getPrompt(ctx, request)
		case *sdk.CompleteRequest:
			return c.complete(ctx, request)
		case *sdk.ServerRequest[*sdk.InitializeParams]:
			// The SDK would settle on mcpwire.LastHandshake, yet go by the version asked for.
			request.Params.ProtocolVersion = min(request.Params.ProtocolVersion, mcpwire.LastHandshake)
		}
		return next(ctx, method, request)
	}
}

func (c *connection) open(peer *sdk.ServerSession) (err error) {
	c.fit = fit{c.server.options.Load(), c.account.user.Load(), peer == nil}
	c.own = c.sources(c.fit)
	c.session, err = c.server.host.OpenSession(c.server.life, c.sessionOptions(c.fit, c.own))
	if err != nil {
		return err
	}
	c.peer = peer
	c.offered = c.session.Tools()
	c.life, c.end = context.WithCancel(c.account.life)
	if err := c.server.admit(c); err != nil {
		c.session.Close()
		return err
	}
	c.follow(upstreamsIn(c.session.Sources(noWait)))
	if peer != nil {
		go func() {
			_ = peer.Wait() // however it ended, the client is gone
			c.end()
		}()
	}
	return nil
}

// peerID is the Mcp-Session-Id, if there is one.
func (c *connection) peerID() string {
	if c.peer == nil {
		return ""
	}
	return c.peer.ID()
}

// watch tells the client of changes, and closes the connection at its end.
func (c *connection) watch() {
	for {
		select {
		case <-c.stale:
			_ = c.refit(nil) // the next request meets the same error
			c.tools()
			for _, server := range c.follow(upstreamsIn(c.session.Sources(noWait))) {
				c.passLists(server)
			}
		case n := <-c.notices:
			c.pass(n)
		case <-c.life.Done():
			c.follow(nil)
			c.stopTurns()
			for _, uri := range c.watching(resource{}) {
				c.setWatch(uri, subscription{})
			}
			c.session.Close()
			for peer := range c.sdk.Sessions() {
				go c.closePeer(peer) // it would wait for a client that has stopped reading
			}
			close(c.closed)
			return
		}
	}
}

// closePeer drops the answers that are not sent yet. So a user who is removed first has some
// time to get the receipts of the programs that were stopped.
func (c *connection) closePeer(peer *sdk.ServerSession) {
	if c.account.life.Err() != nil {
		select {
		case <-time.After(5 * time.Second):
		case <-c.server.life.Done():
		}
	}
	_ = peer.Close() // the client is gone either way
}

// receive must not block: all connections get their events from one goroutine.
func (c *connection) receive(event bridge.Event) {
	if event.Kind == bridge.ToolsChanged {
		select {
		case c.stale <- struct{}{}:
		default:
		}
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if t := c.turns[event.TurnID]; t != nil {
		t.note(event)
	}
}
