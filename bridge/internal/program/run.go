package program

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codemode/codemode/bridge/internal/admit"
	"github.com/codemode/codemode/bridge/internal/consent"
	"github.com/codemode/codemode/bridge/internal/history"
	"github.com/codemode/codemode/bridge/internal/saved"
	"github.com/codemode/codemode/bridge/internal/worker"
	"github.com/codemode/codemode/bridge/internal/writes"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/order"
	"github.com/codemode/codemode/internal/runlog"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

// A Host has the tools of one program.
type Host interface {
	// Take makes a call, and records it. Its error is a *starhost.Error.
	Take(ctx context.Context, call *Call, input json.RawMessage) (starhost.Result, error)
	// AskAboutTools answers the questions that are not about the program's own arguments, values, files or images.
	AskAboutTools(ctx context.Context, question world.Question) (world.Answer, error)
	// Origin returns that of a tool, if there is one of that name.
	Origin(tool string) (origin string, exists bool)
	// Logged is told of each line of the console, once that is masked.
	Logged(line string)
	TimerFired()
}

// A Run is one program, from its start or its latest pause to its end or its next.
// Its exported fields are set before it runs.
type Run struct {
	*Config
	Source string
	Args   json.RawMessage
	// Name is that of a saved program, and empty for any other.
	Name string
	// Stop ends the outermost program.
	Stop context.CancelCauseFunc
	// Line has the slots of concurrent_calls, and Budget counts toward tool_calls.
	Line   *order.Line
	Budget *atomic.Int64
	// Allowance has the tools that it may call unasked.
	Allowance consent.Allowance

	// These count only in the outermost program.
	Plan    consent.Plan
	Preview *Preview // nil unless it is one
	Memory  writes.Memory

	session *Session
	client  Client
	host    Host
	// id and record are those of its own item, or of the call that runs a saved program.
	id     string
	record *history.Record
	values *saved.Values

	// caller is the program that has called it, by the call via, and root the outermost, or itself.
	caller, root *Run
	via          *Call
	callees      callees

	// past is the log of one that is resumed, which its recording goes on to change.
	past *runlog.Log
	// A resumed root has the outlines of all calls that had ended, the endings of those that
	// were its own, and in outputs what the logs of its saved programs need of them.
	earlier      []history.Item
	endedEarlier []world.Ending
	outputs      map[string]string
	// takenUp has the item of each call that waited, by its number. It belongs to the program's goroutine.
	takenUp map[int]string

	// These are set before its first call.
	slot      *admit.Slot
	recording *runlog.Recording // nil unless it is logged
	// unattended ends when a question of the program has gone unanswered for too
	// long. From then on its calls do not ask, but wait for it to pause.
	unattended context.Context
	giveUp     context.CancelFunc

	saving sync.Mutex // a root's, held while it or a saved program saves a file

	mu         sync.Mutex     // guards all below
	calls      []*Call        // in the order of their making
	called     []*Run         // the saved programs that it has called
	waiting    []history.Item // the calls that a resumed root has not taken up yet
	images     []starhost.Attachment
	logs       []string
	heard      runlog.Heard
	heardBytes int
}

// NewRun returns a program whose item has that ID and record.
func (s *Session) NewRun(id string, record *history.Record, config *Config, client Client, host Host) *Run {
	r := &Run{
		Config: config, Line: order.NewLine(config.Limits[starhost.ConcurrentCalls]), Budget: new(atomic.Int64),
		session: s, client: client, host: host, id: id, record: record, values: s.Values, takenUp: map[int]string{},
	}
	r.root = r
	r.Memory.Program = id
	r.Memory.Scope = s.writeScope(cmp.Or(client.WriteScope, s.ID))
	return r
}

// Allow lets the program call those of the tools that there are unasked.
func (r *Run) Allow(tools []string) {
	for _, tool := range tools {
		if origin, exists := r.host.Origin(tool); exists {
			r.Allowance.Add(tool, origin)
		}
	}
}

// Allows reports whether the program, or one that has called it, may call a tool unasked.
func (r *Run) Allows(tool, origin string) bool {
	return r != nil && (r.Allowance.Has(tool, origin) || r.caller.Allows(tool, origin))
}

// run returns when the program's calls have, or have been abandoned.
func (r *Run) run(ctx context.Context) result {
	start, runner := time.Now(), r.session.Runner
	r.unattended, r.giveUp = context.WithCancel(runner.attended)
	defer r.giveUp()
	r.callees.turn = make(chan struct{}, 1)
	live := world.NewLive(ctx, world.Config{
		Host: r, Watcher: watcher{r}, Line: r.Line,
		TimeoutMS: r.Limits[starhost.TimeoutMS], MemoryBytes: r.Limits[starhost.MemoryBytes],
	})
	job := worker.Job{Source: r.Source, Options: r.Options, World: live, Stop: live.Stop, Holds: live.Holds, Reaped: func() {}}
	endings := live.Endings
	if r.isLogged() {
		r.startLog(live, &job)
		endings = r.recording.Endings
	}

	var given worker.Result
	var failure *starhost.Error
	if r.caller == nil {
		failure = r.admit(live.Context(), &job)
	}
	queued := time.Since(start)
	if failure == nil {
		if r.caller == nil {
			defer r.slot.Leave()
		}
		given, failure = runner.runJob(live.Context(), job, r.Worker)
	}
	job.World.End(world.Usage{})
	if failure != nil {
		given.Receipt = r.receipt(failure, r.logged(), endings())
	}

	result := result{Receipt: given.Receipt, Report: live.Report()}
	result.Waiting += queued
	result.Running = time.Since(start) - result.Waiting
	if r.recording != nil {
		r.conclude(&result, given.Tape, world.StopReason(live.Context()), failure == nil)
	}
	result.Receipt = r.withHeard(result.Receipt, r.heardSoFar())
	return result
}

// admit waits for a slot, on the program's own deadline.
func (r *Run) admit(ctx context.Context, job *worker.Job) *starhost.Error {
	runner := r.session.Runner
	party := cmp.Or(r.session.User, "\n"+r.session.ID) // who takes turns with others
	var err error
	if r.ReadsWorkspace { // first, so that waiting for a worker holds up no other program
		var slot *admit.Slot
		slot, err = runner.executes.Enter(ctx, party)
		job.Reaped = slot.Leave
	}
	if err == nil {
		r.slot, err = runner.programs.Enter(ctx, party)
	}
	if err == nil {
		return nil
	}
	job.Reaped()
	if reason := world.StopReason(ctx); reason.Kind != starhost.TimeoutExceeded {
		return reason
	}
	return diag.Errorf(diag.TimeoutExceeded, "The program did not start within its %d ms: the host was busy with others", r.Limits[starhost.TimeoutMS]).
		WithHint("Nothing has run. Send it again.")
}

func (r *Run) logged() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.logs)
}

// A watcher is the [world.Watcher] of a run.
type watcher struct{ *Run }

func (w watcher) Logged(line string) {
	line = w.session.Vault().Text(line)
	w.host.Logged(line)
	if w.caller != nil {
		w.root.hearLine(line)
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.logs = append(w.logs, line)
}

func (w watcher) TimerFired() { w.host.TimerFired() }

func (w watcher) Holds(bytes int) {
	if w.recording != nil {
		bytes += w.recording.Held()
	}
	w.callees.ownBytes.Store(int64(bytes))
	w.reportHeld()
}
