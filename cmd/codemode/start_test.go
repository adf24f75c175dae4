package main

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each program's worker initialises all the packages anew. One pattern with a
// counted class of Unicode can double the time of that, unless it is a lazy.Regexp.
func TestNoPackageIsCostlyToInitialise(t *testing.T) {
	cmd := command(t, t.TempDir(), "codemode", "--version")
	cmd.Env = append(cmd.Env, "GODEBUG=inittrace=1")
	trace, err := cmd.CombinedOutput()
	require.NoError(t, err)
	assert.Regexp(t, `(?s)/worker/boot @.*init encoding/json @`, string(trace), "boot imports too much")
	packages := regexp.MustCompile(`(?m)^init (\S+/codemode/\S+) .* (\d+) bytes`).FindAllStringSubmatch(string(trace), -1)
	require.NotEmpty(t, packages)
	for _, p := range packages {
		bytes, err := strconv.Atoi(p[2])
		require.NoError(t, err)
		assert.Less(t, bytes, 100<<10, p[1])
	}
}
