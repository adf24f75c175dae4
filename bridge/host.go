package bridge

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/codemode/codemode/bridge/internal/events"
	"github.com/codemode/codemode/bridge/internal/history"
	"github.com/codemode/codemode/bridge/internal/memstore"
	"github.com/codemode/codemode/bridge/internal/program"
)

// A Host is one daemon's catalog, policy, settings, journal and workers. Its
// methods, and those of all that it returns, are safe for concurrent use.
type Host struct {
	options       Options
	code, execute *program.Config
	runner        *program.Runner
	store         Store
	recorder      *history.Recorder
	events        events.Bus[Event]
	// life ends when the host has closed.
	life context.Context
	end  context.CancelFunc

	// What these point to never changes: a change puts another in its place.
	tools    atomic.Pointer[toolSet]
	policy   atomic.Pointer[Policy]
	settings atomic.Pointer[Settings] // as last read from the store

	// mounting is held while sources are stopped and opened. Replacing is held
	// from reading tools to replacing them. A change of mounts needs both.
	mounting, replacing sync.Mutex
	mounts              map[Source]*mount

	mu       sync.Mutex // guards all below
	sessions map[string]*Session
	closed   bool
}

// New returns a host, or names the option that is wrong.
func New(options Options) (*Host, error) {
	options.fillIn()
	if err := options.validate(); err != nil {
		return nil, err
	}
	h := &Host{
		options:  options,
		code:     program.NewConfig(options.Code.engine(), options.Code.Worker, options.Code.Durable),
		execute:  program.NewConfig(options.Execute.engine(), true, false),
		store:    options.Store,
		mounts:   map[Source]*mount{},
		sessions: map[string]*Session{},
	}
	if h.store == nil {
		h.store = memstore.New()
	}
	h.recorder = &history.Recorder{Add: h.store.Add, Update: h.store.Update, Announce: h.announce, Report: h.report, Tracer: options.Tracer}
	h.life, h.end = context.WithCancel(context.Background())
	h.tools.Store(emptyToolSet())
	h.settings.Store(new(Settings))
	_, _, err := h.loadSettings(h.life)
	if err := cmp.Or(err, h.SetSecrets(options.Secrets), h.SetPolicy(options.Policy), h.Register(options.Tools...)); err != nil {
		return nil, err
	}
	if err := h.SetSources(options.Sources...); err != nil {
		return nil, err
	}
	h.runner = program.NewRunner(program.Options{
		Store: h.store, KeepsCalls: options.Store != nil, Report: h.report, FilesDir: options.FilesDir, MaxFilesBytes: options.MaxFilesBytes,
		MaxPrograms: options.MaxPrograms, MemoryBudget: int(min(options.MemoryBudget, math.MaxInt)), SpareWorkers: options.SpareWorkers,
	})
	return h, nil
}

// SetPolicy replaces the policy, for every call from now on, even in a program
// that is running. A rule that is not valid is refused and changes nothing.
func (h *Host) SetPolicy(policy Policy) error {
	policy, err := checkedPolicy(policy)
	if err != nil {
		return err
	}
	h.policy.Store(&policy)
	h.publish(Event{Kind: ToolsChanged})
	return nil
}

// Names returns what a model calls the host's own tools.
func (h *Host) Names() Names { return h.options.Names }

// Close stops every turn, waits until their calls are recorded, and ends the
// sources, the workers and the subscriptions. It leaves the [Store] open.
func (h *Host) Close() {
	h.mu.Lock()
	h.closed = true
	h.mu.Unlock()
	var closing sync.WaitGroup
	for _, s := range h.openSessions() {
		closing.Go(s.Close)
	}
	closing.Wait()
	_ = h.SetSources() // no session is left whose grants could fail to be saved
	h.runner.Close()
	h.events.Close()
	h.end()
}

func (h *Host) openSessions() []*Session {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Values(h.sessions))
}

// report tells the daemon of a fault, if there is one.
func (h *Host) report(err error) {
	switch {
	case err == nil:
	case h.options.OnError == nil:
		slog.Error("codemode", "error", err)
	default:
		h.options.OnError(err)
	}
}
