package fdmath

import (
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each line of the file is a function, two arguments and the result in Node 24.
func TestAgreesWithNode(t *testing.T) {
	unary := map[string]func(float64) float64{
		"exp": Exp, "log": Log, "log2": Log2, "log10": Log10, "cbrt": Cbrt, "sin": Sin, "cos": Cos, "tan": Tan,
		"asin": Asin, "acos": Acos, "atan": Atan,
	}
	binary := map[string]func(x, y float64) float64{"atan2": Atan2, "pow": Pow}
	// These rest on Go's Expm1 and Log1p, whose products other processors fuse.
	unfused := map[string]func(float64) float64{
		"sinh": Sinh, "cosh": Cosh, "tanh": Tanh, "asinh": Asinh, "acosh": Acosh,
		"atanh": math.Atanh, "expm1": math.Expm1, "log1p": math.Log1p,
	}
	data, err := os.ReadFile("testdata/node.txt")
	require.NoError(t, err)
	for line := range strings.Lines(string(data)) {
		fields := strings.Fields(line)
		var numbers [3]float64
		for i := range numbers {
			numbers[i], err = strconv.ParseFloat(fields[i+1], 64)
			require.NoError(t, err)
		}
		var got float64
		switch name := fields[0]; {
		case unary[name] != nil:
			got = unary[name](numbers[0])
		case binary[name] != nil:
			got = binary[name](numbers[0], numbers[1])
		case runtime.GOARCH == "amd64":
			got = unfused[name](numbers[0])
		default:
			continue
		}
		assert.Equal(t, strconv.FormatFloat(numbers[2], 'g', -1, 64), strconv.FormatFloat(got, 'g', -1, 64), line)
	}
}

func TestModIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	number := func() float64 {
		special := []float64{0, 1, -1, 0.1, 1e9 + 7, 5e-324, math.MaxFloat64, math.Inf(1), math.NaN()}
		if i := random.IntN(2 * len(special)); i < len(special) {
			return special[i]
		}
		return math.Float64frombits(random.Uint64())
	}
	for range 5000 {
		x, y := number(), number()
		require.Equal(t, strconv.FormatFloat(math.Mod(x, y), 'g', -1, 64), strconv.FormatFloat(Mod(x, y), 'g', -1, 64), "%g %% %g", x, y)
	}
}
