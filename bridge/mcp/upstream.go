package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/credential"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/mcpwire"
	"github.com/codemode/codemode/bridge/internal/secret"
	"github.com/codemode/codemode/bridge/mcp/internal/child"
	"github.com/codemode/codemode/bridge/mcp/internal/link"
	"github.com/codemode/codemode/starhost"
)

const (
	// startTimeout leaves time for npx to download a server, or for a sign-in.
	startTimeout = 2 * time.Minute
	// slowStart is a little less than a host waits for a source.
	slowStart    = 9 * time.Second
	firstDelay   = 250 * time.Millisecond
	longestDelay = 30 * time.Second
	// listInterval is the least time between two lists of a server's tools.
	listInterval = 50 * time.Millisecond
	// relistDelay is the time before a list that has failed is asked for again.
	relistDelay = 5 * time.Second
	reasonBytes = 500
)

var errTimeout = errors.New("it did not answer within 2 minutes")

// An upstream keeps one server connected, from its opening to its stop.
type upstream struct {
	Upstream
	server *Server
	stderr child.Tail
	// configured are the credentials that it is handed. Its state has those of its login.
	configured []bridge.Credential

	stopped chan struct{} // closed when it has ended for good
	wanted  chan struct{} // cuts short the delay before the next attempt
	changed chan struct{} // has a value when its tools may have changed

	subscriptions subscriptions
	activity      activity

	// changing is held from reading the state to having reported the next.
	changing sync.Mutex
	state    atomic.Pointer[state]
	report   func(bridge.Listing)
}

// A state is how an upstream stands. It never changes.
type state struct {
	listing
	link     *link.Link  // nil unless it is connected
	server   link.Server // as of its last list
	failures int         // attempts that did not connect
	replaced chan struct{}
}

func newUpstream(server *Server, report func(bridge.Listing)) *upstream {
	u := &upstream{
		Upstream: server.config, server: server, report: report,
		wanted: make(chan struct{}, 1), changed: make(chan struct{}, 1), stopped: make(chan struct{}),
	}
	u.configured = credential.In(u.Name, credential.Config{Env: u.Env, Headers: u.Headers, Args: u.Args, URLs: []string{u.URL}, ClientSecret: u.OAuth.ClientSecret})
	u.subscriptions.watchers = map[string]int{}
	u.state.Store(&state{replaced: make(chan struct{})})
	u.change(func(s *state) {
		u.recall(s)
		s.Starting = !s.Kept
		s.Retry = u.retry
		if original := u.original(); original != nil {
			u.imitate(s, original.state.Load())
		}
	})
	return u
}

// retry asks for a new list or, with no connection, for that.
func (u *upstream) retry() {
	if u.state.Load().link != nil {
		nudge(u.changed)
	} else {
		nudge(u.wanted)
	}
}

func (u *upstream) change(edit func(*state)) {
	u.changing.Lock()
	defer u.changing.Unlock()
	before := u.state.Load()
	after := *before
	after.replaced = make(chan struct{})
	edit(&after)
	u.state.Store(&after)
	reported := after.Listing
	reported.Credentials = slices.Concat(u.configured, after.Credentials)
	u.report(reported)
	close(before.replaced)
}

// keep has the server connected whenever it is needed, until ctx ends.
func (u *upstream) keep(ctx context.Context) {
	defer close(u.stopped)
	for isNeeded := u.awaitFirstNeed(ctx); isNeeded && ctx.Err() == nil; isNeeded = u.awaitNeed(ctx) {
		u.connectUntilIdle(ctx)
	}
	u.noteFault("is down: it was shut down", "")
}

// stayConnected connects again and again until ctx ends.
func (u *upstream) stayConnected(ctx context.Context) {
	defer time.AfterFunc(slowStart, u.noteIfSlow).Stop()
	for delay := firstDelay; ; delay = min(2*delay, longestDelay) {
		began := time.Now()
		err := u.serve(ctx)
		if ctx.Err() != nil {
			return
		}
		reason := secret.Clip(err.Error(), reasonBytes)
		if u.state.Load().link == nil { // so that the next run knows at once
			u.dropListing()
		}
		if cure := u.cure(ctx, err); cure != "" {
			u.noteFault("needs a login: "+reason+"; "+cure, "")
		} else {
			u.noteFault("is down: "+reason, u.lastWords())
		}
		if time.Since(began) > longestDelay {
			delay = firstDelay
		}
		select {
		case <-time.After(delay):
		case <-u.wanted:
		case <-ctx.Done():
		}
		u.change(func(s *state) { s.Starting = true })
	}
}

// serve makes one connection, and returns why it ended.
func (u *upstream) serve(ctx context.Context) error {
	newRoots := u.Audience.NewRoots()
	l, err := u.dial(ctx)
	if err != nil {
		return err
	}
	defer l.Close()
	go u.passRoots(l, newRoots)
	u.subscriptions.restore(ctx, l)
	for first := true; ; first = false {
		if listing, err := u.list(ctx, l); err == nil {
			u.noteListing(l, listing)
		} else if first {
			return err
		} else { // the calls that are running do not pay for it
			time.AfterFunc(relistDelay, func() { nudge(u.changed) })
			u.change(func(s *state) { s.Expires = time.Time{} })
		}
		rested := time.Now().Add(listInterval)
		select {
		case <-u.changed:
			time.Sleep(time.Until(rested))
		case <-l.Done():
			return l.Err()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// passRoots tells the server of each change of the client's roots, until the link ends.
func (u *upstream) passRoots(l *link.Link, newRoots <-chan struct{}) {
	for {
		select {
		case <-newRoots:
			newRoots = u.Audience.NewRoots()
			l.ChangeRoots()
		case <-l.Done():
			return
		}
	}
}

func (u *upstream) abilities(ctx context.Context) mcpwire.Abilities {
	abilities := u.Audience.Await(ctx)
	if u.NoRoots {
		abilities.Roots = nil
	}
	return abilities
}

func (u *upstream) dial(ctx context.Context) (*link.Link, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, errTimeout)
	defer cancel()
	client := link.Client{Hear: u.hear, Abilities: u.abilities}
	if u.Command != "" {
		if info, err := os.Stat(u.Dir); u.Dir != "" && (err != nil || !info.IsDir()) { // the system would blame the command
			return nil, fmt.Errorf("its cwd, %s, is not a folder that exists", u.Dir)
		}
		return link.Start(ctx, child.Command{Path: u.Command, Args: u.Args, Env: u.Env, Dir: u.Dir}, &u.stderr, client)
	}
	return u.dialURL(ctx, u.tokens(), client)
}

// hear is the link's Listener.
func (u *upstream) hear(method string, params json.RawMessage) {
	switch method {
	case mcpwire.ToolsChanged:
		nudge(u.changed)
	case mcpwire.ResourcesChanged, mcpwire.PromptsChanged, mcpwire.ResourceUpdated:
		u.server.announce(method, jsontext.Find(params, "uri").Text())
	case mcpwire.VisitEnded:
		u.server.announce(method, jsontext.Find(params, "elicitationId").Text())
	}
}

// nudge leaves a value in a channel that holds one.
func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (u *upstream) noteListing(l *link.Link, listing listing) {
	isNew := u.state.Load().link != l
	u.change(func(s *state) {
		listing.Retry = s.Retry
		listing.Credentials = s.Credentials
		s.listing = listing
		s.link = l
		s.server = l.Server()
	})
	if isNew && l.Server().Has("resources") {
		u.server.announce(mcpwire.ResourcesChanged, "")
	}
	if isNew && l.Server().Has("prompts") {
		u.server.announce(mcpwire.PromptsChanged, "")
	}
}

func (u *upstream) noteFault(why, notice string) {
	u.change(func(s *state) {
		if s.link == nil {
			s.failures++
		}
		if s.Kept {
			s.listing = listing{Listing: bridge.Listing{Retry: s.Retry, Credentials: s.Credentials}}
		}
		s.link = nil
		s.Expires = time.Time{}
		s.Starting = false
		s.Unavailable = why
		s.Notice = notice
	})
}

func (u *upstream) noteIfSlow() {
	u.change(func(s *state) {
		if s.Kept {
			s.Unavailable = "is still starting"
			s.Notice = u.lastWords()
		} else if s.Starting && s.Unavailable == "" {
			s.Notice = strings.TrimSuffix("is slow to start; its tools will join when it has; "+u.lastWords(), "; ")
		}
	})
}

// lastWords is for the user alone, as it may hold what a model should not see.
func (u *upstream) lastWords() string {
	if stderr := u.stderr.Take(); stderr != "" {
		return "its standard error ends with:\n" + stderr
	}
	return ""
}

// await returns the connection. If there is none it asks for one now, and waits
// until an attempt fails or serverWait runs out.
func (u *upstream) await(ctx context.Context) (*link.Link, error) {
	first, deadline := u.state.Load(), time.Now().Add(serverWait)
	for s := first; s.failures == first.failures; s = u.state.Load() {
		if s.link != nil && s.link.Err() == nil {
			return s.link, nil
		}
		nudge(u.wanted)
		select {
		case <-s.replaced:
			continue
		case <-ctx.Done():
		case <-u.stopped:
		case <-time.After(time.Until(deadline)):
		}
		break
	}
	return nil, u.unavailable()
}

// relist waits for a new list of the tools. If that fails, the old one serves.
func (u *upstream) relist(ctx context.Context) {
	before := u.state.Load()
	nudge(u.changed)
	select {
	case <-before.replaced:
	case <-ctx.Done():
	case <-time.After(serverWait):
	}
}

func (u *upstream) unavailable() *starhost.Error {
	return u.failure("%s", cmp.Or(u.state.Load().Unavailable, "is still starting"))
}

func (u *upstream) failure(format string, args ...any) *starhost.Error {
	return &starhost.Error{Kind: starhost.ToolFailure, Message: fmt.Sprintf("The MCP server %q ", u.Name) + fmt.Sprintf(format, args...)}
}
