package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/naming"
	"github.com/codemode/codemode/bridge/mcp/internal/child"
	"github.com/codemode/codemode/bridge/mcp/internal/link"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/starhost"
)

const (
	// startTimeout leaves time for npx to download a server, or for a sign-in.
	startTimeout = 2 * time.Minute
	firstDelay   = 250 * time.Millisecond
	longestDelay = 30 * time.Second
	// listInterval is the least time between two lists of a server's tools.
	listInterval = 50 * time.Millisecond
	// relistDelay is the time before a list that has failed is asked for again.
	relistDelay = 5 * time.Second
	reasonBytes = 500
)

var errTimeout = errors.New("it did not answer within 2 minutes")

// An upstream keeps one server connected.
type upstream struct {
	Upstream
	host   *bridge.Host
	client *Client
	names  naming.Namer
	stderr child.Tail

	stop    context.CancelFunc // set by start
	stopped chan struct{}      // closed when its tools have left the host for good

	state   atomic.Pointer[state]
	wanted  chan struct{} // cuts short the delay before the next attempt
	changed chan struct{} // has a value when its tools may have changed
	tardy   atomic.Bool   // someone has waited for its start in vain

	subscriptions subscriptions
	hidden        sync.Map // the secrets of its login that the host masks

	// What has been reported already, so that a retry repeats none of it.
	lastFault string
	lastCure  atomic.Pointer[string]
}

// A state is how an upstream stands. Only keep replaces it.
type state struct {
	link       *link.Link // nil unless it is connected
	err        error      // why it is not
	stderr     string     // what it wrote before that
	needsLogin bool
	failures   int  // attempts that did not connect
	listed     bool // its tools are in the catalog
	replaced   chan struct{}

	// As of its last list.
	listing
	server link.Server
}

func newUpstream(client *Client, config Upstream, names naming.Namer) *upstream {
	u := &upstream{
		Upstream: config, client: client, host: client.host, names: names,
		wanted: make(chan struct{}, 1), changed: make(chan struct{}, 1), stopped: make(chan struct{}),
	}
	u.subscriptions.watchers = map[string]int{}
	u.state.Store(&state{replaced: make(chan struct{})})
	return u
}

func (u *upstream) start() {
	u.host.SetGroupState(u.group(), bridge.GroupState{Unavailable: "its server is still starting"})
	ctx, stop := context.WithCancel(context.Background())
	u.stop = stop
	go func() {
		defer close(u.stopped)
		u.keep(ctx)
	}()
}

func (u *upstream) change(edit func(*state)) {
	before := u.state.Load()
	after := *before
	after.replaced = make(chan struct{})
	edit(&after)
	u.state.Store(&after)
	close(before.replaced)
	if u.client.onChange != nil {
		u.client.onChange()
	}
}

// keep connects again and again until ctx ends.
func (u *upstream) keep(ctx context.Context) {
	defer u.host.SetGroup(u.group()) //nolint:errcheck // emptying a group cannot fail
	defer u.host.SetGroupState(u.group(), bridge.GroupState{})
	for delay := firstDelay; ; delay = min(2*delay, longestDelay) {
		began := time.Now()
		err := u.serve(ctx)
		if ctx.Err() != nil {
			u.change(func(s *state) { s.link, s.err, s.failures = nil, errors.New("it was shut down"), s.failures+1 })
			return
		}
		u.noteFault(ctx, err)
		if time.Since(began) > longestDelay {
			delay = firstDelay
		}
		select {
		case <-time.After(delay):
		case <-u.wanted:
		case <-ctx.Done():
		}
	}
}

// serve makes one connection, and returns why it ended.
func (u *upstream) serve(ctx context.Context) error {
	l, err := u.dial(ctx)
	if err != nil {
		return err
	}
	defer l.Close()
	u.subscriptions.restore(ctx, l)
	for first := true; ; first = false {
		if listing, err := u.list(ctx, l); err == nil {
			u.noteListing(l, listing)
		} else if first {
			return err
		} else { // the calls that are running do not pay for it
			time.AfterFunc(relistDelay, func() { nudge(u.changed) })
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

func (u *upstream) dial(ctx context.Context) (*link.Link, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, errTimeout)
	defer cancel()
	if u.Command != "" {
		if info, err := os.Stat(u.Dir); u.Dir != "" && (err != nil || !info.IsDir()) { // the system would blame the command
			return nil, fmt.Errorf("its cwd, %s, is not a folder that exists", u.Dir)
		}
		return link.Start(ctx, child.Command{Path: u.Command, Args: u.Args, Env: u.Env, Dir: u.Dir}, &u.stderr, u.hear)
	}
	return u.dialURL(ctx, u.tokens(), u.hear)
}

// hear is the link's Listener.
func (u *upstream) hear(method string, params json.RawMessage) {
	switch method {
	case link.ToolsChanged:
		nudge(u.changed)
	case link.ResourcesChanged, link.PromptsChanged, link.ResourceUpdated:
		u.client.announce(notice{u, method, gjson.GetBytes(params, "uri").Str})
	case link.VisitEnded:
		u.client.announce(notice{u, method, gjson.GetBytes(params, "elicitationId").Str})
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
		s.link, s.err, s.needsLogin = l, nil, false
		s.listed, s.listing, s.server = true, listing, l.Server()
	})
	u.lastFault = ""
	if isNew {
		u.announceLists(l.Server())
	}
}

func (u *upstream) noteFault(ctx context.Context, err error) {
	reason, stderr, cure := diag.Clip(err.Error(), reasonBytes), u.stderr.Take(), u.cure(ctx, err)
	if cure != "" {
		reason += "; " + cure
	}
	if reason != u.lastFault {
		u.lastFault = reason
		u.report("is down: "+reason, stderr)
	}
	u.host.SetGroupState(u.group(), bridge.GroupState{Unavailable: u.host.Mask("its server is down: " + reason)})
	u.change(func(s *state) {
		if s.link == nil {
			s.failures++
		}
		s.link, s.err, s.stderr, s.needsLogin = nil, errors.New(reason), stderr, cure != ""
	})
}

// report tells the host's user. Only they see a server's standard error, which
// may hold what a model should not.
func (u *upstream) report(what, stderr string) {
	if stderr != "" {
		what += "; its standard error ends with:\n" + stderr
	}
	u.client.options.OnError(fmt.Errorf("the MCP server %q %s", u.Name, what))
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
		if !u.outlast(ctx, s, deadline) {
			break
		}
	}
	return nil, u.unavailable()
}

// awaitStart waits for the outcome of the first attempt.
func (u *upstream) awaitStart(ctx context.Context) {
	if s := u.state.Load(); !s.listed && s.err == nil && !u.tardy.Load() {
		u.outlast(ctx, s, time.Now().Add(serverWait))
	}
}

// outlast reports whether the state was replaced in time.
func (u *upstream) outlast(ctx context.Context, s *state, deadline time.Time) bool {
	select {
	case <-s.replaced:
		return true
	case <-ctx.Done():
	case <-u.stopped:
	case <-time.After(time.Until(deadline)):
		if !u.tardy.Swap(true) {
			u.report("is slow to start; its tools will join when it has", u.stderr.Take())
		}
	}
	return false
}

func (u *upstream) unavailable() *starhost.Error {
	if err := u.state.Load().err; err != nil {
		return u.failure("is down: %v", err)
	}
	return u.failure("is still starting")
}

func (u *upstream) failure(format string, args ...any) *starhost.Error {
	return &starhost.Error{Kind: starhost.ToolFailure, Message: fmt.Sprintf("The MCP server %q ", u.Name) + fmt.Sprintf(format, args...)}
}
