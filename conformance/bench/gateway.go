package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"
)

// buildCommand builds the command codemode of this tree.
func buildCommand(path string) error {
	build := exec.Command("go", "build", "-C", testdata()+"/..", "-o", path, "./cmd/codemode")
	build.Stderr = os.Stderr
	return build.Run()
}

// A gateway is a `codemode serve` on stdio, with its journal and its workers, in
// front of a server that has one task's answers. The bench is its client.
type gateway struct {
	process *exec.Cmd
	input   io.WriteCloser
	output  *bufio.Reader
	lastID  int
}

func (t largeTask) startGateway() *gateway {
	self, err := os.Executable()
	must(err)
	server := map[string]any{"command": self, "env": map[string]string{childVariable: upstreamChild}}
	servers, err := json.Marshal(map[string]any{"mcpServers": map[string]any{"world": server}})
	must(errors.Join(err, writeFiles(t.folder, map[string]string{"servers.json": string(servers), "config.toml": "permissions.mode = 'full'"})))

	g := &gateway{process: exec.Command(filepath.Join(t.folder, "../codemode"), "serve", "--config", "config.toml", "--mcp-config", "servers.json", "--state", "state")}
	g.process.Dir = t.folder
	g.input, err = g.process.StdinPipe()
	must(err)
	output, err := g.process.StdoutPipe()
	must(errors.Join(err, g.process.Start()))
	g.output = bufio.NewReader(output)
	g.request("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	_, _ = fmt.Fprintln(g.input, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	g.request("tools/list", "{}")
	g.send("return 1") // a user's gateway has run a program before
	return g
}

// request returns the result, which is missing after any failure.
func (g *gateway) request(method, params string) gjson.Result {
	g.lastID++
	_, _ = fmt.Fprintf(g.input, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", g.lastID, method, params)
	for {
		line, err := g.output.ReadString('\n')
		if err != nil || gjson.Get(line, "id").Int() == int64(g.lastID) {
			return gjson.Get(line, "result")
		}
	}
}

// send returns a program's receipt. A comment keeps the program from being taken for a loop.
func (g *gateway) send(source string) []byte {
	code, err := json.Marshal(fmt.Sprintf("%s\n// %d", source, g.lastID))
	must(err)
	return []byte(g.request("tools/call", `{"name":"code","arguments":{"code":`+string(code)+`}}`).Get("content.0.text").Str)
}

// run returns a program's receipt, and the processor time that it took in the
// gateway and in its worker, from the request to the worker's exit.
func (g *gateway) run(source string) (receipt []byte, own, worker time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = g.process.Process.Kill() })()
	pid := g.process.Process.Pid

	before := g.settle()
	_, reapedBefore := exactTimes(pid)
	start := timeOf(pid)
	receipt = g.send(source)
	answered := timeOf(pid)
	after := g.settle()
	_, reaped := exactTimes(pid)
	worker = reaped - reapedBefore
	for child, warmingUp := range before {
		if _, ok := after[child]; !ok {
			worker -= warmingUp
		}
	}
	return receipt, cmp.Or(after[pid], answered) - start, worker
}

// settle waits until the gateway and its children are idle, and returns their times.
func (g *gateway) settle() map[int]time.Duration {
	for times := timesOfFamily(g.process.Process.Pid); ; {
		time.Sleep(40 * time.Millisecond)
		later := timesOfFamily(g.process.Process.Pid)
		if maps.Equal(times, later) {
			return times
		}
		times = later
	}
}

func (g *gateway) close() {
	g.input.Close()
	_ = g.process.Wait() // its receipts have told how it went
}
