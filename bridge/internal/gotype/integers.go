package gotype

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/codemode/codemode/bridge/internal/jsontext"
)

// maxSafeInteger is the last that no other integer is rounded to in a double.
const maxSafeInteger = 1<<53 - 1

// An Integer is a number in an input that Go will hold exactly.
type Integer struct {
	jsontext.Value
	// Path is where it is, as in ids[2].
	Path string
	// keepsSpelling says that it goes into a json.Number, or to a type that does its
	// own decoding. Those may hold a fraction too.
	keepsSpelling bool
}

// IsUnsafe reports whether a JavaScript number of this value may be another, rounded.
func (i Integer) IsUnsafe() bool {
	value, _ := strconv.ParseFloat(i.Raw(), 64) // too large a one is infinite
	return math.Abs(value) > maxSafeInteger && (!i.keepsSpelling || i.isPlain())
}

func (i Integer) isPlain() bool { return !strings.ContainsAny(i.Raw(), ".eE") }

// OddIntegers returns, in order, the integers of an input for a t that are
// unsafe, or are not spelt in plain digits.
func OddIntegers(t reflect.Type, input jsontext.Value) (found []Integer) {
	var walk func(t reflect.Type, value jsontext.Value, path func() string)
	walk = func(t reflect.Type, value jsontext.Value, path func() string) {
		for t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		isInteger := isSigned(t) || isUnsigned(t) || t == bigIntType
		switch kind := t.Kind(); {
		case isInteger, t == numberType, value.Kind() == jsontext.Number && decodesItself(t):
			i := Integer{Value: value, keepsSpelling: !isInteger}
			if value.Kind() == jsontext.Number && (i.IsUnsafe() || !i.isPlain() && !i.keepsSpelling) {
				i.Path = strings.TrimPrefix(path(), ".")
				found = append(found, i)
			}
		case value.Kind() == jsontext.Array && (kind == reflect.Slice || kind == reflect.Array || decodesItself(t)):
			for index, element := range slices.Collect(value.Elements()) {
				walk(elementType(t), element, func() string { return fmt.Sprintf("%s[%d]", path(), index) })
			}
		case value.Kind() == jsontext.Object:
			for key, member := range value.Members() {
				if inner := memberType(t, key); inner != nil {
					walk(inner, member, func() string { return path() + "." + key })
				}
			}
		}
	}
	walk(t, input, func() string { return "" })
	return found
}

// rawType stands for the parts of a value that no Go type describes.
var rawType = reflect.TypeFor[json.RawMessage]()

// decodesItself reports whether a t is given the digits of its numbers, and may keep them all.
func decodesItself(t reflect.Type) bool {
	return t.Kind() != reflect.Float32 && t.Kind() != reflect.Float64 && reflect.PointerTo(t).Implements(forInput.json)
}

func elementType(t reflect.Type) reflect.Type {
	if t == rawType || t.Kind() != reflect.Slice && t.Kind() != reflect.Array {
		return rawType
	}
	return t.Elem()
}

// memberType is nil for a member that a t does not take.
func memberType(t reflect.Type, key string) reflect.Type {
	if t.Kind() == reflect.Map {
		return t.Elem()
	}
	if t.Kind() == reflect.Struct {
		for _, f := range fieldsOf(t) {
			if f.key == key {
				return f.Type
			}
		}
	}
	if decodesItself(t) {
		return rawType
	}
	return nil
}

// InPlainDigits returns the input with each of its integers in plain digits: to
// a schema 3.0 and 1e3 are integers, but not to encoding/json.
func InPlainDigits(input []byte, integers []Integer) []byte {
	var plain []byte
	copied := 0
	for _, i := range integers {
		plain = append(append(plain, input[copied:i.Offset()]...), i.digits()...)
		copied = i.Offset() + len(i.Raw())
	}
	return append(plain, input[copied:]...)
}

// digits leaves alone what is no integer, and what would take long to read exactly.
func (i Integer) digits() string {
	const maxBytes = 100
	raw := i.Raw()
	if _, exponent, _ := strings.Cut(strings.ToLower(raw), "e"); len(raw) > maxBytes || len(exponent) > len("+99") {
		return raw
	}
	if exact, ok := new(big.Rat).SetString(raw); ok && exact.IsInt() {
		return exact.Num().String()
	}
	return raw
}
