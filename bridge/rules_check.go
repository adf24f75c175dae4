package bridge

import (
	"fmt"
	"slices"

	"github.com/codemode/codemode/bridge/internal/catalog"
	"github.com/codemode/codemode/bridge/internal/match"
	"github.com/codemode/codemode/internal/diag"
)

// CheckRules returns an error for each of the host's [Rules] that cannot do what
// it says with the catalog as it is now: it matches no tool, or none that has the
// path or the field that it tests. A rule for a source that is unavailable passes.
// It also names each saved program that allows a tool that there is not.
func (h *Host) CheckRules() (faults []error) {
	tools := h.tools.Load().View(nil)
	all := tools.Shared.Entries()
	for _, rule := range rulesIn(*h.policy.Load()) {
		matched := slices.DeleteFunc(slices.Clone(all), func(e *entry) bool { return !match.Tool(rule.Tool, e.Name) })
		for _, own := range []*entry{codeEntry(), executeEntry(), searchEntry()} {
			if rule.Tool == own.Name {
				matched = append(matched, own)
			}
		}
		if fault := rule.faultWith(matched, all); fault != "" && tools.WhyNot(rule.Tool) == "" {
			faults = append(faults, fmt.Errorf("the rule %s %s", rule, fault))
		}
	}
	for _, e := range slices.DeleteFunc(slices.Clone(all), func(e *entry) bool { return e.Program == nil }) {
		for _, name := range e.Program.Allow {
			if tools.Shared.LookUp(name) == nil && tools.WhyNot(name) == "" {
				faults = append(faults, fmt.Errorf("the saved program %s allows %q, which %s", e.Name, name, matchesNoTool(name, all)))
			}
		}
	}
	return faults
}

func matchesNoTool(name string, all []*entry) string {
	if nearest := diag.Nearest(name, catalog.Names(all), 1); len(nearest) > 0 {
		return "matches no tool; did you mean " + nearest[0] + "?"
	}
	return "matches no tool"
}

func (r Rule) faultWith(matched, all []*entry) string {
	switch {
	case len(matched) == 0:
		return matchesNoTool(r.Tool, all)
	case r.Path != "" && !slices.ContainsFunc(matched, func(e *entry) bool { return slices.ContainsFunc(e.Paths, e.mayHave) }):
		return `never applies, as none of its tools has a path; an MCP server's paths = ["path"] names the inputs that are paths`
	case r.Field != "" && !slices.ContainsFunc(matched, func(e *entry) bool { return e.mayHave(r.Field) }):
		return "tests a field that none of its tools has"
	}
	return ""
}

func (e *entry) mayHave(field string) bool { return match.MayHave(e.InputSchema, field) }
