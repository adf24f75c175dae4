package fdmath

import "math"

// halfPiLow is what π/2 loses by being rounded.
const halfPiLow = 6.12323399573676603587e-17

// arcRatio returns (asin(√t) - √t) / √t.
func arcRatio(t float64) float64 {
	return t * poly(t, 1.66666666666666657415e-01, -3.25565818622400915405e-01, 2.01212532134862925881e-01,
		-4.00555345006794114027e-02, 7.91534994289814532176e-04, 3.47933107596021167570e-05) /
		poly(t, 1, -2.40339491173441421878e+00, 2.02094576023350569471e+00, -6.88283971605453293030e-01, 7.70381505559019352791e-02)
}

// Asin is Math.asin.
func Asin(x float64) float64 {
	if high(x) < 0x3FE00000 {
		return x + mul(x, arcRatio(x*x))
	}
	t := (1 - math.Abs(x)) / 2
	s, r := math.Sqrt(t), arcRatio(t)
	if high(x) >= 0x3FEF3333 {
		return math.Copysign(math.Pi/2-(2*(s+mul(s, r))-halfPiLow), x)
	}
	w := shorten(s)
	p := mul(2*s, r) - (halfPiLow - 2*((t-mul(w, w))/(s+w)))
	return math.Copysign(math.Pi/4-(p-(math.Pi/4-2*w)), x)
}

// Acos is Math.acos.
func Acos(x float64) float64 {
	t := (1 - math.Abs(x)) / 2
	switch s := math.Sqrt(t); {
	case x == 1:
		return 0
	case high(x) < 0x3FE00000:
		return math.Pi/2 - (x - (halfPiLow - mul(x, arcRatio(x*x))))
	case x < 0:
		return math.Pi - 2*(s+(mul(arcRatio(t), s)-halfPiLow))
	default:
		w := shorten(s)
		return 2 * (w + (mul(arcRatio(t), s) + (t-mul(w, w))/(s+w)))
	}
}

// Atan is Math.atan.
func Atan(x float64) float64 {
	// The result is hi + lo + atan(t), for a small t.
	var hi, lo, t float64
	switch a := math.Abs(x); {
	case a < 7.0/16:
		t = a
	case a < 11.0/16:
		hi, lo, t = 4.63647609000806093515e-01, 2.26987774529616870924e-17, (2*a-1)/(2+a)
	case a < 19.0/16:
		hi, lo, t = math.Pi/4, halfPiLow/2, (a-1)/(a+1)
	case a < 39.0/16:
		hi, lo, t = 9.82793723247329054082e-01, 1.39033110312309984516e-17, (a-1.5)/(1+mul(1.5, a))
	default:
		hi, lo, t = math.Pi/2, halfPiLow, -1/a
	}
	z := t * t
	w := z * z
	series := mul(z, poly(w, 3.33333333333329318027e-01, 1.42857142725034663711e-01, 9.09088713343650656196e-02,
		6.66107313738753120669e-02, 4.97687799461593236017e-02, 1.62858201153657823623e-02)) +
		mul(w, poly(w, -1.99999999998764832476e-01, -1.11111104054623557880e-01, -7.69187620504482999495e-02,
			-5.83357013379057348645e-02, -3.65315727442169155270e-02))
	return math.Copysign(hi-((mul(t, series)-lo)-t), x)
}

// Atan2 is Math.atan2.
func Atan2(y, x float64) float64 {
	if !isPositiveFinite(math.Abs(x)) || !isPositiveFinite(math.Abs(y)) {
		return math.Atan2(y, x)
	}
	angle := Atan(math.Abs(y / x))
	if x < 0 && (high(y)-high(x))>>20 <= 60 {
		angle = math.Pi - (angle - 2*halfPiLow)
	}
	return math.Copysign(angle, y)
}
