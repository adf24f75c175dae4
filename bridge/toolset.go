package bridge

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/codemode/codemode/bridge/internal/readiness"
	"github.com/codemode/codemode/bridge/internal/secret"
	"github.com/codemode/codemode/bridge/internal/toolset"
)

// parts are what a [toolSet] is assembled from.
type parts struct {
	given   []*entry // the tools that belong to no source
	secrets *secret.Vault
	mounts  []*mount
	// shared is the host's set, beneath a session's. It is nil in the host's own.
	shared *toolSet
}

// A toolSet is the tools and the secrets of a host, or those that a session has on top.
type toolSet struct {
	*toolset.Set[*entry]
	parts
	// states has that of each mount, as the set was assembled.
	states map[*mount]*mountState
}

// Register adds tools to the catalog. If one is not valid or its name is taken,
// the error names it and none is added.
func (h *Host) Register(tools ...Tool) error {
	added, err := h.newEntries(tools)
	if err != nil {
		return err
	}
	h.reassemble(func(p *parts) {
		if i := slices.IndexFunc(added, func(e *entry) bool { return h.tools.Load().LookUp(e.Name) != nil }); i >= 0 {
			err = fmt.Errorf("tool %q: the name is taken", added[i].Name)
		} else {
			p.given = slices.Concat(p.given, added)
		}
	})
	return err
}

func (h *Host) newEntries(tools []Tool) (entries []*entry, err error) {
	seen := map[string]bool{}
	for _, tool := range tools {
		e, err := newEntry(tool)
		switch {
		case err != nil:
			return nil, fmt.Errorf("tool %q: %w", tool.Name, err)
		case !isFitName(tool.Name):
			return nil, fmt.Errorf("tool %q: a name has 1 to %d bytes, all printable", tool.Name, maxNameBytes)
		case h.isReserved(tool.Name):
			return nil, fmt.Errorf("tool %q: the name is reserved", tool.Name)
		case seen[tool.Name]:
			return nil, fmt.Errorf("tool %q: the name is taken", tool.Name)
		}
		seen[tool.Name] = true
		entries = append(entries, e)
	}
	return entries, nil
}

func (h *Host) isReserved(name string) bool {
	names := h.options.Names
	return slices.Contains([]string{codeName, searchName, names.Code, names.Search, "code_write", "code_wait"}, name) ||
		h.options.Execute.Enabled && (name == executeName || name == names.Execute)
}

// reassemble replaces the host's set with one of the changed parts, and of what
// its sources have now.
func (h *Host) reassemble(change func(*parts)) {
	h.replacing.Lock()
	defer h.replacing.Unlock()
	before := h.tools.Load()
	changed := before.parts
	change(&changed)
	after := h.assemble(changed, before)
	h.tools.Store(after)
	if !after.Equal(before.Snapshot) {
		h.publish(Event{Kind: ToolsChanged})
	}
}

// tools returns the session's set, which is the host's if it has never had anything
// of its own.
func (s *Session) tools() *toolSet {
	s.assembling.Lock()
	defer s.assembling.Unlock()
	own := s.config.Load().parts
	own.shared = s.host.tools.Load()
	if s.own == nil && len(own.given)+len(own.secrets.Bindings)+len(own.mounts) == 0 {
		return own.shared
	}
	if s.own == nil || !s.own.isMadeOf(own) {
		s.own = s.host.assemble(own, cmp.Or(s.own, emptyToolSet()))
	}
	return s.own
}

// isMadeOf relies on each change of a session's options making new secrets.
func (t *toolSet) isMadeOf(p parts) bool {
	return t.shared == p.shared && t.secrets == p.secrets &&
		!slices.ContainsFunc(p.mounts, func(m *mount) bool { return t.states[m] != m.state.Load() })
}

func emptyToolSet() *toolSet {
	set := toolset.Empty[*entry]()
	return &toolSet{Set: set, parts: parts{secrets: set.Vault}}
}

func (h *Host) assemble(p parts, before *toolSet) *toolSet {
	t := &toolSet{parts: p, states: map[*mount]*mountState{}}
	made := toolset.Parts[*entry]{Given: p.given, Secrets: p.secrets, MayName: func(name string) bool { return isFitName(name) && !h.isReserved(name) }}
	if p.shared != nil {
		made.Shared = p.shared.Set
	}
	for _, m := range p.mounts {
		t.states[m] = m.state.Load()
		made.Sources = append(made.Sources, t.states[m].offered)
	}
	t.Set = toolset.Assemble(made, before.Set)
	return t
}

// allMounts returns the host's sources, with a session's own in their places or after them.
func (t *toolSet) allMounts() []*mount {
	if t.shared == nil {
		return t.mounts
	}
	all := slices.Clone(t.shared.mounts)
	for _, m := range t.mounts {
		if i := slices.IndexFunc(all, func(shared *mount) bool { return shared.Name == m.Name }); i >= 0 {
			all[i] = m
		} else {
			all = append(all, m)
		}
	}
	return all
}

func (t *toolSet) readiness() (sources []*readiness.Source) {
	for _, m := range t.allMounts() {
		sources = append(sources, m.readiness)
	}
	return sources
}

func (s *Session) readiness() []*readiness.Source { return s.tools().readiness() }

// liveTool returns the tool of that name, or nil. For one that is kept, or that has gone
// since its program began, it first waits for its source.
func (s *Session) liveTool(ctx context.Context, name string) *entry {
	if e := s.view().LookUp(name); e != nil && !e.isKept {
		return e
	}
	readiness.AwaitNeeded(ctx, s.readiness, name)
	return s.view().LookUp(name)
}
