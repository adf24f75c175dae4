package schema

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/codemode/codemode/bridge/internal/jsontext"
)

// A typeSet has a bit for each jsontext.Kind, and one for integers.
type typeSet uint8

const integer = jsontext.Object + 1

var typeNames = [...]string{
	jsontext.Null: "null", jsontext.Boolean: "boolean", jsontext.Number: "number", jsontext.String: "string",
	jsontext.Array: "array", jsontext.Object: "object", integer: "integer",
}

func typesOf(keyword jsontext.Value) (set typeSet, ok bool) {
	names, isList := namesOf(keyword)
	if !isList {
		names = []string{keyword.Text()}
	}
	for _, name := range names {
		bit := slices.Index(typeNames[:], name)
		if bit <= 0 {
			return 0, false
		}
		set |= 1 << bit
	}
	return set, true
}

func (set typeSet) admits(value jsontext.Value) bool {
	kind := value.Kind()
	return set == 0 || set&(1<<kind) != 0 || set&(1<<integer) != 0 && kind == jsontext.Number && decimalOf(value.Raw()).isWhole()
}

func (set typeSet) String() string {
	var names []string
	for bit, name := range typeNames {
		if set&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

// A decimal is exactly the number sign × 0.digits × 10^exponent. Its digits
// neither start nor end with 0, so that equal numbers are equal decimals.
type decimal struct {
	sign     int
	digits   string
	exponent int
}

func decimalOf(number string) decimal {
	d := decimal{sign: 1}
	if rest, negative := strings.CutPrefix(number, "-"); negative {
		d.sign, number = -1, rest
	}
	if e := strings.IndexAny(number, "eE"); e >= 0 {
		exponent, _ := strconv.ParseInt(number[e+1:], 10, 30) // one out of range is the nearest within it
		d.exponent, number = int(exponent), number[:e]
	}
	whole, fraction, _ := strings.Cut(number, ".")
	significant := strings.TrimLeft(whole+fraction, "0")
	if significant == "" {
		return decimal{}
	}
	d.digits = strings.TrimRight(significant, "0")
	d.exponent += len(significant) - len(fraction)
	return d
}

func (d decimal) isWhole() bool { return d.exponent >= len(d.digits) }

func (d decimal) compare(other decimal) int {
	return cmp.Or(cmp.Compare(d.sign, other.sign), d.sign*cmp.Or(cmp.Compare(d.exponent, other.exponent), strings.Compare(d.digits, other.digits)))
}

// maxDigits bounds the numbers that are divided.
const maxDigits = 400

// maxUnitDigits is the most that a float64 keeps. A unit with more is likely the
// binary neighbour of what was meant, as 0.009999999776482582 is of 0.01.
const maxUnitDigits = 15

// isMultipleOf is not sure of a number or a unit with more digits than those.
func (d decimal) isMultipleOf(unit decimal) (is, sure bool) {
	if len(d.digits) > maxDigits || len(unit.digits) > maxUnitDigits {
		return true, false
	}
	// The quotient is digits × 10^shift / unit.digits, and digits has no factor 10.
	shift := d.exponent - len(d.digits) - (unit.exponent - len(unit.digits))
	if d.sign == 0 || shift < 0 {
		return d.sign == 0, true
	}
	dividend, _ := new(big.Int).SetString(d.digits, 10)
	divisor, _ := new(big.Int).SetString(unit.digits, 10)
	dividend.Mul(dividend, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(shift)), divisor))
	return dividend.Mod(dividend, divisor).Sign() == 0, true
}

// identity returns a text that two values share exactly if they are equal.
func identity(value jsontext.Value) string { return string(appendIdentity(nil, value)) }

func appendIdentity(text []byte, value jsontext.Value) []byte {
	switch value.Kind() {
	case jsontext.String:
		content := value.Text()
		text = append(strconv.AppendInt(append(text, '"'), int64(len(content)), 10), ':')
		return append(text, content...)
	case jsontext.Number:
		d := decimalOf(value.Raw())
		text = append(append(text, "-0+"[d.sign+1]), d.digits...)
		return append(strconv.AppendInt(append(text, 'e'), int64(d.exponent), 10), ';')
	case jsontext.Array:
		text = append(text, '[')
		for element := range value.Elements() {
			text = appendIdentity(text, element)
		}
		return append(text, ']')
	case jsontext.Object:
		var members []jsontext.Value
		for _, member := range value.Members() {
			members = append(members, member)
		}
		slices.SortFunc(members, func(a, b jsontext.Value) int { return strings.Compare(a.Key().Text(), b.Key().Text()) })
		text = append(text, '{')
		for _, member := range members {
			text = appendIdentity(appendIdentity(text, member.Key()), member)
		}
		return append(text, '}')
	default:
		return append(text, value.Raw()...)
	}
}

// choices are the values that a schema allows. They are indexed on first use.
type choices struct {
	values []jsontext.Value
	kinds  typeSet

	indexing   sync.Once
	identities map[string]bool
}

func newChoices(values []jsontext.Value) *choices {
	c := &choices{values: values}
	for _, value := range values {
		c.kinds |= 1 << value.Kind()
	}
	return c
}

func (c *choices) include(value jsontext.Value) bool {
	c.indexing.Do(func() {
		c.identities = make(map[string]bool, len(c.values))
		for _, choice := range c.values {
			c.identities[identity(choice)] = true
		}
	})
	return c.identities[identity(value)]
}

func (c *choices) String() string {
	const most = 20
	var texts []string
	for _, value := range c.values[:min(len(c.values), most)] {
		texts = append(texts, shown(value))
	}
	if len(c.values) > most {
		texts = append(texts, "…")
	}
	if len(texts) == 1 {
		return texts[0]
	}
	return "one of " + strings.Join(texts, ", ")
}
