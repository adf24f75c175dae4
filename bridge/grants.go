package bridge

import (
	"slices"

	"github.com/codemode/codemode/bridge/internal/paths"
)

// A Grant lets a session use a tool without asking. It comes from the answer
// [Always], and is outranked by a policy that denies.
type Grant struct {
	Tool string `json:"tool"`
	// Path is absolute. It is empty in a grant for calls that name no path.
	Path string `json:"path,omitempty"`
}

// Grants returns the session's standing grants, oldest first.
func (s *Session) Grants() []Grant {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.state.Grants)
}

// Revoke withdraws grants. An error means that they may return at a restart.
func (s *Session) Revoke(grants ...Grant) error {
	return s.change(func(state *sessionState) {
		state.Grants = slices.DeleteFunc(state.Grants, func(g Grant) bool { return slices.Contains(grants, g) })
	})
}

func grantsFor(tool string, places []paths.Path) []Grant {
	if len(places) == 0 {
		return []Grant{{Tool: tool}}
	}
	grants := make([]Grant, len(places))
	for i, place := range places {
		grants[i] = Grant{tool, place.Abs}
	}
	return grants
}

// holds reports whether all the grants stand. If not, the channel is closed at
// the next new one.
func (s *Session) holds(grants []Grant) (bool, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !slices.ContainsFunc(grants, func(g Grant) bool { return !slices.Contains(s.state.Grants, g) }), s.granted
}

func (s *Session) grant(grants []Grant) {
	err := s.change(func(state *sessionState) {
		for _, g := range grants {
			if !slices.Contains(state.Grants, g) {
				state.Grants = append(state.Grants, g)
			}
		}
		close(s.granted)
		s.granted = make(chan struct{})
	})
	if err != nil {
		s.host.report(err)
	}
}
