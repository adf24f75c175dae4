package js

import (
	"math/big"

	"go.starlark.net/syntax"

	"github.com/codemode/codemode/internal/fdmath"
)

// An Operator is an arithmetic or bitwise operator, named by the Starlark
// operator that a program is lowered to.
type Operator = syntax.Token

// The operators.
const (
	Add           = syntax.PLUS
	Subtract      = syntax.MINUS
	Multiply      = syntax.STAR
	Divide        = syntax.SLASH
	Remainder     = syntax.PERCENT
	And           = syntax.AMP
	Or            = syntax.PIPE
	Xor           = syntax.CIRCUMFLEX
	ShiftLeft     = syntax.LTLT
	ShiftRight    = syntax.GTGT
	ShiftUnsigned = syntax.SLASHSLASH
	// Power has no instruction in Starlark, so it is lowered to a call.
	Power = syntax.STARSTAR
)

// One is the right operand of ++ and --: it is 1 or 1n, as the left one needs,
// and never joins a string.
type One struct{ Opaque }

// bigOne is only ever an operand, so it needs no run.
var bigOne = BigInt{small: 1}

// Operate is [Arithmetic], with a short way for the usual kinds of operands.
func Operate(op Operator, x, y Value) Value {
	switch x := x.(type) {
	case Int:
		switch y := y.(type) {
		case Int:
			return intArithmetic(op, x.Int(), y.Int())
		case One:
			return intArithmetic(op, x.Int(), 1)
		case Float:
			return floatArithmetic(op, float64(x.Int()), float64(y))
		case Bool:
			return intArithmetic(op, x.Int(), y.number())
		}
	case Float:
		if y, ok := asOrdinary(y); ok {
			return floatArithmetic(op, float64(x), y)
		}
	case *String:
		if y, ok := y.(*String); ok && op == Add {
			return x.run.Concat(x, y)
		}
		if y, ok := y.(Int); ok && op == Add {
			x.run.Guesses.noteSum(x, y, 1)
			return x.run.concatInt(x, y.Int())
		}
	case *BigInt:
		switch y := y.(type) {
		case *BigInt:
			return x.run.BigInts().arithmetic(op, x, y)
		case One:
			return x.run.BigInts().arithmetic(op, x, &bigOne)
		}
	}
	return Arithmetic(op, x, y)
}

// Arithmetic applies a binary operator to any two values.
func Arithmetic(op Operator, x, y Value) Value {
	r := runOf(x)
	if _, ok := y.(One); ok {
		x, y = r.ToNumeric(x), Integer(1)
		if TypeOf(x) == "bigint" {
			y = r.BigInts().Of(1)
		}
	}
	if r == nil {
		r = runOf(y)
	}
	if op == Add {
		x, y = r.ToPrimitive(x, HintDefault), r.ToPrimitive(y, HintDefault)
		left, leftText := x.(*String)
		right, rightText := y.(*String)
		switch {
		case leftText == rightText:
		case leftText:
			r.Guesses.noteSum(left, y, 1)
		default:
			r.Guesses.noteSum(right, x, 0)
		}
		if leftText || rightText {
			return r.Concat(r.ToString(x), r.ToString(y))
		}
	}
	x, y = r.ToNumeric(x), r.ToNumeric(y)
	a, leftNumber := AsNumber(x)
	b, rightNumber := AsNumber(y)
	switch {
	case op == Subtract && leftNumber && rightNumber && a == b && CompareDigits(x, y) != 0 && r.IsSorting:
		return Integer(CompareDigits(x, y))
	case leftNumber && rightNumber:
		return floatArithmetic(op, a, b)
	case leftNumber || rightNumber:
		panic(r.TypeError("Cannot mix BigInt and other types, use explicit conversions"))
	}
	return r.BigInts().arithmetic(op, x.(*BigInt), y.(*BigInt))
}

func intArithmetic(op Operator, a, b int) Value {
	switch op {
	case Add:
		return Integer(a + b)
	case Subtract:
		return Integer(a - b)
	case Multiply:
		if product := a * b; product != 0 {
			return Integer(product)
		}
	case Remainder:
		if a >= 0 && b > 0 {
			return Integer(int(uint32(a) % uint32(b)))
		}
	case And:
		return Integer(a & b)
	case Or:
		return Integer(a | b)
	case Xor:
		return Integer(a ^ b)
	case ShiftLeft:
		return Integer(int(int32(a) << (b & 31)))
	case ShiftRight:
		return Integer(a >> (b & 31))
	case ShiftUnsigned:
		return Integer(int(uint32(a) >> (b & 31)))
	}
	return floatArithmetic(op, float64(a), float64(b))
}

func floatArithmetic(op Operator, a, b float64) Value {
	switch op {
	case Add:
		return Number(a + b)
	case Subtract:
		return Number(a - b)
	case Multiply:
		return Number(a * b)
	case Divide:
		return Number(a / b)
	case Remainder:
		if x, y := int(a), int(b); x > 0 && y > 0 && a < 1<<62 && b < 1<<62 && float64(x) == a && float64(y) == b {
			return Integer(x % y)
		}
		return Number(fdmath.Mod(a, b))
	case Power:
		if b == 2 {
			return Number(a * a)
		}
		return Number(fdmath.Pow(a, b))
	}
	return intArithmetic(op, int(Int32(a)), int(Int32(b)))
}

// unary applies +, - or ~.
func unary(op syntax.Token, v Value) Value {
	r := runOf(v)
	switch x, isExact := v.(*Exact); {
	case isExact && op == syntax.MINUS:
		return x.negated()
	case isExact && op == syntax.PLUS:
		return x
	case op == syntax.PLUS:
		return Number(r.ToNumber(v))
	}
	v = r.ToNumeric(v)
	f, isNumber := AsNumber(v)
	switch {
	case isNumber && op == syntax.MINUS:
		return Number(-f)
	case isNumber:
		return Integer(int(^Int32(f)))
	case op == syntax.MINUS:
		return r.BigInts().New(new(big.Int).Neg(v.(*BigInt).Big()))
	}
	return r.BigInts().New(new(big.Int).Not(v.(*BigInt).Big()))
}
