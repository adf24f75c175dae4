package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/codemode/codemode/bridge/internal/catalog"
	"github.com/codemode/codemode/bridge/internal/saved"
)

// ErrClosed is the error of using a host or a session after its Close.
var ErrClosed = errors.New("the host or the session is closed")

// A Session is one conversation.
type Session struct {
	host   *Host
	id     string
	config atomic.Pointer[sessionConfig]
	state  *saved.Keeper
	shelf  *saved.Shelf
	// isShared says that another host may have the session open too.
	isShared  bool
	questions questionQueue

	mu       sync.Mutex // guards all below
	turns    map[*Turn]bool
	programs map[string]*program // those that are running, by ID
	told     map[string]string   // the instructions that the model has had, by group
	closed   bool
}

// OpenSession starts a session, or takes up an earlier one with the same ID.
func (h *Host) OpenSession(ctx context.Context, options SessionOptions) (*Session, error) {
	isNamed := options.ID != ""
	s := &Session{
		host: h, id: cmp.Or(options.ID, newID("ses")), isShared: isNamed || !options.Transient,
		turns: map[*Turn]bool{}, programs: map[string]*program{}, told: map[string]string{},
	}
	options.ID = s.id
	config, err := h.newSessionConfig(options)
	if err != nil {
		return nil, err
	}
	s.config.Store(config)
	s.state = saved.NewKeeper(s.id, options.User, h.clerk.store)
	s.shelf = saved.NewShelf(s.id, nil)
	if values, ok := h.clerk.store.(ValueStore); ok && !options.Transient {
		s.shelf = saved.NewShelf(s.id, values)
	}
	if isNamed || s.isShared && options.User != "" {
		if err := s.takeUp(ctx, options.User); err != nil {
			return nil, err
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return nil, ErrClosed
	}
	if h.sessions[s.id] != nil {
		return nil, fmt.Errorf("the session %q is already open", s.id)
	}
	h.sessions[s.id] = s
	return s, nil
}

// takeUp reads the state of an earlier session, or claims the ID for the user.
func (s *Session) takeUp(ctx context.Context, user string) error {
	ctx, cancel := storeContext(ctx)
	defer cancel()
	found, err := s.state.Load(ctx)
	if err == nil && !found && user != "" {
		err = s.state.Anchor(ctx)
	}
	if err == nil && s.state.State().User != user {
		return fmt.Errorf("the session %q belongs to another user", s.id)
	}
	return err
}

// Info describes the session as it is now.
func (s *Session) Info() SessionInfo { return s.config.Load().SessionInfo }

// Update replaces all the session's options but its ID and its user, from the
// next call on.
func (s *Session) Update(options SessionOptions) error {
	before := s.config.Load()
	options.ID, options.User = s.id, before.User
	config, err := s.host.newSessionConfig(options)
	if err != nil {
		return err
	}
	s.config.Store(config)
	if before.shapesOffer() || config.shapesOffer() || before.SessionInfo != config.SessionInfo {
		s.toolsChanged()
	}
	return nil
}

// Close stops the session's turns and waits for them. What the journal holds of
// the session stays.
func (s *Session) Close() {
	s.mu.Lock()
	s.closed = true
	turns := slices.Collect(maps.Keys(s.turns))
	s.mu.Unlock()
	for _, t := range turns {
		t.Stop()
	}
	for _, t := range turns {
		t.End()
	}
	s.host.mu.Lock()
	defer s.host.mu.Unlock()
	if s.host.sessions[s.id] == s {
		delete(s.host.sessions, s.id)
	}
}

// A view is the catalog and the permissions of one session at one moment.
type view struct {
	catalog.View[*entry]
	*authority
}

func (s *Session) view() view {
	config := s.config.Load()
	a := config.authorityUnder(s.host.policy.Load())
	return view{catalog.View[*entry]{Shared: s.host.catalog.Load(), Own: config.tools, Hidden: config.HiddenGroups, Permits: a.permits}, a}
}

func (s *Session) vault() *vault { return s.config.Load().vault.over(s.host.vault.Load()) }

func (s *Session) toolsChanged() { s.host.clerk.publish(Event{Kind: ToolsChanged, SessionID: s.id}) }

// change edits the state and saves it. The edit holds even if saving fails.
func (s *Session) change(edit func(*saved.State)) error {
	ctx, cancel := storeContext(s.host.life)
	defer cancel()
	return s.state.Change(ctx, edit)
}

// refresh takes up what other hosts have changed of the state.
func (s *Session) refresh(ctx context.Context) error {
	if !s.isShared {
		return nil
	}
	ctx, cancel := storeContext(ctx)
	defer cancel()
	return s.state.Refresh(ctx)
}
