package mcp

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/mcp/internal/link"
)

// Versions of the protocol. From roundTrips on there is no handshake, and a
// server asks by answering a call with its question.
const (
	lastHandshake = link.LastHandshake
	roundTrips    = link.RoundTrips
)

// maxRequestBytes is the size of the longest message from a client.
const maxRequestBytes = 16 << 20

// settingsInterval is how often the store is read for another process's change.
const settingsInterval = time.Second

// ServerOptions configure a [Server].
type ServerOptions struct {
	// Session is what each client's session starts from. The server sets its
	// ID, and how it asks for approvals.
	Session bridge.SessionOptions
	// Client, if set, has the servers behind this one. A call that could need
	// one that is still starting waits for it, up to 10 seconds.
	Client *Client
	// Token is the bearer token that each HTTP request must carry. With none,
	// only requests to a loopback address are served.
	Token string
}

// A Server offers a host's tools to MCP clients. Each connection is a session,
// and each tools/call a turn. Approvals go to a client that can elicit; any
// other is left to prompt for direct calls itself.
type Server struct {
	host    *bridge.Host
	options ServerOptions
	http    http.Handler

	life        context.Context
	end         context.CancelFunc
	unsubscribe func()
	running     sync.WaitGroup

	mu          sync.Mutex
	connections map[string]*connection // by the ID of the host's session
}

// NewServer returns a server for the host. Its settings decide which tools a
// client is offered, so a gateway turns on CodeMode and ToolDiscovery.
func NewServer(host *bridge.Host, options ServerOptions) *Server {
	if options.Client == nil {
		options.Client = new(Client)
	}
	s := &Server{host: host, options: options, connections: map[string]*connection{}}
	s.life, s.end = context.WithCancel(context.Background())
	s.http = s.newHandler()
	s.unsubscribe = host.Subscribe(s.route)
	options.Client.servers.Store(s, nil)
	s.running.Go(s.watchSettings)
	return s
}

// Close stops every turn and ends every connection. It leaves the host and the
// [Client] open.
func (s *Server) Close() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.running.Wait()
	s.unsubscribe()
	s.options.Client.servers.Delete(s)
}

// admit runs a connection's watch, and routes its events for as long.
func (s *Server) admit(c *connection) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return bridge.ErrClosed
	}
	id := c.session.Info().ID
	s.connections[id] = c
	s.running.Go(func() {
		c.watch()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.connections, id)
	})
	return nil
}

// route gives an event to the connection that it is about, and to no other.
func (s *Server) route(event bridge.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.connections[event.SessionID]; c != nil {
		c.receive(event)
	}
	if event.Kind == bridge.ToolsChanged && event.SessionID == "" || event.Dropped > 0 {
		for _, c := range s.connections {
			c.receive(bridge.Event{Kind: bridge.ToolsChanged})
		}
	}
}

// announce gives a notice to each connection that keeps up with them.
func (s *Server) announce(n notice) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.connections {
		if n.method != link.ResourceUpdated || c.watching(resource{n.from, n.uri}) != nil {
			select {
			case c.notices <- n:
			default:
			}
		}
	}
}

func (s *Server) watchSettings() {
	for {
		select {
		case <-time.After(settingsInterval):
			// The host publishes a change, and reports a failure at its next step.
			_, _ = s.host.Configure(s.life, json.RawMessage(`{"type":"settings.get"}`))
		case <-s.life.Done():
			return
		}
	}
}
