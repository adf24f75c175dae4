package jsontext

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"math"
	"unsafe"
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
	text  []byte
	spans []span
}

type span struct {
	from, to int32 // in the text
	next     int32 // the span after all those within this one
}

// Parse returns the value that a copy of text is.
func Parse(text []byte) (Value, error) {
	value, err := parse(scanner{text: bytes.Clone(text), levels: math.MaxInt, deepest: maxDepth})
	if errors.Is(err, errDepth) {
		return Value{}, fmt.Errorf("it is nested more than %d deep", maxDepth)
	}
	return value, err
}

// Outline is Parse for a text that is mostly passed on whole. It checks all of the
// text, but an object or array in the last of the given levels shows no members.
// It takes the text over, which must not change.
func Outline(text []byte, levels int) (Value, error) {
	return parse(scanner{text: text, levels: levels, deepest: maxValidDepth})
}

// Sample is [Outline] for a reader that needs only the first few values of each object or array.
func Sample(text string, levels, width int) (Value, error) {
	return parse(scanner{text: unsafe.Slice(unsafe.StringData(text), len(text)), levels: levels, width: width, deepest: maxValidDepth})
}

// Find returns the value that the keys lead to, with its members or elements. It is
// Missing if the text is not JSON. The text must not change.
func Find(text []byte, keys ...string) Value {
	value, _ := Outline(text, len(keys)+2)
	for _, key := range keys {
		value = value.Get(key)
	}
	return value
}

func parse(s scanner) (Value, error) {
	if len(s.text) > math.MaxInt32 {
		return Value{}, errors.New("it has more than 2 GiB")
	}
	s.spans = make([]span, 0, min(len(s.text)/8+1, 64))
	if err := s.scan(); err != nil {
		return Value{}, err
	}
	return Value{document: &document{s.text, s.spans}}, nil
}

// Bytes returns the value as it is written. They are the text's own, and must not change.
func (v Value) Bytes() []byte {
	if v.document == nil {
		return nil
	}
	s := v.document.spans[v.index]
	return v.document.text[s.from:s.to:s.to]
}

// Raw returns the value as it is written.
func (v Value) Raw() string { return asString(v.Bytes()) }

// asString is for bytes that never change.
func asString(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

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

// IsSet reports whether the value is neither Missing nor Null.
func (v Value) IsSet() bool { return v.Kind() > Null }

// IsTrue reports whether the value is true.
func (v Value) IsTrue() bool { return v.Raw() == "true" }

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

// Values yields the elements of an array, or the values of an object.
func (v Value) Values() iter.Seq[Value] {
	if v.Kind() == Array {
		return v.Elements()
	}
	return func(yield func(Value) bool) {
		v.Members()(func(_ string, member Value) bool { return yield(member) })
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

// Get returns an object's member. It reads all the keys, since of two that are the
// same the last counts, as in JSON.parse.
func (v Value) Get(name string) (found Value) {
	for key, member := range v.Members() {
		if key == name {
			found = member
		}
	}
	return found
}
