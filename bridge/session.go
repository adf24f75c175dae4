package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
)

// ErrClosed is the error of using a host or a session after its Close.
var ErrClosed = errors.New("the host or the session is closed")

// A Mode is what a session is for.
type Mode string

// The modes. Planning and Review have read-only tools alone.
const (
	Coding   Mode = "coding"
	Planning Mode = "planning"
	Review   Mode = "review"
)

// Permissions say whether a session asks for approvals.
type Permissions string

// The kinds of permissions.
const (
	Asking Permissions = "ask"
	Full   Permissions = "full" // what would ask is allowed
)

// SessionInfo describes a session. The zero value is a main coding session
// that asks for approvals.
type SessionInfo struct {
	// ID is made up if empty. That of an earlier session brings back its
	// grants and activated tools from the journal.
	ID string `json:"id"`
	// Agent names the session's agent, for policies and hooks.
	Agent string `json:"agent,omitempty"`
	// Subagent marks a session that is not the main one.
	Subagent bool `json:"subagent,omitempty"`
	// External marks a session that an external engine runs with tools of its
	// own. It is offered neither code nor discovery.
	External    bool        `json:"external,omitempty"`
	Mode        Mode        `json:"mode"`
	Permissions Permissions `json:"permissions"`
}

// SessionOptions configure a [Session].
type SessionOptions struct {
	SessionInfo
	// Policy is the agent's own. It is asked along with the host's, and the
	// stricter decision holds.
	Policy Policy
	// Approver asks the user. With none, a call that would ask is denied.
	Approver Approver
	// ClientApproves is for a session with no Approver whose client prompts its
	// user before each direct call. A direct call that would ask then runs,
	// unless the policy itself said Ask; a program's is DirectCallRequired, and
	// activates its tool.
	ClientApproves bool
}

// A Session is one conversation.
type Session struct {
	host    *Host
	id      string
	options atomic.Pointer[SessionOptions]
	// question holds a token while the user is being asked.
	question chan struct{}

	mu      sync.Mutex
	state   sessionState
	granted chan struct{} // closed and replaced at each new grant
	turns   map[*Turn]bool
	closed  bool
}

// sessionState is what outlives a restart. Journals hold it as JSON.
type sessionState struct {
	Grants []Grant   `json:"grants,omitempty"`
	Found  []finding `json:"found,omitempty"` // oldest first
}

// OpenSession starts a session, or takes up an earlier one with the same ID.
func (h *Host) OpenSession(ctx context.Context, options SessionOptions) (*Session, error) {
	s := &Session{
		host: h, id: cmp.Or(options.ID, newID("ses")),
		question: make(chan struct{}, 1), granted: make(chan struct{}), turns: map[*Turn]bool{},
	}
	if err := s.setOptions(options); err != nil {
		return nil, err
	}
	if options.ID != "" {
		saved, err := h.store.Session(ctx, s.id)
		if err == nil && saved != nil {
			err = json.Unmarshal(saved, &s.state)
		}
		if err != nil {
			return nil, fmt.Errorf("reading the session %q: %w", s.id, err)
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

// Info describes the session as it is now.
func (s *Session) Info() SessionInfo { return s.options.Load().SessionInfo }

// Update replaces all the session's options but its ID, from the next call on.
func (s *Session) Update(options SessionOptions) error {
	before := s.options.Load()
	if err := s.setOptions(options); err != nil {
		return err
	}
	if rules, ok := before.Policy.(Rules); !ok || len(rules) > 0 || options.Policy != nil || before.SessionInfo != s.Info() {
		s.toolsChanged()
	}
	return nil
}

func (s *Session) setOptions(options SessionOptions) (err error) {
	options.ID, options.Mode, options.Permissions = s.id, cmp.Or(options.Mode, Coding), cmp.Or(options.Permissions, Asking)
	if options.Mode != Coding && options.Mode != Planning && options.Mode != Review {
		return fmt.Errorf("there is no mode %q; the modes are coding, planning and review", options.Mode)
	}
	if options.Permissions != Asking && options.Permissions != Full {
		return fmt.Errorf("permissions must be ask or full, not %q", options.Permissions)
	}
	if options.Policy, err = checkedPolicy(options.Policy); err != nil {
		return err
	}
	s.options.Store(&options)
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

func (s *Session) view() view {
	options := s.options.Load()
	return view{s.host.catalog.Load(), options.SessionInfo, [2]Policy{*s.host.policy.Load(), options.Policy}}
}

func (s *Session) toolsChanged() { s.host.events.publish(Event{Kind: ToolsChanged, SessionID: s.id}) }

// change edits the state and saves it. The edit holds even if saving fails.
func (s *Session) change(edit func(*sessionState)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit(&s.state)
	saved, err := json.Marshal(s.state)
	if err == nil {
		err = s.host.store.SaveSession(context.Background(), s.id, saved)
	}
	if err != nil {
		return fmt.Errorf("saving the session %q: %w", s.id, err)
	}
	return nil
}
