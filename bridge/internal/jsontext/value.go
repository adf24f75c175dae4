package jsontext

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"strings"

	"github.com/tidwall/gjson"
)

// A Kind is one of the types of JSON, or Missing.
type Kind uint8

// The kinds.
const (
	Missing Kind = iota
	Null
	Boolean
	Number
	String
	Array
	Object
)

// A Value is a place in a parsed text. Unlike a gjson.Result it steps over what
// is nested in it without reading that again, so a walk is linear at any depth.
// Values are comparable. The zero Value is Missing, and has no members.
type Value struct {
	document *document
	index    int32
}

// A document has a span for each value and key, in the order of the text.
type document struct {
	text  string
	spans []span
}

type span struct {
	from, to int32 // in the text
	next     int32 // the span after all those within this one
}

// Parse returns the value that text is.
func Parse(text []byte) (Value, error) {
	switch {
	case len(text) > math.MaxInt32:
		return Value{}, errors.New("it has more than 2 GiB")
	case Depth(text) > maxDepth:
		return Value{}, fmt.Errorf("it is nested more than %d deep", maxDepth)
	case !gjson.ValidBytes(text):
		return Value{}, errors.New("it is not JSON")
	}
	spans := make([]span, 0, min(len(text)/8+1, 1<<16))
	open := make([]int, 0, 16) // the spans of the brackets that are
	for i := 0; i < len(text); {
		end := i + 1
		switch text[i] {
		case ' ', '\t', '\r', '\n', ',', ':':
		case '{', '[':
			open = append(open, len(spans))
			spans = append(spans, span{from: int32(i)})
		case '}', ']':
			closed := &spans[open[len(open)-1]]
			closed.to, closed.next = int32(end), int32(len(spans))
			open = open[:len(open)-1]
		default:
			end = scalarEnd(text, i)
			spans = append(spans, span{int32(i), int32(end), int32(len(spans) + 1)})
		}
		i = end
	}
	return Value{document: &document{string(text), spans}}, nil
}

// Raw returns the value as it is written.
func (v Value) Raw() string {
	if v.document == nil {
		return ""
	}
	s := v.document.spans[v.index]
	return v.document.text[s.from:s.to]
}

// Offset returns where the value starts in the text.
func (v Value) Offset() int { return int(v.document.spans[v.index].from) }

// Contains reports whether other, of the same text, is v or is nested in it.
func (v Value) Contains(other Value) bool {
	return v.index <= other.index && other.index < v.document.spans[v.index].next
}

// Kind returns the value's type.
func (v Value) Kind() Kind {
	if v.document == nil {
		return Missing
	}
	switch v.Raw()[0] {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case 't', 'f':
		return Boolean
	case 'n':
		return Null
	default:
		return Number
	}
}

// Exists reports whether the value is not Missing.
func (v Value) Exists() bool { return v.document != nil }

// IsTrue reports whether the value is true.
func (v Value) IsTrue() bool { return v.Raw() == "true" }

// Text returns a string's value, and "" for any other kind.
func (v Value) Text() string {
	raw := v.Raw()
	switch {
	case v.Kind() != String:
		return ""
	case strings.IndexByte(raw, '\\') < 0:
		return raw[1 : len(raw)-1]
	default:
		return gjson.Parse(raw).Str
	}
}

// Elements yields those of an array.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.Kind() != Array {
			return
		}
		spans := v.document.spans
		for i := v.index + 1; i < spans[v.index].next; i = spans[i].next {
			if !yield(Value{v.document, i}) {
				return
			}
		}
	}
}

// Members yields the keys and values of an object.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.Kind() != Object {
			return
		}
		spans := v.document.spans
		for i := v.index + 1; i < spans[v.index].next; i = spans[i+1].next {
			if !yield(Value{v.document, i}.Text(), Value{v.document, i + 1}) {
				return
			}
		}
	}
}

// Key returns the key before a value that is a member of an object.
func (v Value) Key() Value { return Value{v.document, v.index - 1} }

// Get returns an object's member. It reads all the keys before it.
func (v Value) Get(name string) Value {
	for key, member := range v.Members() {
		if key == name {
			return member
		}
	}
	return Value{}
}
