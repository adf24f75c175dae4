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

	"github.com/codemode/codemode/bridge/internal/briefing"
	"github.com/codemode/codemode/bridge/internal/catalog"
	"github.com/codemode/codemode/bridge/internal/history"
	"github.com/codemode/codemode/bridge/internal/learned"
	"github.com/codemode/codemode/bridge/internal/program"
	"github.com/codemode/codemode/bridge/internal/saved"
)

// ErrClosed is the error of using a host or a session after its Close.
var ErrClosed = errors.New("the host or the session is closed")

// A Session is one conversation.
type Session struct {
	host     *Host
	id       string
	config   atomic.Pointer[sessionConfig]
	state    *saved.Keeper
	programs *program.Session
	// isShared says that another host may have the session open too.
	isShared  bool
	questions questionQueue
	briefing  *briefing.Briefing
	// startingWrite holds a token while a write that has waited is marked as running.
	startingWrite chan struct{}

	updating   sync.Mutex // held while its sources change
	assembling sync.Mutex // guards own
	own        *toolSet   // as last assembled; nil if it has never had anything of its own

	mu     sync.Mutex // guards all below
	turns  map[*Turn]bool
	closed bool
}

// OpenSession starts a session, or takes up an earlier one with the same ID.
func (h *Host) OpenSession(ctx context.Context, options SessionOptions) (*Session, error) {
	isNamed := options.ID != ""
	s := &Session{
		host: h, id: cmp.Or(options.ID, history.NewID("ses")), isShared: isNamed || !options.Transient,
		turns: map[*Turn]bool{}, briefing: briefing.New(learned.NewMemory(h.store, options.User), h.report), startingWrite: make(chan struct{}, 1),
	}
	options.ID = s.id
	config, err := h.newSessionConfig(options)
	if err != nil {
		return nil, err
	}
	s.config.Store(config)
	s.state = saved.NewKeeper(s.id, options.User, h.store)
	s.programs = &program.Session{Runner: h.runner, ID: s.id, User: options.User, Values: s.state.Values(h.store), Vault: s.vault}
	if options.Transient || !isNamed && h.options.Store == nil { // nothing need outlast it
		s.programs.Values = s.state.Values(nil)
	}
	if isNamed || s.isShared && options.User != "" {
		if err := s.takeUp(ctx, options.User); err != nil {
			return nil, err
		}
	}
	if err := h.enlist(s); err != nil {
		return nil, err
	}
	return s, s.configure(config)
}

func (h *Host) enlist(s *Session) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.closed:
		return ErrClosed
	case h.sessions[s.id] != nil:
		return fmt.Errorf("the session %q is already open", s.id)
	}
	h.sessions[s.id] = s
	return nil
}

// configure puts a config in force, with its sources.
func (s *Session) configure(config *sessionConfig) (err error) {
	if len(config.Sources)+len(s.config.Load().mounts) == 0 {
		s.config.Store(config)
		return nil
	}
	s.host.remount(s, config.Sources, func(mounts []*mount) {
		mounted := *config
		mounted.mounts = mounts
		s.config.Store(&mounted)
	}, func(gone []*mount) { err = s.dropGrantsOf(gone) })
	return err
}

// takeUp reads the state of an earlier session, or claims the ID for the user.
func (s *Session) takeUp(ctx context.Context, user string) error {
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
	options.ID = s.id
	options.User = s.Info().User
	config, err := s.host.newSessionConfig(options)
	if err != nil {
		return err
	}
	s.updating.Lock()
	defer s.updating.Unlock()
	if s.isClosed() {
		return ErrClosed
	}
	defer s.toolsChanged()
	return s.configure(config)
}

func (s *Session) isClosed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closed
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
	s.updating.Lock()
	if len(s.config.Load().mounts) > 0 {
		s.host.remount(s, nil, func([]*mount) {}, func([]*mount) {})
	}
	s.updating.Unlock()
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
	a := &authority{session: config.SessionInfo, hosts: *s.host.policy.Load(), agents: config.Policy}
	return view{s.tools().View(a.visible), a}
}

func (s *Session) toolsChanged() { s.host.publish(Event{Kind: ToolsChanged, SessionID: s.id}) }

// change edits the state and saves it. The edit holds even if saving fails.
func (s *Session) change(edit func(*saved.State)) error { return s.state.Change(s.host.life, edit) }

// refresh takes up what other hosts have changed of the state.
func (s *Session) refresh(ctx context.Context) error {
	if !s.isShared {
		return nil
	}
	_, err := s.state.Load(ctx)
	return err
}
