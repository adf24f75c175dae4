package provider

import (
	"slices"
	"strings"

	"github.com/codemode/codemode/bridge/internal/jsontext"
)

var typeNames = map[jsontext.Kind]string{
	jsontext.Null: "null", jsontext.Boolean: "boolean", jsontext.Number: "number",
	jsontext.String: "string", jsontext.Array: "array", jsontext.Object: "object",
}

func enumOf(all schemas) []jsontext.Value {
	if constant := all.get("const"); constant.Exists() {
		return []jsontext.Value{constant}
	}
	var shortest []jsontext.Value // a later one usually narrows an earlier one
	for _, enum := range all.all("enum") {
		if values := slices.Collect(enum.Elements()); shortest == nil || len(values) < len(shortest) {
			shortest = values
		}
	}
	return shortest
}

// typesOf returns the types that all allow. If none names any, it goes by their
// other keywords, and returns nil if those do not tell.
func typesOf(all schemas, enum []jsontext.Value) (types []string) {
	for i, declared := range all.all("type") {
		var own []string
		for _, name := range append(slices.Collect(declared.Elements()), declared) {
			if name.Text() != "" {
				own = append(own, name.Text())
			}
		}
		if i == 0 {
			types = own
		} else if both := commonTypes(types, own); both != nil {
			types = both
		}
	}
	if types != nil {
		return types
	}
	for _, value := range enum {
		if name := typeNames[value.Kind()]; !slices.Contains(types, name) {
			types = append(types, name)
		}
	}
	switch {
	case types != nil:
		return types
	case all.get("properties").Exists() || all.get("additionalProperties").Exists():
		return []string{"object"}
	case all.get("items").Exists() || all.get("prefixItems").Exists():
		return []string{"array"}
	default:
		return nil
	}
}

func commonTypes(a, b []string) (both []string) {
	for _, name := range a {
		switch {
		case slices.Contains(b, name), name == "integer" && slices.Contains(b, "number"):
			both = append(both, name)
		case name == "number" && slices.Contains(b, "integer"):
			both = append(both, "integer")
		}
	}
	return slices.Compact(both)
}

// keywordsOf returns the constraints, as draft 2020-12 spells them.
func keywordsOf(all schemas) (keywords object) {
	for _, keyword := range slices.Concat(constraints, toldOnly) {
		value := all.get(keyword)
		if !value.Exists() || strings.HasPrefix(keyword, "exclusive") && value.Kind() == jsontext.Boolean {
			continue
		}
		if exclusive, isBound := exclusiveBounds[keyword]; isBound && all.get(exclusive).IsTrue() { // as in draft 4
			keyword = exclusive
		}
		keywords.add(keyword, compact(value))
	}
	return keywords
}

var exclusiveBounds = map[string]string{"minimum": "exclusiveMinimum", "maximum": "exclusiveMaximum"}
