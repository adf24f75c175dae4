package bridge

import (
	"fmt"
	"slices"

	"github.com/codemode/codemode/bridge/internal/catalog"
)

// Register adds tools to the catalog. If one is not valid or its name is taken,
// the error names it and none is added.
func (h *Host) Register(tools ...Tool) error {
	return h.changeCatalog(func(*entry) bool { return false }, tools)
}

// SetGroup makes tools the whole of a group, such as one server's, in place of
// those that it had. Like [Host.Register], it changes all or nothing.
func (h *Host) SetGroup(group string, tools ...Tool) error {
	tools = slices.Clone(tools)
	for i := range tools {
		tools[i].Group = group
	}
	return h.changeCatalog(func(e *entry) bool { return e.Group == group }, tools)
}

// A GroupState is what a model is told of a group beside its tools.
type GroupState struct {
	// Unavailable says in a phrase why the group's tools are missing, such as
	// "its server is still starting". Each search then names the group, and so
	// does the hint for a call of one of its tools.
	Unavailable string
	// Instructions are given once in a session, with the first search that finds
	// one of the group's tools.
	Instructions string
}

// SetGroupState replaces the state of a group. The zero value says nothing.
func (h *Host) SetGroupState(group string, state GroupState) {
	h.replacing.Lock()
	defer h.replacing.Unlock()
	h.catalog.Store(h.catalog.Load().WithState(group, catalog.GroupState(state)))
}

// Names returns what a model calls the host's own tools.
func (h *Host) Names() Names { return h.options.Names }

// Tool returns the catalog's tool of that name, whatever the policy says of it.
func (h *Host) Tool(name string) (Tool, bool) {
	if e := h.catalog.Load().LookUp(name); e != nil {
		return e.Tool, true
	}
	return Tool{}, false
}

func (h *Host) changeCatalog(remove func(*entry) bool, tools []Tool) error {
	added, err := h.newEntries(tools)
	if err != nil {
		return err
	}
	h.replacing.Lock()
	defer h.replacing.Unlock()
	maskCards(added, h.vault.Load().masker)
	before := h.catalog.Load()
	changed, err := before.WithEntries(append(slices.DeleteFunc(before.Entries(), remove), added...))
	if err != nil {
		return err
	}
	h.catalog.Store(changed)
	h.clerk.publish(Event{Kind: ToolsChanged})
	return nil
}

func (h *Host) newEntries(tools []Tool) ([]*entry, error) {
	entries := make([]*entry, len(tools))
	for i, tool := range tools {
		names := h.options.Names
		switch {
		case h.options.Execute.Enabled && (tool.Name == executeName || tool.Name == names.Execute):
			return nil, fmt.Errorf("tool %q: the name is reserved while execute is on", tool.Name)
		case tool.Name == names.Code || tool.Name == names.Search:
			return nil, fmt.Errorf("tool %q: the name is reserved", tool.Name)
		}
		var err error
		entries[i], err = newEntry(tool)
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}
