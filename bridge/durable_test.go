package bridge_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/memstore"
	"github.com/codemode/codemode/bridge/journal"
	"github.com/codemode/codemode/starhost"
)

var durable = bridge.CodeOptions{Profile: starhost.Large, Durable: true}

func (f *fixture) resume(id string) (receipt starhost.Receipt) {
	require.NoError(f, json.Unmarshal([]byte(f.turn.Step().Resume(f.Context(), id).Output), &receipt))
	return receipt
}

// approveAll approves every waiting call, and returns their inputs.
func (f *fixture) approveAll() (inputs []string) {
	for _, call := range got(f.host.Approvals(f.Context(), "")) {
		require.NoError(f, f.host.Answer(f.Context(), call, bridge.Once))
		inputs = append(inputs, string(call.Input))
	}
	return inputs
}

func TestAProgramPausesAndGoesOnInAnotherHost(t *testing.T) {
	bothPlacesLarge(t, func(t *testing.T, code bridge.CodeOptions) {
		code.Durable = true
		write, ran := writer("write")
		var lines list[string]
		dir := t.TempDir()
		restart := func() *fixture {
			return start(t, bridge.Options{Code: code, Store: openJournal(t, dir), Tools: []bridge.Tool{write, echo("echo")},
				OnLog: func(_ bridge.Call, line string) { lines.add(line) }}, bridge.SessionOptions{Transient: true})
		}
		f := restart()
		paused := f.code(`store("runs", (load("runs") ?? 0) + 1); console.log("before"); const ticks = setInterval(() => {}, 1);
			await Promise.all([tools.write({ n: 1 }), tools.echo(), tools.write({ n: 2 })]);
			console.log("between"); await tools.write({ n: 3 }); clearInterval(ticks); return load("runs")`)
		require.Equal(t, starhost.Paused, kindOf(paused))
		assert.Equal(t, []string{"waiting", "completed", "waiting"}, statusesOf(paused))
		assert.Equal(t, []string{`{"n":1}`, `{"n":2}`}, each(paused.Waiting, func(c starhost.WaitingCall) string { return string(c.Input) }))
		require.NoError(t, f.turn.Err())
		assert.Equal(t, paused, got(f.host.Replay(t.Context(), paused.ID)))
		f.host.Close()

		f = restart()
		assert.Equal(t, paused.Waiting, f.resume(paused.ID).Waiting, "with no answer it pauses again")
		assert.Equal(t, []string{`{"n":1}`, `{"n":2}`}, f.approveAll())
		assert.Empty(t, ran.all(), "nothing resumes by itself")
		assert.Contains(t, f.open(of("bob")).resume(paused.ID).Error.Message, "no such program")
		require.Equal(t, starhost.Paused, kindOf(f.resume(paused.ID)))

		f = restart()
		assert.Equal(t, []string{`{"n":3}`}, f.approveAll())
		done := f.resume(paused.ID)
		assert.JSONEq(t, `{"ok":true,"value":1,"logs":["before","between"],"toolCalls":[{"name":"write","status":"completed","count":3},
			{"name":"echo","status":"completed"}]}`, string(done.JSON()))
		assert.ElementsMatch(t, []string{`{"n":1}`, `{"n":2}`, `{"n":3}`}, ran.all())
		assert.Equal(t, []string{"before", "between"}, lines.all())
		assert.Equal(t, done, got(f.host.Replay(t.Context(), paused.ID)))
		assert.Contains(t, f.resume(paused.ID).Error.Message, "not paused, but completed")
		assert.Empty(t, f.faults.all())
	})
}

func TestARejectionHoldsWhateverThePolicyThenSays(t *testing.T) {
	write, ran := writer("write")
	f := start(t, bridge.Options{Code: durable, Store: openJournal(t, t.TempDir()), Tools: []bridge.Tool{write}})
	id := f.code(`await tools.write()`).ID
	listed := got(f.host.Approvals(t.Context(), ""))[0]
	require.NoError(t, f.host.Answer(t.Context(), listed, bridge.Reject))
	require.ErrorIs(t, f.host.Answer(t.Context(), listed, bridge.Once), bridge.ErrStale)
	assert.Equal(t, starhost.UserRejected, kindOf(f.open(full).resume(id)))
	assert.Empty(t, ran.all())
}

func TestAProgramStaysPausedWhereTheToolThatItWaitsForIsMissing(t *testing.T) {
	write, ran := writer("write")
	store := openJournal(t, t.TempDir())
	with := start(t, bridge.Options{Code: durable, Store: store, Tools: []bridge.Tool{write}})
	without := start(t, bridge.Options{Code: durable, Store: store})
	id := with.code(`await tools.write(); return 1`).ID
	with.approveAll()
	refused := without.resume(id)
	assert.Equal(t, starhost.UnknownTool, kindOf(refused))
	assert.Contains(t, refused.Error.Message, "still paused")
	assert.True(t, with.resume(id).OK)

	id = with.code(`try { await tools.write({ n: 2 }) } catch { return "went on" }`).ID
	require.NoError(t, with.host.Answer(t.Context(), got(with.host.Approvals(t.Context(), ""))[0], bridge.Reject))
	assert.Equal(t, starhost.UserRejected, kindOf(without.resume(id)))
	assert.Equal(t, []string{`{}`}, ran.all())
}

func TestAnApprovalIsForTheExactCall(t *testing.T) {
	for name, c := range map[string]struct {
		change func(o *bridge.Options, root string)
		want   starhost.Kind
	}{
		"nothing":    {func(*bridge.Options, string) {}, ""},
		"its server": {func(o *bridge.Options, _ string) { o.Tools[0].Origin = "elsewhere" }, starhost.Paused},
		"its path":   {func(_ *bridge.Options, root string) { require.NoError(t, os.Symlink("b", filepath.Join(root, "a"))) }, starhost.Paused},
		"a hook":     {func(o *bridge.Options, _ string) { o.Hooks = []bridge.Hook{replacing("old", "new")} }, starhost.Paused},
		"the policy": {func(o *bridge.Options, _ string) { o.Policy = bridge.Rules{{Tool: "write", Action: bridge.Deny}} }, starhost.PermissionDenied},
		"the schema": {func(o *bridge.Options, _ string) { o.Tools[0].InputSchema = []byte(`{"required":["id"]}`) }, starhost.InvalidToolInput},
	} {
		write, ran := writer("write")
		root := t.TempDir()
		options := bridge.Options{Code: durable, Store: openJournal(t, t.TempDir()), Tools: []bridge.Tool{onPaths(write, root, "path")}}
		f := start(t, options)
		id := f.code(`await tools.write({ path: "a", text: "old" })`).ID
		listed := got(f.host.Approvals(t.Context(), ""))[0]
		f.approveAll()
		c.change(&options, root)
		f = start(t, options)
		assert.Equal(t, c.want, kindOf(f.resume(id)), name)
		assert.Equal(t, c.want == "", len(ran.all()) == 1, name)
		assert.ErrorIs(t, f.host.Answer(t.Context(), listed, bridge.Once), bridge.ErrStale, name)
	}
}

func TestOfManyWhoResumeAtOnceOneWins(t *testing.T) {
	write, ran := writer("write")
	dir := t.TempDir()
	var hosts []*fixture
	for range 4 {
		hosts = append(hosts, start(t, bridge.Options{Code: durable, Store: openJournal(t, dir), Tools: []bridge.Tool{write}}))
	}
	id := hosts[0].code(`await tools.write()`).ID
	hosts[0].approveAll()
	results := each(hosts, func(f *fixture) <-chan starhost.Kind {
		return later(func() starhost.Kind { return kindOf(f.resume(id)) })
	})
	assert.ElementsMatch(t, []starhost.Kind{"", starhost.InvalidToolInput, starhost.InvalidToolInput, starhost.InvalidToolInput},
		each(results, func(c <-chan starhost.Kind) starhost.Kind { return await(t, c) }))
	assert.Len(t, ran.all(), 1)
}

func TestTimeStandsStillInAPauseThatLastsAWeekAtMost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		write, ran := writer("write")
		session, asked := user()
		dir := t.TempDir()
		f := start(t, bridge.Options{Code: durable, Store: openJournal(t, dir), Tools: []bridge.Tool{write}, ApprovalTimeout: time.Minute}, session)
		const source = `await sleep(200_000); const late = sleep(90_000); await tools.write({ n: %d });
			const resumed = Date.now(); await late; console.log(Date.now() - resumed > 20_000); await sleep(100_000)`
		first, second := f.code(fmt.Sprintf(source, 1)), f.code(fmt.Sprintf(source, 2))
		require.Equal(t, starhost.Paused, kindOf(first))
		require.ErrorIs(t, (<-asked).Answer(bridge.Once), bridge.ErrStale)

		time.Sleep(6 * 24 * time.Hour)
		waiting := got(f.host.Approvals(t.Context(), ""))
		require.NoError(t, f.host.Answer(t.Context(), waiting[0], bridge.Once))
		receipt := f.resume(first.ID)
		assert.Equal(t, []string{"true"}, receipt.Logs, "its timer had stood still")
		assert.Equal(t, starhost.TimeoutExceeded, kindOf(receipt), "it had 100 s left")
		assert.Equal(t, receipt, got(f.host.Replay(t.Context(), first.ID)))

		time.Sleep(25 * time.Hour)
		require.ErrorIs(t, f.host.Answer(t.Context(), waiting[1], bridge.Once), bridge.ErrStale)
		assert.Empty(t, got(f.host.Approvals(t.Context(), "")))
		assert.Contains(t, f.resume(second.ID).Error.Message, "expired")
		assert.Equal(t, starhost.StatusCancelled, got(openJournal(t, dir).Item(t.Context(), waiting[1].ID)).Status)
		assert.Len(t, ran.all(), 1)
	})
}

// editing is a store in which a program's source has changed since it was logged.
type editing struct {
	*journal.Journal
	from, to string
}

func (s editing) RunLog(ctx context.Context, id string) ([]byte, error) {
	log, err := s.Journal.RunLog(ctx, id)
	return bytes.Replace(log, []byte(s.from), []byte(s.to), 1), err
}

func TestADifferenceInTheReplayEndsItBeforeAnyCallRuns(t *testing.T) {
	for from, to := range map[string]string{"n: 1": "n: 7", "n: 2": "n: 7", "await tools.write": "return 1 ||  void", "/*         */": "Date.now();x;"} {
		write, ran := writer("write")
		store := editing{openJournal(t, t.TempDir()), from, to}
		f := start(t, bridge.Options{Code: durable, Store: store, Tools: []bridge.Tool{write, echo("echo")}})
		id := f.code(`await tools.echo({ n: 1 }); /*         */ await tools.write({ n: 2 })`).ID
		f.approveAll()
		receipt := f.resume(id)
		assert.Equal(t, starhost.ReplayMismatch, kindOf(receipt), to)
		assert.Equal(t, []string{"completed", "cancelled"}, statusesOf(receipt), to)
		assert.Empty(t, ran.all())
		assert.Equal(t, []starhost.Status{starhost.StatusFailed, starhost.StatusCompleted, starhost.StatusCancelled},
			each(got(store.Items(t.Context(), bridge.Query{})).Items, func(item bridge.Item) starhost.Status { return item.Status }))
	}
}

func TestALogHasNoResultTwiceAndOutlivesPruning(t *testing.T) {
	text := jsonOf(strings.Repeat("x", 3<<19))
	write, _ := writer("write")
	store := got(journal.Open(t.Context(), filepath.Join(t.TempDir(), "journal.db"), journal.Options{MaxBytes: 1 << 20}))
	t.Cleanup(func() { store.Close() })
	f := start(t, bridge.Options{Code: durable, Store: store, Tools: []bridge.Tool{write, returning("big", bridge.Result{Output: text, Data: []byte(text)})}})
	id := f.code(`const r = await tools.big(); await tools.write(); return r.data.length + r.output.length`).ID
	assert.InDelta(t, 1<<19, len(got(store.RunLog(t.Context(), id))), 10_000, "what the item lacks")
	for n := range 3 {
		f.call("big", fmt.Sprintf(`{"n":%d}`, n))
	}
	f.approveAll()
	assert.Equal(t, strconv.Itoa(3<<20+2), string(f.resume(id).Value))
	f.call("big", "")
	f.call("write", "")
	_, err := store.RunLog(t.Context(), id)
	assert.ErrorIs(t, err, bridge.ErrNotFound, "it goes when a result that it needs is cut")
}

func TestAProgramThatLearnsTooMuchRunsOnAndCannotPause(t *testing.T) {
	if raceDetector() {
		t.Skip("it copies 256 MiB several times")
	}
	t.Parallel()
	write, _ := writer("write")
	f := start(t, bridge.Options{Code: durable, Store: openJournal(t, t.TempDir()), Tools: []bridge.Tool{write, returning("big", bridge.Result{Output: strings.Repeat("x", 16<<20)})}})
	receipt := f.code(`for (let n = 0; n < 17; n++) await tools.big({ n }); await tools.write()`)
	assert.Equal(t, starhost.PermissionDenied, kindOf(receipt))
	assert.Equal(t, []string{"completed", "denied"}, statusesOf(receipt))
	assert.Equal(t, 17, receipt.ToolCalls[0].Count)
}

// paused.db holds a program that paused under the first release that had pauses,
// after a search, a store, a race, timers, the clock and random numbers. Every later one must resume it, so it is never written anew.
func TestAProgramPausedUnderAnEarlierReleaseResumes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // in a bubble it is the year 2000, so it has not expired
		dir := t.TempDir()
		write, ran := writer("write")
		require.NoError(t, os.WriteFile(filepath.Join(dir, "journal.db"), got(os.ReadFile("testdata/paused.db")), 0o600))
		f := start(t, bridge.Options{Code: durable, Store: openJournal(t, dir), Tools: []bridge.Tool{write}})
		id := got(f.host.Approvals(t.Context(), ""))[0].Meta.ParentItemID
		f.approveAll()
		assert.Equal(t, "true", string(f.resume(id).Value))
		assert.Equal(t, []string{`{"began":946684800000,"same":true}`}, ran.all())
	})
}

func TestAProgramThatIsResumedTheMomentItPausesShowsItsProgress(t *testing.T) {
	write, _ := writer("write")
	block, started := blocker("block")
	store := &watchedStore{Store: memstore.New()}
	f := start(t, bridge.Options{Code: durable, Store: store, Tools: []bridge.Tool{write, block}})
	store.paused = func(id string) {
		f.approveAll()
		go f.resume(id)
		await(t, started)
	}
	_, isRunning := f.session.Progress(f.code(`await tools.write(); await tools.block()`).ID)
	assert.True(t, isRunning)
}

func TestTheProgressOfAResumedProgramHasEachCallOnce(t *testing.T) {
	write, _ := writer("write")
	store := &watchedStore{Store: memstore.New(), paused: func(string) {}}
	f := start(t, bridge.Options{Code: durable, Store: store, Tools: []bridge.Tool{write, echo("read")}})
	id := f.code(`await tools.read(); await tools.write({ n: 1 }); await tools.write({ n: 2 })`).ID
	f.approveAll()
	var progress starhost.Receipt
	store.paused = func(id string) { progress, _ = f.session.Progress(id) }
	pausedAgain := f.resume(id)
	assert.Equal(t, pausedAgain.ToolCalls, progress.ToolCalls)
}
