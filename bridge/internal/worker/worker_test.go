package worker

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/codemode/codemode/starhost"
)

// impostors stand in for a worker that has gone wrong. Each then stays alive.
var impostors = map[string]struct {
	act  func(p *pipe)
	kind starhost.Kind
}{
	"text":          {func(*pipe) { os.Stdout.WriteString("panic: something went wrong\n") }, starhost.InternalError},
	"not JSON":      {func(*pipe) { os.Stdout.WriteString("\x00\x00\x00\x02\x00\x00\x00\x00{x") }, starhost.InternalError},
	"half a frame":  {func(*pipe) { os.Stdout.WriteString("\x00\x00\x00\x09\x00\x00\x00\x00{"); os.Exit(3) }, starhost.Cancelled},
	"closed output": {func(*pipe) { os.Stdout.Close() }, starhost.Cancelled},
	"silence":       {func(*pipe) {}, starhost.TimeoutExceeded},
	"host's op":     {sending(frame{Op: opAnswer}), starhost.InternalError},
	"unknown tool":  {sending(frame{Op: opCall, Name: "other", body: []byte(`{}`)}), starhost.InternalError},
	"large input":   {sending(frame{Op: opCall, Name: "tool", body: []byte(`"` + strings.Repeat("x", 64<<10) + `"`)}), starhost.InternalError},
	"search":        {sending(frame{Op: opSearch, body: []byte(`{}`)}), starhost.InternalError},
	"bad receipt":   {sending(frame{Op: opReceipt, body: []byte(`{"ok":false}`)}), starhost.InternalError},
	"large receipt": {sending(frame{Op: opReceipt, body: []byte(`{"ok":true,"value":"` + strings.Repeat("x", 32<<10) + `"}`)}), starhost.InternalError},
	"flood": {func(p *pipe) {
		for p.send(frame{Op: opNames}) == nil { //nolint:revive // it never reads an answer
		}
	}, starhost.TimeoutExceeded},
}

func sending(f frame) func(*pipe) { return func(p *pipe) { _ = p.send(f) } }

func TestMain(m *testing.M) {
	Main()
	if impostor, ok := impostors[os.Args[len(os.Args)-1]]; ok {
		impostor.act(newPipe(os.Stdin, os.Stdout))
		time.Sleep(time.Minute)
		return
	}
	goleak.VerifyTestMain(m)
}

func TestAWorkerThatMisbehavesIsKilledAndRunsNothing(t *testing.T) {
	for name, impostor := range impostors {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var (
				cmd  *exec.Cmd
				runs atomic.Int32
			)
			pool, limits := NewPool(0), starhost.Execute.Limits()
			pool.command = func() (*exec.Cmd, error) {
				path, err := os.Executable()
				cmd = exec.Command(path, name)
				return cmd, err
			}
			if impostor.kind == starhost.TimeoutExceeded {
				limits[starhost.TimeoutMS] = 1
			}
			pool.Slots <- struct{}{}
			receipt := pool.Run(t.Context(), "1", starhost.Options{Limits: limits, Tools: starhost.Tools{
				"tool": func(ctx context.Context, _ json.RawMessage) (starhost.Result, error) {
					return starhost.Result{Output: fmt.Sprint(runs.Add(1))}, ctx.Err()
				},
			}})
			require.NotNil(t, receipt.Error)
			assert.Equal(t, impostor.kind, receipt.Error.Kind, receipt.Error.Message)
			assert.NotNil(t, cmd.ProcessState, "it was reaped")
			assert.Zero(t, runs.Load())
			pool.Close()
			assert.Empty(t, pool.Slots)
		})
	}
}

func FuzzAFrameIsReadOrRefused(f *testing.F) {
	var valid strings.Builder
	require.NoError(f, newPipe(nil, &valid).send(frame{Op: opCall, ID: 1, Name: "a", body: []byte(`{}`)}))
	f.Add(valid.String())
	f.Add("\xff\xff\xff\xff\xff\xff\xff\xff")
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := newPipe(strings.NewReader(text), nil).receive(100); err == nil {
			assert.Less(t, len(got.body), 100)
		}
	})
}
