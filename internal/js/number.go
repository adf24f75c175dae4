package js

import (
	"math"

	"go.starlark.net/starlark"
)

// Int is a number that is an int32, other than -0. It is one pointer wide, so
// it becomes a Value without an allocation.
type Int struct{ small starlark.Int }

// Float is any number that is not an Int. Make numbers with [Number], so that
// each has one form.
type Float float64

// MaxSafeInteger is the greatest length of an array-like object.
const MaxSafeInteger = 1<<53 - 1

// NaN is the number that is none.
var NaN Value = Float(math.NaN())

// Int returns the number.
func (i Int) Int() int {
	n, _ := i.small.Int64()
	return int(n)
}

// Integer returns the number n.
func Integer(n int) Value {
	if n != int(int32(n)) {
		return Float(n)
	}
	return Int{starlark.MakeInt64(int64(n))}
}

// Number returns the number f.
func Number(f float64) Value {
	if n := int32(f); float64(n) == f && (n != 0 || !math.Signbit(f)) {
		return Int{starlark.MakeInt64(int64(n))}
	}
	return Float(f)
}

// AsNumber returns v if it is a number.
func AsNumber(v Value) (float64, bool) {
	switch v := v.(type) {
	case Int:
		return float64(v.Int()), true
	case Float:
		return float64(v), true
	}
	return 0, false
}

// Int32 wraps f to 32 bits, as the bitwise operators do.
func Int32(f float64) int32 {
	if math.Abs(f) < 1<<63 {
		return int32(int64(f))
	}
	if math.IsNaN(f) || math.Abs(f) >= 1<<84 { // no bit is set among the low 32
		return 0
	}
	return int32(int64(math.Mod(f, 1<<32)))
}
