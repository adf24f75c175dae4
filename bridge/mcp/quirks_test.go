package mcp_test

import (
	"bufio"
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/mcp"
	"github.com/codemode/codemode/starhost"
)

// quirky is the server q, which bends the protocol in one way.
func quirky(t *testing.T, args ...string) mcp.Upstream {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("it needs Node")
	}
	return mcp.Upstream{Name: "q", Command: "node", Args: append([]string{"../../testdata/servers/quirky.mjs"}, args...)}
}

func quirkyOverHTTP(t *testing.T, quirk string) mcp.Upstream {
	cmd := exec.CommandContext(t.Context(), "node", quirky(t, quirk, "--http", "0").Args...)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	url, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	return mcp.Upstream{Name: "q", URL: strings.TrimSpace(url)}
}

func started(t *testing.T, upstream mcp.Upstream) *gateway {
	g := newGateway(t, bridge.Options{}, upstream)
	eventually(t, func() bool { return g.upstream.Status()[0].State != mcp.StateStarting })
	return g
}

func TestQuirksOfAnswersAndSchemas(t *testing.T) {
	t.Parallel()
	const order = `{"item":"tea","price":19.99,"due":"2026-01-31"}`
	for quirk, want := range map[string]string{
		"log-no-newline": "12345", "bom": "12345", "deep": "12345", "task-only": "12345",
		"nan": "not valid JSON (invalid character 'N'", "error-data": "the ledger is locked until noon",
		"draft-4": order, "required-true": order, "ref-dangling": order, "ref-components": order, "huge-max-length": order,
		"defs-and-definitions": order, "multiple-of": order, "one-of-format": order,
	} {
		t.Run(quirk, func(t *testing.T) {
			g := started(t, quirky(t, quirk))
			assert.Contains(t, g.output("q_odd", order), want)
			assert.Equal(t, `{"on":1}`, g.output("q_echo", `{"on":1}`))
			assert.Empty(t, g.reports.all())
		})
	}
}

func TestQuirksOfCursors(t *testing.T) {
	t.Parallel()
	for _, quirk := range []string{"cursor-repeat", "cursor-empty", "cursor-empty-midway"} {
		g := started(t, quirky(t, quirk))
		assert.Len(t, g.names(), 7, quirk)
		assert.Empty(t, g.reports.all(), quirk)
	}
}

func TestAForgottenSessionIsMadeAgain(t *testing.T) {
	t.Parallel()
	for _, quirk := range []string{"forget-empty", "forget-text", "forget-json"} {
		g := started(t, quirkyOverHTTP(t, quirk))
		g.output("q_forget", `{}`)
		var writing sync.WaitGroup
		for range 5 {
			writing.Go(func() { assert.Nil(t, g.call(t.Context(), "q_write", `{}`).Error, quirk) })
		}
		writing.Wait()
		assert.Equal(t, `{"count":5}`, g.output("q_count", `{}`), quirk)
		assert.Empty(t, g.reports.all(), quirk)
	}
}

func TestAStatusCostsOneCall(t *testing.T) {
	t.Parallel()
	for quirk, want := range map[string]string{"status-403": "[403,null]", "status-413": "[413,null]", "status-429": "[429,7000]", "status-524": "[524,null]"} {
		receipt, _ := started(t, quirkyOverHTTP(t, quirk)).connect("", nil).run(`
			const beside = tools.q_wait({ ms: 100 });
			try { await tools.q_odd({}) } catch (e) { return [e.status, e.retryAfterMs ?? null, (await beside).data.ms] }`)
		assert.Contains(t, receipt, `"value":`+strings.TrimSuffix(want, "]")+",100]")
	}
}

func TestAnIdleStreamIsOpenedAgain(t *testing.T) {
	t.Parallel()
	g := started(t, quirkyOverHTTP(t, "idle-stream"))
	g.output("q_grow", `{}`)
	eventually(t, func() bool { return slices.Contains(g.names(), "q_grown") })
	assert.Empty(t, g.reports.all())
}

func TestAWriteThatWasSentIsWaitedFor(t *testing.T) {
	t.Parallel()
	log := filepath.Join(t.TempDir(), "log")
	g := started(t, quirky(t, "plain", "--log", log))
	ctx, cancel := context.WithCancel(t.Context())
	reply := make(chan bridge.Reply)
	go func() { reply <- g.call(ctx, "q_slow_write", `{"ms":300}`) }()
	eventually(t, func() bool { _, err := os.Stat(log); return err == nil })
	cancel()
	assert.Equal(t, `{"count":1}`, (<-reply).Output)
	assert.Equal(t, starhost.Cancelled, g.call(ctx, "q_write", `{}`).Error.Kind)
	assert.Equal(t, `{"count":1}`, g.output("q_count", `{}`))
}

func TestALargeInputAndResultAreCarried(t *testing.T) {
	t.Parallel()
	input := `{"text":"` + strings.Repeat(`\"`, 4<<20) + `"}` // which comes back as 24 MiB
	tool, _ := started(t, quirky(t, "plain")).host.Tool("q_echo")
	result, err := tool.Run(t.Context(), json.RawMessage(input))
	require.NoError(t, err)
	assert.True(t, result.Output == input && string(result.Data) == input)
}

func TestAServerWithOnlySSE(t *testing.T) {
	t.Parallel()
	server := shop()
	url := listen(t, sdk.NewSSEHandler(func(*http.Request) *sdk.Server { return server }, nil))
	g := behind(t, mcp.Upstream{Name: "told", URL: url, SSE: true}, mcp.Upstream{Name: "found", URL: url})
	assert.Equal(t, "a", g.output("told_echo", `{"text":"a"}`))
	assert.Equal(t, "b", g.output("found_echo", `{"text":"b"}`))
	assert.Empty(t, g.reports.all())
}

func TestASearchNamesAServerThatIsDownAndGivesInstructionsOnce(t *testing.T) {
	t.Parallel()
	down := quirky(t, "down")
	down.Name = "ledger"
	g := newGateway(t, bridge.Options{}, down, quirky(t, "instructions"))
	eventually(t, func() bool {
		return !slices.ContainsFunc(g.upstream.Status(), func(s mcp.Status) bool { return s.State == mcp.StateStarting })
	})
	assert.Equal(t, mcp.Status{Name: "ledger", State: mcp.StateDown, Reason: "its process ended (exit status 1)", Stderr: "cannot open the database"}, g.upstream.Status()[0])
	c := g.connect("", nil)
	first, _ := c.call("tool_search", `{"query":"erase"}`)
	second, _ := c.run(`search({ query: "erase" }); return 1`)
	assert.Contains(t, first, "Amounts are in cents")
	assert.NotContains(t, second, "Amounts are in cents")
	for _, answer := range []string{first, second} {
		assert.Regexp(t, "ledger.*is down", answer)
		assert.NotContains(t, answer, "database")
	}
}

func TestALookaheadIsLeftToTheServer(t *testing.T) {
	t.Parallel()
	g := behind(t, fake("s", "hand", `{"tools":[{"name":"x","inputSchema":{"type":"object","patternProperties":{"^(?!_)":{"type":"string"}},"additionalProperties":false}}]}`))
	assert.Equal(t, "x", g.output("s_x", `{"item":"tea"}`))
}

func TestAServerThatIsGoneDidNotGetTheCall(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(shopHandler(sdk.StreamableHTTPOptions{Stateless: true}))
	server.Config.SetKeepAlivesEnabled(false)
	g := behind(t, mcp.Upstream{Name: "shop", URL: server.URL})
	server.Config.Close()
	assert.Regexp(t, `"shop" is down: it cannot be reached: dial`, g.output("shop_place_order", `{}`))
	assert.Equal(t, mcp.StateDown, g.upstream.Status()[0].State)
}

func TestAWriteThatFailsAfterItsTurnIsNotCancelled(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	handler := shopHandler(sdk.StreamableHTTPOptions{Stateless: true})
	g := behind(t, mcp.Upstream{Name: "shop", URL: listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Name") == "place-order" {
			cancel()
			panic(http.ErrAbortHandler)
		}
		handler.ServeHTTP(w, r)
	}))})
	assert.Regexp(t, "^ToolFailure: .*may have taken effect", g.call(ctx, "shop_place_order", `{}`).Output)
}
