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

	"github.com/codemode/codemode/bridge/internal/admit"
	"github.com/codemode/codemode/bridge/internal/catalog"
	"github.com/codemode/codemode/bridge/internal/worker"
	"github.com/codemode/codemode/starhost"
)

// A Host is one daemon's catalog, policy, settings, journal and workers. Its
// methods, and those of all that it returns, are safe for concurrent use.
type Host struct {
	options       Options
	code, execute runner
	clerk         *clerk
	// programs seats every program, and executes first those of execute.
	programs, executes *admit.Room
	workers            *worker.Pool
	// life ends when the host has closed.
	life context.Context
	end  context.CancelFunc
	// attended ends when durable programs are no longer to wait for their users.
	attended context.Context
	unattend context.CancelFunc

	// What these point to never changes: a change puts another in its place.
	catalog  atomic.Pointer[catalog.Snapshot[*entry]]
	vault    atomic.Pointer[vault]
	policy   atomic.Pointer[Policy]
	settings atomic.Pointer[Settings] // as last read from the store
	// replacing is held from reading the catalog or the vault to replacing it,
	// so that each card is masked with every secret.
	replacing sync.Mutex

	mu       sync.Mutex // guards all below
	sessions map[string]*Session
	closed   bool
}

// New returns a host, or names the option that is wrong.
func New(options Options) (*Host, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	secrets, err := newVault(options.Secrets)
	if err != nil {
		return nil, err
	}
	options.Names = options.Names.orDefaults()
	h := &Host{
		options:  options,
		code:     options.Code.runner(),
		execute:  runner{profile: starhost.Execute, dialect: options.Execute.Dialect, overrides: options.Execute.Limits, worker: true}.with(nil),
		programs: admit.NewRoom(cmp.Or(options.MaxPrograms, defaultPrograms), int(min(cmp.Or(options.MemoryBudget, defaultMemoryBudget), math.MaxInt))),
		executes: admit.NewRoom(maxExecutes, math.MaxInt),
		sessions: map[string]*Session{},
	}
	h.life, h.end = context.WithCancel(context.Background())
	h.attended, h.unattend = context.WithCancel(h.life)
	h.clerk = newClerk(options.Store, options.Tracer, h.report)
	h.vault.Store(secrets)
	h.settings.Store(new(Settings))
	empty, _ := catalog.New[*entry](nil) // it has no name that could be taken
	h.catalog.Store(empty)
	if err := cmp.Or(h.SetPolicy(options.Policy), h.Register(options.Tools...)); err != nil {
		return nil, err
	}
	if _, _, err := h.loadSettings(h.life); err != nil {
		return nil, err
	}
	h.workers = worker.NewPool(options.SpareWorkers)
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
	h.clerk.publish(Event{Kind: ToolsChanged})
	return nil
}

// Close stops every turn, waits until their calls are recorded, and ends the
// workers and subscriptions. It leaves the [Store] open.
func (h *Host) Close() {
	h.mu.Lock()
	h.closed = true
	sessions := slices.Collect(maps.Values(h.sessions))
	h.mu.Unlock()
	var closing sync.WaitGroup
	for _, s := range sessions {
		closing.Go(s.Close)
	}
	closing.Wait()
	h.workers.Close()
	h.clerk.events.Close()
	h.end()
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
