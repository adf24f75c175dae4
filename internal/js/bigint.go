package js

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
	"unsafe"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/numtext"
)

// MaxBigIntBits bounds a BigInt, because math/big cannot be interrupted: at
// this size its slowest operation takes a few milliseconds.
const MaxBigIntBits = 1 << 18

// A BigInt is an integer of any size up to [MaxBigIntBits].
type BigInt struct {
	run   *Run
	small int64
	large *big.Int // nil if the value fits small
}

// A largeBigInt is one allocation for a value of up to 128 bits, such as a hash's product.
type largeBigInt struct {
	BigInt
	value big.Int
	words [128 / bits.UintSize]big.Word
}

// Big returns the value, which must not be changed.
func (b *BigInt) Big() *big.Int {
	if b.large == nil {
		return big.NewInt(b.small)
	}
	return b.large
}

// Small returns the value, if that fits.
func (b *BigInt) Small() (n int64, fits bool) { return b.small, b.large == nil }

// Of returns the value of n.
func (ints BigInts) Of(n int64) *BigInt {
	r := ints.run
	r.Alloc(int(unsafe.Sizeof(BigInt{})))
	r.Work(2)
	b := oneWhileSpare(r, &r.slabs.bigInts)
	b.run = r
	b.small = n
	return b
}

// OfUnsigned returns the value of n.
func (ints BigInts) OfUnsigned(n uint64) *BigInt {
	return ints.ofWide(0, n)
}

// ofWide returns the value of high × 2**64 + low.
func (ints BigInts) ofWide(high, low uint64) *BigInt {
	if high == 0 && low <= math.MaxInt64 {
		return ints.Of(int64(low))
	}
	r := ints.run
	r.Alloc(int(unsafe.Sizeof(largeBigInt{})))
	r.Work(4)
	b := new(largeBigInt)
	for i := range len(b.words) / 2 {
		b.words[i] = big.Word(low >> (i * bits.UintSize))
		b.words[len(b.words)/2+i] = big.Word(high >> (i * bits.UintSize))
	}
	b.run = r
	b.large = b.value.SetBits(b.words[:])
	return &b.BigInt
}

// unsigned returns the value, if that fits.
func (b *BigInt) unsigned() (n uint64, fits bool) {
	if b.large == nil {
		return uint64(b.small), b.small >= 0
	}
	return b.large.Uint64(), b.large.IsUint64()
}

// New returns the value of n, which the caller may use again.
func (ints BigInts) New(n *big.Int) *BigInt {
	if n.IsInt64() {
		return ints.Of(n.Int64())
	}
	r := ints.run
	ints.CheckBits(n.BitLen())
	r.Alloc(int(unsafe.Sizeof(largeBigInt{})) + len(n.Bits())*8)
	r.Work(4 + len(n.Bits())/8)
	b := new(largeBigInt)
	b.value.SetBits(append(b.words[:0], n.Bits()...))
	if n.Sign() < 0 {
		b.value.Neg(&b.value)
	}
	b.BigInt = BigInt{run: r, large: &b.value}
	return &b.BigInt
}

// Low64 returns the value modulo 2**64.
func (b *BigInt) Low64() uint64 {
	if b.large == nil {
		return uint64(b.small)
	}
	var low uint64
	for i, word := range b.large.Bits()[:64/bits.UintSize] {
		low |= uint64(word) << (i * bits.UintSize)
	}
	return low * uint64(b.large.Sign())
}

// CheckBits throws if a BigInt of that many bits cannot exist.
func (ints BigInts) CheckBits(size int) {
	if size > MaxBigIntBits {
		panic(ints.run.Refuse(RangeErrorPrototype, diag.Errorf(diag.ValueLimitExceeded,
			"Maximum BigInt size exceeded: the limit is %d bits", MaxBigIntBits)))
	}
}

// chargeProduct charges the multiplication of numbers of those many bits.
func (ints BigInts) chargeProduct(a, b int) { ints.run.Work((1 + a/64) * (1 + b/64) / 32) }

// Text returns the digits in the radix.
func (b *BigInt) Text(radix int) *String {
	if b.large == nil {
		b.run.Work(8)
		return b.run.Str(strconv.FormatInt(b.small, radix))
	}
	size := b.large.BitLen()
	b.run.BigInts().chargeProduct(size, size)
	b.run.Work(8 + size/16)
	return b.run.Str(b.large.Text(radix))
}

// Float returns the nearest number.
func (b *BigInt) Float() float64 {
	if b.large == nil {
		return float64(b.small)
	}
	b.run.Work(4 + len(b.large.Bits())/8)
	f, _ := b.large.Float64()
	return f
}

// Parse is StringToBigInt. It returns nil for text that is no integer.
func (ints BigInts) Parse(text string) *BigInt {
	text = strings.TrimFunc(ints.run.Numerals().whole(text), numtext.IsSpace)
	const longestSmall = len("-9223372036854775808")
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
	if len(text) <= longestSmall {
		if n, err := strconv.ParseInt(text, radix, 64); err == nil {
			return ints.Of(n)
		}
	}
	size := int(float64(len(text)-2) * math.Log2(float64(radix)))
	ints.CheckBits(size)
	ints.chargeProduct(size, size)
	n, ok := new(big.Int).SetString(text, radix)
	if !ok {
		return nil
	}
	return ints.New(n)
}

// smallArithmetic reports whether it has the result. It leaves the rare cases to math/big.
func smallArithmetic(op Operator, x, y int64) (z int64, ok bool) {
	switch op {
	case Add:
		return x + y, (x+y > x) == (y > 0)
	case Subtract:
		return x - y, (x-y < x) == (y > 0)
	case Multiply:
		return x * y, math.Abs(float64(x)*float64(y)) < 1<<62
	case And:
		return x & y, true
	case Or:
		return x | y, true
	case Xor:
		return x ^ y, true
	}
	switch {
	case y <= 0:
	case op == Divide:
		return x / y, true
	case op == Remainder:
		return x % y, true
	case op == ShiftRight:
		return x >> y, true
	case op == ShiftLeft:
		return x << y, x<<y>>y == x
	}
	return 0, false
}

// unsignedArithmetic does what hashes and IDs of 64 bits need, and returns nil for the rest.
func (ints BigInts) unsignedArithmetic(op Operator, a, b *BigInt) *BigInt {
	x, xFits := a.unsigned()
	y, yFits := b.unsigned()
	if !xFits || !yFits {
		return nil
	}
	switch op {
	case Multiply:
		return ints.ofWide(bits.Mul64(x, y))
	case And:
		return ints.OfUnsigned(x & y)
	case Or:
		return ints.OfUnsigned(x | y)
	case Xor:
		return ints.OfUnsigned(x ^ y)
	case ShiftRight:
		return ints.OfUnsigned(x >> y)
	}
	return nil
}

// bigScratch is where a run's operations on large values are worked out.
type bigScratch struct{ x, y, z big.Int }

var bigScratches = NewLocal[bigScratch]()

// in is Big, but writes a small value in the space that it is given.
func (b *BigInt) in(space *big.Int) *big.Int {
	if b.large == nil {
		return space.SetInt64(b.small)
	}
	return b.large
}

func (ints BigInts) arithmetic(op Operator, a, b *BigInt) Value {
	if a.large == nil && b.large == nil {
		if z, ok := smallArithmetic(op, a.small, b.small); ok {
			return ints.Of(z)
		}
	}
	if z := ints.unsignedArithmetic(op, a, b); z != nil {
		return z
	}
	r := ints.run
	scratch := bigScratches.Of(r)
	x, y, z := a.in(&scratch.x), b.in(&scratch.y), &scratch.z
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
	size := max(x.BitLen()-1, 0) * exponent
	ints.CheckBits(size)
	ints.chargeProduct(size, size)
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
	b.run.Work(8 + len(b.Big().Bits())/8)
	return new(big.Float).SetInt(b.Big()).Cmp(big.NewFloat(f)), true
}
