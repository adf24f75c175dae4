package schema

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// maxVisits bounds one validation. The library tries every alternative of a
// union, so a recursive one can take time exponential in the input's depth.
const maxVisits = 1 << 20

type node = *jsonschema.Schema

// references maps each schema that has a $ref to the schema that it means.
type references map[node]node

// A located schema is one with its JSON pointer from the root.
type located struct {
	schema  node
	pointer string
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// locate lists the root and all the schemas within it.
func locate(root node) []located {
	all := []located{{root, ""}}
	for i := 0; i < len(all); i++ {
		s, pointer := all[i].schema, all[i].pointer
		one := func(keyword string, child node) {
			if child != nil {
				all = append(all, located{child, pointer + "/" + keyword})
			}
		}
		list := func(keyword string, children []node) {
			for n, child := range children {
				one(keyword+"/"+strconv.Itoa(n), child)
			}
		}
		named := func(keyword string, children map[string]node) {
			for name, child := range children {
				one(keyword+"/"+pointerEscapes.Replace(name), child)
			}
		}
		named("$defs", s.Defs)
		named("definitions", s.Definitions)
		named("properties", s.Properties)
		named("patternProperties", s.PatternProperties)
		named("dependencies", s.DependencySchemas)
		named("dependentSchemas", s.DependentSchemas)
		list("allOf", s.AllOf)
		list("anyOf", s.AnyOf)
		list("oneOf", s.OneOf)
		list("prefixItems", s.PrefixItems)
		list("items", s.ItemsArray)
		one("items", s.Items)
		one("additionalItems", s.AdditionalItems)
		one("unevaluatedItems", s.UnevaluatedItems)
		one("contains", s.Contains)
		one("additionalProperties", s.AdditionalProperties)
		one("unevaluatedProperties", s.UnevaluatedProperties)
		one("propertyNames", s.PropertyNames)
		one("not", s.Not)
		one("if", s.If)
		one("then", s.Then)
		one("else", s.Else)
		one("contentSchema", s.ContentSchema)
	}
	return all
}

// link respells every reference as a pointer from the root, so that the
// library follows exactly the references that are checked here.
func link(all []located) (references, error) {
	byName := make(map[string]located, len(all))
	for _, l := range all {
		s := l.schema
		for _, name := range []string{s.ID, "#" + cmp.Or(s.Anchor, s.DynamicAnchor, l.pointer), "#" + l.pointer} {
			byName[name] = l
		}
		s.ID, s.Anchor, s.DynamicAnchor = "", "", ""
	}
	targets := references{}
	for _, l := range all {
		ref := cmp.Or(l.schema.Ref, l.schema.DynamicRef)
		if ref == "" {
			continue
		}
		target, ok := byName[unescape(ref)]
		if !ok {
			return nil, fmt.Errorf("the $ref %q leads to nothing within the schema", ref)
		}
		targets[l.schema] = target.schema
		l.schema.Ref, l.schema.DynamicRef = "#"+(&url.URL{Fragment: target.pointer}).EscapedFragment(), ""
	}
	finished := map[node]bool{}
	for s := range targets {
		if targets.loops(s, finished) {
			return nil, fmt.Errorf("the $ref %q leads back to itself", s.Ref)
		}
	}
	return targets, nil
}

func unescape(ref string) string {
	if plain, err := url.PathUnescape(ref); err == nil {
		return plain
	}
	return ref
}

// alongside lists the schemas that apply to the very value that s applies to.
func (r references) alongside(s node) []node {
	others := slices.Concat([]node{r[s], s.Not, s.If, s.Then, s.Else}, s.AllOf, s.AnyOf, s.OneOf)
	others = slices.AppendSeq(slices.AppendSeq(others, maps.Values(s.DependentSchemas)), maps.Values(s.DependencySchemas))
	return slices.DeleteFunc(others, func(other node) bool { return other == nil })
}

// loops reports whether validation could come back to s without having moved
// into the value, which would overflow the stack.
func (r references) loops(s node, finished map[node]bool) bool {
	if done, seen := finished[s]; seen {
		return !done
	}
	finished[s] = false
	if slices.ContainsFunc(r.alongside(s), func(other node) bool { return r.loops(other, finished) }) {
		return true
	}
	finished[s] = true
	return false
}

// affordable reports whether validating value stays within maxVisits.
func (r references) affordable(root node, value any) bool {
	visits := 0
	var visit func(value any, schemas ...node)
	visit = func(value any, schemas ...node) {
		for _, s := range schemas {
			if s == nil || visits > maxVisits {
				continue
			}
			visits++
			visit(value, r.alongside(s)...)
			switch value := value.(type) {
			case map[string]any:
				visits += len(value) / 8
				for name, member := range value {
					visit(member, cmp.Or(s.Properties[name], s.AdditionalProperties), s.UnevaluatedProperties)
					visit(name, s.PropertyNames)
					for _, matching := range s.PatternProperties {
						visit(member, matching)
					}
				}
			case []any:
				visits += len(value) / 8
				for i, element := range value {
					visit(element, s.Items, s.AdditionalItems, s.UnevaluatedItems, s.Contains, at(s.PrefixItems, i), at(s.ItemsArray, i))
				}
			case string:
				visits += len(value) / 256
			}
		}
	}
	visit(value, root)
	return visits <= maxVisits
}

func at(schemas []node, i int) node {
	if i < len(schemas) {
		return schemas[i]
	}
	return nil
}
