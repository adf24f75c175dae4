package builtins

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/codemode/codemode/internal/js"
)

// A numberFamily is how the bits of an element stand for a number.
type numberFamily uint8

const (
	signed numberFamily = iota
	unsigned
	clamped
	floating
)

// An elementKind is one of Int8, Float64 and so on. An element travels between
// a value and memory as its bits, in a uint64.
type elementKind struct {
	name, arrayName        string
	size                   int
	family                 numberFamily
	constructor, prototype js.Intrinsic
}

func newElementKind(name string, size int, family numberFamily) *elementKind {
	return &elementKind{name, name + "Array", size, family, js.NewIntrinsic(), js.NewIntrinsic()}
}

var (
	uint8Kind     = newElementKind("Uint8", 1, unsigned)
	float32Kind   = newElementKind("Float32", 4, floating)
	float64Kind   = newElementKind("Float64", 8, floating)
	bigInt64Kind  = newElementKind("BigInt64", 8, signed)
	bigUint64Kind = newElementKind("BigUint64", 8, unsigned)
	elementKinds  = []*elementKind{
		newElementKind("Int8", 1, signed), uint8Kind, newElementKind("Uint8Clamped", 1, clamped),
		newElementKind("Int16", 2, signed), newElementKind("Uint16", 2, unsigned),
		newElementKind("Int32", 4, signed), newElementKind("Uint32", 4, unsigned),
		newElementKind("Float16", 2, floating), float32Kind, float64Kind, bigInt64Kind, bigUint64Kind,
	}
)

func (k *elementKind) isBigInt() bool { return k.size == 8 && k.family != floating }

// bitsOf converts a value, which may run program code.
func (k *elementKind) bitsOf(r *js.Run, v js.Value) uint64 {
	switch {
	case k.isBigInt():
		return toBigInt(r, v).Low64()
	case k.family == signed || k.family == unsigned:
		return uint64(r.ToInt32(v))
	}
	switch x := r.ToNumber(v); {
	case k.size == 8:
		return math.Float64bits(x)
	case k.size == 4:
		return uint64(math.Float32bits(float32(x)))
	case k.size == 2:
		return float16Bits(x)
	case x > 0:
		return uint64(math.RoundToEven(min(x, 255)))
	}
	return 0
}

func (k *elementKind) valueOf(r *js.Run, bits uint64) js.Value {
	switch {
	case k.family == floating:
		return js.Number(k.float(bits))
	case k == bigInt64Kind:
		return r.BigInts().Of(int64(bits))
	case k == bigUint64Kind:
		return r.BigInts().OfUnsigned(bits)
	case k.family == signed:
		return js.Integer(signExtended(bits, k.size))
	}
	return js.Integer(int(bits))
}

func signExtended(bits uint64, size int) int {
	spare := 64 - 8*size
	return int(int64(bits<<spare) >> spare)
}

func (k *elementKind) float(bits uint64) float64 {
	switch k.size {
	case 8:
		return math.Float64frombits(bits)
	case 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return float16FromBits(bits)
}

// rank maps an element to a number that sorts as the element does: with -0
// before 0, and NaN last.
func (k *elementKind) rank(bits uint64) uint64 {
	sign := uint64(1) << (8*k.size - 1)
	switch {
	case k.family == signed:
		return bits ^ sign
	case k.family != floating:
		return bits
	case math.IsNaN(k.float(bits)):
		return math.MaxUint64
	case bits&sign != 0:
		return ^bits & (sign - 1)
	}
	return bits | sign
}

// A 16-bit float has a sign, five bits of exponent and ten of fraction.
const (
	float16Sign     = 0x8000
	float16Infinity = 0x7C00
)

func float16Bits(x float64) uint64 {
	if math.IsNaN(x) {
		return float16Infinity | 0x200
	}
	sign, x := math.Float64bits(x)>>48&float16Sign, math.Abs(mathF16Round(x))
	switch fraction, exponent := math.Frexp(x); {
	case math.IsInf(x, 0):
		return sign | float16Infinity
	case x < 0x1p-14:
		return sign | uint64(x*0x1p24)
	default:
		return sign | uint64(exponent+14)<<10 | uint64(fraction*2048)&0x3FF
	}
}

func float16FromBits(bits uint64) float64 {
	var x float64
	switch exponent, fraction := int(bits>>10&31), float64(bits&0x3FF); {
	case exponent == 0:
		x = fraction * 0x1p-24
	case exponent < 31:
		x = math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		x = math.Inf(1)
	default:
		return math.NaN()
	}
	if bits&float16Sign != 0 {
		return -x
	}
	return x
}

// loadBits reads up to eight bytes, the least significant first.
func loadBits(bytes []byte) uint64 {
	switch len(bytes) {
	case 1:
		return uint64(bytes[0])
	case 4:
		return uint64(binary.LittleEndian.Uint32(bytes))
	case 8:
		return binary.LittleEndian.Uint64(bytes)
	}
	var whole [8]byte
	copy(whole[:], bytes)
	return binary.LittleEndian.Uint64(whole[:])
}

func storeBits(bytes []byte, bits uint64) {
	switch len(bytes) {
	case 4:
		binary.LittleEndian.PutUint32(bytes, uint32(bits))
	case 8:
		binary.LittleEndian.PutUint64(bytes, bits)
	default:
		for i := range bytes {
			bytes[i] = byte(bits >> (8 * i))
		}
	}
}

// inOrder turns the bits of so many bytes round, if they are big-endian.
func inOrder(value uint64, size int, littleEndian bool) uint64 {
	if littleEndian {
		return value
	}
	return bits.ReverseBytes64(value) >> (64 - 8*size)
}
