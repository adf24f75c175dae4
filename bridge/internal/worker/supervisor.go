package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/codemode/codemode/starhost"
)

const (
	maxNameBytes = 256
	// frameSlack is room for a header, and for the least receipt.
	frameSlack = 4096
	// abandonAfter is how long a cancelled call is waited for, as in the engine.
	abandonAfter = 5 * time.Second
)

var errGarbage = errors.New("it sent something that is not part of the protocol")

// A supervisor is the host's side of one program's run.
type supervisor struct {
	*process
	ctx     context.Context
	options starhost.Options
	clock   *watchdog
	stop    sync.Once

	callCtx  context.Context
	endCalls context.CancelFunc
	running  chan struct{} // holds a token for each open call
	open     sync.WaitGroup

	mu    sync.Mutex
	calls []starhost.ToolCall // the host's own account, for a worker that gives none
}

func supervise(ctx context.Context, w *process, source string, options starhost.Options) starhost.Receipt {
	s := &supervisor{process: w, ctx: ctx, options: options, running: make(chan struct{}, options.Limits[starhost.ConcurrentCalls])}
	s.callCtx, s.endCalls = context.WithCancel(ctx)
	s.clock = newWatchdog(options.Limits[starhost.TimeoutMS], func() {
		s.endCalls()
		w.kill()
	})
	// A source is refused by its size, so a huge one need not be sent whole.
	source = source[:min(len(source), min(options.Limits[starhost.SourceBytes], 1<<30)+(1<<20))]
	s.tell(frame{Op: opStart, Start: &start{options.Profile, options.Dialect, options.Limits, options.Search != nil}, body: []byte(source)})
	defer context.AfterFunc(ctx, s.passOnStop)()

	receipt, err := s.serve()
	overran := s.clock.stop()
	s.endCalls()
	if err == nil && len(s.running) == 0 {
		return receipt
	}
	w.kill()
	s.awaitCalls()
	if err == nil {
		return receipt
	}
	return s.failed(err, overran)
}

// tell ignores a broken pipe, which serve is about to find too.
func (s *supervisor) tell(f frame) { _ = s.send(f) }

// passOnStop tells the worker, once, that the host's context has ended.
func (s *supervisor) passOnStop() {
	if s.ctx.Err() != nil {
		s.stop.Do(func() {
			s.clock.expire()
			s.tell(frame{Op: opStop, Error: stopReason(s.ctx)})
		})
	}
}

func stopReason(ctx context.Context) *starhost.Error {
	reason := &starhost.Error{Kind: starhost.Cancelled, Message: "The program was cancelled"}
	if !errors.As(context.Cause(ctx), &reason) && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		reason = &starhost.Error{Kind: starhost.TimeoutExceeded, Message: "The program ran past the host's deadline"}
	}
	return reason
}

// serve answers the worker until it sends its receipt or misbehaves.
func (s *supervisor) serve() (starhost.Receipt, error) {
	limits := s.options.Limits
	frameLimit := min(max(limits[starhost.InputBytes], limits[starhost.OutputBytes]), 1<<30) + frameSlack
	for {
		f, err := s.receive(frameLimit)
		if err != nil {
			return starhost.Receipt{}, err
		}
		switch {
		case len(f.Name) > maxNameBytes:
			return starhost.Receipt{}, errGarbage
		case f.Op == opHas:
			s.tell(frame{Op: opAnswer, ID: f.ID, Yes: s.options.Tools.Has(f.Name)})
		case f.Op == opNames:
			s.tell(frame{Op: opAnswer, ID: f.ID, Names: s.options.Tools.Names()})
		case f.Op == opSearch && s.options.Search != nil:
			found, err := s.options.Search(s.callCtx, f.body)
			s.answer(frame{Op: opAnswer, ID: f.ID, body: found}, err)
		case f.Op == opCall && len(f.body) <= limits[starhost.InputBytes] && s.options.Tools.Has(f.Name):
			s.call(f)
		case f.Op == opEnd:
			s.endCalls()
			s.clock.expire()
		case f.Op == opReceipt:
			return parseReceipt(f.body, limits[starhost.OutputBytes])
		default:
			return starhost.Receipt{}, errGarbage
		}
	}
}

func parseReceipt(text []byte, limit int) (receipt starhost.Receipt, err error) {
	if len(text) > max(limit, frameSlack) || json.Unmarshal(text, &receipt) != nil || receipt.OK == (receipt.Error != nil) {
		return starhost.Receipt{}, errGarbage
	}
	return receipt, nil
}

// call makes a call for the worker. It blocks while concurrent_calls are open,
// so no flood of frames can pile up goroutines.
func (s *supervisor) call(f frame) {
	run := s.options.Tools.Begin(starhost.Call{Name: f.Name, Input: f.body, Hold: func() func() { return s.hold(f.ID) }})
	settle := s.account(f.Name)
	work := func() {
		s.clock.callOpened()
		defer s.clock.callClosed()
		ctx, end := context.WithCancel(s.callCtx)
		defer end()
		result, err := run(ctx)
		settle(err)
		s.answer(resultFrame(f.ID, result), err)
	}
	select {
	case s.running <- struct{}{}:
		s.open.Go(func() {
			defer func() { <-s.running }()
			work()
		})
	case <-s.callCtx.Done():
		work() // it only records that it was cancelled
	}
}

func (s *supervisor) answer(f frame, err error) {
	// A rejection that ends the program must arrive before the error that the
	// program could catch.
	s.passOnStop()
	if err != nil {
		f = frame{Op: opAnswer, ID: f.ID}
		f.Cancelled = !errors.As(err, &f.Error)
	}
	s.tell(f)
}

func (s *supervisor) hold(id int) (release func()) {
	s.tell(frame{Op: opHold, ID: id}) // first: it blocks on a hung worker, which only the clock can end
	s.clock.pause()
	return func() {
		s.clock.resume()
		s.tell(frame{Op: opRelease, ID: id})
	}
}

// account notes a call as the receipt would, and returns how to settle it.
func (s *supervisor) account(name string) (settle func(error)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := len(s.calls)
	if i >= s.options.Limits[starhost.ToolCalls] {
		return func(error) {}
	}
	s.calls = append(s.calls, starhost.ToolCall{Name: name, Status: starhost.StatusAbandoned})
	return func(err error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.calls[i] = outcome(name, err)
	}
}

func outcome(name string, err error) starhost.ToolCall {
	var known *starhost.Error
	if err == nil {
		return starhost.ToolCall{Name: name, Status: starhost.StatusCompleted}
	}
	if !errors.As(err, &known) {
		return starhost.ToolCall{Name: name, Status: starhost.StatusCancelled}
	}
	switch known.Kind {
	case starhost.PermissionDenied, starhost.DoomLoop, starhost.DirectCallRequired, starhost.UserRejected:
		return starhost.ToolCall{Name: name, Status: starhost.StatusDenied, Error: known.Kind}
	default:
		return starhost.ToolCall{Name: name, Status: starhost.StatusFailed, Error: known.Kind}
	}
}

// awaitCalls gives the cancelled calls what is left of their time to return.
func (s *supervisor) awaitCalls() {
	done := make(chan struct{})
	go func() {
		s.open.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(abandonAfter - s.clock.sinceExpiry()):
	}
}

// failed returns the receipt of a worker that gave none.
func (s *supervisor) failed(err error, overran bool) starhost.Receipt {
	const hint = "The calls that completed have taken effect. Try once more, with less work."
	var receipt starhost.Receipt
	switch {
	case s.ctx.Err() != nil:
		receipt.Error = stopReason(s.ctx)
	case overran:
		receipt.Error = &starhost.Error{Kind: starhost.TimeoutExceeded, Message: "The program's worker ran past its deadline, and was killed", Hint: hint}
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		receipt.Error = &starhost.Error{Kind: starhost.Cancelled, Message: fmt.Sprintf("The program's worker died (%s)", s.cmd.ProcessState), Hint: hint}
	default:
		receipt.Error = &starhost.Error{Kind: starhost.InternalError, Message: "The program's worker was killed, because " + err.Error(), Hint: hint}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, call := range s.calls {
		if call.Error != starhost.ToolCallLimitExceeded {
			receipt.ToolCalls = append(receipt.ToolCalls, call)
		}
	}
	for len(receipt.ToolCalls) > 0 && len(receipt.JSON()) > s.options.Limits[starhost.OutputBytes] {
		receipt.ToolCalls, receipt.Truncated = receipt.ToolCalls[(len(receipt.ToolCalls)+1)/2:], true
	}
	return receipt
}
