package bridge_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/hosttest"
	"github.com/codemode/codemode/bridge/internal/memstore"
	"github.com/codemode/codemode/bridge/journal"
	"github.com/codemode/codemode/starhost"
)

// longWait bounds a wait for something that must happen.
const longWait = 30 * time.Second

// roles are what the test binary can be started as, besides a worker.
var roles = map[string]func(){}

func TestMain(m *testing.M) {
	bridge.WorkerMain()
	if role := roles[os.Getenv("CODEMODE_TEST_ROLE")]; role != nil {
		role()
		return
	}
	goleak.VerifyTestMain(m)
}

// A fixture is a host with one session, in the middle of a turn.
type fixture struct {
	testing.TB
	host    *bridge.Host
	session *bridge.Session
	turn    *bridge.Turn
	ledger  *ledger
	faults  *list[error]
}

// start turns code on by default, and records to a ledger unless given a store.
func start(t testing.TB, options bridge.Options, session ...bridge.SessionOptions) *fixture {
	f := &fixture{TB: t, ledger: newLedger(), faults: new(list[error])}
	options.Defaults.CodeMode, options.OnError = true, f.faults.add
	if options.Store == nil {
		options.Store = f.ledger
	}
	var err error
	f.host, err = bridge.New(options)
	require.NoError(t, err)
	t.Cleanup(f.host.Close)
	return f.open(append(session, bridge.SessionOptions{})[0])
}

// open returns a fixture for another session of the same host.
func (f *fixture) open(options bridge.SessionOptions) *fixture {
	other := *f
	var err error
	other.session, err = f.host.OpenSession(f.Context(), options)
	require.NoError(f, err)
	other.nextTurn()
	return &other
}

func (f *fixture) nextTurn() {
	if f.turn != nil && f.turn.Err() != nil {
		f.turn.End()
	}
	var err error
	f.turn, err = f.session.StartTurn(f.Context())
	require.NoError(f, err)
}

func (f *fixture) call(name, input string) bridge.Reply {
	return f.turn.Step().Call(f.Context(), bridge.Request{Name: name, Input: json.RawMessage(input)})
}

// program calls code or execute as a model does, and reads the receipt back.
func (f *fixture) program(tool, source string) (receipt starhost.Receipt) {
	reply := f.call(tool, jsonOf(map[string]string{"code": source}))
	if err := json.Unmarshal([]byte(reply.Output), &receipt); err != nil {
		f.Errorf("not a receipt: %s", reply.Output)
	}
	return receipt
}

func (f *fixture) code(source string) starhost.Receipt    { return f.program("code", source) }
func (f *fixture) execute(source string) starhost.Receipt { return f.program("execute", source) }

// value returns the JSON of the result of a program that must succeed.
func (f *fixture) value(source string) string {
	f.Helper()
	receipt := f.code(source)
	require.Nil(f, receipt.Error)
	return string(receipt.Value)
}

func (f *fixture) set(experimental string) {
	_, err := f.host.Configure(f.Context(), json.RawMessage(`{"type":"settings.set","patch":{"experimental":`+experimental+`}}`))
	require.NoError(f, err)
}

func (f *fixture) offered() []string { return namesOf(f.turn.Step().Tools()) }

func (f *fixture) description(tool string) string {
	definitions := f.turn.Step().Tools()
	return definitions[slices.Index(namesOf(definitions), tool)].Description
}

// events returns a function that ends a new subscription and gives what it saw.
func (f *fixture) events() func() []bridge.Event {
	var seen list[bridge.Event]
	stop := f.host.Subscribe(seen.add)
	return func() []bridge.Event {
		stop()
		return seen.all()
	}
}

// An outcome is what the maker of a call learns, however the call was made.
type outcome struct {
	Output, Message, Hint string
	Kind                  starhost.Kind
}

// A caller makes one call in one of the ways that all take the same path.
type caller func(f *fixture, name, input string) outcome

func directly(f *fixture, name, input string) outcome {
	reply := f.call(name, input)
	if hosttest.Failure(reply) != nil {
		return outcome{Kind: hosttest.Failure(reply).Kind, Message: hosttest.Failure(reply).Message, Hint: hosttest.Failure(reply).Hint}
	}
	return outcome{Output: reply.Output}
}

var programs atomic.Int64 // makes each program differ from the last

func nested(f *fixture, name, input string) (o outcome) {
	receipt := f.code("return (await tools[" + jsonOf(name) + "](" + input + ")).output // " + jsonOf(programs.Add(1)))
	if receipt.Error != nil {
		return outcome{Kind: receipt.Error.Kind, Message: receipt.Error.Message, Hint: receipt.Error.Hint}
	}
	_ = json.Unmarshal(receipt.Value, &o.Output)
	return o
}

// bothWays runs a test with direct calls, and again with a program's.
func bothWays(t *testing.T, test func(t *testing.T, call caller)) {
	t.Run("direct", func(t *testing.T) { test(t, directly) })
	t.Run("nested", func(t *testing.T) { test(t, nested) })
}

// bothPlaces runs a test with code in the host's process, and again in a worker.
func bothPlaces(t *testing.T, test func(t *testing.T, code bridge.CodeOptions)) {
	t.Run("in process", func(t *testing.T) { test(t, bridge.CodeOptions{}) })
	t.Run("in a worker", func(t *testing.T) { test(t, bridge.CodeOptions{Worker: true}) })
}

func tool(name string, run bridge.ToolFunc) bridge.Tool {
	return bridge.Tool{Name: name, ReadOnly: true, Run: run}
}

// echo is a read-only tool whose output and data are its input.
func echo(name string) bridge.Tool {
	return tool(name, func(_ context.Context, input json.RawMessage) (bridge.Result, error) {
		return bridge.Result{Output: string(input), Data: input}, nil
	})
}

// writer is a tool that is not read-only, and notes the inputs that it ran on.
func writer(name string) (bridge.Tool, *list[string]) {
	ran := new(list[string])
	return bridge.Tool{Name: name, Run: func(_ context.Context, input json.RawMessage) (bridge.Result, error) {
		ran.add(string(input))
		return bridge.Result{Output: "written"}, nil
	}}, ran
}

// blocker is a read-only tool that tells of each call, and runs until cancelled.
func blocker(name string) (bridge.Tool, <-chan bridge.Call) {
	started := make(chan bridge.Call, 256)
	return tool(name, func(ctx context.Context, _ json.RawMessage) (bridge.Result, error) {
		started <- bridge.CallFrom(ctx)
		<-ctx.Done()
		return bridge.Result{}, ctx.Err()
	}), started
}

func onPaths(tool bridge.Tool, root string, fields ...string) bridge.Tool {
	tool.Root, tool.Paths = root, fields
	return tool
}

// user is a session whose approvals come out of a channel.
func user() (bridge.SessionOptions, <-chan *bridge.Approval) {
	asked := make(chan *bridge.Approval, 256)
	return bridge.SessionOptions{Approver: func(_ context.Context, a *bridge.Approval) error {
		asked <- a
		return nil
	}}, asked
}

// answering is a session whose user gives the same answer to everything.
func answering(answer bridge.Answer) (bridge.SessionOptions, *list[*bridge.Approval]) {
	asked := new(list[*bridge.Approval])
	return bridge.SessionOptions{Approver: func(_ context.Context, a *bridge.Approval) error {
		asked.add(a)
		return a.Answer(answer)
	}}, asked
}

// leavingToClient is a session whose client prompts before each call of the model's.
func leavingToClient(declareWith string) bridge.SessionOptions {
	return bridge.SessionOptions{Approver: func(_ context.Context, a *bridge.Approval) error { return a.LeaveToClient(declareWith) }}
}

func as(info bridge.SessionInfo) bridge.SessionOptions {
	return bridge.SessionOptions{SessionInfo: info}
}

var full = as(bridge.SessionInfo{Permissions: bridge.Full})

// A ledger is a store of a daemon's own, in memory.
type ledger struct {
	bridge.Store
	// before is called ahead of each write, which fails with its error.
	before atomic.Pointer[func(bridge.Item) error]

	mu    sync.Mutex
	items []bridge.Item
}

func newLedger() *ledger { return &ledger{Store: memstore.New()} }

var errDiskFull = errors.New("the disk is full")

func (l *ledger) failAt(kind bridge.ItemKind, status starhost.Status) {
	l.before.Store(new(func(item bridge.Item) error {
		if item.Kind == kind && item.Status == status {
			return errDiskFull
		}
		return nil
	}))
}

func (l *ledger) Add(ctx context.Context, item bridge.Item) error {
	return l.write(item, func() error { return l.Store.Add(ctx, item) })
}

func (l *ledger) Update(ctx context.Context, item bridge.Item) error {
	return l.write(item, func() error { return l.Store.Update(ctx, item) })
}

func (l *ledger) write(item bridge.Item, store func() error) error {
	if before := l.before.Load(); before != nil {
		if err := (*before)(item); err != nil {
			return err
		}
	}
	if err := store(); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.IndexFunc(l.items, func(old bridge.Item) bool { return old.ID == item.ID }); i >= 0 {
		l.items[i] = item
	} else {
		l.items = append(l.items, item)
	}
	return nil
}

func (l *ledger) of(kind bridge.ItemKind) []bridge.Item {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(l.items), func(item bridge.Item) bool { return item.Kind != kind })
}

func (l *ledger) last(kind bridge.ItemKind) bridge.Item {
	items := l.of(kind)
	return items[len(items)-1]
}

func (l *ledger) statuses(kind bridge.ItemKind) []starhost.Status {
	return each(l.of(kind), func(item bridge.Item) starhost.Status { return item.Status })
}

func openJournal(t testing.TB, dir string) *journal.Journal {
	j, err := journal.Open(t.Context(), filepath.Join(dir, "journal.db"), journal.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { j.Close() })
	return j
}

// A list may be added to from any goroutine.
type list[T any] struct {
	mu     sync.Mutex
	values []T
}

func (l *list[T]) add(value T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.values = append(l.values, value)
}

func (l *list[T]) all() []T {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.values)
}

func later[T any](f func() T) <-chan T {
	done := make(chan T, 1)
	go func() { done <- f() }()
	return done
}

func await[T any](t testing.TB, c <-chan T) T {
	t.Helper()
	select {
	case value := <-c:
		return value
	case <-time.After(longWait):
		require.FailNow(t, "nothing came")
		panic("unreachable")
	}
}

func eventually(t testing.TB, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, longWait, time.Millisecond)
}

func each[T, U any](values []T, f func(T) U) (mapped []U) {
	for _, value := range values {
		mapped = append(mapped, f(value))
	}
	return mapped
}

func namesOf(definitions []bridge.Definition) []string {
	return each(definitions, func(d bridge.Definition) string { return d.Name })
}

func statusesOf(receipt starhost.Receipt) []string {
	return each(receipt.ToolCalls, func(call starhost.ToolCall) string { return string(call.Status) })
}

func kindOf(receipt starhost.Receipt) starhost.Kind {
	if receipt.Error == nil {
		return ""
	}
	return receipt.Error.Kind
}

func jsonOf(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// requireTypeScript checks that text parses, and holds nothing but types.
// requireSignature takes a match's: its types, and then a member of the tools object.
func requireSignature(t testing.TB, text string) {
	t.Helper()
	method := strings.LastIndexByte(text, '\n') + 1
	requireTypeScript(t, text[:method]+"declare const tools: {"+text[method:]+"};")
}

func requireTypeScript(t testing.TB, text string) {
	t.Helper()
	result := api.Transform(text, api.TransformOptions{Loader: api.LoaderTS})
	require.Empty(t, result.Errors, text)
	require.Empty(t, string(result.Code), text)
}

// raceDetector reports whether it is on; it multiplies a process's memory and time.
func raceDetector() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func got[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// scaled gives the size of a test, which is smaller under the race detector.
func scaled(usual, raced int) int {
	if raceDetector() {
		return raced
	}
	return usual
}
