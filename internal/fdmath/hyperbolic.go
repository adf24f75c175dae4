package fdmath

import "math"

// halfExp returns e^x / 2 for a large x, also where e^x itself overflows.
func halfExp(x float64) float64 {
	if x <= 709.7822265625 {
		return 0.5 * Exp(x)
	}
	root := Exp(0.5 * x)
	return 0.5 * root * root
}

// Sinh is Math.sinh.
func Sinh(x float64) float64 {
	a, half := math.Abs(x), math.Copysign(0.5, x)
	switch t := math.Expm1(a); {
	case a < 0x1p-28:
		return x
	case a < 1:
		return half * (2*t - t*t/(t+1))
	case a < 22:
		return half * (t + t/(t+1))
	}
	return math.Copysign(halfExp(a), x)
}

// Cosh is Math.cosh.
func Cosh(x float64) float64 {
	switch x = math.Abs(x); {
	case high(x) < 0x3FD62E43:
		t := math.Expm1(x)
		return 1 + t*t/(2*(1+t))
	case x < 22:
		t := Exp(x)
		return 0.5*t + 0.5/t
	}
	return halfExp(x)
}

// Tanh is Math.tanh.
func Tanh(x float64) float64 {
	switch a := math.Abs(x); {
	case a >= 22:
		return math.Copysign(1, x)
	case a >= 1:
		return math.Copysign(1-2/(math.Expm1(2*a)+2), x)
	case a >= 0x1p-28:
		t := math.Expm1(-2 * a)
		return math.Copysign(t/(t+2), x)
	}
	return x
}

// Asinh is Math.asinh.
func Asinh(x float64) float64 {
	switch a := math.Abs(x); {
	case high(a) > 0x41B00000:
		return math.Copysign(Log(a)+math.Ln2, x)
	case high(a) > 0x40000000:
		return math.Copysign(Log(2*a+1/(math.Sqrt(mul(a, a)+1)+a)), x)
	case a >= 0x1p-28:
		return math.Copysign(math.Log1p(a+a*a/(1+math.Sqrt(1+mul(a, a)))), x)
	}
	return x
}

// Acosh is Math.acosh.
func Acosh(x float64) float64 {
	switch {
	case x < 1:
		return math.NaN()
	case x >= 0x1p28:
		return Log(x) + math.Ln2
	case high(x) > 0x40000000:
		return Log(2*x - 1/(x+math.Sqrt(mul(x, x)-1)))
	}
	t := x - 1
	return math.Log1p(t + math.Sqrt(2*t+mul(t, t)))
}
