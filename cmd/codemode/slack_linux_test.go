package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAGatewayStartsAgainForItsTimerSlack(t *testing.T) {
	t.Parallel()
	cmd := command(t, t.TempDir(), "codemode", "serve")
	c := connect(t, &sdk.CommandTransport{Command: cmd})
	assert.EqualValues(t, 2, c.run("1 + 1").Get("value").Int())
	environment, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", cmd.Process.Pid)) // only root may read the slack itself
	require.NoError(t, err)
	assert.Contains(t, string(environment), nameVariable)
	name, err := os.ReadFile(fmt.Sprintf("/proc/%d/comm", cmd.Process.Pid))
	require.NoError(t, err)
	assert.Equal(t, "codemode\n", string(name))
}

func TestAGatewayStartsItsOwnBinaryAgainThoughThatWasReplaced(t *testing.T) {
	// It is not parallel, as a process that forks meanwhile would keep the copy busy.
	home := t.TempDir()
	path := filepath.Join(home, "codemode")
	binary, err := os.ReadFile(ownBinary)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, binary, 0o700))
	replaced, err := os.Open(path)
	require.NoError(t, err)
	defer replaced.Close()
	require.NoError(t, os.Remove(path))
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\nexit 9\n"), 0o700))

	cmd := command(t, home, "codemode", "serve")
	cmd.Path = "/proc/self/fd/3"
	cmd.ExtraFiles = []*os.File{replaced}
	c := connect(t, &sdk.CommandTransport{Command: cmd})
	assert.EqualValues(t, 2, c.run("1 + 1").Get("value").Int())
}
