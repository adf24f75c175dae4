package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStatusAndSummary(t *testing.T) {
	file := filepath.Join(t.TempDir(), "cases.jsonl")
	require.NoError(t, os.WriteFile(file, []byte(`{"name":"right","source":"1 + 1","want":{"value":2}}
{"name":"wrong","source":"1 + 1","want":{"value":3}}`), 0o600))
	for _, c := range []struct {
		args   []string
		status int
		says   string
	}{
		{[]string{file, "--filter", "right"}, 0, "1 passed, 0 failed\n"},
		{[]string{file}, 1, "FAIL wrong\n    value: after ‹› got ‹2›, want ‹3›\n1 passed, 1 failed\n"},
		{[]string{file, "--filter", "neither"}, 2, "nothing was run"},
		{[]string{"missing.jsonl"}, 2, "missing.jsonl"},
		{[]string{"--fast"}, 2, "--fast"},
	} {
		var output strings.Builder
		assert.Equal(t, c.status, run(t.Context(), c.args, &output, &output), c.args)
		assert.Contains(t, output.String(), c.says)
	}
}
