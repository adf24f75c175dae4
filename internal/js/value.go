package js

import (
	"unsafe"

	"go.starlark.net/starlark"
)

// A Value is Undefined, Null, or a Bool, Int, Float, *Exact, *String, *Symbol,
// *BigInt or *Object. Starlark's own values never reach a program.
type Value = starlark.Value

// ValueBytes is the size of a Value in a slice.
const ValueBytes = int(unsafe.Sizeof(Value(nil)))

type (
	undefined struct{}
	null      struct{}
)

// Bool is a boolean.
type Bool bool

func (b Bool) number() int {
	if b {
		return 1
	}
	return 0
}

// The values that have a name.
var (
	Undefined Value = undefined{}
	Null      Value = null{}
	True      Value = Bool(true)
	False     Value = Bool(false)
)

// IsUndefined reports whether v is undefined.
func IsUndefined(v Value) bool {
	_, ok := v.(undefined)
	return ok
}

// IsNullish reports whether v is undefined or null.
func IsNullish(v Value) bool {
	switch v.(type) {
	case undefined, null:
		return true
	}
	return false
}

// Truthy is ToBoolean.
func Truthy(v Value) bool { return bool(v.Truth()) }

// TypeOf returns what the typeof operator gives.
func TypeOf(v Value) string {
	switch v := v.(type) {
	case undefined:
		return "undefined"
	case Bool:
		return "boolean"
	case Int, Float, *Exact:
		return "number"
	case *String:
		return "string"
	case *Symbol:
		return "symbol"
	case *BigInt:
		return "bigint"
	case *Object:
		if v.class == ClassFunction {
			return "function"
		}
	}
	return "object"
}

// runOf returns the run of v, or nil for the primitives that need none.
func runOf(v Value) *Run {
	switch v := v.(type) {
	case *String:
		return v.run
	case *Object:
		return v.run
	case *Symbol:
		return v.run
	case *BigInt:
		return v.run
	case *Exact:
		return v.run
	}
	return nil
}
