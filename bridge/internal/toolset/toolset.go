// Package toolset gives each tool of a host or a session its name, and masks the secrets
// in what a model may read of it. It runs no tool, and waits for nothing.
package toolset

import (
	"maps"
	"slices"

	"github.com/codemode/codemode/bridge/internal/catalog"
	"github.com/codemode/codemode/bridge/internal/naming"
	"github.com/codemode/codemode/bridge/internal/secret"
)

// An Entry is a tool as the set's user knows it.
type Entry[E any] interface {
	catalog.Entry
	// Named returns the entry under another name and group.
	Named(name, group string) E
	// Masked returns the entry itself unless its card shows a secret.
	Masked(*secret.Masker) E
}

// A Source is what one has at one moment. It never changes.
type Source[E any] struct {
	// Name is the group of its tools.
	Name string
	catalog.SourceState
	// Entries have the source's own names. Claims has those of the tools that are turned
	// off or left out, so that those change no other's name.
	Entries []E
	Claims  []string
	// Masker has its credentials.
	Masker *secret.Masker
}

// Parts are what a [Set] is assembled from.
type Parts[E Entry[E]] struct {
	// Given are the tools that belong to no source.
	Given   []E
	Secrets *secret.Vault
	Sources []*Source[E]
	// Shared is the host's set, beneath a session's. It is nil in the host's own.
	Shared *Set[E]
	// MayName reports whether a source's tool can have the name at all.
	MayName func(string) bool
}

// A Set is the tools and the secrets of a host, or those that a session has on top. It
// never changes, and each of its cards is masked with each of its secrets.
type Set[E Entry[E]] struct {
	Parts[E]
	*catalog.Snapshot[E]
	// Vault has the host's secrets too, and masks all that this set ever did.
	Vault *secret.Vault
	// Names has, for each of its sources, the name in the set of each tool by the source's own.
	Names map[*Source[E]]map[string]string
	// shown has the named and masked form of each entry of the parts.
	shown map[E]E
}

// Empty returns a set with no tool and no secret.
func Empty[E Entry[E]]() *Set[E] {
	vault := &secret.Vault{Masker: new(secret.Masker)}
	return &Set[E]{Parts: Parts[E]{Secrets: vault}, Vault: vault, Snapshot: catalog.New[E](nil, nil, nil)}
}

// Assemble returns the set of these parts, and takes what it can from before.
func Assemble[E Entry[E]](p Parts[E], before *Set[E]) *Set[E] {
	s := &Set[E]{Parts: p, Vault: p.vault(before.Vault.Masker), Names: map[*Source[E]]map[string]string{}, shown: map[E]E{}}
	entries, newSecrets := map[string]E{}, s.Vault.Without(before.Vault.Masker)
	add := func(e E, name, group string) {
		if _, isTaken := entries[name]; isTaken {
			return
		}
		if earlier, ok := before.shown[e]; ok && earlier.Card().Name == name {
			s.shown[e] = earlier.Masked(newSecrets)
		} else {
			s.shown[e] = e.Named(name, group).Masked(s.Vault.Masker)
		}
		entries[name] = s.shown[e]
	}
	for _, e := range p.Given {
		add(e, e.Card().Name, e.Card().Group)
	}
	states := map[string]catalog.SourceState{}
	// Those with no prefix come first, as they have no other names to fall back on.
	for _, source := range slices.SortedStableFunc(slices.Values(p.Sources), func(a, b *Source[E]) int { return min(len(a.Prefix), 1) - min(len(b.Prefix), 1) }) {
		s.Names[source] = p.namesIn(source, entries)
		for _, e := range source.Entries {
			if name := s.Names[source][e.Card().Name]; name != "" {
				add(e, name, source.Name)
			}
		}
		state := source.SourceState
		state.Unavailable = s.Vault.Text(state.Unavailable)
		state.Instructions = s.Vault.Text(state.Instructions)
		states[source.Name] = state
	}
	s.Snapshot = catalog.New(slices.Collect(maps.Values(entries)), states, before.Snapshot)
	return s
}

// View returns the set on top of the shared one, with the tools that may be seen.
func (s *Set[E]) View(permits func(E) bool) catalog.View[E] {
	if s.Shared == nil {
		return catalog.View[E]{Shared: s.Snapshot, Permits: permits}
	}
	return catalog.View[E]{Shared: s.Shared.Snapshot, Own: s.Snapshot, Permits: permits}
}

func (p Parts[E]) vault(former *secret.Masker) *secret.Vault {
	vault := &secret.Vault{Bindings: p.Secrets.Bindings, Masker: former.With(p.Secrets.Masker)}
	if p.Shared != nil {
		vault.Bindings = slices.Concat(vault.Bindings, p.Shared.Vault.Bindings)
		vault.Masker = vault.With(p.Shared.Vault.Masker)
	}
	for _, source := range p.Sources {
		vault.Masker = vault.With(source.Masker)
	}
	return vault
}

// namesIn returns the name of each tool of a source, given the entries that have theirs.
func (p Parts[E]) namesIn(source *Source[E], named map[string]E) map[string]string {
	var prefixes []string
	for _, other := range p.Sources {
		prefixes = append(prefixes, other.Prefix)
	}
	if p.Shared != nil {
		for _, other := range p.Shared.Sources {
			if !p.has(other.Name) {
				prefixes = append(prefixes, other.Prefix)
			}
		}
	}
	offered := catalog.Names(source.Entries)
	claimed := slices.Compact(slices.Sorted(slices.Values(slices.Concat(source.Claims, offered))))
	all := naming.New(source.Prefix, prefixes).Names(claimed, func(name string) bool { return !p.MayName(name) || p.isTaken(name, named) })
	names := map[string]string{}
	for _, own := range offered {
		if name, ok := all[own]; ok {
			names[own] = name
		}
	}
	return names
}

// isTaken reports whether a source must give its tool another name. Rules go by names, so a
// session's source gets those of the one that it replaces, whatever other tools the session has.
func (p Parts[E]) isTaken(name string, named map[string]E) bool {
	own, hasOwn := named[name]
	if p.Shared == nil {
		return hasOwn
	}
	var none E
	shared := p.Shared.LookUp(name)
	return hasOwn && p.has(own.Card().Group) || shared != none && !p.has(shared.Card().Group)
}

func (p Parts[E]) has(source string) bool {
	return slices.ContainsFunc(p.Sources, func(s *Source[E]) bool { return s.Name == source })
}
