package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/postgres"
	"github.com/codemode/codemode/internal/testdb"
	"github.com/codemode/codemode/starhost"
)

// These need nginx and a database that they may restart. .ci/load runs them, and names the
// command in CODEMODE_LOAD: a worker of the tests' own binary would be slower to start.

const (
	loadUsers   = 50
	loadClients = 200
)

// A counter is an MCP server whose tool "count" notes each key that it is sent.
type counter struct {
	url  string
	mu   sync.Mutex
	runs map[string]int
}

func newCounter(t *testing.T) *counter {
	if os.Getenv("CODEMODE_LOAD") == "" {
		t.Skip(".ci/load runs this")
	}
	c, server := &counter{runs: map[string]int{}}, sdk.NewServer(&sdk.Implementation{Name: "counter"}, nil)
	server.AddTool(&sdk.Tool{Name: "count", InputSchema: json.RawMessage(`{"type":"object"}`)}, func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		c.mu.Lock()
		c.runs[gjson.GetBytes(r.Params.Arguments, "key").Str]++
		c.mu.Unlock()
		time.Sleep(time.Duration(gjson.GetBytes(r.Params.Arguments, "ms").Int()) * time.Millisecond)
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "counted"}}}, nil
	})
	web := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	t.Cleanup(func() {
		web.CloseClientConnections()
		web.Close()
	})
	c.url = web.URL
	return c
}

// gateway starts one on the database, and returns its address.
func (c *counter) gateway(t *testing.T, database, node, more string) (string, *exec.Cmd) {
	config := more + fmt.Sprintf("permissions.mode = 'full'\nmcp.servers.up.url = %q\n", c.url)
	var tokens []string
	for n := range loadUsers {
		config += fmt.Sprintf("users.u%d.token_env = 'T%[1]d'\n", n)
		tokens = append(tokens, fmt.Sprintf("T%d=the-token-of-user-%[1]d", n))
	}
	address := "127.0.0.1:" + freePort(t)
	cmd := command(t, homeWith(t, "c.toml", config), os.Getenv("CODEMODE_LOAD"), "serve", "--http", address, "--node", node, "--config", "c.toml", "--state", database)
	cmd.Env = append(cmd.Env, tokens...)
	startAndAwait(t, cmd, address)
	return address, cmd
}

func startAndAwait(t *testing.T, cmd *exec.Cmd, address string) {
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	require.Eventually(t, func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	}, time.Minute, 10*time.Millisecond)
}

// balancer starts nginx with the manual's set-up.
func balancer(t *testing.T, gateways []string) string {
	_, config, _ := strings.Cut(read(t, "../../docs/operating.md"), "```nginx\n")
	config, _, _ = strings.Cut(config, "```")
	address := "127.0.0.1:" + freePort(t)
	config = strings.NewReplacer("10.0.0.1:8787", gateways[0], "10.0.0.2:8787", gateways[1], "10.0.0.3:8787", gateways[2], "listen 8080", "listen "+address).Replace(config)
	temporary := ""
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		temporary += kind + "_temp_path temp;"
	}
	// With no master process it stays the user that it is, but looks up the one named.
	home := homeWith(t, "nginx.conf", "user root root; daemon off; master_process off; pid pid; events { worker_connections 4096; } http { access_log off; "+temporary+config+"}")
	startAndAwait(t, command(t, home, "nginx", "-p", home, "-c", "nginx.conf", "-e", "errors"), address)
	return "http://" + address + "/mcp"
}

// work sends programs of two calls until ctx ends, and connects anew after an error.
func work(ctx context.Context, url string, n, callMS int, succeeded *atomic.Int64) {
	protocol := []string{"2025-11-25", "2026-07-28"}[n/loadUsers%2]
	for serial := 0; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).
			Connect(ctx, overHTTP(url, fmt.Sprint("the-token-of-user-", n%loadUsers)), &sdk.ClientSessionOptions{ProtocolVersion: protocol})
		if err != nil {
			continue
		}
		for err == nil && ctx.Err() == nil {
			serial++
			source := fmt.Sprintf(`for (const part of "ab") await tools.up_count({ key: "%d-%d" + part, ms: %d }); return 1`, n, serial, callMS)
			var result *sdk.CallToolResult
			result, err = session.CallTool(context.WithoutCancel(ctx), &sdk.CallToolParams{Name: "code", Arguments: map[string]string{"code": source}})
			if err == nil && !result.IsError {
				succeeded.Add(1)
			}
		}
		session.Close()
	}
}

func TestLoadWhileAGatewayIsKilledAndTheDatabaseRestarts(t *testing.T) {
	upstream, database := newCounter(t), testdb.URL(t)
	var (
		addresses []string
		processes []*exec.Cmd
	)
	for _, node := range []string{"a", "b", "c"} {
		address, cmd := upstream.gateway(t, database, node, "")
		addresses, processes = append(addresses, address), append(processes, cmd)
	}
	url := balancer(t, addresses)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var (
		clients   sync.WaitGroup
		succeeded [loadClients]atomic.Int64
	)
	for n := range loadClients {
		clients.Go(func() { work(ctx, url, n, 300, &succeeded[n]) })
	}
	everyClientSucceeds := func(after string) {
		for n := range succeeded {
			succeeded[n].Store(0)
		}
		for n := range succeeded {
			require.Eventually(t, func() bool { return succeeded[n].Load() >= 2 }, 3*time.Minute, 10*time.Millisecond, "client %d, after %s", n, after)
		}
	}
	everyClientSucceeds("the start")
	require.NoError(t, processes[1].Process.Kill())
	everyClientSucceeds("the kill")
	require.NoError(t, exec.Command(os.Getenv("CODEMODE_PG_CTL"), "--mode", "immediate", "restart").Run())
	everyClientSucceeds("the restart")
	stop()
	clients.Wait()

	store, err := postgres.Open(t.Context(), database, postgres.Options{})
	require.NoError(t, err)
	defer store.Close()
	var items []bridge.Item
	require.Eventually(t, func() bool {
		page, err := store.Items(t.Context(), bridge.Query{Limit: 1 << 30})
		items = page.Items
		return err == nil && !slices.ContainsFunc(items, func(item bridge.Item) bool { return !item.Status.Final() })
	}, time.Minute, time.Second, "nothing stays open")
	recorded, unsure := map[string]bool{}, 0
	for _, item := range items {
		if key := gjson.GetBytes(item.Input, "key").Str; item.Kind == bridge.CallItem && (item.Status == starhost.StatusCompleted || item.Meta.MayHaveRun) {
			recorded[key] = true
			assert.True(t, upstream.runs[key] == 1 || item.Meta.MayHaveRun, key)
		}
		if item.Meta.MayHaveRun {
			unsure++
		}
	}
	for key, runs := range upstream.runs {
		assert.Equal(t, 1, runs, "%s ran twice", key)
		assert.True(t, recorded[key], "%s is missing from the journal", key)
	}
	assert.Positive(t, unsure, "the kill met no call")
	t.Logf("%d calls ran; the journal has %d as ones that may have", len(upstream.runs), unsure)
}

// processorTime is that of a process and of all its children, live or reaped.
func processorTime(pid string) (total time.Duration) {
	const tick = 10 * time.Millisecond
	files, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, file := range files {
		text, _ := os.ReadFile(file) // it may just have ended
		_, rest, _ := strings.Cut(string(text), ") ")
		if fields := strings.Fields(rest); len(fields) > 14 && (fields[1] == pid || file == "/proc/"+pid+"/stat") {
			for _, field := range fields[11:15] {
				ticks, _ := strconv.Atoi(field)
				total += time.Duration(ticks) * tick
			}
		}
	}
	return total
}

func TestLoadPerCore(t *testing.T) {
	upstream := newCounter(t)
	server := strings.Fields(read(t, filepath.Dir(os.Getenv("CODEMODE_PG_CTL")), "data", "postmaster.pid"))[0]
	for _, worker := range []bool{true, false} {
		database := testdb.URL(t)
		address, cmd := upstream.gateway(t, database, "a", fmt.Sprintln("code.worker =", worker))
		ctx, stop := context.WithTimeout(t.Context(), 20*time.Second)
		var (
			clients   sync.WaitGroup
			succeeded atomic.Int64
		)
		gateway := strconv.Itoa(cmd.Process.Pid)
		before := []time.Duration{processorTime(gateway), processorTime(server)}
		for n := range 16 {
			clients.Go(func() { work(ctx, "http://"+address+"/mcp", n, 0, &succeeded) })
		}
		clients.Wait()
		stop()
		programs := float64(succeeded.Load())
		require.Positive(t, programs)
		t.Logf("worker = %v: %.0f programs; for each core, %.0f a second in the gateway and %.0f in the database", worker, programs,
			programs/(processorTime(gateway)-before[0]).Seconds(), programs/(processorTime(server)-before[1]).Seconds())
	}
}
