package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/runlog"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

const (
	// frameSlack is room for a frame's small fields, and for the least receipt.
	frameSlack = 16 << 10
	// stopGrace is how long a worker has to end its program once it is told to.
	// Under the large profile it has twice that, as its heap may be large.
	stopGrace = time.Second
	// receiptGrace is how long it then has to send the receipt.
	receiptGrace = 10 * time.Second
	// processBytes is about what a worker takes before its program does.
	processBytes = 8 << 20
)

// A Job is a program to run in a worker.
type Job struct {
	Source string
	// Options are as for starhost.Run. Their Limits must have timeout_ms and
	// memory_bytes.
	Options starhost.Options
	// World is the program's, and Stop ends its context.
	World world.World
	Stop  context.CancelCauseFunc
	// Holds is told the memory that the worker holds.
	Holds func(bytes int)
	// Tape, if not nil, is played by the program's clock, which then records.
	Tape *runlog.Tape
	// Reaped is called once the process is gone, which a good receipt does not wait for.
	Reaped func()
}

// A Result is what a worker gave.
type Result struct {
	Receipt starhost.Receipt
	Tape    *runlog.Tape
}

// A supervisor is the host's side of one program's run. But for the first three
// groups of fields, it belongs to the goroutine that serves.
type supervisor struct {
	*process
	Job
	ctx    context.Context
	limits starhost.Limits
	traits world.Traits

	stopping sync.Once   // passes on the end of ctx; used up when the program ends
	unwatch  func() bool // keeps the end of ctx from starting a goroutine for that

	killer *time.Timer
	killed atomic.Bool

	known          map[string]bool // the tools that the worker was told of
	calls, open    int
	logged         int // bytes
	reportedMemory int
	ended          bool
}

var errDied = errors.New("the worker died")

// supervise serves the worker. If that fails, the world has yet to be ended.
func supervise(ctx context.Context, w *process, job Job) (Result, *diag.Error) {
	options := job.Options
	s := &supervisor{process: w, Job: job, ctx: ctx, limits: options.Profile.Limits().With(options.Limits), traits: options.Profile.Traits(), known: map[string]bool{}}
	s.killer = time.AfterFunc(time.Hour, func() {
		s.killed.Store(true)
		w.kill()
	})
	s.killer.Stop()
	defer s.killer.Stop()
	defer context.AfterFunc(w.alive, func() { job.Stop(errDied) })() // which ends a wait for the world
	job.Holds(processBytes)

	// A source is refused by its size, so a huge one need not be sent whole.
	source := job.Source[:min(len(job.Source), min(s.limits[starhost.SourceBytes], 1<<30)+(1<<20))]
	unwatch := context.AfterFunc(ctx, s.armKiller)
	s.tell(frame{Op: opRun, Run: &run{source, options.Profile, options.Dialect, options.Limits, job.Tape}})
	unwatch()
	s.unwatch = context.AfterFunc(ctx, s.passOnStop)
	defer s.unwatch()

	result, err := s.serve()
	if err == nil {
		return result, nil
	}
	reason := s.reasonFor(err)
	w.kill()
	if reason == nil {
		reason = diag.Errorf(diag.Cancelled, "The program's worker died (%s)", s.cmd.ProcessState)
	}
	if reason.Hint == "" {
		reason.Hint = "The calls that completed have taken effect. Try once more, with less work."
	}
	return Result{}, reason
}

// reasonFor says why there is no receipt, or is nil if the worker just died.
func (s *supervisor) reasonFor(err error) *diag.Error {
	switch {
	case s.killed.Load() && !s.ended && !errors.Is(context.Cause(s.ctx), errDied):
		reason := *world.StopReason(s.ctx)
		reason.Message += ". Its worker did not stop, and was killed"
		return &reason
	case s.killed.Load():
		return diag.Errorf(diag.TimeoutExceeded, "The program's worker gave no receipt in time, and was killed")
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return nil
	default:
		return diag.Errorf(diag.InternalError, "The program's worker was killed, because %v", err)
	}
}

// tell ignores a broken pipe, which serve is about to find too.
func (s *supervisor) tell(f frame) { _ = s.send(f) }

func (s *supervisor) armKiller() {
	if s.traits.Bulk {
		s.killer.Reset(2 * stopGrace)
	} else {
		s.killer.Reset(stopGrace)
	}
}

// passOnStop tells the worker, once, that the program's context has ended.
func (s *supervisor) passOnStop() {
	if s.ctx.Err() != nil {
		s.stopping.Do(func() {
			s.armKiller() // first: a worker that hangs may block the telling
			s.tell(frame{Op: opStop, Stop: world.StopReason(s.ctx)})
		})
	}
}

// reply sends a stop first, so that a rejection that ends the program arrives
// before the error that the program could catch.
func (s *supervisor) reply(f frame) {
	s.passOnStop()
	f.Op = opReply
	s.tell(f)
}

// serve answers the worker until it sends its receipt or misbehaves.
func (s *supervisor) serve() (Result, error) {
	frameLimit := max(s.limits[starhost.InputBytes], s.limits[starhost.OutputBytes])
	if s.Tape != nil {
		frameLimit = max(frameLimit, world.MaxStoredBytes)
	}
	if s.traits.Stores {
		frameLimit = max(frameLimit, world.MaxSavedBytes)
	}
	for {
		f, err := s.receive(min(frameLimit, 1<<30) + frameSlack)
		switch {
		case err != nil:
			return Result{}, err
		case f.Op == opReceipt && s.ended:
			receipt, err := parseReceipt([]byte(f.Text), s.limits[starhost.OutputBytes])
			return Result{receipt, f.Tape}, err
		case !s.isInOrder(f):
			return Result{}, errGarbage
		}
		s.act(f)
	}
}

// isInOrder reports whether an engine that keeps its limits could have sent f.
func (s *supervisor) isInOrder(f frame) bool {
	switch f.Op {
	case opAsk:
		return f.Question != nil && len(f.Question.Key) <= world.MaxKeyBytes && s.mayAsk(f.Question.Topic, len(f.Question.Body))
	case opStart:
		return !s.ended && f.Call != nil && f.Call.ID == s.calls && s.calls < s.limits[starhost.ToolCalls] &&
			s.known[f.Call.Name] && len(f.Call.Input) <= s.limits[starhost.InputBytes]
	case opNext:
		return !s.ended && f.Wait != nil && (s.open > 0 || f.Wait.HasTimer)
	case opLog:
		return !s.ended && s.logged <= s.limits[starhost.OutputBytes]
	case opEnd:
		return !s.ended && f.Usage != nil
	default:
		return f.Op == opHolds && f.Usage != nil
	}
}

func (s *supervisor) mayAsk(topic world.Topic, size int) bool {
	switch topic {
	case world.HasTool, world.ToolNames, world.Writers, world.TimeLeft, world.WhyNoTool:
		return true
	case world.Search:
		return !s.traits.ReadsWorkspace && size <= s.limits[starhost.InputBytes]
	case world.Save:
		return s.traits.Stores
	default:
		return s.traits.Stores && size <= world.MaxStoredBytes+frameSlack
	}
}

func (s *supervisor) act(f frame) {
	switch f.Op {
	case opAsk:
		answer := s.World.Ask(*f.Question)
		if answer.Yes {
			s.known[f.Question.Key] = true
		}
		for _, name := range answer.Names {
			s.known[name] = true
		}
		s.reply(frame{Answer: &answer})
	case opStart:
		s.calls++
		s.open++
		s.World.Start(*f.Call)
	case opNext:
		f.Wait.HeldBytes = s.believed(max(s.reportedMemory, processBytes+f.Wait.HeldBytes))
		outcome := s.World.Next(*f.Wait)
		if outcome != nil {
			s.open--
		}
		s.reply(outcomeFrame(outcome))
	case opLog:
		s.logged += len(f.Text) + 1
		s.World.Log(f.Text)
	case opHolds:
		s.reportedMemory = s.believed(f.Usage.MemoryBytes)
		s.Holds(s.reportedMemory)
	default:
		s.end(*f.Usage)
	}
}

// believed keeps a worker's word on its memory within what it could hold.
func (s *supervisor) believed(bytes int) int {
	return max(processBytes, 3*min(bytes/3, s.limits[starhost.MemoryBytes]))
}

func (s *supervisor) end(usage world.Usage) {
	s.ended = true
	s.unwatch()
	s.stopping.Do(func() {})
	s.killer.Stop() // the wait for the calls is the host's, not the worker's
	endings := s.World.End(usage)
	s.killer.Reset(receiptGrace)
	if s.open > 0 {
		s.reply(frame{Endings: endings})
	}
}

func parseReceipt(text []byte, limit int) (receipt starhost.Receipt, err error) {
	if len(text) > max(limit, frameSlack) || json.Unmarshal(text, &receipt) != nil || receipt.OK == (receipt.Error != nil) {
		return starhost.Receipt{}, fmt.Errorf("%w: its receipt", errGarbage)
	}
	return receipt, nil
}
