package fdmath

import (
	"math"
	"sync"
)

// A wide is a number with twice the precision: the sum of its two parts.
type wide struct{ hi, lo float64 }

// widen adds a and a smaller b.
func widen(a, b float64) wide {
	sum := a + b
	return wide{sum, b - (sum - a)}
}

func (a wide) plus(b wide) wide {
	sum := a.hi + b.hi
	part := sum - a.hi
	return widen(sum, (a.hi-(sum-part))+(b.hi-part)+a.lo+b.lo)
}

func (a wide) times(b wide) wide {
	product := mul(a.hi, b.hi)
	return widen(product, math.FMA(a.hi, b.hi, -product)+mul(a.hi, b.lo)+mul(a.lo, b.hi))
}

func (a wide) inverse() wide {
	q := 1 / a.hi
	return widen(q, mul(q, math.FMA(-q, a.hi, 1)-mul(q, a.lo)))
}

func wideLn2() wide { return wide{math.Ln2, 2.319046813846299558e-17} }

// steps is how many parts a power of two is divided into.
const steps = 256

// expNearZero takes an x of at most ln 2 / 256.
func expNearZero(x wide) wide {
	tail := poly(x.hi, 1.0/6, 1.0/24, 1.0/120, 1.0/720, 1.0/5040)
	return wide{hi: 1}.plus(x.plus(x.times(x).times(widen(0.5, mul(x.hi, tail)))))
}

// powersOfTwo has 2^(i/steps).
var powersOfTwo = sync.OnceValue(func() *[steps]wide {
	var powers [steps]wide
	for i := range powers {
		powers[i] = expNearZero(wideLn2().times(wide{hi: float64(i) / steps / steps}))
		for n := 1; n < steps; n *= 2 {
			powers[i] = powers[i].times(powers[i])
		}
	}
	return &powers
})

// wideExp returns m and k, where e^x is m × 2^k.
func wideExp(x wide) (m wide, k int) {
	turns := math.RoundToEven(x.hi * (steps / math.Ln2))
	step := int(turns) & (steps - 1)
	m = expNearZero(x.plus(wideLn2().times(wide{hi: -turns / steps})))
	return m.times(powersOfTwo()[step]), (int(turns) - step) / steps
}

// nearestSteps has, by the first nine bits of a number from 1 to 2, the i for which
// 2^(i/steps) is nearest.
var nearestSteps = sync.OnceValue(func() *[512]int16 {
	var nearest [512]int16
	for i := range nearest {
		nearest[i] = int16(math.Round(Log2(1+(float64(i)+0.5)/512) * steps))
	}
	return &nearest
})

// wideLog divides x by the nearest 2^(n/steps), which leaves 1 + r for a short series.
func wideLog(x float64) wide {
	fraction, exponent := math.Frexp(x)
	i := int(nearestSteps()[math.Float64bits(fraction)>>43&511])
	if i > 0 {
		fraction /= 2
	}
	r := powersOfTwo()[-i&(steps-1)].times(wide{hi: fraction * 2})
	r = widen(r.hi-1, r.lo)
	tail := poly(r.hi, 1.0/3, -1.0/4, 1.0/5, -1.0/6, 1.0/7, -1.0/8, 1.0/9)
	series := r.plus(r.times(r).times(widen(-0.5, mul(r.hi, tail))))
	return wideLn2().times(wide{hi: float64(exponent-1) + float64(i)/steps}).plus(series)
}

// Pow is the operator ** and Math.pow. V8 leaves this one to the C library,
// whose result is the nearest number in all but about one case in a thousand.
// This one is the nearest.
func Pow(x, y float64) float64 {
	base, whole := math.Abs(x), y == math.Trunc(y)
	switch {
	case math.IsNaN(y) || base == 1 && math.IsInf(y, 0):
		return math.NaN()
	case y == 2:
		return x * x
	case !isPositiveFinite(base) || base == 1 || math.IsInf(y, 0) || y == 0.5 || x < 0 && !whole:
		return math.Pow(x, y)
	}
	result := positivePow(base, y, whole)
	if x < 0 && math.Mod(y, 2) != 0 {
		return -result
	}
	return result
}

func positivePow(x, y float64, whole bool) float64 {
	// Within these bounds no step of the squaring overflows or loses a low part.
	if fraction, exponent := math.Frexp(x); whole && math.Abs(y) <= 512 {
		result, square := wide{hi: 1}, wide{hi: fraction}
		for n := int(math.Abs(y)); n > 0; n, square = n>>1, square.times(square) {
			if n&1 != 0 {
				result = result.times(square)
			}
		}
		if y < 0 {
			result = result.inverse()
		}
		return scale(result.hi, exponent*int(y))
	}
	log := wideLog(x)
	if size := y * log.hi; math.Abs(size) > 800 {
		return Exp(size)
	}
	m, k := wideExp(log.times(wide{hi: y}))
	return scale(m.hi, k)
}
