package fdmath

import (
	"math"
	"math/bits"
)

// Mod is the operator %. Go's own takes a step for each bit by which x exceeds
// y, up to tens of microseconds; this takes one for each 63.
func Mod(x, y float64) float64 {
	if !isPositiveFinite(math.Abs(x)) || !isPositiveFinite(math.Abs(y)) || math.Abs(x) < math.Abs(y) {
		return math.Mod(x, y)
	}
	rest, from := wholeMantissa(x)
	divisor, to := wholeMantissa(y)
	for rest %= divisor; from > to; {
		shift := min(from-to, 63)
		rest, from = bits.Rem64(rest>>(64-shift), rest<<shift, divisor), from-shift
	}
	return math.Copysign(math.Ldexp(float64(rest), to), x)
}

// wholeMantissa returns m and k, where |x| is m × 2^k.
func wholeMantissa(x float64) (m uint64, k int) {
	fraction, exponent := math.Frexp(math.Abs(x))
	return uint64(fraction * (1 << 53)), exponent - 53
}
