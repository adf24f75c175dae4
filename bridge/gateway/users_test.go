package gateway_test

import (
	"cmp"
	"context"
	"net/http"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/gateway"
	"github.com/codemode/codemode/bridge/internal/mcptest"
)

// staff are users whose tokens are their names. With no token, a client is ann.
type staff map[string]*gateway.User

func (s staff) Identify(_ context.Context, token string) (*gateway.User, error) {
	return s.Named(cmp.Or(token, "ann"))
}
func (s staff) Named(name string) (*gateway.User, error) { return s[name], nil }
func (staff) Challenge(*http.Request) string             { return "Bearer" }

func TestARemovedUserGetsTheReceiptOfTheirProgram(t *testing.T) {
	for _, protocol := range []string{"2025-11-25", "2026-07-28"} {
		t.Run(protocol, func(t *testing.T) {
			started := make(chan struct{})
			pay := bridge.NewTool("pay", "", func(context.Context, struct{}) (string, error) { return "paid", nil })
			wait := bridge.NewTool("wait", "", func(ctx context.Context, _ struct{}) (string, error) {
				close(started)
				<-ctx.Done()
				return "", ctx.Err()
			})
			g := mcptest.NewGateway(t, bridge.Options{Tools: []bridge.Tool{pay, wait}, Policy: bridge.Rules{{Tool: "*", Action: bridge.Allow}}})
			require.NoError(t, g.Server.Reload(gateway.Options{Users: staff{"ann": {Name: "ann"}}}))
			client := mcptest.Connect(t, &sdk.StreamableClientTransport{Endpoint: mcptest.Listen(t, g.Server)}, protocol, nil)
			go func() {
				<-started
				assert.NoError(t, g.Server.Reload(gateway.Options{Users: staff{}}))
			}()
			receipt, _ := client.Run(`await tools.pay({}); await tools.wait({})`)
			assert.Equal(t, "Cancelled", gjson.Get(receipt, "error.kind").Str)
			assert.JSONEq(t, `[{"name":"pay","status":"completed"},{"name":"wait","status":"cancelled"}]`, gjson.Get(receipt, "toolCalls").Raw)
		})
	}
}
