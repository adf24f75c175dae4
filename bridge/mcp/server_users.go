package mcp

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/time/rate"

	"github.com/codemode/codemode/bridge"
)

// Users tells whose a request over HTTP is.
type Users interface {
	// Identify returns the user whom a bearer token stands for. It should return
	// the same pointer for as long as nothing of that user has changed.
	Identify(ctx context.Context, token string) (*User, error)
	// Challenge is the WWW-Authenticate header for a request that is refused.
	Challenge(r *http.Request) string
}

// A User is someone who has sessions on a [Server], with what they have on top of
// what all share.
type User struct {
	// Name may not be empty.
	Name string
	// Rules are asked along with the host's policy, and the stricter decision
	// holds. They take the place of the Policy of [ServerOptions.Session].
	Rules   bridge.Rules
	Secrets []bridge.Secret
	// Tools take the place of the host's tools of their groups.
	Tools []bridge.Tool
	// Headers, by the name of a server with a URL, are added to its own. The user
	// then has a connection of their own to it, and no use of the shared one.
	Headers map[string]map[string]string
}

// An account is all that a server holds for one user. Without Users there is one,
// with no name.
type account struct {
	user    atomic.Pointer[User]
	client  *Client // the servers as this user has them
	limiter *rate.Limiter
	// own is a catalog for the tools of the user's own connections; nil if they
	// have none. Nothing is called through it: its tools join their sessions.
	own *bridge.Host

	mu sync.Mutex // held while shared is opened
	// shared is the one connection of the user's requests that have no session.
	shared *connection
}

// accountOf returns a user's account, and opens it at their first request.
func (s *Server) accountOf(user *User) (*account, error) {
	s.mu.Lock()
	a, err := s.accounts[user.Name], s.life.Err()
	if a == nil && err == nil {
		a, err = s.newAccount(user)
	}
	if err == nil {
		s.accounts[user.Name] = a
	}
	s.mu.Unlock()
	if err != nil {
		return nil, err
	}
	if a.user.Swap(user) != user {
		err = s.refitAll(a)
	}
	return a, err
}

// nobody is the user of a server that has no Users.
var nobody = new(User)

func (s *Server) newAccount(user *User) (a *account, err error) {
	perSecond := s.options.Load().RequestsPerSecond
	a = &account{client: s.client, limiter: rate.NewLimiter(rate.Limit(perSecond), perSecond)}
	a.user.Store(user)
	if len(user.Headers) == 0 {
		return a, nil
	}
	a.own, err = bridge.New(bridge.Options{OnError: s.client.options.OnError})
	if err != nil {
		return nil, err
	}
	a.client = s.client.forUser(a.own, user)
	a.client.servers.Store(s, nil)
	for _, u := range a.client.ownUpstreams() {
		s.running.Go(func() { s.follow(a, u) })
	}
	return a, nil
}

// follow keeps a user's sessions in step with one of their own connections.
func (s *Server) follow(a *account, u *upstream) {
	for {
		replaced := u.state.Load().replaced
		_ = s.refitAll(a) // the next request meets the same error
		select {
		case <-replaced:
		case <-s.life.Done():
			return
		}
	}
}

func (s *Server) refitAll(a *account) error {
	var faults []error
	for _, c := range s.allConnections() {
		if c.account == a {
			faults = append(faults, c.refit(nil))
		}
	}
	return errors.Join(faults...)
}

func (a *account) close() {
	if a.own != nil {
		a.client.Close()
		a.own.Close()
	}
}

// addTo gives a session what is the user's own.
func (a *account) addTo(options *bridge.SessionOptions) {
	user := a.user.Load()
	if user == nobody {
		return
	}
	options.User, options.Secrets = user.Name, slices.Concat(options.Secrets, user.Secrets)
	if len(user.Rules) > 0 {
		options.Policy = user.Rules
	}
	options.Tools = slices.Concat(options.Tools, user.Tools)
	hidden := map[string]bool{}
	for _, tool := range user.Tools {
		hidden[tool.Group] = tool.Group != ""
	}
	for _, u := range a.client.ownUpstreams() {
		hidden[u.group()] = true
		for _, name := range u.state.Load().tools {
			if tool, ok := a.own.Tool(name); ok {
				options.Tools = append(options.Tools, tool)
			}
		}
	}
	maps.DeleteFunc(hidden, func(_ string, isHidden bool) bool { return !isHidden })
	options.HiddenGroups = slices.AppendSeq(slices.Clone(options.HiddenGroups), maps.Keys(hidden))
}

// sharedConnection returns the connection of the user's requests that have no
// session. Its session has the same ID on every host, so that stored values and
// grants follow the user.
func (s *Server) sharedConnection(a *account) (*connection, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.shared == nil {
		c := s.newConnection(a)
		c.sharedID = UserSessionID(a.user.Load().Name)
		c.opening.Do(func() { c.failed = c.open(nil) })
		if c.failed != nil {
			return nil, c.failed
		}
		a.shared = c
	}
	return a.shared, nil
}

// UserSessionID is the ID of the session that all of a user's requests share when
// they have none of their own, as over HTTP from protocol 2026-07-28 on.
func UserSessionID(user string) string { return "user:" + user }
