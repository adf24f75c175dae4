package bridge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/codemode/codemode/bridge/internal/worker"
	"github.com/codemode/codemode/starhost"
)

const (
	defaultSlots    = 64
	defaultPrograms = 32
)

// Options configure a [Host]. The zero value has no tools, keeps no journal,
// and has both code and execute off.
type Options struct {
	// Tools is the catalog at the start.
	Tools []Tool
	// Policy decides which calls may run. With none, a read-only tool is
	// allowed and any other asks.
	Policy Policy
	// Hooks see each permitted call, in order.
	Hooks []Hook
	// Reviewer is consulted before a user is asked.
	Reviewer Reviewer
	// Secrets are given to the tools that they are bound to, and masked in all
	// that comes back.
	Secrets []Secret
	// Store is the journal. With none, no history is kept, settings last as
	// long as the host, and grants as long as their session is open.
	Store Store
	// Defaults are the settings that hold while they are unset.
	Defaults Settings
	// Code configures the code tool, which a setting turns on.
	Code CodeOptions
	// Execute configures the execute tool.
	Execute ExecuteOptions
	// ApprovalTimeout is how long a program's clock may stop for one approval.
	// At zero, waiting counts toward the program's deadline.
	ApprovalTimeout time.Duration
	// Slots is how many tools a session's searches keep activated; 64 if zero.
	Slots int
	// MaxPrograms is how many programs run at once; 32 if zero.
	MaxPrograms int
	// SpareWorkers is how many worker processes are started ahead of need.
	SpareWorkers int
	// OnError is told of faults that no caller would see, such as a failed
	// write to the journal or a panic in a subscriber. It must not block. With
	// none, they go to the default slog logger.
	OnError func(error)
}

// CodeOptions configure the code tool.
type CodeOptions struct {
	// Dialect is confined if empty.
	Dialect starhost.Dialect
	// Limits override those of the code profile.
	Limits starhost.Limits
	// Worker runs each program in a process of its own; see [WorkerMain].
	Worker bool
}

// ExecuteOptions configure the execute tool.
type ExecuteOptions struct {
	// Enabled offers the tool. It runs in a worker; see [WorkerMain].
	Enabled bool
	// Dialect is standard if empty.
	Dialect starhost.Dialect
	// Limits override those of the execute profile.
	Limits starhost.Limits
}

// WorkerMain makes the daemon's own binary its worker. Call it at the top of
// main, or of TestMain. In a worker it runs one program and exits; otherwise it
// returns at once.
func WorkerMain() { worker.Main() }

func (o *Options) validate() error {
	for _, dialect := range []starhost.Dialect{o.Code.Dialect, o.Execute.Dialect} {
		if !slices.Contains([]starhost.Dialect{"", starhost.Confined, starhost.Standard}, dialect) {
			return fmt.Errorf("there is no dialect %q; the dialects are confined and standard", dialect)
		}
	}
	if o.Slots < 0 || o.MaxPrograms < 0 || o.SpareWorkers < 0 || o.ApprovalTimeout < 0 {
		return errors.New("none of Slots, MaxPrograms, SpareWorkers and ApprovalTimeout may be negative")
	}
	if (o.Code.Worker || o.Execute.Enabled || o.SpareWorkers > 0) && !worker.Available() {
		return errors.New("workers need a call of bridge.WorkerMain at the top of main")
	}
	return cmp.Or(o.Code.Limits.Validate(), o.Execute.Limits.Validate())
}

// A runner is how the programs of one profile are run.
type runner struct {
	profile starhost.Profile
	dialect starhost.Dialect
	limits  starhost.Limits // has every limit
	worker  bool
}

func newRunner(profile starhost.Profile, dialect starhost.Dialect, limits starhost.Limits, worker bool) runner {
	return runner{profile, cmp.Or(dialect, profile.Dialect()), profile.Limits().With(limits), worker}
}
