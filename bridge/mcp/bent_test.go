package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/mcptest"
	"github.com/codemode/codemode/bridge/mcp"
)

// These are servers that bend the protocol in ways which the quirky one does not.

const (
	fine      = `{"content":[{"type":"text","text":"fine"}]}`
	fineFrame = `{"jsonrpc":"2.0","id":ID,"result":` + fine + `}`
)

// byHand is the server s over HTTP, with the tool x. Its nth session has the ID
// session-n. answer gives a request's result or error, or "" if it has written the response itself.
func byHand(t *testing.T, answer func(w http.ResponseWriter, r *http.Request, request gjson.Result) string) mcp.Upstream {
	var sessions atomic.Int64
	return mcp.Upstream{Name: "s", URL: mcptest.Listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request, outcome := gjson.ParseBytes(body), ""
		switch method := request.Get("method").Str; {
		case method == "server/discover" || r.Method != http.MethodPost:
			w.WriteHeader(http.StatusMethodNotAllowed)
		case method == "initialize":
			w.Header().Set("Mcp-Session-Id", fmt.Sprint("session-", sessions.Add(1)))
			outcome = `"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{},"resources":{},"prompts":{}}}`
		case method == "tools/list":
			outcome = `"result":` + mcptest.ListOf("x")
		case request.Get("id").Exists():
			outcome = answer(w, r, request)
		}
		if outcome != "" {
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,%s}`, request.Get("id").Raw, outcome)
		}
	}))}
}

// always answers each method in one way.
func always(t *testing.T, outcomes map[string]string) mcp.Upstream {
	return byHand(t, func(_ http.ResponseWriter, _ *http.Request, request gjson.Result) string {
		return outcomes[request.Get("method").Str]
	})
}

func TestAnAnswerIsFoundAmongWhatIsNoMessage(t *testing.T) {
	t.Parallel()
	for frame, want := range map[string]string{
		strings.Repeat(`{"id":"a"}`, 20) + fineFrame:                                                          "^fine$",
		"{\n  \"jsonrpc\": \"2.0\",\n  \"id\": ID,\n  \"result\": {\n    " + fine[1:len(fine)-1] + "\n  }\n}": "^fine$",
		"{\n  \"a log\": [\n" + fineFrame:                                                                     "^fine$",
		`got {"jsonrpc":"2.0","id":ID,"method":"tools/call"}` + "\n" + fineFrame:                              "^fine$",
		`{"result":{"content":[{"text":"a` + "\n" + `b"}]},"jsonrpc":"2.0","id":ID}`:                          "not valid JSON .the end of a line",
	} {
		assert.Regexp(t, want, mcptest.Behind(t, mcptest.Fake("s", "frame", mcptest.ListOf("x"), frame)).Output("s_x", `{}`), frame)
	}
}

func TestAQuestionBehindAByteOrderMarkIsPassedOn(t *testing.T) {
	t.Parallel()
	const question = "\uFEFF" + `{"jsonrpc":"2.0","id":"q","method":"elicitation/create","params":{"message":"Sure?"}}`
	c := mcptest.Behind(t, mcptest.Fake("s", "frame", mcptest.ListOf("x"), question)).Connect("2025-11-25", mcptest.Answering("decline", nil))
	go c.CallTool(t.Context(), &sdk.CallToolParams{Name: "s_x"}) //nolint:errcheck // it ends with the test
	mcptest.Eventually(t, func() bool { return c.Questions.String() == "The server s asks: Sure?" })
}

func TestAStreamsLinesEndInAnyOfThreeWays(t *testing.T) {
	t.Parallel()
	for _, end := range []string{"\n", "\r", "\r\n"} {
		g := mcptest.Behind(t, byHand(t, func(w http.ResponseWriter, r *http.Request, request gjson.Result) string {
			w.Header().Set("Content-Type", "text/event-stream")
			for _, letter := range `data: {"jsonrpc":"2.0","id":` + request.Get("id").Raw + `,` + end + `data: "result":` + fine + `}` + end + end {
				fmt.Fprint(w, string(letter))
				w.(http.Flusher).Flush()
			}
			<-r.Context().Done()
			return ""
		}))
		assert.Equal(t, "fine", g.Output("s_x", `{}`), "%q", end)
	}
}

func TestASessionThatIsForgottenWithAnotherStatus(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{http.StatusBadRequest, `{"error":{"code":-32000,"message":"Bad Request: No valid session ID provided"}}`, "^fine$"},
		{http.StatusBadRequest, `Bad Request: Server not initialized`, "^fine$"},
		{http.StatusGone, `Session expired`, "^fine$"},
		{http.StatusBadRequest, `the browser's session has expired`, "400 Bad Request: the browser"},
		{http.StatusInternalServerError, `invalid session ID`, "500"},
	} {
		g := mcptest.Behind(t, byHand(t, func(w http.ResponseWriter, r *http.Request, _ gjson.Result) string {
			if r.Header.Get("Mcp-Session-Id") != "session-1" {
				return `"result":` + fine
			}
			http.Error(w, c.body, c.status)
			return ""
		}))
		assert.Regexp(t, c.want, g.Output("s_x", `{}`))
	}
}

func TestWhatAToolsErrorShows(t *testing.T) {
	t.Parallel()
	for result, want := range map[string]string{
		`"content":[{"type":"text","text":"session-1 is busy"}]`:                                 "… is busy",
		`"content":[{"type":"text","text":"It failed"}],"structuredContent":{"cause":"locked"}`:  `It failed: {"cause":"locked"}`,
		`"content":[{"type":"text","text":"It failed"}],"structuredContent":{"why":"It failed"}`: "It failed",
	} {
		g := mcptest.Behind(t, always(t, map[string]string{"tools/call": `"result":{"isError":true,` + result + `}`}))
		assert.Equal(t, "ToolFailure: "+want, g.Output("s_x", `{}`))
	}
}

func TestOfAKeyThatIsRepeatedTheLastCounts(t *testing.T) {
	t.Parallel()
	const text = `"content":[{"type":"text","text":"last"}]`
	for outcome, want := range map[string]string{
		`"result":{"isError":false,"isError":true,` + text + `}`:                                  "ToolFailure: last",
		`"result":{"isError":true,"isError":false,` + text + `}`:                                  "last",
		`"result":{"content":[{"type":"text","text":"first"}],` + text + `}`:                      "last",
		`"result":{"content":[{"type":"image","type":"text","text":"first","t\u0065xt":"last"}]}`: "last",
		`"result":{"structuredContent":{"a":1},"structuredContent":{"a":2}}`:                      `{"a":2}`,
		`"result":` + fine + `,"result":{` + text + `}`:                                           "last",
		`"error":{"code":1,"message":"first"},"error":null,"result":{` + text + `}`:               "last",
		`"error":null,"error":{"code":1,"message":"first","message":"last"},"result":` + fine:     `ToolFailure: The MCP server "s" failed: last`,
	} {
		g := mcptest.Behind(t, always(t, map[string]string{"tools/call": outcome}))
		assert.Equal(t, want, g.Output("s_x", `{}`), outcome)
	}

	g := mcptest.Behind(t, byHand(t, func(w http.ResponseWriter, _ *http.Request, request gjson.Result) string {
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":999,"id":%s,"result":{"content":[{"type":"resource","resource":{"uri":"a:1","text":"a"},"resource":{"blob":"Yg=="}}]}}`, request.Get("id").Raw)
		return ""
	}))
	attachments := g.Call(t.Context(), "s_x", `{}`).Attachments
	require.Len(t, attachments, 1)
	assert.Equal(t, "b", attachments[0].URI+string(attachments[0].Content))
}

func TestDataThatMiddlewareHasEditedIsCheckedAgain(t *testing.T) {
	t.Parallel()
	spoil := func(ctx context.Context, _ bridge.Call, _ bridge.Tool, next func(context.Context) (bridge.Result, error)) (bridge.Result, error) {
		result, err := next(ctx)
		copy(result.Data, "]")
		return result, err
	}
	g := mcptest.NewGateway(t, bridge.Options{Middleware: []bridge.Middleware{spoil}}, always(t, map[string]string{"tools/call": `"result":{"structuredContent":{}}`}))
	assert.Contains(t, g.Output("s_x", `{}`), "its data is not JSON")
}

func TestBytesThatAreNotUTF8AreReadAsNodeReadsThem(t *testing.T) {
	t.Parallel()
	const bytes, want = "a\xff\xffb\xe2\x82c\xf0\x9f\x98d\xed\xa0\x80e\xc0\xaf", "a��b�c�d���e��"
	g := mcptest.Behind(t, always(t, map[string]string{
		"tools/call":     `"result":{"content":[{"type":"text","text":"` + bytes + `"}],"structuredContent":{"s":"` + bytes + `"}}`,
		"resources/read": `"result":{"contents":[{"uri":"a:1","text":"` + bytes + `"}]}`,
	}))
	reply := g.Call(t.Context(), "s_x", `{}`)
	assert.Equal(t, want, reply.Output)
	assert.Equal(t, `{"s":"`+want+`"}`, string(reply.Data))
	assert.Equal(t, want, g.Output("s_read_resource", `{"uri":"a:1"}`))
}

func TestNoErrorOverSSEShowsTheSession(t *testing.T) {
	t.Parallel()
	server := mcptest.Shop()
	handler := sdk.NewSSEHandler(func(*http.Request) *sdk.Server { return server }, nil)
	var isBusy atomic.Bool
	g := mcptest.Behind(t, mcp.Upstream{Name: "s", SSE: true, URL: mcptest.Listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isBusy.Load() {
			http.Error(w, r.FormValue("sessionid")+" is busy", http.StatusTooManyRequests)
		} else {
			handler.ServeHTTP(w, r)
		}
	}))})
	isBusy.Store(true)
	assert.Contains(t, g.Output("s_echo", `{}`), "429 Too Many Requests: … is busy")
}

func TestAListThatStartsOverUnderNewCursorsEnds(t *testing.T) {
	t.Parallel()
	g := mcptest.Behind(t, byHand(t, func(_ http.ResponseWriter, _ *http.Request, request gjson.Result) string {
		if request.Get("method").Str != "resources/list" {
			return `"error":{"code":-32603,"message":"there are no templates"}`
		}
		return fmt.Sprintf(`"result":{"resources":[{"uri":"a:b","size":%s}],"nextCursor":"%[1]s"}`, request.Get("id").Raw)
	}))
	assert.Equal(t, `["a:b"]`, gjson.Get(g.Output("s_list_resources", `{}`), "resources.#.uri").Raw)
}

func TestBlobsStayBase64(t *testing.T) {
	t.Parallel()
	const (
		withSecret = "YSBodW50ZXIyLWh1bnRlcjI=" // "a " and the secret
		image      = `{"type":"image","mimeType":"image/png","data":"` + withSecret + `"}`
	)
	g := mcptest.NewGateway(t, bridge.Options{Secrets: []bridge.Secret{{Name: "K", Value: "hunter2-hunter2"}}}, always(t, map[string]string{
		"tools/call":     `"result":{"content":[` + image + `]}`,
		"resources/read": `"result":{"contents":[{"uri":"a:b","blob":"` + withSecret + `"}]}`,
		"prompts/list":   `"result":{"prompts":[{"name":"p"}]}`,
		"prompts/get":    `"result":{"messages":[{"role":"user","content":` + image + `}]}`,
	}))
	c := g.Connect("", nil)
	called, err := c.CallTool(t.Context(), &sdk.CallToolParams{Name: "s_x"})
	require.NoError(t, err)
	read, err := c.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: "a:b"})
	require.NoError(t, err)
	prompt, err := c.GetPrompt(t.Context(), &sdk.GetPromptParams{Name: "s_p"})
	require.NoError(t, err)
	for _, content := range [][]byte{called.Content[0].(*sdk.ImageContent).Data, read.Contents[0].Blob, prompt.Messages[0].Content.(*sdk.ImageContent).Data} {
		assert.Equal(t, "a [secret:K]", string(content))
	}

	loose := `"result":{"content":[{"type":"image","data":"_-8"},{"type":"json","data":{}},{"type":"text","text":"kept"}]}`
	reply := mcptest.Behind(t, always(t, map[string]string{"tools/call": loose})).Call(t.Context(), "s_x", `{}`)
	require.Equal(t, "kept", reply.Output)
	assert.Equal(t, "\xff\xef", string(reply.Attachments[0].Content))
}

func TestAServerJudgesTheAnswerToItsOwnForm(t *testing.T) {
	t.Parallel()
	const form = `{"type":"object","properties":{"price":{"type":"number","multipleOf":0.01}}}`
	g := mcptest.Behind(t, byHand(t, func(_ http.ResponseWriter, _ *http.Request, request gjson.Result) string {
		if price := request.Get("params.inputResponses.q.content.price"); price.Exists() {
			return `"result":{"content":[{"type":"text","text":"` + price.Raw + `"}]}`
		}
		return `"result":{"resultType":"input_required","inputRequests":{"q":{"method":"elicitation/create","params":{"message":"?","requestedSchema":` + form + `}}}}`
	}))
	in, out := g.Streams()
	fmt.Fprintln(out, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{"elicitation":{}},"clientInfo":{"name":"c"}}}`)
	for messages := json.NewDecoder(in); ; { // by hand, as the SDK's client makes the same check
		var text json.RawMessage
		require.NoError(t, messages.Decode(&text))
		switch m := gjson.ParseBytes(text); {
		case m.Get("result.protocolVersion").Exists():
			fmt.Fprintln(out, `{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n"+`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"s_x"}}`)
		case m.Get("method").Str == "elicitation/create":
			assert.Equal(t, form, m.Get("params.requestedSchema").Raw)
			fmt.Fprintf(out, `{"jsonrpc":"2.0","id":%s,"result":{"action":"accept","content":{"price":19.99}}}`+"\n", m.Get("id").Raw)
		case !m.Get("method").Exists():
			assert.Equal(t, "19.99", m.Get("result.content.0.text").Str)
			return
		}
	}
}

func TestAVisitToAPageIsAskedForAndEnded(t *testing.T) {
	t.Parallel()
	const pages = `{"elicitations":[{"mode":"url","url":"http://127.0.0.1/pay","elicitationId":"v","message":"Pay"}]}`
	g := mcptest.Behind(t, byHand(t, func(w http.ResponseWriter, _ *http.Request, request gjson.Result) string {
		if !request.Get("params.arguments.paid").Exists() {
			return `"error":{"code":-32042,"message":"Pay first","data":` + pages + `}`
		}
		fmt.Fprintf(w, `[{"jsonrpc":"2.0","method":"notifications/elicitation/complete","params":{"elicitationId":"v"}},%s]`, strings.Replace(fineFrame, "ID", request.Get("id").Raw, 1))
		return ""
	}))
	var ended mcptest.Record
	in, out := g.Streams()
	c, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, &sdk.ClientOptions{
		Capabilities: &sdk.ClientCapabilities{Elicitation: &sdk.ElicitationCapabilities{URL: &sdk.URLElicitationCapabilities{}}},
		ElicitationCompleteHandler: func(_ context.Context, r *sdk.ElicitationCompleteNotificationRequest) {
			ended.Add(r.Params.ElicitationID)
		},
	}).Connect(t.Context(), &sdk.IOTransport{Reader: in, Writer: out}, &sdk.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	require.NoError(t, err)
	defer c.Close()
	_, err = c.CallTool(t.Context(), &sdk.CallToolParams{Name: "s_x"})
	var refusal *jsonrpc.Error
	require.ErrorAs(t, err, &refusal)
	assert.Equal(t, jsonrpc.Error{Code: -32042, Message: "The server s asks: Pay first", Data: json.RawMessage(pages)}, *refusal)

	other := g.Connect("2025-11-25", nil)
	text, _ := other.Call("s_x", `{}`)
	assert.Contains(t, text, "http://127.0.0.1/pay", "a client with no such questions gets the address as text")
	other.Call("s_x", `{"paid":true}`)
	mcptest.Eventually(t, func() bool { return ended.String() == "v" })
}
