package provider

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge/internal/jsontext"
)

// A shape is a schema in one plain form, with no reference, allOf or oneOf. Shapes
// form a graph, which has cycles where the schema is recursive. The zero value
// allows anything.
type shape struct {
	// alternatives make it a union. It then has nothing else.
	alternatives []slot

	types []string
	enum  []jsontext.Value
	// keywords are those that say nothing of the structure, such as minimum.
	keywords object

	fields []field
	// isClosed forbids other fields. Where it is not set, others is their shape, or
	// has none if the schema is silent.
	isClosed bool
	others   slot

	// tuple is the shapes of an array's first items, and items that of the rest.
	tuple []slot
	items slot

	// name is that of the definition that it came from, if any.
	name string
}

// A slot is one use of a shape, with what is said of it there.
type slot struct {
	*shape
	description string
	// notes are keywords that constrain nothing, such as default.
	notes object
}

type field struct {
	slot
	// key is the tool's name for it, and offeredKey the model's.
	key, offeredKey string
	isRequired      bool
}

func (s *shape) has(kind string) bool { return slices.Contains(s.types, kind) }

func (s *shape) isObject() bool { return len(s.types) == 1 && s.has("object") }

// leaves returns the shapes that a value may have, none of which is a union.
func (s *shape) leaves() (leaves []*shape) {
	seen := map[*shape]bool{}
	var add func(*shape)
	add = func(s *shape) {
		if seen[s] {
			return
		}
		seen[s] = true
		if s.alternatives == nil {
			leaves = append(leaves, s)
		}
		for _, alternative := range s.alternatives {
			add(alternative.shape)
		}
	}
	add(s)
	return leaves
}

func (s *shape) allowsNull() bool {
	isNull := func(value jsontext.Value) bool { return value.Kind() == jsontext.Null }
	return slices.ContainsFunc(s.leaves(), func(leaf *shape) bool {
		return leaf.has("null") && (leaf.enum == nil || slices.ContainsFunc(leaf.enum, isNull))
	})
}

// parts returns the slots that are directly in the shape.
func (s *shape) parts() []slot {
	parts := slices.Concat(s.alternatives, s.tuple, []slot{s.items, s.others})
	for _, f := range s.fields {
		parts = append(parts, f.slot)
	}
	return slices.DeleteFunc(parts, func(part slot) bool { return part.shape == nil })
}

// An object is one of JSON that keeps the order of its members.
type object []member

type member struct {
	key   string
	value string // as JSON
}

func (o *object) add(key, value string) { *o = append(*o, member{key, value}) }

func (o object) get(key string) string {
	if i := slices.IndexFunc(o, func(m member) bool { return m.key == key }); i >= 0 {
		return o[i].value
	}
	return ""
}

func (o object) json() string {
	members := make([]string, len(o))
	for i, m := range o {
		members[i] = jsontext.Quote(m.key) + ":" + m.value
	}
	return "{" + strings.Join(members, ",") + "}"
}

func arrayOf[T any](elements []T, spell func(T) string) string {
	texts := make([]string, len(elements))
	for i, element := range elements {
		texts[i] = spell(element)
	}
	return "[" + strings.Join(texts, ",") + "]"
}

func textOf(json string) string { return gjson.Parse(json).Str }

func compact(v jsontext.Value) string { return gjson.Get(v.Raw(), "@ugly").Raw }
