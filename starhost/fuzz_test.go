package starhost_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/starhost"
)

// FuzzRun starts from the short cases.
func FuzzRun(f *testing.F) {
	collectSeldom(f)
	files, err := filepath.Glob("../testdata/cases/*.jsonl")
	require.NoError(f, err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(f, err)
		for line := range strings.Lines(string(text)) {
			var c struct{ Source, Dialect string }
			if require.NoError(f, json.Unmarshal([]byte(line), &c)); len(c.Source) < 1200 {
				f.Add(c.Source, c.Dialect == "standard")
			}
		}
	}
	const size = 2048
	f.Fuzz(func(t *testing.T, source string, standard bool) {
		options := starhost.Options{
			Tools:  starhost.Tools{"echo": answer(starhost.Result{Output: "ok"}, nil)},
			Limits: starhost.Limits{starhost.Operations: 100_000, starhost.MemoryBytes: 4 << 20, starhost.OutputBytes: size},
		}
		if standard {
			options.Dialect = starhost.Standard
		}
		receipt := starhost.Run(t.Context(), source, options)
		if text := receipt.JSON(); len(text) > size || !json.Valid(text) {
			t.Fatalf("the receipt is %s", text)
		}
		// With so few operations, only a hang can reach the deadline.
		if e := receipt.Error; e != nil && (e.Kind == starhost.InternalError || e.Kind == starhost.TimeoutExceeded) {
			t.Fatal(e)
		}
	})
}
