package numtext

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// IsSpace reports whether r is white space or a line terminator.
func IsSpace(r rune) bool {
	if r < 0x80 {
		return r == ' ' || '\t' <= r && r <= '\r'
	}
	switch r {
	case 0xA0, 0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000, 0xFEFF:
		return true
	}
	return 0x2000 <= r && r <= 0x200A
}

// Parse is Number(text).
func Parse(text string) float64 {
	text = strings.TrimFunc(text, IsSpace)
	if text == "" {
		return 0
	}
	if radix := PrefixRadix(text); radix != 0 {
		if digits := text[2:]; digits != "" && CountDigits(digits, radix) == len(digits) {
			return integer(digits, radix)
		}
		return math.NaN()
	}
	if f, n := decimal(text); n == len(text) {
		return f
	}
	return math.NaN()
}

// ParseFloat is parseFloat(text).
func ParseFloat(text string) float64 {
	f, _ := decimal(strings.TrimLeftFunc(text, IsSpace))
	return f
}

// ParseInt is parseInt(text, radix); a radix of 0 is the default.
func ParseInt(text string, radix int) float64 {
	text = strings.TrimLeftFunc(text, IsSpace)
	sign, n := signOf(text)
	text = text[n:]
	switch {
	case (radix == 0 || radix == 16) && PrefixRadix(text) == 16:
		text, radix = text[2:], 16
	case radix == 0:
		radix = 10
	case radix < 2 || radix > 36:
		return math.NaN()
	}
	n = CountDigits(text, radix)
	if n == 0 {
		return math.NaN()
	}
	return sign * integer(text[:n], radix)
}

// PrefixRadix returns the radix that a leading 0x, 0o or 0b names, or 0.
func PrefixRadix(text string) int {
	if len(text) >= 2 && text[0] == '0' {
		switch text[1] {
		case 'x', 'X':
			return 16
		case 'o', 'O':
			return 8
		case 'b', 'B':
			return 2
		}
	}
	return 0
}

// CountDigits returns how many digits of the radix text starts with.
func CountDigits(text string, radix int) int {
	for i := range len(text) {
		if digitValue(text[i]) >= radix {
			return i
		}
	}
	return len(text)
}

func digitValue(c byte) int {
	switch {
	case c-'0' < 10:
		return int(c - '0')
	case c|0x20-'a' < 26:
		return int(c|0x20-'a') + 10
	}
	return 36
}

func signOf(text string) (sign float64, length int) {
	switch {
	case strings.HasPrefix(text, "-"):
		return -1, 1
	case strings.HasPrefix(text, "+"):
		return 1, 1
	}
	return 1, 0
}

// decimal reads the longest decimal literal that text starts with.
func decimal(text string) (f float64, length int) {
	sign, start := signOf(text)
	whole := CountDigits(text[start:], 10)
	end, digits := start+whole, whole
	if strings.HasPrefix(text[end:], ".") {
		n := CountDigits(text[end+1:], 10)
		end, digits = end+1+n, digits+n
	}
	if digits == 0 {
		if strings.HasPrefix(text[start:], "Infinity") {
			return math.Inf(int(sign)), start + len("Infinity")
		}
		return math.NaN(), 0
	}
	if end < len(text) && text[end]|0x20 == 'e' {
		_, n := signOf(text[end+1:])
		if power := CountDigits(text[end+1+n:], 10); power > 0 {
			end += 1 + n + power
		}
	}
	if end == start+whole {
		return sign * integer(text[start:end], 10), end
	}
	f, _ = strconv.ParseFloat(text[:end], 64) // Out of range, it gives the infinity that we want.
	return f, end
}

// integer returns the value of digits that are all of the radix.
func integer(digits string, radix int) float64 {
	switch {
	case len(digits) <= 10 || radix <= 10 && len(digits) <= 15:
		var n int64
		for i := range len(digits) {
			n = n*int64(radix) + int64(digitValue(digits[i]))
		}
		return float64(n)
	case radix == 10:
		f, _ := strconv.ParseFloat(digits, 64)
		return f
	case radix&(radix-1) == 0:
		return binaryInteger(digits, bits.TrailingZeros(uint(radix)))
	}
	// Like V8, gather as many digits as fit 32 bits, and round once for each lot.
	var f float64
	for digits = strings.TrimLeft(digits, "0"); digits != ""; {
		lot, scale := 0.0, 1.0
		for ; digits != "" && scale*float64(radix) <= math.MaxUint32/36; digits = digits[1:] {
			lot, scale = lot*float64(radix)+float64(digitValue(digits[0])), scale*float64(radix)
		}
		f = float64(f*scale) + lot
	}
	return f
}

// binaryInteger rounds correctly: the lowest bit that it keeps stands for all
// that it drops.
func binaryInteger(digits string, width int) float64 {
	var n uint64
	dropped := 0
	for i := range len(digits) {
		digit := uint64(digitValue(digits[i]))
		if n < 1<<58 {
			n = n<<width | digit
		} else {
			n, dropped = n|min(digit, 1), dropped+width
		}
	}
	return math.Ldexp(float64(n), dropped)
}

// RoundingSteps returns about how many steps on one digit it may have taken to read
// f from the numeral. Up to 19 digits are rounded by one multiplication. With more,
// or outside the normal range, strconv may shift a decimal of up to 800 digits
// through the whole exponent.
func RoundingSteps(numeral string, f float64) int {
	const quickDigits, mostDigits, bitsPerShift, widestExponent = 19, 800, 27, 1074
	isNormal := math.Abs(f) >= 0x1p-1022 && !math.IsInf(f, 0)
	if isNormal && len(numeral) <= quickDigits || math.IsNaN(f) {
		return 0
	}
	digits := significantDigits(numeral)
	if digits == 0 || isNormal && digits <= quickDigits {
		return 0
	}
	exponent := widestExponent
	if isNormal {
		exponent = max(math.Ilogb(f), -math.Ilogb(f))
	}
	return (2 + exponent/bitsPerShift) * (min(digits, mostDigits) + exponent)
}

func significantDigits(numeral string) int {
	text := strings.TrimLeft(strings.TrimLeftFunc(numeral, IsSpace), "+-0.")
	whole := CountDigits(text, 10)
	if fraction, ok := strings.CutPrefix(text[whole:], "."); ok {
		return whole + CountDigits(fraction, 10)
	}
	return whole
}
