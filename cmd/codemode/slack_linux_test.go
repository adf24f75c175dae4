package main

import (
	"fmt"
	"os"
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
	assert.Contains(t, string(environment), slackVariable)
}
