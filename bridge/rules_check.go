package bridge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge/internal/catalog"
	"github.com/codemode/codemode/internal/diag"
)

// CheckRules returns an error for each of the host's [Rules] that cannot do what
// it says with the catalog as it is now: it matches no tool, or none that has the
// path or the field that it tests. A rule for a group that is unavailable passes.
func (h *Host) CheckRules() (faults []error) {
	rules, _ := (*h.policy.Load()).(Rules)
	tools := catalog.View[*entry]{Shared: h.catalog.Load()}
	all := tools.Shared.Entries()
	for _, rule := range rules {
		matched := slices.DeleteFunc(slices.Clone(all), func(e *entry) bool { return !matchTool(rule.Tool, e.Name) })
		for _, own := range []*entry{codeEntry(), executeEntry(), searchEntry()} {
			if rule.Tool == own.Name {
				matched = append(matched, own)
			}
		}
		if fault := rule.faultWith(matched, all); fault != "" && tools.WhyNot(rule.Tool) == "" {
			faults = append(faults, fmt.Errorf("the rule %s %s", rule, fault))
		}
	}
	return faults
}

func (r Rule) faultWith(matched, all []*entry) string {
	switch {
	case len(matched) == 0:
		if nearest := diag.Nearest(r.Tool, catalog.Names(all), 1); len(nearest) > 0 {
			return "matches no tool; did you mean " + nearest[0] + "?"
		}
		return "matches no tool"
	case r.Path != "" && !slices.ContainsFunc(matched, func(e *entry) bool { return slices.ContainsFunc(e.Paths, e.mayHave) }):
		return `never applies, as none of its tools has a path; an MCP server's paths = ["path"] names the inputs that are paths`
	case r.Field != "" && !slices.ContainsFunc(matched, func(e *entry) bool { return e.mayHave(r.Field) }):
		return "tests a field that none of its tools has"
	}
	return ""
}

// mayHave is false only if the input's schema lists some keys, and the dotted
// field begins with none of them.
func (e *entry) mayHave(field string) bool {
	schema := gjson.ParseBytes(e.InputSchema).Map()
	first, _, _ := strings.Cut(field, ".")
	if listed := schema["properties"].Map(); len(listed) == 0 || listed[first].Exists() {
		return true
	}
	return slices.ContainsFunc([]string{"$ref", "allOf", "anyOf", "oneOf", "patternProperties"}, func(key string) bool { return schema[key].Exists() })
}
