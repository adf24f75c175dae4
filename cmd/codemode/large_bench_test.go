//go:build unix

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/conformance"
	"github.com/codemode/codemode/starhost"
)

// BenchmarkLargeResult times by turns a task that reads 6 MB through the gateway,
// its call of the upstream server alone, and its program in the engine alone.
// "trivial" is return 1 through the gateway.
func BenchmarkLargeResult(b *testing.B) {
	tasks, err := conformance.ReadCases("../../testdata/large/tasks.jsonl")
	require.NoError(b, err)
	task := tasks[slices.IndexFunc(tasks, func(c conformance.Case) bool { return c.Name == "log-search-terms-ts" })]
	world, err := filepath.Abs("../../testdata/large/world.mjs")
	require.NoError(b, err)

	upstream := logReader(b, world)
	log := gjson.GetBytes(upstream(), "result.content.0.text").Str
	tools := starhost.Tools{"world_logs_read": func(context.Context, json.RawMessage) (starhost.Result, error) {
		return starhost.Result{Output: log}, nil
	}}
	home := homeWith(b, "servers.json", worldServers(b, world))
	gateway := connect(b, &sdk.CommandTransport{Command: command(b, home, "codemode", "serve", "--mcp-config", "servers.json")})
	gateway.run(task.Source) // the server makes its data at the first call

	ways := map[string]func() bool{
		"upstream": func() bool { return len(upstream()) > len(log) },
		"engine": func() bool {
			return starhost.Run(b.Context(), task.Source, starhost.Options{Profile: starhost.Large, Tools: tools}).OK
		},
		"gateway": func() bool { return gateway.run(task.Source).Get("ok").Bool() },
		"trivial": func() bool { return gateway.run("return 1").Get("ok").Bool() },
	}
	times := map[string][]time.Duration{}
	for b.Loop() {
		for name, succeeds := range ways {
			time.Sleep(100 * time.Millisecond) // as a model thinks, and the next worker starts
			start := time.Now()
			require.True(b, succeeds(), name)
			times[name] = append(times[name], time.Since(start))
		}
	}
	for name, all := range times {
		b.ReportMetric(median(all), name+"-µs")
	}
}

// logReader starts the tasks' server. The function asks it for the access log, and
// returns the answer unparsed, so that no client's work counts as the server's.
func logReader(b *testing.B, world string) func() []byte {
	server := exec.CommandContext(b.Context(), "node", world)
	in, err := server.StdinPipe()
	require.NoError(b, err)
	out, err := server.StdoutPipe()
	require.NoError(b, err)
	require.NoError(b, server.Start())
	b.Cleanup(func() { _ = server.Wait() })
	answers := bufio.NewReaderSize(out, 16<<20)
	return func() []byte {
		_, err := io.WriteString(in, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"logs_read","arguments":{"name":"access"}}}`+"\n")
		require.NoError(b, err)
		line, err := answers.ReadSlice('\n')
		require.NoError(b, err)
		return line
	}
}
