// Package readiness lets a call wait for a source of tools that is starting, down or
// stale. A call waits only for those that it could need, so a slow source holds up no
// other's calls.
package readiness

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codemode/codemode/internal/lazy"
)

// longest is how long a call is kept waiting.
const longest = 10 * time.Second

// A State is what bridge.Listing says of whether a source's tools can be called.
type State struct {
	HasTools, Starting, Down, Kept bool
	Expires                        time.Time
	Retry                          func()

	hasStarted bool          // its first attempt is over
	replaced   chan struct{} // closed when the source has another state
}

// A Source has the latest state of one source.
type Source struct {
	prefix string
	state  atomic.Pointer[State]
	// tardy says that someone has waited for its start in vain.
	tardy atomic.Bool
}

// New returns a source that is starting, and whose tools' names begin with the prefix.
func New(prefix string) *Source {
	s := &Source{prefix: prefix}
	s.state.Store(&State{Starting: true, replaced: make(chan struct{})})
	return s
}

// Set wakes those who wait, so the catalog must have the state's tools already. Only
// one goroutine at a time may call it.
func (s *Source) Set(now State) {
	before := s.state.Load()
	now.hasStarted = before.hasStarted || !now.Starting
	now.replaced = make(chan struct{})
	s.state.Store(&now)
	close(before.replaced)
}

// catalogUse matches where a program or a tool's name may reach the catalog. Its
// group is set where that is by one name alone.
var catalogUse = lazy.Regexp(`\b(?:tool_)?search\b|\btools\b(\.\w)?`)

// searchUse matches a search, and where its answer is read.
var searchUse = lazy.Regexp(`\b(?:tool_)?search\b|\.tools\b`)

func mayReachAny(text string) bool {
	return slices.ContainsFunc(catalogUse().FindAllStringSubmatch(text, -1), func(use []string) bool { return use[1] == "" })
}

// AwaitNeeded waits for the sources that have no tools yet, or stale ones, if a program
// or a tool's name could need them.
func AwaitNeeded(ctx context.Context, sources []*Source, text string) {
	var waiting sync.WaitGroup
	for _, s := range sources {
		if await := s.neededBy(text); await != nil {
			waiting.Go(func() { await(ctx) })
		}
	}
	waiting.Wait()
}

// neededBy returns how to wait for the source, or nil if there is no need.
func (s *Source) neededBy(text string) func(context.Context) {
	state := s.state.Load()
	isStale := !state.Expires.IsZero() && time.Now().After(state.Expires)
	isMissing := !state.HasTools && (state.Starting || state.Down)
	switch {
	case !state.Kept && !isStale && !isMissing:
		return nil
	case strings.Contains(text, s.prefix):
		return s.awaitAttempt
	case state.Kept: // which serves a search
		text = searchUse().ReplaceAllString(text, "")
	}
	switch {
	case !mayReachAny(text):
		return nil
	case state.Kept || isStale:
		return s.awaitAttempt
	default:
		return s.awaitStart
	}
}

// AwaitStarts waits for the outcome of each source's first attempt, or for a kept listing.
func AwaitStarts(ctx context.Context, sources []*Source) {
	var waiting sync.WaitGroup
	for _, s := range sources {
		if !s.state.Load().hasStarted && ctx.Err() == nil {
			waiting.Go(func() { s.awaitStart(ctx) })
		}
	}
	waiting.Wait()
}

// AwaitLive waits until the source's tools are no longer those of an earlier run.
func (s *Source) AwaitLive(ctx context.Context) {
	if state := s.state.Load(); state.Kept {
		s.awaitAttemptAfter(ctx, state)
	}
}

func (s *Source) awaitStart(ctx context.Context) {
	if state := s.state.Load(); !state.hasStarted && !s.tardy.Load() {
		s.await(ctx, state, func(later *State) bool { return later.hasStarted })
	}
}

// awaitAttempt waits for the outcome of the attempt that is under way, or of a new one.
func (s *Source) awaitAttempt(ctx context.Context) { s.awaitAttemptAfter(ctx, s.state.Load()) }

func (s *Source) awaitAttemptAfter(ctx context.Context, state *State) {
	if state.Retry != nil {
		state.Retry()
	}
	if state.Retry != nil || state.Starting {
		s.await(ctx, state, func(later *State) bool { return !later.Starting && !later.Kept })
	}
}

// await waits for a later state than this one that ends the wait.
func (s *Source) await(ctx context.Context, state *State, ends func(*State) bool) {
	late := time.After(longest)
	for isOver := false; !isOver; isOver = ends(state) {
		select {
		case <-state.replaced:
			state = s.state.Load()
		case <-late:
			s.tardy.Store(true)
			return
		case <-ctx.Done():
			return
		}
	}
}
