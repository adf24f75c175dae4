package worker

import (
	"context"
	"encoding/binary"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/order"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

// impostors stand in for a worker that has gone wrong. Each then stays alive.
var impostors = map[string]struct {
	act  func(p *pipe)
	kind diag.Kind
}{
	"text":            {func(*pipe) { os.Stdout.WriteString("panic: something went wrong\n") }, diag.InternalError},
	"another version": {func(p *pipe) { p.write(reflect.ValueOf(world.Usage{})); _ = p.out.Flush() }, diag.InternalError},
	"half a frame":    {func(*pipe) { os.Stdout.Write(encoded(has)[:8]); os.Exit(3) }, diag.Cancelled},
	"huge frame":      {func(*pipe) { os.Stdout.Write(binary.AppendVarint(encoded(has)[:1], 1<<40)) }, diag.InternalError},
	"closed output":   {func(*pipe) { os.Stdout.Close() }, diag.Cancelled},
	"silence":         {func(*pipe) {}, diag.TimeoutExceeded},
	"host's op":       {sending(frame{Op: opReply}), diag.InternalError},
	"unknown tool":    {sending(has, frame{Op: opStart, Call: &world.Call{Name: "other", Input: []byte(`{}`)}}), diag.InternalError},
	"wrong number":    {sending(has, frame{Op: opStart, Call: &world.Call{ID: 7, Name: "tool", Input: []byte(`{}`)}}), diag.InternalError},
	"large input":     {sending(has, frame{Op: opStart, Call: &world.Call{Name: "tool", Input: []byte(strings.Repeat("1", 65<<10))}}), diag.InternalError},
	"late call":       {sending(has, end, frame{Op: opStart, Call: &world.Call{Name: "tool", Input: []byte(`{}`)}}), diag.InternalError},
	"search":          {sending(frame{Op: opAsk, Question: &world.Question{Topic: world.Search}}), diag.InternalError},
	"store":           {sending(frame{Op: opAsk, Question: &world.Question{Topic: world.Store}}), diag.InternalError},
	"idle wait":       {sending(frame{Op: opNext, Wait: new(world.Wait)}), diag.InternalError},
	"many lines":      {sending(slices.Repeat([]frame{{Op: opLog, Text: strings.Repeat("x", 20<<10)}}, 3)...), diag.InternalError},
	"early receipt":   {sending(frame{Op: opReceipt, Text: `{"ok":true}`}), diag.InternalError},
	"bad receipt":     {sending(end, frame{Op: opReceipt, Text: `{"ok":false}`}), diag.InternalError},
	"large receipt":   {sending(end, frame{Op: opReceipt, Text: `{"ok":true,"value":"` + strings.Repeat("x", 32<<10) + `"}`}), diag.InternalError},
	"flood": {func(p *pipe) {
		for p.send(has) == nil { //nolint:revive // it never reads an answer
		}
	}, diag.TimeoutExceeded},
}

var (
	has = frame{Op: opAsk, Question: &world.Question{Topic: world.HasTool, Key: "tool"}}
	end = frame{Op: opEnd, Usage: new(world.Usage)}
)

func sending(frames ...frame) func(*pipe) {
	return func(p *pipe) {
		for _, f := range frames {
			_ = p.send(f)
		}
	}
}

// oneTool is a host that has the tool "tool", and counts its calls.
type oneTool struct{ calls atomic.Int32 }

func (*oneTool) Ask(_ context.Context, q world.Question) world.Answer {
	return world.Answer{Yes: q.Key == "tool"}
}

func (h *oneTool) Begin(world.Call, *world.Ticket) func(context.Context) world.Outcome {
	h.calls.Add(1)
	return func(context.Context) world.Outcome { return world.Outcome{} }
}

func TestMain(m *testing.M) {
	Main()
	if impostor, ok := impostors[os.Args[len(os.Args)-1]]; ok {
		impostor.act(newPipe(os.Stdin, os.Stdout))
		time.Sleep(time.Minute)
		return
	}
	goleak.VerifyTestMain(m)
}

func TestACallStartsWhileItsProgramIsBusy(t *testing.T) {
	var host oneTool
	pool, limits := NewPool(0), starhost.Execute.Limits()
	defer pool.Close()
	live := world.NewLive(t.Context(), world.Config{Host: &host, Line: order.NewLine(1), TimeoutMS: limits[starhost.TimeoutMS], MemoryBytes: 1 << 20})
	var running sync.WaitGroup
	running.Go(func() {
		_, failure := pool.Run(live.Context(), Job{
			Source: "tools.tool({}); for (;;);", Options: starhost.Options{Limits: limits},
			World: live, Stop: live.Stop, Holds: live.Holds, Reaped: func() {},
		})
		assert.Nil(t, failure)
	})
	assert.Eventually(t, func() bool { return host.calls.Load() == 1 }, 20*time.Second, time.Millisecond)
	live.Stop(nil)
	running.Wait()
}

func TestAWorkerThatMisbehavesIsKilledAndRunsNothing(t *testing.T) {
	for name, impostor := range impostors {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var (
				cmd    *exec.Cmd
				host   oneTool
				reaped atomic.Bool
			)
			pool, limits := NewPool(0), starhost.Execute.Limits()
			pool.command = func() (*exec.Cmd, error) {
				path, err := os.Executable()
				cmd = exec.Command(path, name)
				return cmd, err
			}
			if impostor.kind == diag.TimeoutExceeded {
				limits[starhost.TimeoutMS] = 1
			}
			ctx, stop := context.WithCancelCause(t.Context())
			defer stop(nil)
			live := world.NewLive(ctx, world.Config{Host: &host, Line: order.NewLine(1), TimeoutMS: limits[starhost.TimeoutMS], MemoryBytes: 1 << 20})
			defer live.End(world.Usage{})
			_, failure := pool.Run(live.Context(), Job{
				Source: "1", Options: starhost.Options{Profile: starhost.Execute, Limits: limits},
				World: live, Stop: stop, Holds: live.Holds, Reaped: func() { reaped.Store(true) },
			})
			require.NotNil(t, failure)
			assert.Equal(t, impostor.kind, failure.Kind, failure.Message)
			assert.NotNil(t, cmd.ProcessState, "it was reaped")
			assert.Zero(t, host.calls.Load())
			pool.Close()
			assert.True(t, reaped.Load())
		})
	}
}
