package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/codemode/codemode/bridge/internal/guard"
	"github.com/codemode/codemode/bridge/internal/settings"
)

// Settings are those under the key "experimental", which the host acts on.
type Settings struct {
	// CodeMode offers the code tool.
	CodeMode bool
	// CodeOnly offers code alone, with the signatures of the tools in its description.
	CodeOnly bool
	// ToolDiscovery shows a model only PrimaryTools and what it has searched for.
	ToolDiscovery bool
	PrimaryTools  []string
	// ContinueLoopOnDeny makes a user's rejection an error that the model or
	// its program can handle, instead of the end of the turn.
	ContinueLoopOnDeny bool
}

// Configure answers a message of the type settings.get or settings.set with the
// stored settings. Each top-level key of a patch replaces that key's whole
// value, from the next step on. A bad message is refused and changes nothing.
//
// Either message also takes up what another process has stored.
func (h *Host) Configure(ctx context.Context, message json.RawMessage) (json.RawMessage, error) {
	patch, err := settings.Patch(message)
	if err != nil {
		return nil, err
	}
	if _, err := (Settings{}).with(patch); err != nil {
		return nil, err
	}
	ctx, cancel := guard.StoreContext(ctx)
	defer cancel()
	if len(patch) > 0 {
		if err := h.store.PatchSettings(ctx, patch); err != nil {
			return nil, fmt.Errorf("storing the settings: %w", err)
		}
	}
	_, stored, err := h.loadSettings(ctx)
	if err != nil {
		return nil, err
	}
	return settings.Answer(stored)
}

// with returns s, overridden by what is set among the stored settings.
func (s Settings) with(stored map[string]json.RawMessage) (Settings, error) {
	var set map[string]json.RawMessage
	if err := settings.Field(stored["experimental"], "experimental", "an object", &set); err != nil {
		return s, err
	}
	s.PrimaryTools = slices.Clone(s.PrimaryTools)
	err := cmp.Or(
		settings.Field(set["code_mode"], "experimental.code_mode", "true or false", &s.CodeMode),
		settings.Field(set["code_only"], "experimental.code_only", "true or false", &s.CodeOnly),
		settings.Field(set["tool_discovery"], "experimental.tool_discovery", "true or false", &s.ToolDiscovery),
		settings.Field(set["continue_loop_on_deny"], "experimental.continue_loop_on_deny", "true or false", &s.ContinueLoopOnDeny),
		settings.Field(set["primary_tools"], "experimental.primary_tools", "a list of tool names", &s.PrimaryTools),
	)
	if err == nil && slices.Contains(s.PrimaryTools, "") {
		err = errors.New("experimental.primary_tools must be a list of tool names")
	}
	return s, err
}

// loadSettings reads the store, which other processes may share. On an error it
// returns the settings that it last read.
func (h *Host) loadSettings(ctx context.Context) (Settings, map[string]json.RawMessage, error) {
	ctx, cancel := guard.StoreContext(ctx)
	defer cancel()
	last := h.settings.Load()
	stored, err := h.store.Settings(ctx)
	if err != nil {
		return *last, nil, fmt.Errorf("reading the settings: %w", err)
	}
	now, err := h.options.Defaults.with(stored)
	if err != nil {
		return *last, nil, fmt.Errorf("in the stored settings, %w", err)
	}
	if !reflect.DeepEqual(now, *last) {
		h.settings.Store(new(now))
		h.publish(Event{Kind: ToolsChanged})
	}
	return now, stored, nil
}
