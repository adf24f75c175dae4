package translate

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.starlark.net/syntax"

	"github.com/codemode/codemode/builtins"
	"github.com/codemode/codemode/translate/internal/unparse"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var debug = Options{Library: builtins.Library(false), Search: true, Text: true, Large: true, Debug: true}

func TestGoldenLowerings(t *testing.T) {
	files, err := filepath.Glob("testdata/*.js")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		program, failure := Translate(t.Context(), string(source), debug)
		require.Nil(t, failure)
		got, golden := program.Starlark(string(source)), strings.TrimSuffix(file, ".js")+".star"
		if *update {
			require.NoError(t, os.WriteFile(golden, []byte(got), 0o600))
		}
		want, err := os.ReadFile(golden)
		require.NoError(t, err)
		assert.Equal(t, string(want), got, file)
	}
}

// What Starlark reads back must print as the tree that runs does, so that no
// parenthesis is missing.
func TestStarlarkReadsBackEveryCase(t *testing.T) {
	files, err := filepath.Glob("../testdata/cases/*.jsonl")
	require.NoError(t, err)
	bare, read := func(syntax.Stmt) string { return "" }, 0
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		lines := bufio.NewScanner(strings.NewReader(string(text)))
		for lines.Buffer(nil, len(text)+1); lines.Scan(); {
			var c struct {
				Name, Source string
				Want         struct{ Error any }
			}
			require.NoError(t, json.Unmarshal(lines.Bytes(), &c))
			program, failure := Translate(t.Context(), c.Source, debug)
			if failure != nil {
				assert.NotNil(t, c.Want.Error, "%s: %v", c.Name, failure)
				continue
			}
			again, err := program.tree.File.Options.Parse(c.Name, program.Starlark(c.Source), 0)
			require.NoError(t, err, c.Name)
			assert.Equal(t, unparse.Statements(program.tree.File.Stmts, bare), unparse.Statements(again.Stmts, bare), c.Name)
			read++
		}
	}
	assert.Greater(t, read, 250)
}

// The time for each byte should not grow with the size.
func BenchmarkTranslate(b *testing.B) {
	const piece = "function f%d(rows) { let n = 0; for (const { a, b = 1 } of rows) { try { n += a?.x ?? b } catch { continue } } return rows.map((r) => `${r.id}:${n}`) }\n"
	for _, functions := range []int{7, 70, 700} {
		var source strings.Builder
		for i := range functions {
			fmt.Fprintf(&source, piece, i)
		}
		b.Run(fmt.Sprint(source.Len()>>10, "KiB"), func(b *testing.B) {
			b.SetBytes(int64(source.Len()))
			for b.Loop() {
				_, failure := Translate(b.Context(), source.String(), Options{Library: debug.Library})
				require.Nil(b, failure)
			}
		})
	}
}
