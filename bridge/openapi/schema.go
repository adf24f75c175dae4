package openapi

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/schema"
	"github.com/codemode/codemode/internal/diag"
)

// A purpose is what a schema is rewritten for.
type purpose int

const (
	forInput  purpose = iota
	forUpload         // an input in which binary text is a file
	forOutput         // only to be shown, as a type
)

const (
	// A tool's schemas take in the definitions that they refer to, nearest first,
	// up to these sizes. The rest are any value, and so are left to the service.
	inputBytes  = 12 << 10
	outputBytes = 2 << 10

	maxInputDepth  = 30
	maxOutputDepth = 6
	commentBytes   = 300

	anything   = "{}"
	fileSchema = `[{"type":"string"},{"type":"object","additionalProperties":false,"properties":` +
		`{"text":{"type":"string"},"base64":{"type":"string"},"filename":{"type":"string"},"contentType":{"type":"string"}}}]`
)

// An object is one of JSON that is being written.
type object []string

func (o *object) add(name, value string) { *o = append(*o, jsontext.Quote(name)+":"+value) }

func (o object) String() string { return "{" + strings.Join(o, ",") + "}" }

func list(values []string) string { return "[" + strings.Join(values, ",") + "]" }

// schemas rewrites a description's schemas as plain JSON Schema. What it writes
// never refuses more than the original does: it drops not and if, and takes
// oneOf for anyOf, since the branches of real ones overlap.
type schemas struct {
	description *description
	definitions map[use]*definition
	taken       map[string]bool // the definitions' names
}

type use struct {
	target  node
	purpose purpose
}

// A definition is the target of a $ref. It is rewritten when a tool first has
// room for it, and only once for all tools.
type definition struct {
	use
	name string
	text string
	refs []*definition
}

func newSchemas(d *description) schemas {
	return schemas{d, map[use]*definition{}, map[string]bool{}}
}

// A rewriter collects the references of the schemas that it writes.
type rewriter struct {
	schemas
	purpose purpose
	refs    []*definition
	// whole is the schema whose allOf the one being written is a part of, if it is.
	whole node
}

// bundle returns a schema with the definitions that it needs in its $defs.
func (r *rewriter) bundle(root string, budget int) json.RawMessage {
	var definitions object
	queue, nearest, seen := r.refs, len(r.refs), map[*definition]bool{}
	for i := 0; i < len(queue); i++ {
		d := queue[i]
		if seen[d] {
			continue
		}
		seen[d] = true
		if d.text == "" && (budget > 0 || i < nearest) {
			inner := rewriter{schemas: r.schemas, purpose: d.purpose}
			d.text = inner.write(d.target, 0).String()
			d.refs = inner.refs
		}
		if i < nearest || budget > 0 && len(d.text) <= budget {
			definitions.add(d.name, d.text)
			budget -= len(d.text)
			queue = append(queue, d.refs...)
		} else {
			definitions.add(d.name, anything)
		}
	}
	if definitions != nil {
		root = strings.TrimSuffix(root, "}") + `,"$defs":` + definitions.String() + "}"
	}
	return schema.Mend(json.RawMessage(root))
}

var notInName = regexp.MustCompile(`[^\w.-]`)

func (r *rewriter) refer(ref string, target node) string {
	key := use{target, r.purpose}
	d := r.definitions[key]
	if d == nil {
		d = &definition{use: key, name: notInName.ReplaceAllString(path.Base(ref), "_")}
		// An input's definitions and an output's are never in one schema.
		side := strconv.FormatBool(r.purpose == forOutput)
		for r.taken[side+d.name] {
			d.name += "_" + strconv.Itoa(len(r.taken))
		}
		r.definitions[key], r.taken[side+d.name] = d, true
	}
	r.refs = append(r.refs, d)
	return `"#/$defs/` + d.name + `"`
}

// describe writes a schema with a description that stands beside it, if any does.
func (r *rewriter) describe(s node, description string) string {
	out := r.write(s, 0)
	if description != "" {
		out = slices.DeleteFunc(out, func(member string) bool { return strings.HasPrefix(member, `"description":`) })
		out.add("description", jsontext.Quote(diag.Clip(description, commentBytes)))
	}
	return out.String()
}

func (r *rewriter) write(s node, depth int) (out object) {
	if depth > maxInputDepth || r.purpose == forOutput && depth > maxOutputDepth {
		return nil
	}
	switch ref := s.get("$ref"); {
	case ref.Kind() == jsontext.String:
		if target := r.description.resolved(s); target.Kind() == jsontext.Object {
			out.add("$ref", r.refer(ref.Text(), target))
		}
	case r.purpose == forUpload && isFile(s):
		out.add("anyOf", fileSchema)
	default:
		for keyword, value := range s.members() {
			r.keyword(&out, s, keyword, value, depth)
		}
	}
	if out != nil && (s.Get("nullable").IsTrue() || s.Get("x-nullable").IsTrue()) {
		out = object{`"anyOf":[` + out.String() + `,{"type":"null"}]`}
	}
	if description := s.Get("description"); r.purpose != forOutput && description.Kind() == jsontext.String {
		out.add("description", jsontext.Quote(diag.Clip(description.Text(), commentBytes)))
	}
	return out
}

func (r *rewriter) keyword(out *object, s node, keyword string, value node, depth int) {
	whole := cmp.Or(r.whole, s)
	inner := func(part node) string {
		defer func(outer node) { r.whole = outer }(r.whole)
		r.whole = node{}
		if keyword == "allOf" {
			r.whole = whole
		}
		return r.write(part, depth+1).String()
	}
	switch keyword {
	case "type":
		if value.Kind() == jsontext.Array || slices.Contains([]string{"string", "number", "integer", "boolean", "array", "object", "null"}, value.Text()) {
			out.add(keyword, compact(value))
		}
	case "enum", "const":
		if (len(value.Raw()) < outputBytes || r.purpose != forOutput) && (keyword == "const" || isUsable(value, s.Get("type").Text())) {
			out.add(keyword, compact(value))
		}
	case "format", "default", "pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties":
		if r.purpose != forOutput {
			out.add(keyword, compact(value))
		}
	case "required":
		if names := r.required(s, whole); names != nil {
			out.add(keyword, list(names))
		}
	case "properties", "patternProperties":
		var properties object
		for name, property := range value.members() {
			properties.add(name, inner(property))
		}
		out.add(keyword, properties.String())
	case "items", "additionalProperties":
		if value.Kind() == jsontext.Boolean {
			out.add(keyword, value.Raw())
		} else if value.Kind() == jsontext.Object {
			out.add(keyword, inner(value))
		}
	case "allOf", "anyOf", "oneOf", "prefixItems":
		var parts []string
		for _, part := range value.elements() {
			parts = append(parts, inner(part))
		}
		if parts != nil && (keyword != "oneOf" || !s.Get("anyOf").Exists()) {
			out.add(strings.Replace(keyword, "oneOf", "anyOf", 1), list(parts))
		}
	}
}

// required leaves out the properties that only travel the other way.
func (r *rewriter) required(s, whole node) (names []string) {
	otherWay := "readOnly"
	if r.purpose == forOutput {
		otherWay = "writeOnly"
	}
	properties := r.description.properties(whole)
	for _, name := range s.get("required").texts() {
		if !slices.ContainsFunc(r.description.parts(properties[name], "allOf"), func(part node) bool { return part.Get(otherWay).IsTrue() }) {
			names = append(names, jsontext.Quote(name))
		}
	}
	return names
}

var kindsOfTypes = map[string]jsontext.Kind{
	"string": jsontext.String, "number": jsontext.Number, "integer": jsontext.Number, "boolean": jsontext.Boolean, "array": jsontext.Array,
}

// isUsable is false of an enum with no value of its schema's type, which no input
// could fit. Descriptions put one beside a list's items, or quote its numbers.
func isUsable(enum node, typeName string) bool {
	kind, isKnown := kindsOfTypes[typeName]
	return slices.ContainsFunc(enum.elements(), func(value node) bool { return !isKnown || value.Kind() == kind })
}

var compositions = []string{"allOf", "anyOf", "oneOf"}

// parts returns a schema, and those that it refers to or is made of by these keywords.
func (d *description) parts(s node, keywords ...string) []node {
	const maxParts = 200
	parts := []node{s}
	for i := 0; i < min(len(parts), maxParts); i++ {
		if parts[i].Get("$ref").Exists() {
			parts = append(parts, d.resolved(parts[i]))
			continue
		}
		for _, keyword := range keywords {
			parts = append(parts, parts[i].get(keyword).elements()...)
		}
	}
	return parts
}

// properties returns an object's own, and those of the schemas that it is made of.
func (d *description) properties(s node) map[string]node {
	found := map[string]node{}
	for _, part := range d.parts(s, compositions...) {
		for name, property := range part.get("properties").members() {
			found[name] = cmp.Or(found[name], property)
		}
	}
	return found
}

// takesFiles reports whether a form's field may be a file, or a list of files.
func (d *description) takesFiles(s node) bool {
	return slices.ContainsFunc(d.parts(s, compositions...), func(part node) bool {
		return isFile(part) || slices.ContainsFunc(d.parts(part.get("items"), compositions...), isFile)
	})
}

// isFile knows each version's way to say so.
func isFile(s node) bool {
	return s.Get("type").Text() == "file" || s.Get("format").Text() == "binary" || s.Get("contentMediaType").Exists() && !s.Get("contentEncoding").Exists()
}

func compact(value node) string {
	if value.Kind() < jsontext.Array {
		return value.Raw()
	}
	text, _ := jsontext.Marshal(json.RawMessage(value.Raw())) // it has been parsed
	return string(text)
}
