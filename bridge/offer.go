package bridge

import (
	"context"
	"slices"
)

// An offer is all that decides which tools a model is shown.
type offer struct {
	view
	host      *Host
	settings  Settings
	activated []string
}

func (s *Session) offer() offer {
	settings, _, err := s.host.loadSettings(context.Background())
	if err != nil {
		s.host.report(err)
	}
	o := offer{view: s.view(), host: s.host, settings: settings}
	o.activated = s.activated(func(name string) bool {
		return !slices.Contains(settings.PrimaryTools, name) && o.visible(o.catalog.lookUp(name))
	})
	return o
}

func (o offer) hasCode() bool      { return o.settings.CodeMode && !o.session.External }
func (o offer) hasDiscovery() bool { return o.settings.ToolDiscovery && !o.session.External }

func (o offer) definitions() []Definition {
	var definitions []Definition
	if o.hasCode() && o.visible(codeEntry()) {
		definitions = append(definitions, Definition{Name: codeName, Description: o.describeCode(), InputSchema: codeEntry().InputSchema})
	}
	if o.host.options.Execute.Enabled && o.visible(executeEntry()) {
		definitions = append(definitions, Definition{Name: executeName, Description: o.describeExecute(), InputSchema: executeEntry().InputSchema, ReadOnly: true})
	}
	shown := o.primary()
	if o.hasDiscovery() {
		if o.visible(searchEntry()) {
			definitions = append(definitions, searchEntry().definition())
		}
		shown = append(shown, o.lookUpAll(slices.Sorted(slices.Values(o.activated)))...)
	}
	for _, e := range shown {
		definitions = append(definitions, e.definition())
	}
	return definitions
}

// primary returns the tools that are shown without a search.
func (o offer) primary() []*entry {
	if o.hasDiscovery() {
		return o.lookUpAll(o.settings.PrimaryTools)
	}
	return o.entries()
}

// lookUpAll returns those of the named tools that the session may use, once each.
func (v view) lookUpAll(names []string) []*entry {
	var entries []*entry
	for _, name := range names {
		if e := v.catalog.lookUp(name); v.visible(e) && !slices.Contains(entries, e) {
			entries = append(entries, e)
		}
	}
	return entries
}
