package regex

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/meter"
)

// search runs p on text in both of its forms, and requires one answer.
func search(t *testing.T, m *meter.Meter, p *Program, text string) []int32 {
	units := utf16.Encode([]rune(text))
	groups := (&Matcher{Meter: m}).FindUTF16(p, units, 0, p.Flags.Has(Sticky))
	if len(units) == len(text) && strings.ToValidUTF8(text, "") == text {
		require.Equal(t, groups, (&Matcher{Meter: m}).FindASCII(p, text, 0, p.Flags.Has(Sticky)))
	}
	return groups
}

func untilHalted(f func()) {
	defer func() {
		if caught := recover(); caught != nil && caught != (meter.Halt{}) {
			panic(caught)
		}
	}()
	f()
}

// The file holds random patterns, with what Node 24 makes of them.
func TestAgreesWithNode(t *testing.T) {
	data, err := os.ReadFile("testdata/node.jsonl")
	require.NoError(t, err)
	for line := range bytes.Lines(data) {
		var c struct {
			Pattern, Flags, Text, Error string
			Groups                      []int32
		}
		require.NoError(t, json.Unmarshal(line, &c))
		flags, _ := ParseFlags(c.Flags)
		p, err := Compile(meter.Unlimited(), c.Pattern, flags)
		assert.Equal(t, err, Check(c.Pattern, c.Flags), "%s", line)
		if c.Error != "" {
			assert.EqualError(t, err, c.Error, "%s", line)
		} else if assert.NoError(t, err, "%s", line) {
			assert.Equal(t, c.Groups, search(t, meter.Unlimited(), p, c.Text), "%s", line)
		}
	}
}

func TestRunawaysMeetALimit(t *testing.T) {
	for pattern, want := range map[string]diag.Kind{
		`(a+)+$`:                   diag.OperationLimitExceeded,
		`(?:(?:){99999}){99999}`:   diag.MemoryLimitExceeded,
		strings.Repeat(`.`, 20000): diag.MemoryLimitExceeded,
	} {
		m := meter.New(1e6, 1<<20)
		untilHalted(func() {
			p, err := Compile(m, pattern, 0)
			require.NoError(t, err)
			search(t, m, p, strings.Repeat("a", 60)+"!")
		})
		require.NotNil(t, m.Stopped())
		assert.Equal(t, want, m.Stopped().Kind)
	}
}

func TestHonestWorkIsCheap(t *testing.T) {
	for _, pattern := range []string{`(?:a{1000}){1000}b`, `\s+$`, `.*needle`} {
		m := meter.Unlimited()
		p, err := Compile(m, pattern, 0)
		require.NoError(t, err)
		assert.Nil(t, search(t, m, p, strings.Repeat(" ", 100000)+"x"))
		assert.Less(t, m.Operations(), 100000, pattern)
	}
}

func TestRefusals(t *testing.T) {
	assert.ErrorContains(t, Check(strings.Repeat("(", 1000), ""), string(diag.ValueLimitExceeded))
	assert.ErrorContains(t, Check(`\p{RGI_Emoji}`, "v"), string(diag.UnsupportedSyntax))
	for _, pattern := range []string{`(a)\1`, `(?<x>a)\k<x>`, `(a+)+`, `(\w+\s){2}`, `(a|ab)*`, strings.Repeat("😀", 251)} {
		assert.NotNil(t, Unsafe(pattern, ""), pattern)
	}
}

func TestInputCaps(t *testing.T) {
	for pattern, limit := range map[string]int{
		`a`: 16384, `\d+-\d+`: 16384, `\d+(\.\d+)?`: 16384, `(a|b){3}`: 16384, `a+|a+`: 16384, `\w+\s+\w+`: 16384,
		`\d+\d+`: 1600, `.* - .*`: 1600, `\d+\.?\d*`: 1600, `(?:ab)+(?:ab)+`: 1600, `\s*\w*\s*`: 1600,
		`\w+\d+.*!`: 256, `.*,.*,.*,.*`: 84, `a*a*a*a*a*a*`: 40,
	} {
		p, err := CompileConfined(meter.Unlimited(), pattern, 0)
		require.NoError(t, err, pattern)
		assert.Nil(t, p.CheckInput(limit), pattern)
		assert.NotNil(t, p.CheckInput(limit+1), pattern)
	}
}

func FuzzMatch(f *testing.F) {
	f.Add(`(?<a>\w+?)(?<=\1|[^é]{2})(?i:x)*$`, "m", "abc x")
	f.Add(`[\q{ab|}\p{L}--[a-c]]+\b`, "iv", "ab😀")
	f.Fuzz(func(t *testing.T, pattern, letters, text string) {
		flags, _ := ParseFlags(letters)
		m := meter.New(1e6, 1<<24)
		untilHalted(func() {
			p, err := Compile(m, pattern, flags)
			if _, legal := ParseFlags(letters); legal {
				require.Equal(t, err, Check(pattern, letters))
			}
			if err != nil {
				return
			}
			_, _ = CompileConfined(m, pattern, flags)
			groups := search(t, m, p, text)
			for rest := groups; len(rest) > 0; rest = rest[2:] {
				require.True(t, rest[0] <= rest[1] && int(rest[1]) <= len(text) && (rest[0] < 0) == (rest[1] < 0), groups)
			}
		})
	})
}

const logLine = `2024-03-01T12:00:00Z ERROR [api] request id=8f3a took 1234ms path=/v1/orders/17`

const logPattern = `^(\S+) (INFO|WARN|ERROR) \[(\w+)\] .*?took (\d+)ms`

func BenchmarkCompile(b *testing.B) {
	m := meter.Unlimited()
	for b.Loop() {
		_, _ = CompileConfined(m, logPattern, 0)
	}
	b.ReportMetric(float64(m.Operations())/float64(b.N), "operations")
}

func BenchmarkMatch(b *testing.B) {
	p, _ := Compile(meter.Unlimited(), logPattern, 0)
	m := Matcher{Meter: meter.Unlimited()}
	for b.Loop() {
		m.FindASCII(p, logLine, 0, false)
	}
	b.ReportMetric(float64(m.Meter.Operations())/float64(b.N), "operations")
}
