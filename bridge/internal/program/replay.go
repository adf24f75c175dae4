package program

import (
	"context"
	"fmt"

	"github.com/codemode/codemode/bridge/internal/briefing"
	"github.com/codemode/codemode/bridge/internal/worker"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/meter"
	"github.com/codemode/codemode/internal/runlog"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

// stopSlack is how many operations a replay may run past the point at which its
// program was stopped. It can do nothing in them, as its log has ended.
const stopSlack = 1000

// Replay runs a program against its log, and returns the receipt that it had.
func (r *Runner) Replay(ctx context.Context, id string) (starhost.Receipt, error) {
	stored, err := r.read(ctx, id)
	if err != nil {
		return starhost.Receipt{}, fmt.Errorf("the program %q cannot be replayed: %w", id, err)
	}
	receipt, err := r.replay(ctx, stored)
	if err != nil {
		return starhost.Receipt{}, err
	}
	if files := stored.Item.Meta.Files; len(receipt.Files) < len(files) && !receipt.Truncated { // saved programs have added theirs
		receipt.Files = files
		receipt = stored.Config.Fit(receipt)
	}
	return briefing.AddAgain(stored.Config.completed(id, receipt, stored.calls), stored.Item.Output), nil
}

func (r *Runner) replay(ctx context.Context, stored Stored) (starhost.Receipt, error) {
	log, config := stored.log, stored.Config
	stopped, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	recording := runlog.Replay(log, stop)
	job := worker.Job{
		Source: log.Program.Source, Options: config.Options, World: recording, Tape: &log.Tape,
		Stop: stop, Holds: func(int) {}, Reaped: func() {},
	}
	if log.Stop != nil {
		job.Options.Limits = config.Limits.With(starhost.Limits{starhost.Operations: log.Operations + stopSlack})
	}
	// The debugger that profiles a replay does nothing else.
	isProfiled := meter.ProfileOf(ctx) != nil
	job.Options.OwnProcess = isProfiled && log.Program.Worker
	result, failure := r.runJob(stopped, job, config.Worker && !isProfiled)
	switch {
	case ctx.Err() != nil:
		return starhost.Receipt{}, ctx.Err()
	case failure != nil:
		return starhost.Receipt{}, failure
	}
	return config.withHeard(stored.replayed(result.Receipt, recording.Mismatch()), log.Heard), nil
}

// replayed gives a replay's receipt the ending that came from outside.
func (s Stored) replayed(receipt starhost.Receipt, mismatch *starhost.Error) starhost.Receipt {
	log, config, status := s.log, s.Config, s.Item.Status
	if receipt.Error != nil && receipt.Error.Kind == starhost.ReplayMismatch || mismatch != nil && log.Stop == nil {
		return config.receipt(mismatch, receipt.Logs, log.Endings)
	}
	if log.Stop == nil {
		return receipt
	}
	receipt.OK = false
	receipt.Value = nil
	receipt.Error = log.Stop
	receipt.Logs = receipt.Logs[:min(len(receipt.Logs), log.Lines)]
	const stale = "Its log ends at its last pause, so toolCalls are the journal's"
	switch {
	case log.Stop.Kind != starhost.Paused:
		return withoutWaiting(receipt)
	case status == starhost.StatusPaused:
		return config.pausedReceipt(receipt, s.Item.ID, s.calls)
	case status.Final():
		return config.receipt(diag.Errorf(diag.Cancelled, "The program has ended since it paused, as %s. %s", status, stale), receipt.Logs, s.endings())
	default:
		return config.receipt(diag.Errorf(diag.StillRunning, "The program has been resumed. %s", stale), receipt.Logs, s.endings())
	}
}

// endings has how each of the program's own calls stands in the journal.
func (s Stored) endings() (endings []world.Ending) {
	for _, call := range s.calls {
		if call.Meta.Within == "" {
			endings = append(endings, endingOf(call.Name, call))
		}
	}
	return endings
}
