package numtext

import (
	"math"
	"slices"
	"strconv"
)

const alphabet = "0123456789abcdefghijklmnopqrstuvwxyz"

// Radix is f.toString(radix), for a radix of 2 to 36. The standard leaves the
// digits open; these are V8's, which stop at the precision of f.
func Radix(f float64, radix int) string {
	if radix == 10 || !finite(f) {
		return Format(f)
	}
	if n := int64(f); float64(n) == f && math.Abs(f) < 1<<53 {
		return strconv.FormatInt(n, radix)
	}
	whole := math.Floor(math.Abs(f))
	fraction, carry := fractionDigits(math.Abs(f), radix)
	if carry {
		whole++
	}
	base := float64(radix)
	var text []byte
	for ; whole/base >= 1<<53; whole /= base {
		text = append(text, '0')
	}
	for more := true; more; more = whole > 0 {
		digit := math.Mod(whole, base)
		text = append(text, alphabet[int(digit)])
		whole = (whole - digit) / base
	}
	slices.Reverse(text)
	if len(fraction) > 0 {
		text = append(text, '.')
	}
	for _, digit := range fraction {
		text = append(text, alphabet[digit])
	}
	return signed(f, text)
}

// fractionDigits returns the digits after the point, and whether rounding the
// last of them carries into the whole part.
func fractionDigits(f float64, radix int) (digits []byte, carry bool) {
	rest := f - math.Floor(f)
	doubt := max((math.Nextafter(f, math.Inf(1))-f)/2, math.SmallestNonzeroFloat64)
	for rest >= doubt {
		rest, doubt = float64(rest*float64(radix)), float64(doubt*float64(radix))
		digit := byte(rest)
		digits = append(digits, digit)
		rest -= float64(digit)
		if (rest > 0.5 || rest == 0.5 && digit&1 == 1) && rest+doubt > 1 {
			for i := len(digits) - 1; i >= 0; i-- {
				digits[i]++
				if int(digits[i]) < radix {
					return digits[:i+1], false
				}
			}
			return nil, true
		}
	}
	return digits, false
}
