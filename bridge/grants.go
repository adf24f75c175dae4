package bridge

import (
	"context"

	"github.com/codemode/codemode/bridge/internal/paths"
	"github.com/codemode/codemode/bridge/internal/saved"
)

// A Grant lets a session use a tool without asking. It comes from the answer
// [Always], and is outranked by a policy that denies. It holds only while the
// tool's Origin stays the same.
type Grant struct {
	Tool string `json:"tool"`
	// Path is absolute. It is empty in a grant for calls that name no path.
	Path string `json:"path,omitempty"`
}

// Grants returns the session's standing grants, oldest first.
func (s *Session) Grants() (grants []Grant) {
	s.host.report(s.refresh(context.Background()))
	for _, g := range s.state.State().Grants {
		grants = append(grants, Grant{g.Tool, g.Path})
	}
	return grants
}

// Revoke withdraws grants. An error means that they may return at a restart.
func (s *Session) Revoke(grants ...Grant) error {
	revoked := make([]saved.Grant, len(grants))
	for i, g := range grants {
		revoked[i] = saved.Grant{Tool: g.Tool, Path: g.Path}
	}
	return s.change(func(state *saved.State) { state.Revoke(revoked) })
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
