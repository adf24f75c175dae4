package program

import (
	"context"
	"math"

	"github.com/codemode/codemode/bridge/internal/admit"
	"github.com/codemode/codemode/bridge/internal/history"
	"github.com/codemode/codemode/bridge/internal/saved"
	"github.com/codemode/codemode/bridge/internal/worker"
	"github.com/codemode/codemode/bridge/internal/writes"
	"github.com/codemode/codemode/internal/runlog"
	"github.com/codemode/codemode/starhost"
)

// maxExecutes is how many programs of execute run at once.
const maxExecutes = 4

// A Store has the journal, the programs' logs and what sessions have saved.
type Store interface {
	writes.Store
	saved.ValueStore
	SaveRun(ctx context.Context, program history.Item, log []byte) error
	RunLog(ctx context.Context, id string) ([]byte, error)
	ClaimRun(ctx context.Context, id string) error
}

// Options are those of the same names in package bridge, with their defaults filled in.
type Options struct {
	Store Store
	// KeepsCalls says that the store has a program's calls for as long as its log, which may then refer to them.
	KeepsCalls                              bool
	MaxPrograms, MemoryBudget, SpareWorkers int
	FilesDir                                string
	MaxFilesBytes                           int64
	// Report is told of each fault that no caller sees, and ignores nil.
	Report func(error)
}

// A Runner is what all programs of one host share.
type Runner struct {
	Options
	// programs admits every program, and executes first those of execute.
	programs, executes *admit.Limiter
	workers            *worker.Pool
	// attended ends when durable programs are no longer to wait for their users.
	attended context.Context
	unattend context.CancelFunc
}

// NewRunner returns a runner, which must be closed.
func NewRunner(options Options) *Runner {
	r := &Runner{
		Options:  options,
		programs: admit.NewLimiter(options.MaxPrograms, options.MaxPrograms, options.MemoryBudget),
		executes: admit.NewLimiter(maxExecutes, 0, math.MaxInt),
		workers:  worker.NewPool(options.SpareWorkers),
	}
	r.attended, r.unattend = context.WithCancel(context.Background())
	return r
}

// PauseWaiting makes durable programs, from now on, pause instead of waiting for an answer.
func (r *Runner) PauseWaiting() { r.unattend() }

// Close ends the workers. No program may be running.
func (r *Runner) Close() {
	r.workers.Close()
	r.unattend()
}

// runJob runs a program in a worker or here. An error says that it gave no receipt.
func (r *Runner) runJob(ctx context.Context, job worker.Job, inWorker bool) (worker.Result, *starhost.Error) {
	if inWorker {
		return r.workers.Run(ctx, job)
	}
	job.Options.World = job.World
	result := worker.Result{Receipt: starhost.Run(ctx, job.Source, job.Options)}
	if recording, ok := job.World.(*runlog.Recording); ok {
		result.Tape = new(recording.Tape())
	}
	return result, nil
}
