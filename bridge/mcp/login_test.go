package mcp_test

import (
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/mcp"
)

// .ci/oauth does this and more against a real authorization server.
func TestALoginIsRefreshedOnceAndStaysWithItsURL(t *testing.T) {
	t.Parallel()
	var issued, oldest atomic.Int64
	shop, mux := shopHandler(sdk.StreamableHTTPOptions{}), http.NewServeMux()
	mux.Handle("/.well-known/", http.NotFoundHandler())
	mux.HandleFunc("/authorize", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=c&state="+url.QueryEscape(r.FormValue("state")), http.StatusFound)
	})
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		assert.Contains(t, r.FormValue("resource"), "/mcp")
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token":"access-token-%d","refresh_token":"refresh-token","token_type":"Bearer"}`, issued.Add(1))
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		var serial int64
		if _, err := fmt.Sscanf(r.Header.Get("Authorization"), "Bearer access-token-%d", &serial); err != nil || serial < oldest.Load() {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		shop.ServeHTTP(w, r)
	})
	origin, dir := listen(t, mux), t.TempDir()
	server := mcp.Upstream{Name: "shop", URL: origin + "/mcp", OAuth: mcp.OAuth{ClientID: "me"}}
	require.NoError(t, mcp.Login(t.Context(), server, dir, func(page string) {
		if response, err := http.Get(page); err == nil {
			response.Body.Close()
		}
	}))

	host, err := bridge.New(bridge.Options{})
	require.NoError(t, err)
	t.Cleanup(host.Close)
	client, err := mcp.Connect(host, mcp.ClientOptions{Upstreams: []mcp.Upstream{server, {Name: "other", URL: origin + "/other"}}, LoginDir: dir, OnError: func(error) {}})
	require.NoError(t, err)
	t.Cleanup(client.Close)
	client.Wait(t.Context())
	assert.Equal(t, mcp.StateNeedsLogin, client.Status()[1].State)

	g := &gateway{t: t, host: host}
	oldest.Store(2)
	var calling sync.WaitGroup
	for range 8 {
		calling.Go(func() { assert.Equal(t, "[secret:shop_login]", g.output("shop_echo", `{"text":"access-token-2"}`)) })
	}
	calling.Wait()
	assert.EqualValues(t, 2, issued.Load())

	found, err := mcp.Logout(t.Context(), server, dir)
	assert.True(t, found && err == nil)
	reply := g.call(t.Context(), "shop_echo", `{}`)
	assert.Contains(t, reply.Output, "codemode login shop")
	assert.Equal(t, http.StatusUnauthorized, reply.Error.Status)
}
