package bridge

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/codemode/codemode/bridge/internal/catalog"
	"github.com/codemode/codemode/bridge/internal/program"
)

// executeTools are all that execute reaches.
var executeTools = []string{"read_file", "list_files", "search_text", "git_status", "git_diff"}

func reachedByExecute(e *entry) bool { return e.ReadOnly && slices.Contains(executeTools, e.Name) }

func (v view) forExecute() []*entry {
	return slices.DeleteFunc(v.Named(executeTools), func(e *entry) bool { return !reachedByExecute(e) })
}

// An offer is all that decides which tools a model is shown.
type offer struct {
	view          view
	owner         *Session
	settings      Settings
	activated     []string
	names         Names
	code, execute *program.Config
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
	o := offer{view: s.view(), owner: s, settings: settings, names: h.options.Names, code: config.code, execute: h.execute, hasExecute: h.options.Execute.Enabled}
	if config.FixedTools {
		return o
	}
	o.activated = s.state.State().Activated(h.options.Slots, func(name string) bool {
		return !slices.Contains(settings.PrimaryTools, name) && o.view.Has(name)
	})
	return o
}

func (o offer) hasCode() bool {
	return (o.settings.CodeMode || o.settings.CodeOnly) && !o.view.session.External
}
func (o offer) hasCodeOnly() bool  { return o.settings.CodeOnly && !o.view.session.External }
func (o offer) hasDiscovery() bool { return o.settings.ToolDiscovery && !o.view.session.External }

func (o offer) definitions() (definitions []Definition) {
	all := o.view.All()
	if o.hasCodeOnly() && o.view.visible(codeEntry()) {
		return []Definition{o.codeDefinition(all, all, false)}
	}
	shown := all
	if o.hasDiscovery() {
		shown = o.view.Named(o.settings.PrimaryTools)
	}
	unlisted := all
	if o.hasCode() && o.view.visible(codeEntry()) {
		definitions = append(definitions, o.codeDefinition(shown, all, true))
		if o.owner.host.options.Code.CatalogBytes > 0 {
			unlisted = nil
		}
	}
	if o.hasExecute && o.view.visible(executeEntry()) {
		description := o.guide(o.execute).DescribeExecute(catalog.Cards(o.view.forExecute()))
		definitions = append(definitions, Definition{Name: o.names.Execute, Description: description, InputSchema: executeEntry().InputSchema, ReadOnly: true})
	}
	if o.hasDiscovery() {
		if o.view.visible(searchEntry()) {
			description := catalog.DescribeSearch(o.owner.config.Load().BriefSearch, catalog.Cards(unlisted))
			definitions = append(definitions, Definition{Name: o.names.Search, Description: description, InputSchema: searchEntry().InputSchema, ReadOnly: true})
		}
		shown = append(shown, o.view.Named(slices.Sorted(slices.Values(o.activated)))...)
	}
	for _, e := range shown {
		definitions = append(definitions, e.definition())
	}
	return definitions
}

func (o offer) codeDefinition(shown, all []*entry, listsPrimary bool) Definition {
	d := Definition{Name: o.names.Code, InputSchema: codeEntry().InputSchema}
	contents := catalog.Contents{Cards: catalog.Cards(all), Sources: o.view.Sources(), Primary: o.settings.PrimaryTools}
	if room := o.owner.host.options.Code.CatalogBytes; room > 0 {
		contents.PrimaryAreListed = listsPrimary
		d.Description = o.guide(o.code).Opening()
		d.InputSchema = json.RawMessage(catalog.CodeSchema(catalog.Heading + o.owner.briefing.Catalog(contents, room, o.owner.experience())))
		return d
	}
	opening, room := o.guide(o.code).OpeningWithCounts(contents.Cards)
	contents.Cards = catalog.Cards(shown)
	d.Description = opening + o.owner.briefing.Catalog(contents, room, o.owner.experience())
	return d
}

func (o offer) guide(r *program.Config) catalog.Guide {
	tools := o.view.Named([]string{"list_files", "read_file"})
	return catalog.Guide{
		Profile: r.Profile, Dialect: r.Dialect, Limits: r.Limits, TimeZone: o.owner.host.options.Code.TimeZone,
		HasWorkspace: len(tools) == 2 && tools[0].Group == "workspace" && tools[1].Group == "workspace",
	}
}

// Code returns the code tool alone, for a framework that wants its tools when it is
// built. Its description has the signatures of the session's tools as they are once
// the sources have started. Each call of its Run is a turn. The result's Output is
// the receipt, also of a program that failed; an error means that the agent is to
// stop, as after a user's rejection.
func (s *Session) Code(ctx context.Context) Tool {
	s.Sources(ctx)
	o := s.offer(ctx)
	d := o.codeDefinition(o.view.All(), o.view.All(), false)
	s.Listed()
	return Tool{Name: d.Name, Description: d.Description, InputSchema: d.InputSchema, Run: func(ctx context.Context, input json.RawMessage) (Result, error) {
		turn, err := s.StartTurn(ctx)
		if err != nil {
			return Result{}, err
		}
		defer turn.End()
		step := turn.Step()
		reply := step.callProgram(ctx, Request{Input: input}, step.code)
		return reply.Result, turn.Err()
	}}
}
