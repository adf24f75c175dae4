package bridge

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/codemode/codemode/bridge/internal/naming"
	"github.com/codemode/codemode/bridge/internal/readiness"
)

// A mount is a source that is open.
type mount struct {
	SourceInfo
	source    Source
	state     atomic.Pointer[mountState]
	readiness *readiness.Source
	reporting sync.Mutex // held while a listing is taken in
	stop      func()     // guarded by the host's mounting
	// holders are the sessions that have it, with nil for the host.
	holders map[*Session]bool // guarded by the host's replacing
}

// remount gives a holder these sources in place of those that it had. It calls
// install with their mounts, stops those that nobody has any more, calls between
// with those that the holder has lost, and only then opens the new ones.
func (h *Host) remount(holder *Session, sources []Source, install, between func([]*mount)) {
	h.mounting.Lock()
	defer h.mounting.Unlock()
	mounts, lost := h.hold(holder, sources)
	install(mounts)
	var stopping sync.WaitGroup
	for _, m := range lost {
		if h.mounts[m.source] == nil {
			m.readiness.Stop()
			stopping.Go(m.stop)
		}
	}
	stopping.Wait()
	between(lost)
	for _, m := range mounts {
		if m.stop == nil {
			m.stop = m.source.Open(func(listing Listing) { h.takeListing(m, listing) })
		}
	}
}

func (h *Host) hold(holder *Session, sources []Source) (mounts, lost []*mount) {
	h.replacing.Lock()
	defer h.replacing.Unlock()
	for _, source := range sources {
		if h.mounts[source] == nil {
			m := &mount{SourceInfo: source.Info(), source: source, readiness: readiness.New(naming.Prefix(source.Info().Prefix)), holders: map[*Session]bool{}}
			m.Title = cmp.Or(m.Title, fmt.Sprintf("the source %q", m.Name))
			m.state.Store(firstState(m.SourceInfo))
			h.mounts[source] = m
		}
		h.mounts[source].holders[holder] = true
		mounts = append(mounts, h.mounts[source])
	}
	for source, m := range h.mounts {
		if m.holders[holder] && !slices.Contains(mounts, m) {
			lost = append(lost, m)
			delete(m.holders, holder)
		}
		if len(m.holders) == 0 {
			delete(h.mounts, source)
		}
	}
	return mounts, lost
}

// takeListing returns once the listing's credentials are masked.
func (h *Host) takeListing(m *mount, listing Listing) {
	m.reporting.Lock()
	defer m.reporting.Unlock()
	before := m.state.Load()
	now, err := before.next(listing)
	m.state.Store(now)

	h.replacing.Lock()
	holders := slices.Collect(maps.Keys(m.holders))
	h.replacing.Unlock()
	if len(holders) == 0 {
		return
	}
	whose := ""
	for _, session := range holders {
		if session == nil {
			h.reassemble(func(*parts) {})
		} else {
			session.toolsChanged()
			whose = session.Info().User
		}
	}
	m.readiness.Set(readiness.State{
		HasTools: len(now.offered.Entries) > 0, Starting: now.Starting, Down: now.Unavailable != "", Kept: now.Kept, Expires: now.Expires, Retry: now.Retry,
	})

	h.report(err)
	for _, news := range now.news(before) {
		if whose != "" {
			news += fmt.Sprintf(" (for the user %q)", whose)
		}
		h.report(errors.New(h.tools.Load().Vault.With(now.offered.Masker).Text(m.Title + " " + news)))
	}
}
