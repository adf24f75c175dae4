//go:build unix

package main

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHistoryCountsAReadThatItsHostDiedIn(t *testing.T) {
	t.Parallel()
	reading, release := make(chan struct{}), make(chan struct{})
	server := sdk.NewServer(&sdk.Implementation{Name: "slow"}, nil)
	tool := &sdk.Tool{Name: "read", InputSchema: json.RawMessage(`{"type":"object"}`), Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}}
	server.AddTool(tool, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		close(reading)
		<-release
		return new(sdk.CallToolResult), nil
	})
	site := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: true}))
	defer site.Close()
	defer close(release)
	home := homeWith(t, "mcp.json", `{"mcpServers": {"slow": {"type": "http", "url": "`+site.URL+`"}}}`)
	history := func() string {
		table, err := command(t, home, "codemode", "history").Output()
		require.NoError(t, err)
		return string(table)
	}

	host := command(t, home, "codemode", "run", "--mcp-config", "mcp.json", "-e", "await tools.slow_read({})")
	require.NoError(t, host.Start())
	<-reading
	assert.Regexp(t, `running +1 +0 `, history())
	require.NoError(t, host.Process.Kill())
	require.Error(t, host.Wait())
	assert.Regexp(t, `cancelled +1 +0 `, history())
}
