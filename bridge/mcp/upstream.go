package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/codemode/codemode/bridge"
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
	reasonBytes  = 500
)

var errTimeout = errors.New("it did not answer within 2 minutes")

// An upstream keeps one server connected.
type upstream struct {
	Upstream
	host    *bridge.Host
	names   namer
	onError func(error)
	stderr  child.Tail

	state  atomic.Pointer[state]
	wanted chan struct{} // cuts short the delay before the next attempt
	tardy  atomic.Bool   // someone has waited for its start in vain

	// What has been reported already, so that a retry repeats none of it.
	lastFault string
	flaws     []string
}

// A state is how an upstream stands. Only keep replaces it.
type state struct {
	link     *link.Link // nil unless it is connected
	err      error      // why it is not
	failures int        // attempts that did not connect
	listed   bool       // its tools are in the catalog
	replaced chan struct{}
}

func newUpstream(host *bridge.Host, config Upstream, names namer, onError func(error)) *upstream {
	u := &upstream{Upstream: config, host: host, names: names, onError: onError, wanted: make(chan struct{}, 1)}
	u.state.Store(&state{replaced: make(chan struct{})})
	return u
}

func (u *upstream) change(edit func(*state)) {
	before := u.state.Load()
	after := *before
	after.replaced = make(chan struct{})
	edit(&after)
	u.state.Store(&after)
	close(before.replaced)
}

// keep connects again and again until ctx ends.
func (u *upstream) keep(ctx context.Context) {
	defer u.host.SetGroup(u.group()) //nolint:errcheck // emptying a group cannot fail
	for delay := firstDelay; ; delay = min(2*delay, longestDelay) {
		began := time.Now()
		err := u.serve(ctx)
		if ctx.Err() != nil {
			u.change(func(s *state) { s.link, s.err, s.failures = nil, errors.New("it was shut down"), s.failures+1 })
			return
		}
		u.noteFault(err)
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
	for {
		if err := u.list(ctx, l); err != nil {
			return err
		}
		u.change(func(s *state) { s.link, s.err, s.listed = l, nil, true })
		u.lastFault = ""
		rested := time.Now().Add(listInterval)
		select {
		case <-l.Changed:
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
		return link.Start(ctx, child.Command{Path: u.Command, Args: u.Args, Env: u.Env, Dir: u.Dir}, &u.stderr)
	}
	endpoint, _ := url.Parse(u.URL) // Validate has parsed it
	return link.Dial(ctx, endpoint, u.Headers)
}

func (u *upstream) noteFault(err error) {
	reason, stderr := diag.Clip(err.Error(), reasonBytes), u.stderr.Take()
	if reason != u.lastFault {
		u.lastFault = reason
		u.report("is down: "+reason, stderr)
	}
	u.change(func(s *state) {
		if s.link == nil {
			s.failures++
		}
		s.link, s.err = nil, errors.New(reason)
	})
}

// report tells the host's user. Only they see a server's standard error, which
// may hold what a model should not.
func (u *upstream) report(what, stderr string) {
	if stderr != "" {
		what += "; its standard error ends with:\n" + stderr
	}
	u.onError(fmt.Errorf("the MCP server %q %s", u.Name, what))
}

// await returns the connection. If there is none it asks for one now, and waits
// until an attempt fails or patience runs out.
func (u *upstream) await(ctx context.Context) (*link.Link, error) {
	first, deadline := u.state.Load(), time.Now().Add(patience)
	for s := first; s.failures == first.failures; s = u.state.Load() {
		if s.link != nil && s.link.Err() == nil {
			return s.link, nil
		}
		select {
		case u.wanted <- struct{}{}:
		default:
		}
		if !u.outlast(ctx, s, deadline) {
			break
		}
	}
	return nil, u.unavailable()
}

// awaitStart waits for the outcome of the first attempt.
func (u *upstream) awaitStart(ctx context.Context) {
	if s := u.state.Load(); !s.listed && s.err == nil && !u.tardy.Load() {
		u.outlast(ctx, s, time.Now().Add(patience))
	}
}

// outlast reports whether the state was replaced in time.
func (u *upstream) outlast(ctx context.Context, s *state, deadline time.Time) bool {
	select {
	case <-s.replaced:
		return true
	case <-ctx.Done():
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
