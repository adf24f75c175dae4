package numtext

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFormatsAsNode(t *testing.T) {
	for _, c := range [][2]string{
		{Format(math.Copysign(0, -1)), "0"}, {Format(1e21), "1e+21"}, {Format(-1.5e-7), "-1.5e-7"},
		{Format(123456789012345680000), "123456789012345680000"}, {Format(5e-324), "5e-324"},
		{Fixed(2.5, 0), "3"}, {Fixed(1.005, 2), "1.00"}, {Fixed(-0.001, 2), "-0.00"}, {Fixed(99.5, 0), "100"},
		{Exponential(1.25, 1), "1.3e+0"}, {Exponential(123456, -1), "1.23456e+5"}, {Exponential(0, 2), "0.00e+0"},
		{Precision(0.00001234, 2), "0.000012"}, {Precision(99.5, 2), "1.0e+2"}, {Precision(0, 3), "0.00"},
		{Radix(0.1, 3), "0.0022002200220022002200220022002201"}, {Radix(-255.5, 16), "-ff.8"},
	} {
		assert.Equal(t, c[1], c[0])
	}
}

func TestParsesAsNode(t *testing.T) {
	for text, want := range map[string][3]string{ // Number, parseFloat, parseInt
		"":                     {"0", "NaN", "NaN"},
		"\ufeff 12\n":          {"12", "12", "12"},
		"0x1F":                 {"31", "0", "31"},
		"-0x1F":                {"NaN", "0", "-31"},
		"1_000":                {"NaN", "1", "1"},
		"1e":                   {"NaN", "1", "1"},
		"-.5e1":                {"-5", "-5", "NaN"},
		"-Infinity":            {"-Infinity", "-Infinity", "NaN"},
		"inf":                  {"NaN", "NaN", "NaN"},
		"0x200000000000010001": {"590295810358705800000", "0", "590295810358705800000"},
	} {
		assert.Equal(t, want, [3]string{Format(Parse(text)), Format(ParseFloat(text)), Format(ParseInt(text, 0))}, text)
	}
}

func TestTextIdentifiesTheNumber(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		if f := math.Float64frombits(random.Uint64()); !math.IsNaN(f) {
			require.Equal(t, f, Parse(Format(f)))
			require.Equal(t, f, Parse(Precision(f, 17)))
		}
	}
}
