package bridge

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/codemode/codemode/bridge/internal/readiness"
)

// A Source is something that has tools, and whose tools may change or be out of
// reach, such as an MCP server. It only reports what it has. The host names its
// tools, waits for it while it starts, masks its credentials, tells the model and
// the user when it is down, and drops its grants when it is replaced.
//
// The host tells sources apart with ==, so let a pointer implement this. One that
// several sessions have is opened once for all of them.
type Source interface {
	// Info is always the same.
	Info() SourceInfo
	// Open calls report with what the source has at once, and then, from any
	// goroutine, whenever that changes. Stop ends that, and fails its open calls.
	// The source may then be opened again.
	Open(report func(Listing)) (stop func())
}

// SourceInfo names a [Source].
type SourceInfo struct {
	// Name is the Group of its tools, such as "mcp:github". A session's source
	// replaces the host's of the same name.
	Name string
	// Prefix begins the names of its tools, as in PREFIX_TOOL. With none they keep
	// their own, and one whose name is taken is left out.
	Prefix string
	// Title names it in a sentence, as in `the MCP server "github"`.
	Title string
}

// A Listing is all that a [Source] has to say at one moment. The source must not
// change one that it has reported, nor what that points to.
type Listing struct {
	// Tools have the source's own names. They may stay listed while it is down.
	Tools []Tool
	// Off has the own names of the tools that the user has turned off.
	Off []string
	// LeftOut has why each of its other tools cannot be used, by its own name.
	LeftOut map[string]string
	// Instructions tell a model how to use the tools.
	Instructions string

	// Starting says that it is finding out what it has. A call that could need it waits.
	Starting bool
	// Unavailable, if not empty, ends the sentence that says why it cannot be used,
	// as in "is down: connection refused".
	Unavailable string
	// Notice is for the user alone, such as the end of a server's standard error.
	Notice string
	// Kept says that the tools are those of an earlier run. A model is shown them, but before
	// a call of one is judged, the host calls Retry and waits for a listing that is not Kept.
	Kept bool
	// Expires, if not zero, is when the tools are stale.
	Expires time.Time
	// Retry, if not nil, is called when a call needs the source and it has no tools, or
	// stale ones. It must not block. The source tries again now, and reports how that went.
	Retry func()

	// Credentials are masked from now on.
	Credentials []Credential
}

// A Credential is a value that a source has, and that is shown as [secret:NAME].
type Credential struct {
	Name, Value string
	// After is for a value that could as well be data, such as a short one. It is then
	// masked only right after one of these names, as in KEY=ENG or "KEY": "ENG".
	After []string
}

// A SourceStatus is how a source stands in a host.
type SourceStatus struct {
	Source Source
	// Listing has its secrets masked, and no Credentials.
	Listing
	// Names has the name in the host of each of its tools, by its own name.
	Names map[string]string
}

// SetSources makes these the host's sources. Of two that would give a tool the same
// name, the first does. One that the host has already goes on as it is. Any other
// that it had is stopped, and its grants are dropped, before a new one is opened.
func (h *Host) SetSources(sources ...Source) error {
	if err := checkSources(sources); err != nil {
		return err
	}
	var faults []error
	h.remount(nil, sources, func(mounts []*mount) {
		h.reassemble(func(p *parts) { p.mounts = mounts })
	}, func(gone []*mount) {
		for _, s := range h.openSessions() {
			faults = append(faults, s.dropGrantsOf(gone))
		}
	})
	return errors.Join(faults...)
}

func checkSources(sources []Source) error {
	names := map[string]bool{"": true}
	for _, source := range sources {
		if source == nil || !reflect.ValueOf(source).Comparable() {
			return errors.New("a source must be a pointer, or another value that can be compared")
		}
		name := source.Info().Name
		if names[name] {
			return fmt.Errorf("the source %q: the name is empty or taken", name)
		}
		names[name] = true
	}
	return nil
}

// Sources waits until each of the host's sources has started or failed, and says how
// they stand. It waits up to 10 seconds, and only once for one that takes longer.
// Under a context that has ended it does not wait.
func (h *Host) Sources(ctx context.Context) []SourceStatus {
	readiness.AwaitStarts(ctx, func() []*readiness.Source { return h.tools.Load().readiness() })
	return h.tools.Load().statuses()
}

// Sources is [Host.Sources], with the session's own in their places.
func (s *Session) Sources(ctx context.Context) []SourceStatus {
	readiness.AwaitStarts(ctx, s.readiness)
	return s.tools().statuses()
}

func (t *toolSet) statuses() (statuses []SourceStatus) {
	for _, m := range t.allMounts() {
		owner := t
		if t.states[m] == nil {
			owner = t.shared
		}
		state := owner.states[m]
		statuses = append(statuses, SourceStatus{m.source, state.masked(t.Vault.Masker), owner.Names[state.offered]})
	}
	return statuses
}
