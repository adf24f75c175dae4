package bridge

import (
	"context"
	"slices"

	"github.com/codemode/codemode/bridge/internal/catalog"
)

// executeTools are all that execute reaches.
var executeTools = []string{"read_file", "list_files", "search_text", "git_status", "git_diff"}

func reachedByExecute(e *entry) bool { return e.ReadOnly && slices.Contains(executeTools, e.Name) }

func (v view) forExecute() []*entry {
	return slices.DeleteFunc(v.Named(executeTools), func(e *entry) bool { return !reachedByExecute(e) })
}

// An offer is all that decides which tools a model is shown.
type offer struct {
	view
	settings      Settings
	activated     []string
	names         Names
	code, execute runner
	hasExecute    bool
}

func (s *Session) offer(ctx context.Context) offer {
	h, config := s.host, s.config.Load()
	settings, _, err := h.loadSettings(context.WithoutCancel(ctx))
	h.report(err)
	if config.Settings != nil {
		settings.PrimaryTools = slices.Clone(settings.PrimaryTools)
		settings = config.Settings(settings)
	}
	o := offer{view: s.view(), settings: settings, names: h.options.Names, code: config.code, execute: h.execute, hasExecute: h.options.Execute.Enabled}
	if config.FixedTools {
		return o
	}
	o.activated = s.state.State().Activated(h.slots(), func(name string) bool {
		return !slices.Contains(settings.PrimaryTools, name) && o.Has(name)
	})
	return o
}

func (o offer) hasCode() bool      { return o.settings.CodeMode && !o.session.External }
func (o offer) hasDiscovery() bool { return o.settings.ToolDiscovery && !o.session.External }

func (o offer) definitions() (definitions []Definition) {
	all := o.All()
	shown := all
	if o.hasDiscovery() {
		shown = o.Named(o.settings.PrimaryTools)
	}
	if o.hasCode() && o.visible(codeEntry()) {
		description := catalog.DescribeCode(o.lesson(o.code), catalog.Cards(shown), catalog.Cards(all))
		definitions = append(definitions, Definition{Name: o.names.Code, Description: description, InputSchema: codeEntry().InputSchema})
	}
	if o.hasExecute && o.visible(executeEntry()) {
		description := catalog.DescribeExecute(o.lesson(o.execute), catalog.Cards(o.forExecute()))
		definitions = append(definitions, Definition{Name: o.names.Execute, Description: description, InputSchema: executeEntry().InputSchema, ReadOnly: true})
	}
	if o.hasDiscovery() {
		if o.visible(searchEntry()) {
			description := catalog.DescribeSearch(catalog.Cards(all))
			definitions = append(definitions, Definition{Name: o.names.Search, Description: description, InputSchema: searchEntry().InputSchema, ReadOnly: true})
		}
		shown = append(shown, o.Named(slices.Sorted(slices.Values(o.activated)))...)
	}
	for _, e := range shown {
		definitions = append(definitions, e.definition())
	}
	return definitions
}

func (o offer) lesson(r runner) catalog.Lesson {
	tools := o.Named([]string{"list_files", "read_file"})
	return catalog.Lesson{
		Profile: r.profile, Dialect: r.dialectInForce(), Limits: r.limits,
		HasWorkspace: len(tools) == 2 && tools[0].Group == "workspace" && tools[1].Group == "workspace",
	}
}
