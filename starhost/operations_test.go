package starhost_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/internal/meter"
	"github.com/codemode/codemode/starhost"
)

// The counts are of our own unit, so no version of Starlark may change them.
func TestOperationsDoNotDependOnStarlark(t *testing.T) {
	for source, perTurn := range map[string]int{
		`let x = 0; for (let i = 0; i < N; i++) x = x + i`:                           12,
		`const f = (a) => a + 1; for (let i = 0; i < N; i++) f(i)`:                   18,
		`let x = 0; for (let i = 0; i < N; i++) if (i < 0) x = x * x + x * x + x`:    12,
		`let x = 0; for (let i = 0; i < N; i++) { if (i >= 0) continue; x = x + i }`: 14,
	} {
		short, long := operations(t, strings.ReplaceAll(source, "N", "1000"), nil), operations(t, strings.ReplaceAll(source, "N", "2000"), nil)
		assert.Equal(t, 1000*perTurn, long-short, source)
	}
}

func TestNoLongCodeRunsFree(t *testing.T) {
	const pieces, turns = 200, 50
	repeat := func(piece string) string { return strings.Repeat(piece, pieces) }
	for _, body := range []string{
		repeat("x = x + 1;"),
		repeat("if (x < 0) continue;"),
		repeat("if (x < 0) x = 1; else ") + "x = 2",
		repeat("if (x) x = 1;"),
		"x = " + repeat("x && ") + "x",
		"if (" + repeat("x < 0 || ") + "x) x = 1",
		"x = " + repeat("x < 0 ? 1 : ") + "1",
		"x = x ? " + repeat("x * ") + "x : 0",
		"switch (x) {" + repeat("case 0: break;") + "}",
		"try {" + repeat("x = x * 1;") + "} catch {}",
	} {
		for _, around := range []string{
			"let x = 1; for (let i = 0; i < %d; i++) { %s }",
			"const f = (x) => { do { %[2]s } while (false) }; for (let i = 0; i < %[1]d; i++) f(1)",
			"function* g(x) { for (let i = 0; i < %d; i++) { yield; %s } } for (const y of g(1));",
		} {
			source := fmt.Sprintf(around, turns, body)
			assert.Greater(t, operations(t, source, nil), pieces*turns*9/10, "%.100s", source)
		}
	}
}

func TestTheProfileBlamesTheLineThatWorks(t *testing.T) {
	profile := meter.Profile{}
	receipt := starhost.Run(meter.WithProfile(t.Context(), profile), `let x = 0;
		for (let i = 0; i < 100; i++) {
			x = x + i + i + i + i + i + i + i + i + i;
			if (i < 0)
				x = x * x * x;
			"a".repeat(32000).indexOf("b");
		}`, starhost.Options{})
	require.Nil(t, receipt.Error)
	assert.Equal(t, 100*20, profile[3])
	assert.Equal(t, 100*4, profile[4])
	assert.Zero(t, profile[5])
	assert.Greater(t, profile[6], 100*1000)
}

func TestALimitSaysWhatWasUsed(t *testing.T) {
	failure := starhost.Run(t.Context(), `for (const c of "a".repeat(1e4));`, starhost.Options{Limits: starhost.Limits{starhost.Operations: 5000}}).Error
	require.NotNil(t, failure)
	assert.Contains(t, failure.Message, "5000 operations")
	assert.Contains(t, failure.Hint, "the data is too large")

	failure = starhost.Run(t.Context(), `for (;;) "a".repeat(1e5)`, starhost.Options{Limits: starhost.Limits{starhost.MemoryBytes: 1e6}}).Error
	require.NotNil(t, failure)
	assert.Regexp(t, `its 1000000 bytes .* has allocated 9\d{5}, and asks for 1\d{5} more`, failure.Message)
	assert.Contains(t, failure.Hint, "no longer used")
}

func TestSlowRoundingIsCharged(t *testing.T) {
	for _, read := range []string{"Number", "parseFloat", "JSON.parse"} {
		for _, slow := range []string{"2.4703282292062327208828e-324", "5e-324", "1.797693134862315807937289714053e308"} {
			assert.Greater(t, operations(t, fmt.Sprintf("%s(%q); 1", read, slow), nil), 2000, "%s(%s)", read, slow)
		}
		for _, quick := range []string{"0", "0.012345678901234568", "1.5e-300", "12345678901234567890.5"} {
			assert.Less(t, operations(t, fmt.Sprintf("%s(%q); 1", read, quick), nil), 100, "%s(%s)", read, quick)
		}
	}
}

func TestWhatATryBlockCapturesIsCharged(t *testing.T) {
	const variables, turns = 500, 100
	var names []string
	for i := range variables {
		names = append(names, fmt.Sprint("v", i))
	}
	source := fmt.Sprintf(`function f(n) { const %s = n; for (let i = 0; i < %d; i++) try { try { if (n) return [%s] } finally {} } catch {} } f(0); 1`,
		strings.Join(names, " = n, "), turns, strings.Join(names, ", "))
	assert.Greater(t, operations(t, source, nil), variables*turns/3)
}

func TestCodeThatAThrowSkipsIsNotPaidFor(t *testing.T) {
	const turns = 100
	for _, shape := range []string{
		`try { t(); § } catch {}`,
		`try { if (i >= 0) JSON.parse("{"); § } catch {}`,
		`try { null.a; § } catch {}`,
		`try { x = t() # } catch {}`,
		`const f = (x) => { t(); § }, g = (x) => { f(x); § }; try { g(1); § } catch {}`,
	} {
		cost := func(n int) int {
			body := strings.NewReplacer("§", strings.Repeat("x = x + i * 2;", n), "#", strings.Repeat("+ i * 2", n)).Replace(shape)
			return operations(t, fmt.Sprintf("const t = () => { throw 1 }; let x = 0; for (let i = 0; i < %d; i++) { %s } 1", turns, body), nil)
		}
		assert.InDelta(t, cost(1), cost(60), 3*turns, shape)
	}
}
