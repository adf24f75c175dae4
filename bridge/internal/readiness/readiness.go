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

const (
	// longest is how long a call is kept waiting for one source.
	longest = 10 * time.Second
	// prefixBytes is how much of a prefix is looked for, as a tool's name that is too long is cut.
	prefixBytes = 48
)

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
	tardy   atomic.Bool
	stopped chan struct{}
}

// New returns a source that is starting, and whose tools' names begin with the prefix.
func New(prefix string) *Source {
	s := &Source{prefix: prefix[:min(len(prefix), prefixBytes)], stopped: make(chan struct{})}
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

// Stop ends all waits for the source, which is to report no more.
func (s *Source) Stop() { close(s.stopped) }

// catalogUse matches where a program or a tool's name may reach the catalog. Its
// group is set where that is by one name alone.
var catalogUse = lazy.Regexp(`\b(?:tool_)?search\b|\btools\b(\.\w)?`)

// searchUse matches a search, and where its answer is read.
var searchUse = lazy.Regexp(`\b(?:tool_)?search\b|\.tools\b`)

func mayReachAny(text string) bool {
	return slices.ContainsFunc(catalogUse().FindAllStringSubmatch(text, -1), func(use []string) bool { return use[1] == "" })
}

// A wait is for one source, or is nil if there is no need.
type wait func(context.Context)

// AwaitNeeded waits for the sources that have no tools yet, or kept or stale ones, if a
// program or a tool's name could need them. Sources returns those that there are now.
func AwaitNeeded(ctx context.Context, sources func() []*Source, text string) {
	awaitAll(ctx, sources, func(s *Source) wait { return s.neededBy(text) })
}

// AwaitStarts waits for the outcome of each source's first attempt, or for a kept listing.
func AwaitStarts(ctx context.Context, sources func() []*Source) {
	awaitAll(ctx, sources, func(s *Source) wait { return s.startAfter(s.state.Load()) })
}

// awaitAll then also waits for the sources that have come meanwhile, as when one is replaced.
func awaitAll(ctx context.Context, sources func() []*Source, waitFor func(*Source) wait) {
	var awaited []*Source
	for ctx.Err() == nil {
		var waiting sync.WaitGroup
		before := len(awaited)
		for _, s := range sources() {
			if await := waitFor(s); await != nil && !slices.Contains(awaited, s) {
				awaited = append(awaited, s)
				waiting.Go(func() { await(ctx) })
			}
		}
		if len(awaited) == before {
			return
		}
		waiting.Wait()
	}
}

func (s *Source) neededBy(text string) wait {
	state := s.state.Load()
	isStale := !state.Expires.IsZero() && time.Now().After(state.Expires)
	isMissing := !state.HasTools && (state.Starting || state.Down)
	switch {
	case !state.Kept && !isStale && !isMissing:
		return nil
	case strings.Contains(text, s.prefix):
		return s.attemptAfter(state)
	case state.Kept: // which serves a search
		text = searchUse().ReplaceAllString(text, "")
	}
	switch {
	case !mayReachAny(text):
		return nil
	case state.Kept || isStale:
		return s.attemptAfter(state)
	default:
		return s.startAfter(state)
	}
}

// startAfter is the wait for the outcome of the first attempt.
func (s *Source) startAfter(state *State) wait {
	if state.hasStarted || s.tardy.Load() {
		return nil
	}
	return func(ctx context.Context) {
		s.await(ctx, state, func(later *State) bool { return later.hasStarted })
	}
}

// attemptAfter is the wait for the outcome of the attempt that is under way, or of a new one.
func (s *Source) attemptAfter(state *State) wait {
	if state.Retry == nil && !state.Starting {
		return nil
	}
	return func(ctx context.Context) {
		hasRetried := false
		retry := func(latest *State) {
			if latest.Retry != nil && !hasRetried {
				hasRetried = true
				latest.Retry()
			}
		}
		retry(state)
		s.await(ctx, state, func(later *State) bool {
			if later.Kept { // such a source may start only once it is asked to
				retry(later)
			}
			return !later.Starting && !later.Kept
		})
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
		case <-s.stopped:
			return
		case <-ctx.Done():
			return
		}
	}
}
