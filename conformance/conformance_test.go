package conformance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/starhost"
)

func TestMain(m *testing.M) {
	bridge.WorkerMain()
	os.Exit(m.Run())
}

func TestCases(t *testing.T) {
	files, err := filepath.Glob("../testdata/cases/*.jsonl")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		cases, err := ReadCases(file)
		require.NoError(t, err)
		for _, c := range cases {
			t.Run(c.Name, func(t *testing.T) {
				differences, err := Check(t.Context(), &c, nil)
				require.NoError(t, err)
				assert.Empty(t, differences)
			})
		}
	}
}

func TestEachKindOfDifferenceIsFound(t *testing.T) {
	receipt := starhost.Receipt{
		OK: true, Value: []byte(`{"a":1,"b":2}`), Logs: []string{"x"}, Text: []string{"t"},
		ToolCalls: []starhost.ToolCall{{Name: "f", Status: starhost.StatusCompleted}},
	}
	assert.Empty(t, (&Want{Value: []byte(`{"a": 1.0, "b": 2}`), Logs: []string{"x"}}).Differences(receipt))
	for what, want := range map[string]Want{
		"value":     {Value: []byte(`{"b":2,"a":1}`)},
		"logs":      {Logs: []string{}},
		"text":      {Text: []string{"u"}},
		"calls":     {Calls: []starhost.Status{starhost.StatusFailed}},
		"outcome":   {Error: Outcomes{starhost.ParseError}},
		"line":      {Line: 2},
		"truncated": {Truncated: new(true)},
		"warnings":  {Warnings: []starhost.Kind{starhost.NoResult}},
		"mentions":  {Mentions: []string{"await"}},
	} {
		found := want.Differences(receipt)
		require.Len(t, found, 1, what)
		assert.True(t, strings.HasPrefix(found[0], what), found[0])
	}
}

func TestABadCaseIsNamedByItsLine(t *testing.T) {
	file := filepath.Join(t.TempDir(), "my cases.jsonl")
	require.NoError(t, os.WriteFile(file, []byte("\uFEFF{\"source\":\"1\"}\r\n\r\n{\"source\":1}\r\n"), 0o600))
	_, err := ReadCases(file)
	assert.ErrorContains(t, err, "my cases.jsonl:3:")
}

// Node is not needed to see that a generated program is legal, and ends.
func TestGeneratedProgramsRunToTheirEnd(t *testing.T) {
	for seed := range uint64(100) {
		source := prelude + generate(seed).String()
		receipt := starhost.Run(t.Context(), source, starhost.Options{Dialect: starhost.Standard, Limits: generatedLimits})
		require.Nil(t, receipt.Error, "seed %d", seed)
		assert.Contains(t, string(receipt.Value), "drain:11")
	}
}

func TestShrinkingKeepsTheFault(t *testing.T) {
	program := generate(3)
	before := program.String()
	require.Contains(t, before, "function")
	program.shrink(func() bool { return strings.Contains(program.String(), "function") })
	assert.Contains(t, program.String(), "function")
	assert.Less(t, len(program.String()), len(before)/2)
}

func TestTest262Runner(t *testing.T) {
	file := func(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }
	suite := fstest.MapFS{
		"harness/assert.js":        file(`function assert(ok) { if (!ok) throw new Error("assertion"); }`),
		"harness/sta.js":           file(""),
		"harness/two.js":           file("var two = 2;"),
		"test/a/b/includes.js":     file("/*---\nincludes: [two.js]\n---*/ assert(two === 2);"),
		"test/a/b/wrong.js":        file("assert(false);"),
		"test/a/c/late.js":         file("/*---\nflags: [async]\n---*/ Promise.resolve().then(() => $DONE(new Error('late')));"),
		"test/a/c/negative.js":     file("/*---\nnegative:\n  phase: parse\n---*/ let a; let a;"),
		"test/a/c/not-negative.js": file("/*---\nnegative:\n  phase: parse\n---*/ let a;"),
	}
	files, err := Test262Files(suite)
	require.NoError(t, err)
	verdicts, err := Test262(t.Context(), suite, files)
	require.NoError(t, err)
	assert.Equal(t, []Rate{{"a/b", 1, 2}, {"a/c", 1, 3}}, Rates(verdicts))
}
