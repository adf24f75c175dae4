package starhost_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/codemode/codemode/internal/order"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type tool = func(context.Context, json.RawMessage) (starhost.Result, error)

func answer(result starhost.Result, err error) tool {
	return func(context.Context, json.RawMessage) (starhost.Result, error) { return result, err }
}

// sleep answers with its input, a number of milliseconds, after that long.
func sleep(ctx context.Context, input json.RawMessage) (starhost.Result, error) {
	var ms time.Duration
	if err := json.Unmarshal(input, &ms); err != nil {
		return starhost.Result{}, err
	}
	select {
	case <-time.After(ms * time.Millisecond):
		return starhost.Result{Output: string(input)}, nil
	case <-ctx.Done():
		return starhost.Result{}, ctx.Err()
	}
}

func value(t testing.TB, source string, options starhost.Options) string {
	t.Helper()
	receipt := starhost.Run(t.Context(), source, options)
	require.Nil(t, receipt.Error)
	return string(receipt.Value)
}

func statuses(receipt starhost.Receipt) (list []starhost.Status) {
	for _, call := range receipt.ToolCalls {
		list = append(list, call.Status)
	}
	return list
}

func TestResultsArriveAsTheyAreReady(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		got := value(t, `const seen = []; await Promise.all([300, 100, 200, 0, 0].map((ms, i) => tools.sleep(ms).then(() => seen.push(i)))); seen`,
			starhost.Options{Tools: starhost.Tools{"sleep": sleep}})
		assert.Equal(t, "[3,4,1,2,0]", got)
		assert.Equal(t, 300*time.Millisecond, time.Since(start))
	})
}

func TestCallsPastTheLimitWaitTheirTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		value(t, `await Promise.all([100, 100, 100, 100, 100].map((ms) => tools.sleep(ms)))`,
			starhost.Options{Tools: starhost.Tools{"sleep": sleep}, Limits: starhost.Limits{starhost.ConcurrentCalls: 2}})
		assert.Equal(t, 300*time.Millisecond, time.Since(start))
	})
}

func TestOpenCallsAreCancelledAndWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		deaf := func(d time.Duration) tool {
			return func(context.Context, json.RawMessage) (starhost.Result, error) {
				time.Sleep(d)
				return starhost.Result{}, nil
			}
		}
		start := time.Now()
		receipt := starhost.Run(t.Context(), `tools.late(); tools.deaf(); tools.sleep(9000); const p = tools.sleep(10); tools.sleep(9000); tools.late(); await p; 1`,
			starhost.Options{
				Tools:  starhost.Tools{"sleep": sleep, "late": deaf(time.Second), "deaf": deaf(time.Minute)},
				Limits: starhost.Limits{starhost.ConcurrentCalls: 4},
			})
		assert.Equal(t, []starhost.Status{"completed", "abandoned", "cancelled", "completed", "cancelled", "cancelled"}, statuses(receipt))
		assert.Equal(t, 5010*time.Millisecond, time.Since(start))
		require.Len(t, receipt.Warnings, 1)
		assert.Contains(t, receipt.Warnings[0].Message, "5 calls: deaf, late, sleep")
		time.Sleep(time.Minute)
	})
}

func TestHowAProgramIsEndedFromOutside(t *testing.T) {
	rejected := &starhost.Error{Kind: starhost.UserRejected, Message: "No"}
	for cause, kind := range map[error]starhost.Kind{
		errors.New("bye"): starhost.Cancelled, context.DeadlineExceeded: starhost.TimeoutExceeded, rejected: starhost.UserRejected,
	} {
		for _, source := range []string{`tools.stop(); try { for (;;); } finally { console.log(1) }`, `try { await tools.stop() } catch { console.log(1) }`} {
			ctx, cancel := context.WithCancelCause(t.Context())
			stop := func(context.Context, json.RawMessage) (starhost.Result, error) {
				cancel(cause)
				return starhost.Result{}, cause
			}
			receipt := starhost.Run(ctx, source, starhost.Options{Tools: starhost.Tools{"stop": stop}, Limits: starhost.Limits{starhost.Operations: 0}})
			require.NotNil(t, receipt.Error)
			assert.Equal(t, kind, receipt.Error.Kind)
			assert.Empty(t, receipt.Logs)
		}
	}
}

func TestACancelledContextRunsNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	receipt := starhost.Run(ctx, `console.log(1)`, starhost.Options{})
	assert.JSONEq(t, `{"ok":false,"error":{"kind":"Cancelled","message":"The program was cancelled"},"toolCalls":[]}`, string(receipt.JSON()))
}

// asking is a host whose tools sleep. For ask, that is a wait for a person.
type asking struct{}

func (asking) Ask(context.Context, world.Question) world.Answer { return world.Answer{Yes: true} }

func (asking) Begin(call world.Call, ticket *world.Ticket) func(context.Context) world.Outcome {
	return func(ctx context.Context) world.Outcome {
		ticket.Pass()
		if call.Name == "ask" {
			defer ticket.Hold()()
		}
		result, err := sleep(ctx, call.Input)
		if err != nil {
			return world.Outcome{Error: &starhost.Error{Kind: starhost.Cancelled}}
		}
		return world.Outcome{Output: result.Output}
	}
}

func runOn(t *testing.T, host world.Host, source string, options starhost.Options) starhost.Receipt {
	live := world.NewLive(t.Context(), world.Config{Host: host, Line: order.NewLine(16), TimeoutMS: 30_000, MemoryBytes: 64 << 20})
	options.World = live
	return starhost.Run(live.Context(), source, options)
}

func TestAHoldStopsTheClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		receipt := runOn(t, asking{}, `await tools.ask(60000); (await tools.sleep(20000)).output`, starhost.Options{})
		assert.Equal(t, `"20000"`, string(receipt.Value))
		receipt = runOn(t, asking{}, `await tools.sleep(20000); await tools.ask(60000); await tools.sleep(20000)`, starhost.Options{})
		require.NotNil(t, receipt.Error)
		assert.Equal(t, starhost.TimeoutExceeded, receipt.Error.Kind)
		assert.Equal(t, []starhost.Status{"completed", "completed", "cancelled"}, statuses(receipt))
	})
}

func TestABrokenToolCostsOneCall(t *testing.T) {
	tools := starhost.Tools{
		"panics": func(context.Context, json.RawMessage) (starhost.Result, error) { panic("oops") },
		"exits": func(context.Context, json.RawMessage) (starhost.Result, error) {
			runtime.Goexit()
			panic("not reached")
		},
		"garbage": answer(starhost.Result{Data: []byte("{oops")}, nil),
		"deep":    answer(starhost.Result{Data: []byte(strings.Repeat("[", 200) + strings.Repeat("]", 200))}, nil),
		"huge":    answer(starhost.Result{Output: strings.Repeat("x", 1<<20+1)}, nil),
		"denied":  answer(starhost.Result{}, fmt.Errorf("wrapped: %w", &starhost.Error{Kind: starhost.PermissionDenied})),
	}
	receipt := starhost.Run(t.Context(), `
		const names = ["panics", "exits", "garbage", "deep", "huge", "denied"];
		await Promise.all(names.map((name) => tools[name]().catch((e) => e.name + " " + e.kind)))`, starhost.Options{Tools: tools})
	assert.JSONEq(t, `["Error ToolFailure", "Error ToolFailure", "Error ToolFailure", "Error ValueLimitExceeded", "Error ValueLimitExceeded", "Error PermissionDenied"]`, string(receipt.Value))
	assert.Equal(t, []starhost.Status{"failed", "failed", "failed", "failed", "failed", "denied"}, statuses(receipt))
}

func TestAResultsParts(t *testing.T) {
	tools := starhost.Tools{"get": answer(starhost.Result{Output: "a\xffb", Title: "T", Truncated: true, Meta: []byte(`{"m":1}`), Data: []byte(`[2]`)}, nil)}
	receipt := starhost.Run(t.Context(), `await tools.get()`, starhost.Options{Tools: tools})
	assert.Equal(t, `{"output":"a�b","title":"T","truncated":true,"meta":{"m":1},"data":[2]}`, string(receipt.Value))
	assert.Equal(t, []starhost.Warning{{Kind: starhost.ToolResultTruncated, Message: "A tool cut its own result in 1 call: get."}}, receipt.Warnings)
	assert.Equal(t, `[2]`, value(t, `return tools.get()`, starhost.Options{Tools: tools, Profile: starhost.Execute}))
}

func TestTheHostSuppliesClockAndChance(t *testing.T) {
	options := starhost.Options{Now: func() time.Time { return time.UnixMilli(86_400_000) }, Random: func() float64 { return 0.25 }}
	assert.Equal(t, `["1970-01-02T00:00:00.000Z",0.25]`, value(t, `[new Date(), Math.random()]`, options))
}

func TestBadOptionsAreNamed(t *testing.T) {
	for name, options := range map[string]starhost.Options{
		"call_depth": {Limits: starhost.Limits{starhost.CallDepth: 0}}, "speed": {Limits: starhost.Limits{"speed": 1}},
		"fast": {Profile: "fast"}, "loose": {Dialect: "loose"},
	} {
		assert.ErrorContains(t, starhost.Run(t.Context(), "1", options).Error, name)
	}
}

func TestAPanicOfTheHostIsAnInternalError(t *testing.T) {
	receipt := starhost.Run(t.Context(), `try { Date.now() } catch { return "caught" }`, starhost.Options{Now: func() time.Time { panic("no clock") }})
	require.NotNil(t, receipt.Error)
	assert.Equal(t, starhost.InternalError, receipt.Error.Kind)
}

func TestAnIllegalProgramRunsNoTool(t *testing.T) {
	var calls atomic.Int32
	tools := starhost.Tools{"write": func(context.Context, json.RawMessage) (starhost.Result, error) {
		calls.Add(1)
		return starhost.Result{}, nil
	}}
	for _, rest := range []string{"let a; let a", "nothing()", "1n", "/(a+)+/", "break"} {
		receipt := starhost.Run(t.Context(), "await tools.write();\n"+rest, starhost.Options{Tools: tools})
		require.NotNil(t, receipt.Error, rest)
		assert.Equal(t, 2, receipt.Error.Line, rest)
	}
	assert.Zero(t, calls.Load())
}
