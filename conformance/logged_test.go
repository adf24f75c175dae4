package conformance_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/journal"
	"github.com/codemode/codemode/conformance"
	"github.com/codemode/codemode/conformance/recorded"
	"github.com/codemode/codemode/starhost"
)

func TestALoggedRunIsACaseThatPasses(t *testing.T) {
	ctx := t.Context()
	store, err := journal.Open(ctx, filepath.Join(t.TempDir(), "journal.db"), journal.Options{})
	require.NoError(t, err)
	defer store.Close()
	tools, err := recorded.Parse([]byte(`[{"name":"get","calls":[{"input":{"id":1},"output":"slow","delay_ms":60000},
		{"input":{"id":2},"data":{"a":1},"attachments":[{"mimeType":"text/plain","text":"file"}]},{"error":"no such"}]}]`))
	require.NoError(t, err)
	host, err := bridge.New(bridge.Options{Store: store, Tools: recorded.Replay(tools), Code: bridge.CodeOptions{Profile: starhost.Large, Durable: true}})
	require.NoError(t, err)
	defer host.Close()
	session, err := host.OpenSession(ctx, bridge.SessionOptions{Limits: starhost.Limits{starhost.ToolCalls: 3}})
	require.NoError(t, err)
	turn, err := session.StartTurn(ctx)
	require.NoError(t, err)
	turn.Step().Run(ctx, starhost.Code, `const r = await Promise.race([tools.get({ id: 1 }), tools.get({ id: 2 })]);
		return [r.data, r.attachments[0].text, await tools.get({ id: 3 }).catch((e) => e.message)]`)
	page, err := store.Items(ctx, bridge.Query{Tool: "code"})
	require.NoError(t, err)

	c, err := conformance.Logged(ctx, store, page.Items[0].ID)
	require.NoError(t, err)
	assert.JSONEq(t, `[{"a":1},"file","no such"]`, string(c.Want.Value))
	assert.Equal(t, starhost.Limits{starhost.ToolCalls: 3}, c.Limits)
	receipt, err := c.Run(ctx)
	require.NoError(t, err)
	assert.Empty(t, c.Want.Differences(receipt))
}
