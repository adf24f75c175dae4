package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/mcp"
	"github.com/codemode/codemode/starhost"
)

// maxRequestBytes is the size of the longest message from a client.
const maxRequestBytes = 16 << 20

const (
	// settingsInterval is how often the store is read for another process's change.
	settingsInterval = 500 * time.Millisecond
	// settingsTimeout is how long that may take before the server is not ready.
	settingsTimeout = 2 * time.Second
)

// Approvals say who approves what no rule has decided.
type Approvals string

// The kinds of approvals. With none, a client that can elicit gets questions, and
// any other is trusted to prompt its user before a direct call and code_write.
const (
	// ApprovalsByClient trusts every client's own prompt. Only a call that a rule
	// asks about gets a question.
	ApprovalsByClient Approvals = "client"
	// ApprovalsByGateway trusts no client's.
	ApprovalsByGateway Approvals = "gateway"
)

// Options configure a [Server].
type Options struct {
	// Session is what each client's session starts from. The server sets its
	// ID, and how it asks for approvals.
	Session   bridge.SessionOptions
	Approvals Approvals
	// AnswerWithin, if not zero, is how long a request waits for a program of
	// code. It then gets the receipt so far, and code_wait gets the rest.
	AnswerWithin time.Duration

	// Audience, if set, is told of the one client that [Server.Serve] has.
	Audience *mcp.Audience

	// The rest are for HTTP.

	// Token is the bearer token that each request must carry. With neither it nor
	// Users, only requests to a loopback address are served.
	Token string
	// Users, if set, says whose each request is, in place of Token.
	Users Users
	// Node, if not empty, begins each session's ID, before a dot, so that a
	// balancer can route by it.
	Node string
	// MaxRequestBytes bounds a request's body; 16 MiB if zero.
	MaxRequestBytes int
	// ScriptLimits override the limits of the code tool for the command codemode run.
	ScriptLimits starhost.Limits
	// RequestsPerSecond, if not zero, bounds each user's requests.
	RequestsPerSecond int
}

// A Server offers a host's tools to MCP clients. Each connection is a session,
// and each tools/call a turn.
type Server struct {
	host    *bridge.Host
	options atomic.Pointer[Options]
	// Each serves the versions of the protocol that do, or do not, have sessions.
	withSessions, withoutSessions http.Handler

	life        context.Context
	end         context.CancelFunc
	unsubscribe func()
	running     sync.WaitGroup
	// storeFault is why the store could not be read just now, if it could not.
	storeFault atomic.Pointer[error]
	draining   atomic.Bool
	// posts has the context of each open POST, by its postHeader.
	posts sync.Map

	mu          sync.Mutex             // guards the maps, and is held to end life
	connections map[string]*connection // by the ID of the host's session
	peers       map[string]*connection // those over HTTP, by their Mcp-Session-Id
	accounts    map[string]*account    // by the user's name
}

// New returns a server for the host. Its settings decide which tools a
// client is offered, so a gateway turns on CodeMode and ToolDiscovery.
func New(host *bridge.Host, options Options) *Server {
	s := &Server{
		host:        host,
		connections: map[string]*connection{}, peers: map[string]*connection{}, accounts: map[string]*account{},
	}
	s.options.Store(&options)
	s.life, s.end = context.WithCancel(context.Background())
	s.withSessions, s.withoutSessions = s.newHandlers()
	s.unsubscribe = host.Subscribe(s.route)
	s.running.Go(s.watchSettings)
	return s
}

// Reload replaces the options, also for the clients that are connected and the
// programs that are running. The connections of a user who is no more are ended.
func (s *Server) Reload(options Options) error {
	s.options.Store(&options)
	s.mu.Lock()
	accounts := slices.Collect(maps.Values(s.accounts))
	s.mu.Unlock()
	var faults []error
	for _, a := range accounts {
		if user, err := options.userNamed(a.user.Load().Name); user == nil {
			faults = append(faults, err)
			s.remove(a)
		} else {
			faults = append(faults, s.apply(a, user))
		}
	}
	return errors.Join(faults...)
}

func (s *Server) allConnections() []*connection {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.connections))
}

// Close stops every turn and ends every connection. It leaves the host open.
func (s *Server) Close() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.running.Wait()
	s.unsubscribe()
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
	if c.peerID() != "" {
		s.peers[c.peerID()] = c
	}
	s.running.Go(func() {
		c.watch()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.connections, id)
		delete(s.peers, c.peerID())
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

func (s *Server) watchSettings() {
	for {
		select {
		case <-time.After(settingsInterval):
			ctx, cancel := context.WithTimeout(s.life, settingsTimeout)
			_, err := s.host.Configure(ctx, json.RawMessage(`{"type":"settings.get"}`)) // the host publishes a change
			cancel()
			s.storeFault.Store(&err)
		case <-s.life.Done():
			return
		}
	}
}
