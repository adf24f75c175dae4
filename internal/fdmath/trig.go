package fdmath

import (
	"math"
	"math/big"
	"sync"
)

// LargeAngle is about where Sin, Cos and Tan begin to take microseconds.
const LargeAngle = 0x1p19 * math.Pi / 2

// reduceAngle returns n and hi+lo, where x is n×π/2 + hi + lo.
func reduceAngle(x float64) (n int, hi, lo float64) {
	switch {
	case high(x) <= 0x3FE921FB:
		return 0, x, 0
	case !isPositiveFinite(math.Abs(x)):
		return 0, math.NaN(), 0
	case x < 0:
		n, hi, lo = reduceAngle(-x)
		return -n, -hi, -lo
	case high(x) > 0x413921FB:
		return reduceLargeAngle(x)
	}
	// Each part of π/2 has 33 bits, and is followed by all that is left.
	parts := [...][2]float64{
		{1.57079632673412561417e+00, 6.07710050650619224932e-11},
		{6.07710050630396597660e-11, 2.02226624879595063154e-21},
		{2.02226624871116645580e-21, 8.47842766036889956997e-32},
	}
	turns := math.Trunc(mul(x, 2/math.Pi) + 0.5)
	r, w := x-mul(turns, parts[0][0]), mul(turns, parts[0][1])
	for i, cancelled := range [...]int{16, 49} {
		if high(x)>>20-high(r-w)>>20 <= cancelled || turns == 1 && (high(x) != 0x3FF921FB || i > 0) {
			break
		}
		before, step := r, mul(turns, parts[i+1][0])
		r -= step
		w = mul(turns, parts[i+1][1]) - ((before - r) - step)
	}
	return int(turns), r - w, r - (r - w) - w
}

// fixedBits is the precision of halfPi: the largest number, and 250 bits more.
const fixedBits = 1280

var halfPi struct {
	sync.Once
	fixed big.Int
}

func reduceLargeAngle(x float64) (n int, hi, lo float64) {
	halfPi.Do(func() {
		// π/2 is the sum of k! / (2k+1)!!.
		term := new(big.Int).Lsh(big.NewInt(1), fixedBits)
		for k := int64(1); term.Sign() > 0; k++ {
			halfPi.fixed.Add(&halfPi.fixed, term)
			term.Quo(term.Mul(term, big.NewInt(k)), big.NewInt(2*k+1))
		}
	})
	fixed, _ := new(big.Float).SetMantExp(big.NewFloat(x), fixedBits).Int(nil)
	quarter := new(big.Int).Rsh(&halfPi.fixed, 1)
	turns, rest := fixed.QuoRem(fixed.Add(fixed, quarter), &halfPi.fixed, new(big.Int))
	exact := new(big.Float).SetInt(rest.Sub(rest, quarter))
	hi, _ = exact.SetMantExp(exact, -fixedBits).Float64()
	lo, _ = exact.Sub(exact, big.NewFloat(hi)).Float64()
	return int(turns.Bit(0) + 2*turns.Bit(1)), hi, lo
}

// sine returns sin(n×π/2 + x + y).
func sine(n int, x, y float64, reduced bool) float64 {
	var result float64
	if n&1 == 0 {
		result = sinNearZero(x, y, reduced)
	} else {
		result = cosNearZero(x, y)
	}
	if n&2 != 0 {
		return -result
	}
	return result
}

// Sin is Math.sin.
func Sin(x float64) float64 {
	n, hi, lo := reduceAngle(x)
	return sine(n, hi, lo, hi != x)
}

// Cos is Math.cos.
func Cos(x float64) float64 {
	n, hi, lo := reduceAngle(x)
	return sine(n+1, hi, lo, hi != x)
}

func sinNearZero(x, y float64, reduced bool) float64 {
	const first = -1.66666666666666324348e-01
	if high(x) < 0x3E400000 {
		return x
	}
	z := x * x
	v := z * x
	r := poly(z, 8.33333333332248946124e-03, -1.98412698298579493134e-04, 2.75573137070700676789e-06,
		-2.50507602534068634195e-08, 1.58969099521155010221e-10)
	if !reduced {
		return x + mul(v, first+mul(z, r))
	}
	return x - ((mul(z, 0.5*y-mul(v, r)) - y) - mul(v, first))
}

func cosNearZero(x, y float64) float64 {
	z := x * x
	r := z * poly(z, 4.16666666666666019037e-02, -1.38888888888741095749e-03, 2.48015872894767294178e-05,
		-2.75573143513906633035e-07, 2.08757232129817482790e-09, -1.13596475577881948265e-11)
	var shift float64 // taken off both 1 and z/2, so that their difference is exact
	if high(x) > 0x3FE90000 {
		shift = 0.28125
	} else if high(x) >= 0x3FD33333 {
		shift = shorten(math.Abs(x) / 4)
	}
	return (1 - shift) - ((0.5*z - shift) - (mul(z, r) - mul(x, y)))
}

// Tan is Math.tan.
func Tan(angle float64) float64 {
	n, x, y := reduceAngle(angle)
	if n&1 == 0 && high(x) < 0x3E300000 {
		return x
	}
	sign, steep := math.Copysign(1, x), high(x) >= 0x3FE59428
	if steep {
		x, y = (math.Pi/4-sign*x)+(3.06161699786838301793e-17-sign*y), 0
	}
	z := x * x
	s := z * x
	r := poly(z*z, 1.33333333333201242699e-01, 2.18694882948595424599e-02, 3.59207910759131235356e-03,
		5.88041240820264096874e-04, 7.81794442939557092300e-05, -1.85586374855275456654e-05)
	v := mul(z, poly(z*z, 5.39682539762260521377e-02, 8.86323982359930005737e-03, 1.45620945432529025516e-03,
		2.46463134818469906812e-04, 7.14072491382608190305e-05, 2.59073051863633712884e-05))
	r = y + mul(z, mul(s, r+v)+y) + mul(3.33333333333334091986e-01, s)
	w := x + r
	switch {
	case steep:
		v = float64(1 - 2*(n&1))
		return sign * (v - 2*(x-(w*w/(w+v)-r)))
	case n&1 == 0:
		return w
	}
	// The result is -1 / (x+r), without the error of rounding that sum.
	a := -1 / w
	t := shorten(a)
	return t + mul(a, 1+mul(t, shorten(w))+mul(t, r-(shorten(w)-x)))
}
