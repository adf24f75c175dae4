package mcp

import (
	"context"
	"errors"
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
	// applied is user once its connections and sessions are in step with that.
	user, applied atomic.Pointer[User]
	applying      sync.Mutex
	client        *Client // the servers as this user has them
	limiter       *rate.Limiter
	// own is a catalog for the tools of the user's own connections; nil without
	// Users. Nothing is called through it: its tools join their sessions.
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
	if a.applied.Load() != user {
		a.user.Store(user)
		err = s.apply(a)
	}
	return a, err
}

// apply brings a user's connections and sessions in step with what they now have.
func (s *Server) apply(a *account) error {
	a.applying.Lock()
	defer a.applying.Unlock()
	user := a.user.Load()
	if a.own != nil {
		if err := a.client.useHeaders(user.Headers); err != nil {
			return err
		}
	}
	err := s.refitAll(a)
	if err == nil {
		a.applied.Store(user)
	}
	return err
}

// nobody is the user of a server that has no Users.
var nobody = new(User)

func (s *Server) newAccount(user *User) (a *account, err error) {
	perSecond := s.options.Load().RequestsPerSecond
	a = &account{client: s.client, limiter: rate.NewLimiter(rate.Limit(perSecond), perSecond)}
	a.user.Store(user)
	if user == nobody {
		return a, nil
	}
	a.own, err = bridge.New(bridge.Options{OnError: s.client.options.OnError})
	if err != nil {
		return nil, err
	}
	a.client = s.client.forUser(user.Name, a.own, func() { _ = s.refitAll(a) }) // the next request meets the same error
	a.client.servers.Store(s, nil)
	return a, nil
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
	hidden := slices.Clone(options.HiddenGroups)
	for _, tool := range user.Tools {
		if tool.Group != "" && !slices.Contains(hidden, tool.Group) {
			hidden = append(hidden, tool.Group)
		}
	}
	for name := range user.Headers {
		hidden = append(hidden, groupPrefix+name)
	}
	options.HiddenGroups = hidden
	for _, u := range a.client.ownUpstreams() {
		for _, name := range u.state.Load().tools {
			if tool, ok := a.own.Tool(name); ok {
				options.Tools = append(options.Tools, tool)
			}
		}
	}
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
