// Package schema checks inputs against a JSON Schema, and writes schemas as
// TypeScript. A schema may come from a stranger: the package fetches nothing,
// and no schema or input can make it recurse or run without bound.
package schema

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/internal/diag"
)

const (
	maxSchemaDepth = 128
	draft7         = "http://json-schema.org/draft-07/schema#"
)

var typeNames = []string{"object", "array", "string", "number", "integer", "boolean", "null"}

// A Validator checks values against one schema.
type Validator struct {
	resolved *jsonschema.Resolved
	targets  references
}

// Compile prepares a schema for use, or says what is wrong with it.
func Compile(text json.RawMessage) (*Validator, error) {
	if jsontext.Depth(text) > maxSchemaDepth {
		return nil, fmt.Errorf("it is nested more than %d deep", maxSchemaDepth)
	}
	root := new(jsonschema.Schema)
	if err := json.Unmarshal(text, root); err != nil {
		if mismatch := new(json.UnmarshalTypeError); errors.As(err, &mismatch) {
			err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(mismatch.Field[strings.LastIndexByte(mismatch.Field, '.')+1:], "a schema"), mismatch.Value)
		}
		return nil, err
	}
	all := locate(root)
	if err := normalize(root, all); err != nil {
		return nil, err
	}
	targets, err := link(all)
	if err != nil {
		return nil, err
	}
	resolved, err := root.Resolve(nil)
	if err != nil {
		return nil, err
	}
	return &Validator{resolved, targets}, nil
}

// normalize fits what servers really send to what the library can check. A
// pattern that needs backtracking is left to the tool itself.
func normalize(root *jsonschema.Schema, all []located) error {
	old := strings.Contains(root.Schema, "draft-0")
	for _, l := range all {
		s := l.schema
		for _, name := range append([]string{cmp.Or(s.Type, "null")}, s.Types...) {
			if !slices.Contains(typeNames, name) {
				return fmt.Errorf("#%s has the unknown type %q", l.pointer, name)
			}
		}
		if s.Extra["nullable"] == true && s.Type != "" { // OpenAPI's spelling
			s.Type, s.Types = "", []string{s.Type, "null"}
		}
		if s.Pattern != "" {
			if _, err := regexp.Compile(s.Pattern); err != nil {
				s.Pattern = ""
			}
		}
		s.Schema, old = "", old || s.ItemsArray != nil
	}
	if old {
		root.Schema = draft7
	}
	return nil
}

// Validate says where and how a decoded JSON value fails the schema.
func (v *Validator) Validate(value any) error {
	if len(v.targets) > 0 && !v.targets.affordable(v.resolved.Schema(), value) {
		return errors.New("it is nested too deeply to check against this schema")
	}
	if err := v.resolved.Validate(value); err != nil {
		return errors.New(explain(err))
	}
	return nil
}

var (
	pointerToField = strings.NewReplacer("/properties/", ".", "/items", "[]", "/$defs/", ".", "/definitions/", ".")
	framePrefix    = regexp.MustCompile(`validating (?:root|/\S*): `)
	goWording      = strings.NewReplacer("<invalid reflect.Value>", "null", "<nil>", "null", "map[", "object[", ".000000", "")
	alternatives   = regexp.MustCompile(`did not validate against any of \[[^\n]*\]`)
)

// explain turns the library's chain of "validating POINTER: …" into the field
// and the innermost complaint.
func explain(err error) string {
	field := ""
	for inner := errors.Unwrap(err); inner != nil; err, inner = inner, errors.Unwrap(inner) {
		frame := strings.TrimSuffix(err.Error(), ": "+inner.Error())
		if pointer := strings.TrimPrefix(frame, "validating "); strings.Contains(pointer, "/properties/") {
			field = strings.TrimPrefix(pointerToField.Replace(pointer), ".") + ": "
		}
	}
	complaint := err.Error()
	if len(complaint) > 600 { // the middle is the value; the end is what was expected
		complaint = diag.Clip(complaint, 200) + strings.ToValidUTF8(complaint[len(complaint)-400:], "")
	}
	complaint = alternatives.ReplaceAllString(complaint, "it fits none of the alternatives")
	return field + strings.ReplaceAll(goWording.Replace(framePrefix.ReplaceAllString(complaint, "")), "\n", " ")
}
