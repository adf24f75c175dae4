package bridge

import (
	"cmp"
	"slices"
)

// maxFindings bounds what a session that never compacts remembers.
const maxFindings = 1024

// A finding is what one item of a session's history found, the best first.
type finding struct {
	Item  string   `json:"item"`
	Tools []string `json:"tools"`
}

func (h *Host) slots() int { return cmp.Or(h.options.Slots, defaultSlots) }

func (s *Session) activate(item string, tools []string) {
	if len(tools) == 0 {
		return
	}
	err := s.change(func(state *sessionState) {
		state.Found = append(state.Found[max(0, len(state.Found)+1-maxFindings):], finding{item, tools})
	})
	if err != nil {
		s.host.report(err)
	}
	s.toolsChanged()
}

// activated returns the tools that were found last, of those that need a slot.
func (s *Session) activated(needsSlot func(name string) bool) []string {
	s.mu.Lock()
	found := slices.Clone(s.state.Found)
	s.mu.Unlock()
	var active []string
	for _, f := range slices.Backward(found) {
		for _, name := range f.Tools {
			if len(active) == s.host.slots() {
				return active
			}
			if !slices.Contains(active, name) && needsSlot(name) {
				active = append(active, name)
			}
		}
	}
	return active
}

// Compacted tells the session that the replies with these IDs have left the
// model's history. The tools that only they had found are no longer activated.
func (s *Session) Compacted(ids ...string) error {
	defer s.toolsChanged()
	return s.change(func(state *sessionState) {
		state.Found = slices.DeleteFunc(state.Found, func(f finding) bool { return slices.Contains(ids, f.Item) })
	})
}
