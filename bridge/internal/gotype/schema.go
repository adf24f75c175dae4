package gotype

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"log/slog"
	"math/big"
	"reflect"
	"time"

	"github.com/codemode/codemode/internal/lazy"
)

var (
	numberType = reflect.TypeFor[json.Number]()
	bigIntType = reflect.TypeFor[big.Int]()
)

// A direction has the interfaces by which a type does its own decoding, or encoding.
type direction struct {
	isInput    bool
	json, text reflect.Type
}

var (
	forInput  = direction{true, reflect.TypeFor[json.Unmarshaler](), reflect.TypeFor[encoding.TextUnmarshaler]()}
	forOutput = direction{false, reflect.TypeFor[json.Marshaler](), reflect.TypeFor[encoding.TextMarshaler]()}
)

func (d direction) isCustom(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(d.json) || reflect.PointerTo(t).Implements(d.text)
}

func (d direction) isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8 && !d.isCustom(t.Elem())
}

// collection completes the schema of a slice or a map, which only an input may give as null.
func (d direction) collection(n *node) *node {
	if d.isInput {
		return n.orNull()
	}
	return n
}

// InputSchema returns the schema of what decodes into a t.
func InputSchema(t reflect.Type) (json.RawMessage, error) { return schemaOf(t, forInput) }

// OutputSchema returns the schema of what [Marshal] makes of a t.
func OutputSchema(t reflect.Type) (json.RawMessage, error) { return schemaOf(t, forOutput) }

func schemaOf(t reflect.Type, way direction) (json.RawMessage, error) {
	d := deriver{direction: way, open: map[reflect.Type]bool{}, names: map[reflect.Type]string{}, defs: map[string]*node{}}
	var root *node
	switch {
	case way.isInput && t.Kind() == reflect.Struct: // its UnmarshalJSON, if any, is taken to set defaults or to check
		root = d.object(t, true)
	case way.isInput && t.Kind() == reflect.Map:
		root = d.dictionary(t)
	default:
		root = d.value(t, true)
	}
	root.Defs = d.defs
	return root.json(), d.err
}

type deriver struct {
	direction
	// open has the types that are being derived. One that is met again within
	// itself gets a name, and its schema goes into defs.
	open  map[reflect.Type]bool
	names map[reflect.Type]string
	defs  map[string]*node
	err   error
}

func (d *deriver) refuse(format string, args ...any) *node {
	d.err = cmp.Or(d.err, fmt.Errorf(format, args...))
	return new(node)
}

var notInName = lazy.Regexp(`\W+`)

// value returns the schema of a t. The methods of *t count only where hasAddress
// is set: encoding/json cannot call them on the value in a map that it encodes.
func (d *deriver) value(t reflect.Type, hasAddress bool) *node {
	if d.open[t] && d.names[t] == "" {
		d.names[t] = fmt.Sprint(notInName().ReplaceAllString(t.Name(), "_"), len(d.names)+1)
	}
	if d.names[t] == "" {
		d.open[t] = t.Name() != ""
		own := d.unnamed(t, hasAddress)
		delete(d.open, t)
		if d.names[t] == "" {
			return own
		}
		d.defs[d.names[t]] = own
	}
	return &node{Ref: "#/$defs/" + d.names[t]}
}

func (d *deriver) unnamed(t reflect.Type, hasAddress bool) *node {
	if t.Kind() == reflect.Pointer {
		return d.value(t.Elem(), true).orNull()
	}
	if own := d.custom(t, hasAddress); own != nil {
		return own
	}
	switch kind := t.Kind(); {
	case t == numberType && d.isInput:
		return &node{Type: types{"number", "string"}, Pattern: quotedForm(t).Pattern}
	case t == numberType, kind == reflect.Float32, kind == reflect.Float64:
		return typed("number")
	case isSigned(t), isUnsigned(t):
		return integer(t)
	case kind == reflect.Bool:
		return typed("boolean")
	case kind == reflect.String:
		return typed("string")
	case kind == reflect.Interface:
		return new(node)
	case d.isBytes(t):
		return d.collection(&node{Type: types{"string"}, ContentEncoding: "base64", Description: "Bytes in base64"})
	case kind == reflect.Slice:
		return d.collection(&node{Type: types{"array"}, Items: d.value(t.Elem(), true)})
	case kind == reflect.Array:
		return &node{Type: types{"array"}, Items: d.value(t.Elem(), hasAddress), MinItems: new(t.Len()), MaxItems: new(t.Len())}
	case kind == reflect.Map:
		return d.collection(d.dictionary(t))
	case kind == reflect.Struct:
		return d.object(t, hasAddress)
	default:
		return d.refuse("JSON cannot hold a %s", t)
	}
}

// custom returns the schema of a type that has methods for JSON or for text, or nil.
func (d *deriver) custom(t reflect.Type, hasAddress bool) *node {
	methods := t
	if hasAddress || d.isInput {
		methods = reflect.PointerTo(t)
	}
	switch {
	case t == reflect.TypeFor[time.Time]():
		return &node{Type: types{"string"}, Format: "date-time"}
	case t == reflect.TypeFor[slog.Level]():
		return typed("string")
	case t == bigIntType && methods != t:
		return typed("integer")
	case methods.Implements(d.json):
		return new(node)
	case methods.Implements(d.text):
		return typed("string")
	default:
		return nil
	}
}

func (d *deriver) dictionary(t reflect.Type) *node {
	n, key := typed("object"), t.Key()
	switch {
	case key.Kind() == reflect.String, key.Implements(d.text), d.isInput && reflect.PointerTo(key).Implements(d.text):
	case isSigned(key), isUnsigned(key):
		n.PropertyNames = &node{Pattern: quotedForm(key).Pattern}
	default:
		return d.refuse("JSON cannot have a %s for a key", key)
	}
	n.Others = d.value(t.Elem(), false).json()
	return n
}

// settingTag is how other libraries' tags start, as in "required,minimum=1".
var settingTag = lazy.Regexp(`^\S*=`)

func (d *deriver) object(t reflect.Type, hasAddress bool) *node {
	n := &node{Type: types{"object"}, Properties: properties{}, Others: json.RawMessage("false")}
	for _, f := range fieldsOf(t) {
		schema := d.field(f, hasAddress)
		description := f.Tag.Get("jsonschema")
		if settingTag().MatchString(description) {
			return d.refuse("the jsonschema tag of %s.%s must be a description, not %q; enum, minimum and maximum are tags of their own", t, f.Name, description)
		}
		if err := schema.restrict(f.Tag); err != nil {
			return d.refuse("a tag of %s.%s is not valid: %v", t, f.Name, err)
		}
		if description != "" && schema.Description != "" {
			description += " (" + schema.Description + ")"
		}
		schema.Description = cmp.Or(description, schema.Description)
		n.Properties = append(n.Properties, property{f.key, schema})
		if !f.isOptional {
			n.Required = append(n.Required, f.key)
		}
	}
	return n
}

func (d *deriver) field(f field, hasAddress bool) *node {
	switch isPointer := f.Type.Kind() == reflect.Pointer; {
	case f.isQuoted && isPointer && !d.isCustom(f.Type.Elem()):
		return quotedForm(f.Type.Elem()).orNull()
	case f.isQuoted && !isPointer && !d.isCustom(f.Type):
		return quotedForm(f.Type)
	default:
		return d.value(f.Type, hasAddress)
	}
}
