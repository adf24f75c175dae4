package js

import (
	"math"
	"math/big"
	"strings"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/numtext"
)

// MaxBigIntBits bounds a BigInt, because math/big cannot be interrupted: at
// this size its slowest operation takes a few milliseconds.
const MaxBigIntBits = 1 << 18

// A BigInt is an integer of any size up to [MaxBigIntBits].
type BigInt struct {
	run *Run
	// Big must not be changed.
	Big *big.Int
}

// New returns the value of n, which it keeps.
func (ints BigInts) New(n *big.Int) *BigInt {
	r := ints.run
	ints.CheckBits(n.BitLen())
	r.Alloc(56 + cap(n.Bits())*8)
	r.Work(4 + len(n.Bits())/8)
	return &BigInt{r, n}
}

// CheckBits throws if a BigInt of that many bits cannot exist.
func (ints BigInts) CheckBits(bits int) {
	if bits > MaxBigIntBits {
		panic(ints.run.Refuse(RangeErrorPrototype, diag.Errorf(diag.ValueLimitExceeded,
			"Maximum BigInt size exceeded: the limit is %d bits", MaxBigIntBits)))
	}
}

// chargeProduct charges the multiplication of numbers of those many bits.
func (ints BigInts) chargeProduct(a, b int) { ints.run.Work((1 + a/64) * (1 + b/64) / 32) }

// Text returns the digits in the radix.
func (b *BigInt) Text(radix int) *String {
	b.run.BigInts().chargeProduct(b.Big.BitLen(), b.Big.BitLen())
	b.run.Work(8 + b.Big.BitLen()/16)
	return b.run.Str(b.Big.Text(radix))
}

// Float returns the nearest number.
func (b *BigInt) Float() float64 {
	b.run.Work(4 + len(b.Big.Bits())/8)
	f, _ := b.Big.Float64()
	return f
}

// Parse is StringToBigInt. It returns nil for text that is no integer.
func (ints BigInts) Parse(text string) *BigInt {
	text = strings.TrimFunc(ints.run.Numerals().whole(text), numtext.IsSpace)
	radix := 10
	if len(text) > 2 && text[0] == '0' {
		if i := strings.IndexByte("bBoOxX", text[1]); i >= 0 {
			radix, text = [...]int{2, 8, 16}[i/2], text[2:]
		}
	}
	if text == "" {
		return ints.New(new(big.Int))
	}
	if radix != 10 && (text[0] == '+' || text[0] == '-') {
		return nil
	}
	bits := int(float64(len(text)-2) * math.Log2(float64(radix)))
	ints.CheckBits(bits)
	ints.chargeProduct(bits, bits)
	n, ok := new(big.Int).SetString(text, radix)
	if !ok {
		return nil
	}
	return ints.New(n)
}

func (ints BigInts) arithmetic(op Operator, x, y *big.Int) Value {
	r := ints.run
	z := new(big.Int)
	switch op {
	case Add:
		z.Add(x, y)
	case Subtract:
		z.Sub(x, y)
	case Multiply:
		ints.chargeProduct(x.BitLen(), y.BitLen())
		z.Mul(x, y)
	case Divide, Remainder:
		if y.Sign() == 0 {
			panic(r.RangeError("Division by zero"))
		}
		ints.chargeProduct(x.BitLen(), y.BitLen())
		if op == Divide {
			z.Quo(x, y)
		} else {
			z.Rem(x, y)
		}
	case Power:
		ints.power(z, x, y)
	case And:
		z.And(x, y)
	case Or:
		z.Or(x, y)
	case Xor:
		z.Xor(x, y)
	case ShiftLeft, ShiftRight:
		count := smallMagnitude(y)
		if (op == ShiftLeft) != (y.Sign() > 0) || x.Sign() == 0 {
			z.Rsh(x, uint(count))
		} else {
			ints.CheckBits(x.BitLen() + count)
			z.Lsh(x, uint(count))
		}
	default:
		panic(r.TypeError("BigInts have no unsigned right shift, use >> instead"))
	}
	r.Work((len(x.Bits()) + len(y.Bits())) / 8)
	return ints.New(z)
}

func (ints BigInts) power(z, x, y *big.Int) {
	if y.Sign() < 0 {
		panic(ints.run.RangeError("Exponent must be non-negative"))
	}
	exponent := smallMagnitude(y)
	if x.BitLen() <= 1 && exponent > 2 {
		exponent = 2 + int(y.Bit(0)) // 0, 1 and -1 care only for its parity
	}
	bits := max(x.BitLen()-1, 0) * exponent
	ints.CheckBits(bits)
	ints.chargeProduct(bits, bits)
	z.Exp(x, big.NewInt(int64(exponent)), nil)
}

// smallMagnitude returns |n|, or a number past every limit if that is large.
func smallMagnitude(n *big.Int) int {
	if n.BitLen() > 30 {
		return 1 << 30
	}
	return int(max(n.Int64(), -n.Int64()))
}

// compareWith orders b and a number; ordered is false for NaN.
func (b *BigInt) compareWith(f float64) (order int, ordered bool) {
	if math.IsNaN(f) {
		return 0, false
	}
	b.run.Work(8 + len(b.Big.Bits())/8)
	return new(big.Float).SetInt(b.Big).Cmp(big.NewFloat(f)), true
}
