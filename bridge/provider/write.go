package provider

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/internal/diag"
)

const (
	// maxToldBytes is the most of one keyword that a description quotes.
	maxToldBytes = 400
	// maxRepeatedEnum is the most values of an enum that is spelt out at each use.
	maxRepeatedEnum = 8
)

// A writer spells one schema by an API's rules. A shape that is used twice, and
// is not small, becomes a definition.
type writer struct {
	*rules
	root        *shape
	uses        map[*shape]int
	defined     map[*shape]*definition
	definitions object
	size        strictSize
}

type definition struct {
	name string
	// depth is how deeply it nests, once it is no longer open.
	depth  int
	isOpen bool
}

// write returns the schema of an object, and whether the rules can express it.
func write(root slot, r *rules) (schema string, isExpressed bool) {
	w := writer{rules: r, root: root.shape, uses: map[*shape]int{}, defined: map[*shape]*definition{}}
	w.countUses(root.shape)
	body, told := w.body(root.shape)
	body = w.described(body, root, told)
	if w.definitions != nil {
		body.add("$defs", w.definitions.json())
	}
	return body.json(), !r.isStrict || w.size.fits()
}

func (w *writer) countUses(s *shape) {
	w.uses[s]++
	if w.uses[s] == 1 {
		for _, part := range s.parts() {
			w.countUses(part.shape)
		}
	}
}

func (w *writer) slot(s slot) string { return w.slotOrNull(s, false) }

func (w *writer) slotOrNull(s slot, addsNull bool) string {
	var body, told object
	isShared := w.uses[s.shape] > 1 && (len(s.parts()) > 0 || len(s.enum) > maxRepeatedEnum)
	if isShared {
		body = w.reference(s.shape)
	} else {
		body, told = w.body(s.shape)
	}
	switch {
	case addsNull && len(s.types) == 1 && s.enum == nil && !isShared:
		body[0].value = arrayOf([]string{s.types[0], "null"}, jsontext.Quote)
	case addsNull && s.alternatives != nil && !isShared:
		body[0].value = strings.TrimSuffix(body[0].value, "]") + `,{"type":"null"}]`
	case addsNull:
		body = object{{"anyOf", "[" + body.json() + `,{"type":"null"}]`}}
	case body.get("$ref") != "" && (s.description != "" || s.notes != nil): // a $ref may have nothing beside it
		body = object{{"anyOf", "[" + body.json() + "]"}}
	}
	return w.described(body, s, told).json()
}

// described adds a slot's notes, and its description with all that the API takes no keyword for.
func (w *writer) described(body object, s slot, told object) object {
	for _, note := range s.notes {
		if w.takes(note) {
			body = append(body, note)
		} else if note.key != "examples" && note.value != "null" {
			told = append(told, note)
		}
	}
	description := s.description
	for _, keyword := range told {
		description += fmt.Sprintf(" (%s: %s)", keyword.key, diag.Clip(keyword.value, maxToldBytes))
	}
	if description != "" {
		body.add("description", jsontext.Quote(strings.TrimSpace(description)))
	}
	return body
}

func (w *writer) reference(s *shape) object {
	d, isKnown := w.defined[s]
	switch {
	case !isKnown:
		d = w.define(s)
	case d.isOpen && w.cutsCycles:
		return cut(s)
	}
	w.size.reach(d.depth)
	return object{{"$ref", jsontext.Quote("#/$defs/" + d.name)}}
}

// cut stands for a shape within itself.
func cut(s *shape) object {
	if s.isObject() {
		return object{{"type", `"object"`}, {"additionalProperties", "true"}}
	}
	return object{}
}

func (w *writer) define(s *shape) *definition {
	name := cmp.Or(strings.Trim(plainName(s.name), "_"), "shape")
	if w.definitions.get(name) != "" {
		name = fmt.Sprint(name, "-", len(w.definitions))
	}
	d, place := &definition{name: name, isOpen: true}, len(w.definitions)
	w.defined[s] = d
	w.definitions.add(name, "{}")
	w.size.text += len(name)
	d.depth = w.size.depthOf(func() {
		body, told := w.body(s)
		w.definitions[place].value = w.described(body, slot{}, told).json()
	})
	d.isOpen = false
	return d
}

// body returns a shape's keywords, with its type or its anyOf first, and apart
// from them those that can only be told.
func (w *writer) body(s *shape) (body, told object) {
	switch {
	case s.alternatives != nil:
		return object{{"anyOf", arrayOf(s.alternatives, w.slot)}}, nil
	case len(s.types) == 0:
		w.size.isInexpressible = true
	case len(s.types) == 1:
		body.add("type", jsontext.Quote(s.types[0]))
	default:
		body.add("type", arrayOf(s.types, jsontext.Quote))
	}
	if s.enum != nil && w.takesEnum(s.enum) {
		w.size.addEnum(s.enum)
		body.add("enum", arrayOf(s.enum, compact))
	} else if s.enum != nil {
		told.add("enum", arrayOf(s.enum, compact))
	}
	if s.has("object") {
		w.size.nest(func() { body = append(body, w.object(s)...) })
	}
	if s.has("array") {
		w.size.nest(func() { body = append(body, w.array(s)...) })
	}
	for _, keyword := range s.keywords {
		if w.takes(keyword) && (!w.isStrict || appliesTo(keyword.key, s)) {
			body = append(body, keyword)
		} else {
			told = append(told, keyword)
		}
	}
	return body, told
}

// appliesTo reports whether a keyword of strict mode's is one for the shape's type.
func appliesTo(keyword string, s *shape) bool {
	switch keyword {
	case "format", "pattern":
		return s.has("string")
	case "minItems", "maxItems":
		return s.has("array")
	default:
		return s.has("number") || s.has("integer")
	}
}

func (w *writer) object(s *shape) (body object) {
	var properties object
	var required []string
	for _, f := range s.fields {
		isOmissible := w.isStrict && !f.isRequired
		if isOmissible && f.allowsNull() && f.notes.get("default") != "null" {
			f.description += " (null leaves it out)"
		}
		if f.offeredKey != f.key {
			f.description += fmt.Sprintf(" (its real name: %s)", f.key)
		}
		properties.add(f.offeredKey, w.slotOrNull(f.slot, isOmissible && !f.allowsNull()))
		if f.isRequired || w.isStrict {
			required = append(required, f.offeredKey)
		}
		w.size.fields, w.size.text = w.size.fields+1, w.size.text+len(f.key)
	}
	body.add("properties", properties.json())
	if required != nil || w.isStrict {
		body.add("required", arrayOf(required, jsontext.Quote))
	}
	// An object that names no field is there to hold any, but for a tool with no input.
	isMap := s.others.shape != nil || s.fields == nil && !s.isClosed && s != w.root
	switch {
	case isMap && w.isStrict:
		w.size.isInexpressible = true
	case s.isClosed || w.isStrict:
		body.add("additionalProperties", "false")
	case s.others.shape != nil:
		body.add("additionalProperties", w.slot(s.others))
	}
	return body
}

// array always gives items, without which OpenAI refuses an array in either mode.
func (w *writer) array(s *shape) (body object) {
	if s.tuple != nil {
		w.size.isInexpressible = true
		body.add("prefixItems", arrayOf(s.tuple, w.slot))
	}
	body.add("items", w.slot(s.items))
	return body
}
