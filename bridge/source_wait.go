package bridge

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/codemode/codemode/bridge/internal/naming"
	"github.com/codemode/codemode/internal/lazy"
)

// catalogUse matches where a program or a tool's name may reach the catalog. Its
// group is set where that is by one name alone.
var catalogUse = lazy.Regexp(`\b(?:tool_)?search\b|\btools\b(\.\w)?`)

// searchUse matches a search, and where its answer is read.
var searchUse = lazy.Regexp(`\b(?:tool_)?search\b|\.tools\b`)

func mayReachAny(text string) bool {
	return slices.ContainsFunc(catalogUse().FindAllStringSubmatch(text, -1), func(use []string) bool { return use[1] == "" })
}

// awaitNeeded waits for the sources that have no tools yet, or stale ones, if a program or a tool's
// name could need them. So a slow source holds up no other's calls.
func (s *Session) awaitNeeded(ctx context.Context, text string) {
	var waiting sync.WaitGroup
	for _, m := range s.tools().allMounts() {
		switch state := m.state.Load(); {
		case state.Kept: // which serves a search
			if strings.Contains(text, naming.Prefix(m.Prefix)) || mayReachAny(searchUse().ReplaceAllString(text, "")) {
				waiting.Go(func() { m.awaitAttempt(ctx) })
			}
		case !state.Expires.IsZero() && time.Now().After(state.Expires):
			if strings.Contains(text, naming.Prefix(m.Prefix)) || mayReachAny(text) {
				waiting.Go(func() { m.awaitAttempt(ctx) })
			}
		case len(state.entries) > 0 || !state.Starting && state.Unavailable == "":
		case strings.Contains(text, naming.Prefix(m.Prefix)):
			waiting.Go(func() { m.awaitAttempt(ctx) })
		case mayReachAny(text):
			waiting.Go(func() { m.awaitStart(ctx) })
		}
	}
	waiting.Wait()
}

// liveTool returns the tool of that name, or nil. For one that is kept, it first waits
// for the live listing.
func (s *Session) liveTool(ctx context.Context, name string) *entry {
	e := s.view().LookUp(name)
	if e == nil || !e.isKept {
		return e
	}
	for _, m := range s.tools().allMounts() {
		switch {
		case m.Name != e.Group:
		case m.state.Load().Kept:
			m.awaitAttempt(ctx)
		default:
			m.awaitCatalog()
		}
	}
	return s.view().LookUp(name)
}

func awaitStarts(ctx context.Context, mounts []*mount) {
	var waiting sync.WaitGroup
	for _, m := range mounts {
		if !m.state.Load().hasStarted && ctx.Err() == nil {
			waiting.Go(func() { m.awaitStart(ctx) })
		}
	}
	waiting.Wait()
}

// awaitStart waits for the outcome of the first attempt, or for a kept listing.
func (m *mount) awaitStart(ctx context.Context) {
	if state := m.state.Load(); !state.hasStarted && !m.tardy.Load() {
		m.awaitState(ctx, state, func(s *mountState) bool { return s.hasStarted })
	}
}

// awaitAttempt waits for the outcome of the attempt that is under way, or of a new one.
func (m *mount) awaitAttempt(ctx context.Context) {
	state := m.state.Load()
	if state.Retry != nil {
		state.Retry()
	}
	if state.Retry != nil || state.Starting {
		m.awaitState(ctx, state, func(s *mountState) bool { return !s.Starting && !s.Kept })
	}
}

// awaitState waits for a later state than this one that ends the wait.
func (m *mount) awaitState(ctx context.Context, state *mountState, ends func(*mountState) bool) {
	late := time.After(sourceWait)
	for isOver := false; !isOver; isOver = ends(state) {
		select {
		case <-state.replaced:
			state = m.state.Load()
		case <-late:
			m.tardy.Store(true)
			return
		case <-ctx.Done():
			return
		}
	}
	m.awaitCatalog()
}

// awaitCatalog waits until the host's catalog has the mount's latest state.
func (m *mount) awaitCatalog() {
	m.reporting.Lock()
	defer m.reporting.Unlock()
}
