// Package fdmath computes the functions of Math to the same last bit as V8,
// which Go's math does not. It follows the methods of fdlibm (Sun Microsystems,
// freely usable) and has its coefficients; the order of the operations is part
// of the result, so none may be rearranged. It imports nothing of the project.
package fdmath

import "math"

// mul rounds a product by itself. On some processors Go would fuse it with a sum.
func mul(a, b float64) float64 { return float64(a * b) }

// poly returns c[0] + x*(c[1] + x*(…)).
func poly(x float64, c ...float64) float64 {
	sum := c[len(c)-1]
	for i := len(c) - 2; i >= 0; i-- {
		sum = c[i] + mul(x, sum)
	}
	return sum
}

// high returns the upper half of the bits of |x|, by which the ranges are divided.
func high(x float64) int { return int(math.Float64bits(x) >> 32 & 0x7FFFFFFF) }

// shorten returns x without the lower half of its bits.
func shorten(x float64) float64 { return math.Float64frombits(math.Float64bits(x) &^ math.MaxUint32) }

// scale is math.Ldexp, which is slow.
func scale(x float64, exponent int) float64 {
	if exponent < -1022 || exponent > 1023 {
		return math.Ldexp(x, exponent)
	}
	return x * math.Float64frombits(uint64(exponent+1023)<<52)
}

func isPositiveFinite(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

const (
	ln2High = 6.93147180369123816490e-01
	ln2Low  = 1.90821492927058770002e-10
)

// Exp is Math.exp.
func Exp(x float64) float64 {
	var k float64
	switch {
	case x == 1:
		return math.E
	case x > 7.09782712893383973096e+02:
		return math.Inf(1)
	case x < -7.45133219101941108420e+02:
		return 0
	case high(x) < 0x3E300000 || math.IsNaN(x):
		return 1 + x
	case high(x) >= 0x3FF0A2B2:
		k = math.Trunc(mul(math.Log2E, x) + math.Copysign(0.5, x))
	case high(x) > 0x3FD62E42:
		k = math.Copysign(1, x)
	}
	hi, lo := x-mul(k, ln2High), mul(k, ln2Low)
	x = hi - lo
	c := x - mul(x*x, poly(x*x, 1.66666666666666019037e-01, -2.77777777770155933842e-03,
		6.61375632143793436117e-05, -1.65339022054652515390e-06, 4.13813679705723846039e-08))
	return scale(1-((lo-x*c/(2-c))-hi), int(k))
}

// reduceLog returns k and f, where x is 2^k × (1+f) and 1+f is near 1, and the
// upper bits of the fraction of x.
func reduceLog(x float64) (k, f float64, fraction int) {
	m, exponent := math.Frexp(x)
	if fraction = high(m) & 0xFFFFF; fraction+0x95F64 < 0x100000 {
		m, exponent = 2*m, exponent-1
	}
	return float64(exponent), m - 1, fraction
}

// logSeries returns s and r, where log(1+f) is 2s + s×r.
func logSeries(f float64) (s, r float64) {
	s = f / (2 + f)
	z := s * s
	w := z * z
	return s, mul(z, poly(w, 6.666666666666735130e-01, 2.857142874366239149e-01, 1.818357216161805012e-01, 1.479819860511658591e-01)) +
		mul(w, poly(w, 3.999999999940941908e-01, 2.222219843214978396e-01, 1.531383769920937332e-01))
}

// Log is Math.log.
func Log(x float64) float64 {
	if !isPositiveFinite(x) {
		return math.Log(x)
	}
	k, f, fraction := reduceLog(x)
	s, r := logSeries(f)
	var rest float64
	switch half := mul(0.5*f, f); {
	case (fraction+2)&0xFFFFF < 3:
		rest = mul(f*f, 0.5-mul(1.0/3, f)) - mul(k, ln2Low)
	case 0x6147A <= fraction && fraction <= 0x6B851:
		rest = half - (mul(s, half+r) + mul(k, ln2Low))
	default:
		rest = mul(s, f-r) - mul(k, ln2Low)
	}
	return mul(k, ln2High) - (rest - f)
}

// Log2 is Math.log2.
func Log2(x float64) float64 {
	const inverseHigh, inverseLow = 1.44269504072144627571e+00, 1.67517131648865118353e-10
	if !isPositiveFinite(x) {
		return math.Log(x)
	}
	k, f, _ := reduceLog(x)
	s, r := logSeries(f)
	half := mul(0.5*f, f)
	hi := shorten(f - half)
	lo := (f - hi) - half + mul(s, half+r)
	main := mul(hi, inverseHigh)
	sum := k + main
	return mul(lo+hi, inverseLow) + mul(lo, inverseHigh) + ((k - sum) + main) + sum
}

// Log10 is Math.log10.
func Log10(x float64) float64 {
	if !isPositiveFinite(x) {
		return math.Log(x)
	}
	m, exponent := math.Frexp(x)
	if exponent > 0 {
		m, exponent = 2*m, exponent-1
	}
	k := float64(exponent)
	return mul(k, 3.69423907715893078616e-13) + mul(math.Log10E, Log(m)) + mul(k, 3.01029995663611771306e-01)
}

// Cbrt is Math.cbrt.
func Cbrt(x float64) float64 {
	if !isPositiveFinite(math.Abs(x)) {
		return x
	}
	guess := high(x)/3 + 715094163
	if high(x) < 0x00100000 {
		guess = high(x*0x1p54)/3 + 696219795
	}
	t := math.Copysign(math.Float64frombits(uint64(guess)<<32), x)
	r := t * t * (t / x)
	t *= poly(r, 1.87595182427177009643, -1.88497979543377169875, 1.621429720105354466140) +
		mul(r*r*r, poly(r, -0.758397934778766047437, 0.145996192886612446982))
	t = math.Float64frombits((math.Float64bits(t) + 1<<31) &^ (1<<30 - 1))
	r = x / (t * t)
	return t + mul(t, (r-t)/(t+t+r))
}
