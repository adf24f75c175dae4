package program

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/codemode/codemode/bridge/internal/worker"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/runlog"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

// A result is how a run ended, and what it spent.
type result struct {
	Receipt starhost.Receipt
	Ending  ending
	// Log is what the store is to have of a logged program. Nil leaves it the log of
	// the earlier pause, and an empty one says that there is none.
	Log []byte
	world.Report
	Running time.Duration
}

// An ending is what has become of a program.
type ending int

const (
	ended       ending = iota // for good, and it was not logged
	endedLogged               // for good, and its Log is to be stored with its end
	paused                    // it is to be stored as paused, with its Log
)

// startLog puts a recording between the job and its world.
func (r *Run) startLog(live *world.Live, job *worker.Job) {
	job.Tape = new(runlog.Tape)
	if r.past == nil {
		r.recording = runlog.Record(r.Config.logged(r.Source), live, r)
	} else {
		*job.Tape = r.past.Tape
		r.Plan.Hold(r.past.Plan)
		r.hearAgain(r.past.Heard)
		for item, log := range r.past.Nested {
			r.callees.logs.Store(item, log)
		}
		r.recording = runlog.Resume(r.past, live, r, job.Stop)
	}
	job.World = r.recording
}

// isLogged reports whether a program that is about to run is to be.
func (r *Run) isLogged() bool {
	switch {
	case r.past != nil:
		return true
	case !r.Durable || r.Preview != nil || r.Name != "" && (r.caller == nil || !r.caller.CanPause()):
		return false
	}
	return r.session.Vault().Text(r.Source) == r.Source // a log may hold no secret
}

// CanPause reports whether the program and its callers are logged, and their logs are whole.
func (r *Run) CanPause() bool {
	return r.recording != nil && r.recording.IsWhole() && (r.caller == nil || r.caller.CanPause())
}

// Unattended ends once the program has given up on its user.
func (r *Run) Unattended() context.Context { return r.unattended }

// conclude says what becomes of a logged program. Stop is why its context ended,
// and hasReceipt says that the engine gave the receipt.
func (r *Run) conclude(result *result, tape *runlog.Tape, stop *starhost.Error, hasReceipt bool) {
	failure := cmp.Or(result.Receipt.Error, new(starhost.Error))
	wasStopped := failure.Kind == stop.Kind
	result.Ending = endedLogged
	switch {
	case r.recording.IsPlaying() && (failure.Kind == starhost.ReplayMismatch || hasReceipt && !wasStopped):
		// It was resumed, and did not do what it had done before.
		result.Receipt = withoutWaiting(r.receipt(r.recording.Mismatch(), nil, r.past.Endings))
		return
	case r.recording.IsPlaying():
		// It was resumed, and stopped before it came to where it had stood.
		result.Receipt = r.receipt(diag.Errorf(diag.Paused, "The program is still paused, as it could not be taken up: %s", failure.Message), nil, r.past.Endings)
		result.Ending = paused
		return
	case !hasReceipt:
		result.Log = []byte{}
	case wasStopped || failure.Kind == starhost.MemoryLimitExceeded:
		result.Log = r.encode(tape, failure)
	default: // a replay will end as it did by itself
		result.Log = r.encode(tape, nil)
	}
	switch {
	case failure.Kind != starhost.Paused:
		result.Receipt = withoutWaiting(result.Receipt)
	case len(result.Log) == 0:
		result.cannotPause(fmt.Errorf("it has learned more than the %d bytes that a log holds", runlog.MaxBytes))
	default:
		result.Ending = paused
	}
}

// encode returns the log, which is empty if it is not whole.
func (r *Run) encode(tape *runlog.Tape, stop *starhost.Error) []byte {
	log := r.recording.Finish(tape, stop)
	if log == nil {
		return []byte{}
	}
	log.Origins = r.Allowance.Origins()
	log.Allowed = slices.Sorted(maps.Keys(log.Origins))
	log.Plan = r.Plan.Left()
	log.Nested = r.callees.pausedLogs()
	log.Heard = r.heardSoFar()
	return log.Encode()
}

// cannotPause ends a program that was to pause.
func (r *result) cannotPause(why error) {
	r.Ending = endedLogged
	r.Receipt = withoutWaiting(r.Receipt)
	stood := r.Receipt.Error
	r.Receipt.Error = diag.Errorf(diag.PermissionDenied, "The program needs approvals, and could not be paused: %v", why)
	r.Receipt.Error.Line = stood.Line
	r.Receipt.Error.Column = stood.Column
}
