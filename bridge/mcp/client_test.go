package mcp_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/mcp"
	"github.com/codemode/codemode/starhost"
)

func listen(t testing.TB, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

func shopHandler(options sdk.StreamableHTTPOptions) http.Handler {
	server := shop()
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &options)
}

func onEveryTransport(t *testing.T, test func(t *testing.T, g *gateway)) {
	t.Parallel()
	t.Run("stdio", func(t *testing.T) { test(t, behind(t, fake("shop", "shop"))) })
	for name, options := range map[string]sdk.StreamableHTTPOptions{
		"events": {}, "json": {JSONResponse: true}, "stateless": {Stateless: true, PropagateRequestCancellation: true},
	} {
		t.Run(name, func(t *testing.T) {
			test(t, behind(t, mcp.Upstream{Name: "shop", URL: listen(t, shopHandler(options))}))
		})
	}
}

func holds(path, want string) func() bool {
	return func() bool {
		text, _ := os.ReadFile(path)
		return string(text) == want
	}
}

func TestToolsAndResults(t *testing.T) {
	onEveryTransport(t, func(t *testing.T, g *gateway) {
		assert.Len(t, g.names(), 11, "every page is followed")
		echo, _ := g.host.Tool("shop_echo")
		order, _ := g.host.Tool("shop_place_order")
		assert.True(t, echo.ReadOnly)
		assert.False(t, order.ReadOnly)
		assert.Equal(t, `{"type":"object","properties":{"text":{"type":"string"},"count":{"type":"number"}}}`, string(echo.InputSchema))
		assert.Equal(t, "ordered tea", g.output("shop_place_order", `{"text":"tea"}`))

		photo := g.call(t.Context(), "shop_photo", `{}`)
		assert.Equal(t, "one\ntwo", photo.Output)
		assert.Equal(t, exact, string(photo.Data))
		require.Len(t, photo.Attachments, 2)
		assert.Equal(t, "PNG", string(photo.Attachments[0].Content))
		assert.Equal(t, "shop://terms", photo.Attachments[1].URI)

		assert.Equal(t, &starhost.Error{Kind: starhost.ToolFailure, Message: "out of stock"}, g.call(t.Context(), "shop_fail", `{}`).Error)
		assert.Regexp(t, `^ToolFailure: The MCP server "shop" failed: .*not today$`, g.output("shop_refuse", `{}`))
		assert.Empty(t, g.reports.all())
	})
}

func TestListChangesAreFollowed(t *testing.T) {
	onEveryTransport(t, func(t *testing.T, g *gateway) {
		g.output("shop_grow", `{"text":"gift"}`)
		eventually(t, func() bool { return slices.Contains(g.names(), "shop_gift") })
		assert.Equal(t, "new", g.output("shop_gift", `{}`))
	})
}

func TestCancellationReachesTheServer(t *testing.T) {
	onEveryTransport(t, func(t *testing.T, g *gateway) {
		ctx, cancel := context.WithCancel(t.Context())
		log, reply := filepath.Join(t.TempDir(), "log"), make(chan bridge.Reply)
		go func() { reply <- g.call(ctx, "shop_hang", object("text", log)) }()
		eventually(t, holds(log, "began"))
		cancel()
		assert.Equal(t, starhost.Cancelled, (<-reply).Error.Kind)
		eventually(t, holds(log, "cancelled"))
		assert.Equal(t, "on", g.output("shop_echo", `{"text":"on"}`))
		assert.Empty(t, g.reports.all())
	})
}

func TestAnEndlessAnswerOverHTTPCostsOneCall(t *testing.T) {
	t.Parallel()
	for kind, want := range map[string]string{"application/json": "more than 128 MiB", "text/event-stream": "floods its output"} {
		handler := shopHandler(sdk.StreamableHTTPOptions{Stateless: true})
		g := behind(t, mcp.Upstream{Name: "shop", URL: listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Mcp-Name") != "photo" {
				handler.ServeHTTP(w, r)
				return
			}
			w.Header().Set("Content-Type", kind)
			for comment := []byte(":" + strings.Repeat("x", 1<<16) + "\n\n"); r.Context().Err() == nil; {
				if _, err := w.Write(comment); err != nil {
					return
				}
			}
		}))})
		assert.Regexp(t, `"shop" failed: .*`+want, g.output("shop_photo", `{}`))
		assert.Equal(t, "back", g.output("shop_echo", `{"text":"back"}`))
	}
}

func TestAServerThatDiesIsReconnectedAndTheCallIsNotRetried(t *testing.T) {
	t.Parallel()
	g, log := behind(t, fake("shop", "shop"), fake("other", "shop")), filepath.Join(t.TempDir(), "log")
	first, other := g.output("shop_pid", `{}`), g.output("other_pid", `{}`)
	assert.Equal(t, `ToolFailure: The MCP server "shop" was lost during the call, which may have taken effect: its process ended (exit status 7)`, g.output("shop_die", object("text", log)))
	second := g.output("shop_pid", `{}`)
	assert.Regexp(t, `^\d+$`, second)
	assert.NotEqual(t, first, second)
	assert.Equal(t, other, g.output("other_pid", `{}`))
	assert.True(t, holds(log, "called\n")())
	assert.Equal(t, []string{`the MCP server "shop" is down: its process ended (exit status 7)`}, g.reports.all())
}

func TestAServerThatCannotStartIsNamed(t *testing.T) {
	t.Parallel()
	g := behind(t, fake("shop", "shop"), fake("bad", "crash"), mcp.Upstream{Name: "gone", Command: filepath.Join(t.TempDir(), "nothing")},
		fake("endless", "endless"), fake("odd", "hand", `{"tools":7}`), fake("quiet", "toolless"))
	assert.Len(t, g.names(), 11)
	assert.Contains(t, g.reports.String(), `"bad" is down: its process ended (exit status 3); its standard error ends with:`+"\nSHOP_KEY is missing")
	assert.Regexp(t, `"gone" is down: .*nothing`, g.reports.String())
	assert.Contains(t, g.reports.String(), `"endless" is down: its list of tools does not end`)
	assert.Contains(t, g.reports.String(), `"odd" is down: listing its tools`)

	receipt, failed := g.connect("", nil).run(`return tools.bad_list({})`)
	assert.True(t, failed)
	assert.Contains(t, receipt, `The MCP server \"bad\" is down: its process ended (exit status 3)`)
	assert.NotContains(t, receipt, "SHOP_KEY", "a model sees no standard error")
	assert.Len(t, g.reports.all(), 4, "a second attempt repeats no report")
}

func TestAFloodCostsOnlyItsServer(t *testing.T) {
	t.Parallel()
	for noise, want := range map[string]string{
		"y\n": "floods its output", "no end of line.": "more than 128 MiB",
		`{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"` + strings.Repeat("x", 4000) + `"}}` + "\n": "floods its output",
	} {
		g := behind(t, fake("shop", "shop"), fake("loud", "flood", listOf("talk"), noise))
		assert.Regexp(t, `"loud" was lost .*`+want, g.output("loud_talk", `{}`))
		assert.Equal(t, "fine", g.output("shop_echo", `{"text":"fine"}`))
	}
}

func TestAServerThatStopsReadingHoldsUpNoCancellation(t *testing.T) {
	t.Parallel()
	g := behind(t, fake("deaf", "deaf", listOf("hear")))
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	assert.Equal(t, "Cancelled: deaf_hear was cancelled", g.call(ctx, "deaf_hear", object("text", strings.Repeat("x", 1<<20))).Output)
}

func TestABrokenDefinitionCostsOneTool(t *testing.T) {
	t.Parallel()
	g := behind(t, fake("s", "hand", `{"tools":[{"name":"good"},null,{"name":"odd","description":5},{"name":"good"},`+
		`{"name":"bad_in","inputSchema":{"type":"objekt"}},{"name":"bad_out","inputSchema":null,"outputSchema":{"$ref":"#/nowhere"}}]}`))
	assert.Equal(t, []string{"s_bad_out", "s_good"}, g.names())
	assert.Len(t, g.reports.all(), 4)
	status := g.upstream.Status()[0]
	assert.Equal(t, mcp.StateReady, status.State)
	assert.Equal(t, g.names(), status.Tools)
	require.Len(t, status.LeftOut, 4)
	assert.Equal(t, "bad_in", status.LeftOut[3].Tool)
	assert.Regexp(t, `"s" has a tool that is left out: .*s_bad_in.*objekt`, g.reports.String())
}

func TestABrokenAnswerCostsOneCall(t *testing.T) {
	t.Parallel()
	for answer, want := range map[string]string{
		`{"content":"hello"}`: "not a tool's result", `{"content":[null]}`: "content that is not valid", `null`: "has no result",
		`{"resultType":"input_required","inputRequests":{"a":{"method":"roots/list"}}}`: "wants to ask the user",
		`{"content":[{"type":"hologram"},{"type":"text","text":"it is kept"}]}`:         "it is kept",
	} {
		assert.Contains(t, behind(t, fake("s", "answer", listOf("x"), answer)).output("s_x", `{}`), want)
	}
}

func TestAServerWithNoHandshake(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "x", behind(t, fake("s", "modern", listOf("x"))).output("s_x", `{}`))
}

func TestNamesStayDistinct(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("n", 80)
	own := bridge.NewTool("git_status", "", func(context.Context, struct{}) (string, error) { return "the host's", nil })
	g := newGateway(t, bridge.Options{Tools: []bridge.Tool{own}},
		fake("a", "hand", listOf("b_c", "x-y", "x.y", "x_y", "列表", "查询", long+"1", long+"2")), fake("a_b", "hand", listOf("c")), fake("a-b", "hand", listOf("c")),
		fake("git", "hand", listOf("status", "log")), fake("tool", "hand", listOf("search")), fake("1st", "hand", listOf("get-sum")))
	g.upstream.Wait(t.Context())
	require.Empty(t, g.reports.all())
	var reached []string
	for _, name := range g.names() {
		assert.Regexp(t, `^[A-Za-z_]\w{0,63}$`, name)
		reached = append(reached, g.output(name, `{}`))
	}
	assert.ElementsMatch(t, []string{"b_c", "x-y", "x.y", "x_y", "列表", "查询", long + "1", long + "2", "c", "c", "status", "log", "search", "get-sum", "the host's"}, reached)
	for name, want := range map[string]string{"a_x_y": "x_y", "a_b_c": "c", "git_log": "log", "git_status": "the host's", "_1st_get_sum": "get-sum"} {
		assert.Equal(t, want, g.output(name, `{}`))
	}
	owner, _ := g.host.Tool("a_b_c")
	assert.Equal(t, "mcp:a_b", owner.Group)
}

func TestAProcessGetsLittleOfTheEnvironment(t *testing.T) {
	t.Setenv("PRIVATE_KEY", "hidden")
	upstream := fake("shop", "shop")
	upstream.Env = map[string]string{"OWN": "given"}
	g := behind(t, upstream)
	assert.Empty(t, g.output("shop_env", `{"text":"PRIVATE_KEY"}`))
	assert.Equal(t, "given", g.output("shop_env", `{"text":"OWN"}`))
	assert.Equal(t, os.Getenv("PATH"), g.output("shop_env", `{"text":"PATH"}`))
}

func TestACommandIsFoundOnItsOwnPath(t *testing.T) {
	t.Parallel()
	binary, err := os.Executable()
	require.NoError(t, err)
	upstream := fake("shop", "shop")
	upstream.Command, upstream.Env = filepath.Base(binary), map[string]string{"PATH": filepath.Dir(binary)}
	assert.Equal(t, filepath.Dir(binary), behind(t, upstream).output("shop_env", `{"text":"PATH"}`))
}

func TestHeadersAndRefusals(t *testing.T) {
	t.Parallel()
	handler, leaked := shopHandler(sdk.StreamableHTTPOptions{}), new(atomic.Bool)
	guarded := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") != "right" {
			http.Error(w, "who?", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	elsewhere := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		leaked.CompareAndSwap(false, r.Header.Get("X-Key") != "")
		handler.ServeHTTP(w, r)
	}))
	key := map[string]string{"X-Key": "right"}
	g := behind(t, mcp.Upstream{Name: "keyed", URL: guarded, Headers: key}, mcp.Upstream{Name: "bare", URL: guarded},
		mcp.Upstream{Name: "moved", URL: listen(t, http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect)), Headers: key},
		mcp.Upstream{Name: "lost", URL: listen(t, http.NotFoundHandler())},
		mcp.Upstream{Name: "rude", URL: listen(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })) + "/?key=hidden"})
	assert.Equal(t, "in", g.output("keyed_echo", `{"text":"in"}`))
	assert.Equal(t, "there", g.output("moved_echo", `{"text":"there"}`))
	assert.False(t, leaked.Load())
	assert.Regexp(t, `"bare" is down: it answered 401.*codemode login bare.*header`, g.reports.String())
	assert.Contains(t, g.reports.String(), `"lost" is down: it answered 404`)
	assert.Contains(t, g.reports.String(), `"rude" is down: it cannot be reached`)
	assert.NotContains(t, g.reports.String(), "hidden")
}

func TestARestartedHTTPServerIsReconnected(t *testing.T) {
	t.Parallel()
	var handler atomic.Value
	handler.Store(shopHandler(sdk.StreamableHTTPOptions{}))
	g := behind(t, mcp.Upstream{Name: "shop", URL: listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.Load().(http.Handler).ServeHTTP(w, r)
	}))})
	handler.Store(shopHandler(sdk.StreamableHTTPOptions{}))
	assert.Equal(t, "again", g.output("shop_echo", `{"text":"again"}`))
}

func TestCloseEndsAStartThatHangsAndEmptiesTheCatalog(t *testing.T) {
	t.Parallel()
	asked := make(chan struct{}, 8)
	g := newGateway(t, bridge.Options{}, fake("shop", "shop"), fake("mute", "mute"),
		mcp.Upstream{Name: "silent", URL: listen(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			asked <- struct{}{}
			<-t.Context().Done()
		}))})
	<-asked
	eventually(t, func() bool { return len(g.names()) > 0 })
	g.upstream.Close()
	assert.Empty(t, g.names())
	assert.Empty(t, g.reports.all())
}

func TestConnectRefusesByName(t *testing.T) {
	host, err := bridge.New(bridge.Options{})
	require.NoError(t, err)
	defer host.Close()
	for want, upstreams := range map[string][]mcp.Upstream{
		"needs a name":                {{Command: "x"}},
		`"a" needs either`:            {{Name: "a"}},
		`"a" must begin with http://`: {{Name: "a", URL: "example.invalid/mcp"}},
		`two MCP servers are named`:   {{Name: "a", Command: "x"}, {Name: "a", Command: "y"}},
	} {
		_, err := mcp.Connect(host, mcp.ClientOptions{Upstreams: upstreams})
		assert.ErrorContains(t, err, want)
	}
}
