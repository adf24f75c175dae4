package bridge

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/codemode/codemode/bridge/internal/secret"
	"github.com/codemode/codemode/bridge/internal/worker"
	"github.com/codemode/codemode/starhost"
)

// A Host is one daemon's catalog, policy, settings, journal and workers. Its
// methods, and those of all that it returns, are safe for concurrent use.
type Host struct {
	options       Options
	code, execute runner
	masker        *secret.Masker
	store         Store
	programs      chan struct{} // holds a token for each running program
	workers       *worker.Pool
	events        subscribers

	catalog atomic.Pointer[catalog]
	policy  atomic.Pointer[Policy]

	settingsMu sync.Mutex
	settings   Settings // as last read from the store

	mu       sync.Mutex // also held while the catalog is replaced
	sessions map[string]*Session
	closed   bool
}

// New returns a host, or names the option that is wrong.
func New(options Options) (*Host, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	masker, err := maskerOf(options.Secrets)
	if err != nil {
		return nil, err
	}
	h := &Host{
		options:  options,
		code:     newRunner(starhost.Code, options.Code.Dialect, options.Code.Limits, options.Code.Worker),
		execute:  newRunner(starhost.Execute, options.Execute.Dialect, options.Execute.Limits, true),
		masker:   masker,
		store:    options.Store,
		programs: make(chan struct{}, cmp.Or(options.MaxPrograms, defaultPrograms)),
		sessions: map[string]*Session{},
	}
	if h.store == nil {
		h.store = new(memoryStore)
	}
	h.catalog.Store(newCatalog(nil))
	if err := cmp.Or(h.SetPolicy(options.Policy), h.Register(options.Tools...)); err != nil {
		return nil, err
	}
	if _, _, err := h.loadSettings(context.Background()); err != nil {
		return nil, err
	}
	h.workers = worker.NewPool(options.SpareWorkers)
	return h, nil
}

// Register adds tools to the catalog. If one is not valid or its name is taken,
// the error names it and none is added.
func (h *Host) Register(tools ...Tool) error {
	return h.changeCatalog(func(*entry) bool { return false }, tools)
}

// SetGroup makes tools the whole of a group, such as one server's, in place of
// those that it had. Like [Host.Register], it changes all or nothing.
func (h *Host) SetGroup(group string, tools ...Tool) error {
	tools = slices.Clone(tools)
	for i := range tools {
		tools[i].Group = group
	}
	return h.changeCatalog(func(e *entry) bool { return e.Group == group }, tools)
}

// Tool returns the catalog's tool of that name, whatever the policy says of it.
func (h *Host) Tool(name string) (Tool, bool) {
	if e := h.catalog.Load().lookUp(name); e != nil {
		return e.Tool, true
	}
	return Tool{}, false
}

func (h *Host) changeCatalog(remove func(*entry) bool, tools []Tool) error {
	added := make([]*entry, len(tools))
	for i, tool := range tools {
		if tool.Name == executeName && h.options.Execute.Enabled {
			return fmt.Errorf("tool %q: the name is reserved while execute is on", tool.Name)
		}
		var err error
		if added[i], err = newEntry(tool); err != nil {
			return err
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	changed, err := h.catalog.Load().with(remove, added)
	if err != nil {
		return err
	}
	h.catalog.Store(changed)
	h.events.publish(Event{Kind: ToolsChanged})
	return nil
}

// SetPolicy replaces the policy, for every call from now on, even in a program
// that is running. A rule that is not valid is refused and changes nothing.
func (h *Host) SetPolicy(policy Policy) error {
	policy, err := checkedPolicy(policy)
	if err != nil {
		return err
	}
	h.policy.Store(&policy)
	h.events.publish(Event{Kind: ToolsChanged})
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
	h.events.close()
}

func (h *Host) report(err error) {
	if h.options.OnError == nil {
		slog.Error("codemode", "error", err)
		return
	}
	h.options.OnError(err)
}

// guarded calls the daemon's code, and turns its panic into an error.
func guarded[T any](f func() (T, error)) (value T, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	return f()
}

// detached is guarded for code that may hang: it is left behind when ctx ends.
func detached[T any](ctx context.Context, f func() (T, error)) (T, error) {
	var (
		value, none T
		err         error
		done        = make(chan struct{})
	)
	go func() {
		defer close(done)
		value, err = guarded(f)
	}()
	select {
	case <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
