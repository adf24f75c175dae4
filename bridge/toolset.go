package bridge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/codemode/codemode/bridge/internal/catalog"
	"github.com/codemode/codemode/bridge/internal/naming"
	"github.com/codemode/codemode/bridge/internal/secret"
)

// parts are what a [toolSet] is assembled from.
type parts struct {
	given   []*entry // the tools that belong to no source
	secrets *secret.Vault
	mounts  []*mount
	// shared is the host's set, beneath a session's. It is nil in the host's own.
	shared *toolSet
}

// A toolSet is the tools and the secrets of a host, or those that a session has on
// top. It never changes, and each of its cards is masked with each of its secrets.
type toolSet struct {
	parts
	*catalog.Snapshot[*entry]
	// vault has the host's secrets too, and masks all that this set ever did.
	vault  *secret.Vault
	listed map[*mount]listedSource
	// shown has the named and masked form of each entry of the parts.
	shown map[*entry]*entry
}

// A listedSource is a source as a set has it.
type listedSource struct {
	state *mountState
	names map[string]string // in the host, by the source's own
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
		!slices.ContainsFunc(p.mounts, func(m *mount) bool { return t.listed[m].state != m.state.Load() })
}

func emptyToolSet() *toolSet {
	vault := &secret.Vault{Masker: new(secret.Masker)}
	return &toolSet{parts: parts{secrets: vault}, vault: vault, Snapshot: catalog.New[*entry](nil, nil, nil)}
}

// assemble names and masks the tools of the parts. It takes what it can from before.
func (h *Host) assemble(p parts, before *toolSet) *toolSet {
	t := &toolSet{parts: p, listed: map[*mount]listedSource{}, shown: map[*entry]*entry{}}
	t.vault = &secret.Vault{Bindings: p.secrets.Bindings, Masker: before.vault.With(p.secrets.Masker)}
	if p.shared != nil {
		t.vault = &secret.Vault{Bindings: slices.Concat(p.secrets.Bindings, p.shared.vault.Bindings), Masker: t.vault.With(p.shared.vault.Masker)}
	}
	sources := map[string]catalog.SourceState{}
	for _, m := range p.mounts {
		state := m.state.Load()
		t.listed[m] = listedSource{state: state}
		t.vault.Masker = t.vault.With(state.masker)
	}

	entries, newSecrets := map[string]*entry{}, t.vault.Without(before.vault.Masker)
	add := func(e *entry, name, group string) {
		if entries[name] != nil {
			return
		}
		if earlier := before.shown[e]; earlier != nil && earlier.Name == name {
			t.shown[e] = earlier.masked(newSecrets)
		} else {
			t.shown[e] = e.named(name, group).masked(t.vault.Masker)
		}
		entries[name] = t.shown[e]
	}
	for _, e := range p.given {
		add(e, e.Name, e.Group)
	}
	// Those with no prefix come first, as they have no other names to fall back on.
	for _, m := range slices.SortedStableFunc(slices.Values(p.mounts), func(a, b *mount) int { return min(len(a.Prefix), 1) - min(len(b.Prefix), 1) }) {
		state := t.listed[m].state
		names := t.namesIn(m, func(name string) bool {
			return !isFitName(name) || h.isReserved(name) || t.isTaken(name, entries[name])
		})
		for _, e := range state.entries {
			if name := names[e.Name]; name != "" {
				add(e, name, m.Name)
			}
		}
		t.listed[m] = listedSource{state, names}
		sources[m.Name] = state.forModel(m.SourceInfo, t.vault.Masker)
	}
	t.Snapshot = catalog.New(slices.Collect(maps.Values(entries)), sources, before.Snapshot)
	return t
}

// isTaken reports whether a source must give its tool another name, given the entry
// that the set has by that name so far. Rules go by names, so a session's source
// gets those of the one that it replaces, whatever other tools the session has.
func (t *toolSet) isTaken(name string, own *entry) bool {
	if t.shared == nil {
		return own != nil
	}
	shared := t.shared.LookUp(name)
	return own != nil && t.has(own.Group) || shared != nil && !t.has(shared.Group)
}

func (t *toolSet) has(source string) bool {
	return slices.ContainsFunc(t.mounts, func(m *mount) bool { return m.Name == source })
}

// namesIn returns the name in the host of each tool that a source offers.
func (t *toolSet) namesIn(m *mount, isTaken func(string) bool) map[string]string {
	state := t.listed[m].state
	// What is turned off or left out keeps its claim, so that it changes no other's name.
	own := slices.AppendSeq(slices.Clone(state.Off), maps.Keys(state.LeftOut))
	own = slices.Compact(slices.Sorted(slices.Values(append(own, catalog.Names(state.entries)...))))
	var prefixes []string
	for _, other := range t.allMounts() {
		prefixes = append(prefixes, other.Prefix)
	}
	all, names := naming.New(m.Prefix, prefixes).Names(own, isTaken), map[string]string{}
	for _, e := range state.entries {
		if name, ok := all[e.Name]; ok {
			names[e.Name] = name
		}
	}
	return names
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

func (s *mountState) forModel(info SourceInfo, masker *secret.Masker) catalog.SourceState {
	unavailable := s.Unavailable
	if !s.hasStarted && len(s.entries) == 0 {
		unavailable = "is still starting"
	}
	return catalog.SourceState{Prefix: info.Prefix, Title: info.Title, Unavailable: masker.Text(unavailable), Instructions: masker.Text(s.Instructions)}
}
