package locale

import (
	"bytes"
	"cmp"
	"math"
	"strings"

	"github.com/codemode/codemode/internal/numtext"
)

// NumberOptions lists the options that NewNumberFormat reads.
var NumberOptions = []string{
	"numberingSystem", "style", "currency", "currencyDisplay", "currencySign", "notation", "minimumIntegerDigits",
	"minimumFractionDigits", "maximumFractionDigits", "minimumSignificantDigits", "maximumSignificantDigits",
	"roundingIncrement", "roundingMode", "roundingPriority", "trailingZeroDisplay", "compactDisplay", "useGrouping", "signDisplay",
}

// A NumberFormat is a way to write numbers.
type NumberFormat struct {
	prefix                         string // a currency
	percent, accounting            bool
	compact, long                  bool
	stripWhole                     bool
	minInteger                     int
	minFraction, maxFraction       int
	minSignificant, maxSignificant int // the latter is 0 if fraction digits count
	groupFrom                      int // how many digits it takes to have commas
	rounding, signs                string
}

// NewNumberFormat reads the options of Number.prototype.toLocaleString.
func NewNumberFormat(options Options) (NumberFormat, *Error) {
	r := reader{options: options, method: "Number.prototype.toLocaleString"}
	f := NumberFormat{maxFraction: 3, groupFrom: 4}
	r.choice("numberingSystem", "latn", "*")
	style := r.choice("style", "decimal percent currency", "unit")
	f.compact = r.choice("notation", "standard compact", "scientific engineering") == "compact"
	switch style {
	case "percent":
		f.percent, f.maxFraction = true, 0
		if f.compact {
			r.fail(Unsupported, `The option notation: "compact" is not supported for a percentage`)
		}
	case "currency":
		f.readCurrency(&r)
	}
	f.readDigits(&r)
	r.choice("roundingIncrement", "1", "*")
	f.rounding = r.choice("roundingMode", "ceil floor expand trunc halfCeil halfFloor halfExpand halfTrunc halfEven", "")
	r.choice("roundingPriority", "auto", "morePrecision lessPrecision")
	f.stripWhole = r.choice("trailingZeroDisplay", "auto stripIfInteger", "") == "stripIfInteger"
	f.long = r.choice("compactDisplay", "short long", "") == "long" && style != "currency"
	switch grouping := r.choice("useGrouping", "true false auto always min2", ""); {
	case grouping == "false":
		f.groupFrom = math.MaxInt
	case grouping == "min2", grouping == "" && f.compact:
		f.groupFrom = 5
	}
	f.signs = r.choice("signDisplay", "auto never always exceptZero negative", "")
	if f.compact && f.accounting {
		r.fail(Unsupported, `The option currencySign: "accounting" is not supported with compact notation`)
	}
	return f, r.err
}

// fewestCompactDigits is the precision of compact notation, if none is given:
// two significant digits, or the whole number if that has more.
const fewestCompactDigits = -2

func (f *NumberFormat) readDigits(r *reader) {
	f.minInteger = max(1, r.number("minimumIntegerDigits", 1, 21))
	least := r.number("minimumSignificantDigits", 1, 21)
	if most := r.number("maximumSignificantDigits", max(least, 1), 21); least != absent || most != absent {
		f.minFraction, f.minSignificant, f.maxSignificant = 0, max(least, 1), most
		if most == absent {
			f.maxSignificant = 21
		}
		return
	}
	least, most := r.number("minimumFractionDigits", 0, 100), r.number("maximumFractionDigits", 0, 100)
	switch {
	case least == absent && most == absent:
		if f.compact {
			f.maxSignificant = fewestCompactDigits
		}
	case most == absent:
		f.minFraction, f.maxFraction = least, max(least, f.maxFraction)
	case least == absent:
		f.minFraction, f.maxFraction = min(most, f.minFraction), most
	case least > most:
		r.fail(OutOfRange, "maximumFractionDigits value is out of range.")
	default:
		f.minFraction, f.maxFraction = least, most
	}
}

// A decimal is 0.digits × 10^point, with no zero at either end of digits.
type decimal struct {
	negative bool
	digits   []byte
	point    int
}

// Format writes x. Like ICU, it rounds the shortest digits of x, and not its
// exact value, so 1.005 goes up.
func (f *NumberFormat) Format(x float64) string {
	switch {
	case math.IsNaN(x):
		return f.decorate("NaN", false, true)
	case math.IsInf(x, 0):
		return f.decorate("∞", x < 0, false)
	}
	digits, exponent := numtext.Shortest(x)
	return f.format(decimal{math.Signbit(x), digits, exponent + 1})
}

// FormatInteger writes the integer that has the given decimal text.
func (f *NumberFormat) FormatInteger(text string) string {
	digits, negative := strings.CutPrefix(text, "-")
	return f.format(decimal{negative, []byte(digits), len(digits)})
}

var (
	shortScales = [...]string{"", "K", "M", "B", "T"}
	longScales  = [...]string{"", " thousand", " million", " billion", " trillion"}
)

func (f *NumberFormat) format(d decimal) string {
	d.digits = bytes.TrimRight(d.digits, "0")
	if f.percent && len(d.digits) > 0 {
		d.point += 2
	}
	scale := 0
	if f.compact {
		scale = min(max(d.point-1, 0)/3, len(shortScales)-1)
		d.point -= 3 * scale
	}
	f.round(&d)
	if f.compact && d.point > 3 && scale < len(shortScales)-1 {
		d.point, scale = d.point-3, scale+1
	}
	suffix := shortScales[scale]
	if f.long {
		suffix = longScales[scale]
	}
	return f.decorate(f.layOut(d)+suffix, d.negative, len(d.digits) == 0)
}

func (f *NumberFormat) round(d *decimal) {
	keep := cmp.Or(f.maxSignificant, d.point+f.maxFraction)
	if f.maxSignificant == fewestCompactDigits {
		keep = max(2, d.point)
	}
	if keep >= len(d.digits) || len(d.digits) == 0 {
		return
	}
	versusHalf := -1
	if keep >= 0 {
		versusHalf = bytes.Compare(d.digits[keep:], []byte("5"))
	} else {
		d.point, keep = d.point-keep, 0
	}
	d.digits = d.digits[:keep]
	mode, toNearest := strings.CutPrefix(strings.ToLower(cmp.Or(f.rounding, "halfExpand")), "half")
	up := mode == "expand" || mode == "ceil" && !d.negative || mode == "floor" && d.negative ||
		mode == "even" && keep > 0 && d.digits[keep-1]&1 == 1
	if toNearest && versusHalf != 0 {
		up = versusHalf > 0
	}
	if up {
		d.digits = numtext.Increment(d.digits)
		d.point += len(d.digits) - keep
	}
	if d.digits = bytes.TrimRight(d.digits, "0"); len(d.digits) == 0 {
		d.point = 1
	}
}

func (f *NumberFormat) layOut(d decimal) string {
	whole := max(d.point, f.minInteger)
	fraction := max(len(d.digits)-d.point, f.minFraction)
	if f.minSignificant > 0 {
		fraction = max(fraction, f.minSignificant-d.point)
	}
	if f.stripWhole && len(d.digits) <= d.point {
		fraction = 0
	}
	text := make([]byte, 0, 32)
	for place := whole; place > -fraction; place-- {
		if place == 0 {
			text = append(text, '.')
		} else if place > 0 && place < whole && place%3 == 0 && whole >= f.groupFrom {
			text = append(text, ',')
		}
		digit := byte('0')
		if i := d.point - place; 0 <= i && i < len(d.digits) {
			digit = d.digits[i]
		}
		text = append(text, digit)
	}
	return string(text)
}

// decorate adds the sign, the currency and the percent sign.
func (f *NumberFormat) decorate(text string, negative, zero bool) string {
	prefix := f.prefix
	if text[0] > '9' {
		prefix = strings.TrimSuffix(prefix, noBreakSpace)
	}
	if text = prefix + text; f.percent {
		text += "%"
	}
	switch {
	case f.signs == "never", zero && (f.signs == "exceptZero" || f.signs == "negative"):
	case negative && f.accounting:
		return "(" + text + ")"
	case negative:
		return "-" + text
	case f.signs == "always" || f.signs == "exceptZero":
		return "+" + text
	}
	return text
}
