package jsontext

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Canonical respells valid JSON as encoding/json would write it, with its keys sorted
// and its whole numbers in plain digits, but keeps every digit of a long number.
// Journals hold digests of what it returns.
func Canonical(text []byte) []byte {
	value, _ := Outline(text, math.MaxInt) // it is valid
	return value.AppendCanonical(nil)
}

// AppendCanonical is [Canonical] for a value that is parsed whole.
func (v Value) AppendCanonical(out []byte) []byte {
	out = slices.Grow(out, len(v.Bytes()))
	switch v.Kind() {
	case Object:
		return v.appendSortedMembers(out)
	case Array:
		out = append(out, '[')
		for element := range v.Elements() {
			out = element.AppendCanonical(separate(out))
		}
		return append(out, ']')
	case String:
		if strings.ContainsFunc(v.Raw(), mayBeRespelt) {
			return appendEncoded(out, v.GoText())
		}
	case Number:
		if strings.ContainsAny(v.Raw(), ".eE") {
			if number, err := strconv.ParseFloat(v.Raw(), 64); err == nil {
				return appendEncoded(out, number)
			}
		}
	}
	return append(out, v.Raw()...)
}

func mayBeRespelt(c rune) bool { return c > '~' || c == '\\' || c == '<' || c == '>' || c == '&' }

func (v Value) appendSortedMembers(out []byte) []byte {
	type member struct {
		key   string
		value Value
	}
	members := make([]member, 0, 16)
	for _, value := range v.Members() {
		members = append(members, member{value.Key().GoText(), value})
	}
	slices.SortStableFunc(members, func(a, b member) int { return strings.Compare(a.key, b.key) })
	out = append(out, '{')
	for i, m := range members {
		if isLastOfKey := i+1 == len(members) || members[i+1].key != m.key; isLastOfKey {
			out = append(m.value.Key().AppendCanonical(separate(out)), ':')
			out = m.value.AppendCanonical(out)
		}
	}
	return append(out, '}')
}

// separate adds a comma, unless an object or an array has just begun.
func separate(out []byte) []byte {
	if last := out[len(out)-1]; last == '{' || last == '[' {
		return out
	}
	return append(out, ',')
}

func appendEncoded[T string | float64](out []byte, value T) []byte {
	text, _ := json.Marshal(value) // a string or a finite number always encodes
	return append(out, text...)
}
