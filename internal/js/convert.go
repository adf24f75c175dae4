package js

import (
	"math"
	"strconv"

	"github.com/codemode/codemode/internal/numtext"
)

// A Hint is the type that a conversion to a primitive prefers.
type Hint string

// The hints.
const (
	HintDefault Hint = "default"
	HintNumber  Hint = "number"
	HintString  Hint = "string"
)

// Timed is the state of a date. Programs subtract and compare many.
type Timed interface {
	// PlainTime returns the time, and whether all the methods of o are the library's.
	PlainTime(o *Object) (float64, bool)
}

// ToPrimitive returns v if it is a primitive, and otherwise asks it for one.
func (r *Run) ToPrimitive(v Value, hint Hint) Value {
	o, ok := v.(*Object)
	if !ok {
		return v
	}
	if date, ok := o.internal.(Timed); ok && hint == HintNumber {
		if time, isPlain := date.PlainTime(o); isPlain {
			return Number(time)
		}
	}
	convert := r.GetMethod(o, SymToPrimitive)
	if convert == nil {
		return o.OrdinaryToPrimitive(hint)
	}
	result := r.Call(convert, o, r.Shared(string(hint)))
	if _, isObject := result.(*Object); isObject {
		panic(r.TypeError("Cannot convert object to primitive value"))
	}
	return result
}

// OrdinaryToPrimitive tries valueOf and toString.
func (o *Object) OrdinaryToPrimitive(hint Hint) Value {
	r := o.run
	order := [2]Key{"valueOf", "toString"}
	if hint == HintString {
		order = [2]Key{"toString", "valueOf"}
	}
	for _, name := range order {
		if method := r.Get(o, name); IsCallable(method) {
			result := r.Call(method, o)
			if _, isObject := result.(*Object); !isObject {
				return result
			}
		}
	}
	panic(r.TypeError("Cannot convert object to primitive value"))
}

// ToNumber converts v to a number. Like the operators, it needs no run for a
// value that has none.
func (r *Run) ToNumber(v Value) float64 {
	switch v := v.(type) {
	case Int:
		return float64(v.Int())
	case Float:
		return float64(v)
	case *Exact:
		return v.nearest
	case *String:
		return r.Numerals().Read(r.Numerals().whole(v.Text()), numtext.Parse)
	case Bool:
		return float64(v.number())
	case null:
		return 0
	case *Object:
		return r.ToNumber(r.ToPrimitive(v, HintNumber))
	case *Symbol:
		panic(r.TypeError("Cannot convert a Symbol value to a number"))
	case *BigInt:
		panic(r.TypeError("Cannot convert a BigInt value to a number"))
	}
	return math.NaN()
}

// ToNumeric converts v to a number or a BigInt.
func (r *Run) ToNumeric(v Value) Value {
	switch v := r.ToPrimitive(v, HintNumber); v.(type) {
	case Int, Float, *Exact, *BigInt:
		return v
	default:
		return Number(r.ToNumber(v))
	}
}

// ToInteger is ToIntegerOrInfinity, clamped to ±2⁵⁴: past every index, and
// safe to add.
func (r *Run) ToInteger(v Value) int {
	if i, ok := v.(Int); ok {
		return i.Int()
	}
	f := r.ToNumber(v)
	if math.IsNaN(f) {
		return 0
	}
	return int(max(min(f, 1<<54), -(1 << 54)))
}

// ToLength converts v to the length of an array-like object.
func (r *Run) ToLength(v Value) int { return min(max(r.ToInteger(v), 0), MaxSafeInteger) }

// ToInt32 converts v as the bitwise operators do.
func (r *Run) ToInt32(v Value) int32 {
	if i, ok := v.(Int); ok {
		return int32(i.Int())
	}
	return Int32(r.ToNumber(v))
}

// RelativeIndex converts an argument of slice and its kin: it counts from the
// end if negative, stays within 0 and length, and is absent if undefined.
func (r *Run) RelativeIndex(v Value, length, absent int) int {
	if IsUndefined(v) {
		return absent
	}
	i := r.ToInteger(v)
	if i < 0 {
		return max(length+i, 0)
	}
	return min(i, length)
}

// ToString converts v to a string.
func (r *Run) ToString(v Value) *String {
	switch v := v.(type) {
	case *String:
		return v
	case *Object:
		return r.ToString(r.ToPrimitive(v, HintString))
	case *Symbol:
		panic(r.TypeError("Cannot convert a Symbol value to a string"))
	case *BigInt:
		return v.Text(10)
	case *Exact:
		r.Work(2)
		return r.newString(v.text, len(v.text))
	case Float:
		r.Work(6)
	}
	text := primitiveText(v)
	r.Alloc(len(text))
	r.Work(2)
	return r.newString(text, len(text))
}

// primitiveText converts a value that has no run.
func primitiveText(v Value) string {
	switch v := v.(type) {
	case Int:
		return strconv.Itoa(v.Int())
	case Float:
		return numtext.Format(float64(v))
	case Bool:
		return strconv.FormatBool(bool(v))
	case null:
		return "null"
	}
	return "undefined"
}

// AddValue appends v, converted to a string.
func (b *Builder) AddValue(v Value) {
	switch v := v.(type) {
	case Int:
		b.Grow(11)
		b.run.Work(1)
		b.text = strconv.AppendInt(b.text, int64(v.Int()), 10)
	case Float:
		b.Grow(25)
		b.run.Work(6)
		b.text = numtext.Append(b.text, float64(v))
	default:
		b.Add(b.run.ToString(v).Text())
	}
}
