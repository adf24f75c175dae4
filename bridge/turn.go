package bridge

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/codemode/codemode/bridge/internal/history"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/loops"
	"github.com/codemode/codemode/bridge/internal/tracing"
	"github.com/codemode/codemode/internal/order"
	"github.com/codemode/codemode/starhost"
)

// A Turn is the work on one user message.
type Turn struct {
	session *Session
	id      string
	ctx     context.Context
	cancel  context.CancelCauseFunc
	record  *history.Record
	untrace func()

	// Its execute programs share one budget of calls, and one line for them.
	executeCalls atomic.Int64
	executeLine  *order.Line
	// Programs have a row of their own, so that wrapping a call in one does not
	// hide that it repeats.
	calls, programs loops.Row

	mu    sync.Mutex // guards ended; once that is set, open does not grow
	ended bool
	open  sync.WaitGroup // the model's calls
}

// StartTurn records and starts a turn, which lasts until [Turn.End]. The end of
// ctx stops it.
func (s *Session) StartTurn(ctx context.Context) (*Turn, error) {
	t := &Turn{session: s, id: history.NewID("turn"), record: s.host.recorder.NewTurn(), executeLine: order.NewLine(s.host.execute.Limits[starhost.ConcurrentCalls])}
	info := s.Info()
	info.Client = cmp.Or(info.Client, tracing.IncomingOf(ctx).Client)
	input, _ := jsontext.Marshal(info) // plain data always encodes
	item := Item{ID: t.id, Kind: TurnItem, Name: "turn", Status: starhost.StatusRunning, Input: input, Meta: ItemMeta{SessionID: s.id, TurnID: t.id, User: info.User}}
	if err := t.record.Open(ctx, item); err != nil {
		s.host.recorder.ReportLost(item, err)
		return nil, fmt.Errorf("recording the turn: %w", err)
	}
	ctx, untrace := t.record.Trace(ctx, t.id)
	t.untrace = sync.OnceFunc(untrace)
	t.ctx, t.cancel = context.WithCancelCause(ctx)
	s.mu.Lock()
	closed := s.closed
	s.turns[t] = true
	s.mu.Unlock()
	if closed {
		t.Stop()
		t.End()
		return nil, ErrClosed
	}
	return t, nil
}

// ID returns the turn's ID, as in the journal and in events.
func (t *Turn) ID() string { return t.id }

// Stop cancels the turn's programs and calls, and lets no further one start.
func (t *Turn) Stop() { t.cancel(failure(starhost.Cancelled, "", "The turn was stopped")) }

// Err returns why the turn was stopped or ended, or nil. After a user's
// rejection it is a [*starhost.Error] of the kind UserRejected. A daemon makes
// no further request to its model once it is set.
func (t *Turn) Err() error { return context.Cause(t.ctx) }

// End waits for the turn's calls, and records it as completed, or as cancelled
// if it was stopped.
func (t *Turn) End() {
	t.mu.Lock()
	t.ended = true
	t.mu.Unlock()
	t.open.Wait()
	status := starhost.StatusCompleted
	if t.ctx.Err() != nil {
		status = starhost.StatusCancelled
	} else if t.record.TurnHasLostEnd() {
		status = starhost.StatusFailed
	}
	t.record.End(t.ctx, status, nil)
	t.untrace()
	t.cancel(errTurnEnded)
	t.session.mu.Lock()
	defer t.session.mu.Unlock()
	delete(t.session.turns, t)
}

var errTurnEnded = &starhost.Error{Kind: starhost.Cancelled, Message: "The turn has ended"}

// within does the work for one of the model's calls, in a context that the turn
// ends too, and that stop ends.
func (t *Turn) within(ctx context.Context, id string, work func(ctx context.Context, stop context.CancelCauseFunc) Reply) Reply {
	t.mu.Lock()
	ended := t.ended
	if !ended {
		t.open.Add(1)
	}
	t.mu.Unlock()
	if ended {
		return failedReply(id, errTurnEnded)
	}
	defer t.open.Done()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer context.AfterFunc(t.ctx, func() { stop(t.Err()) })()
	return work(ctx, stop)
}
