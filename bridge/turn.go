package bridge

import (
	"bytes"
	"context"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/starhost"
)

// A Turn is the work on one user message.
type Turn struct {
	session *Session
	id      string
	ctx     context.Context
	cancel  context.CancelCauseFunc
	record  record

	executeCalls atomic.Int64 // the calls of all its execute programs
	// unrecorded is set once the journal has lost an outcome.
	unrecorded atomic.Bool

	mu              sync.Mutex
	calls, programs repeats
	ended           bool
	open            sync.WaitGroup // the model's calls
}

// StartTurn records and starts a turn, which lasts until [Turn.End]. The end of
// ctx stops it.
func (s *Session) StartTurn(ctx context.Context) (*Turn, error) {
	t := &Turn{session: s, id: newID("turn"), record: record{host: s.host}}
	info, err := jsontext.Marshal(s.Info())
	if err == nil {
		err = t.record.open(Item{ID: t.id, Kind: TurnItem, Name: "turn", Status: StatusRunning, Input: info, Meta: ItemMeta{SessionID: s.id, TurnID: t.id}})
	}
	if err != nil {
		return nil, fmt.Errorf("recording the turn: %w", err)
	}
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
	status := StatusCompleted
	if t.ctx.Err() != nil {
		status = StatusCancelled
	} else if t.unrecorded.Load() {
		status = StatusFailed
	}
	_ = t.record.advance(status, nil) // the host has been told of a failure
	t.cancel(errTurnEnded)
	t.session.mu.Lock()
	defer t.session.mu.Unlock()
	delete(t.session.turns, t)
}

var errTurnEnded = failure(starhost.Cancelled, "", "The turn has ended")

// enter admits one of the model's calls, which must then call t.open.Done.
func (t *Turn) enter() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.ended {
		t.open.Add(1)
	}
	return !t.ended
}

// repeats counts how often in a row the same call has been made.
type repeats struct {
	name  string
	input []byte
	value any // the decoded input, or nil
	count int
}

// sameCall compares the values first, which is quick but rounds long numbers.
func (r repeats) sameCall(other repeats) bool {
	return r.name == other.name && (bytes.Equal(r.input, other.input) ||
		r.value != nil && reflect.DeepEqual(r.value, other.value) && bytes.Equal(jsontext.Canonical(r.input), jsontext.Canonical(other.input)))
}

// repeated notes a call and returns how many alike it ends. Programs are counted
// apart, so that wrapping a call in one does not hide that it repeats.
func (t *Turn) repeated(kind ItemKind, call repeats) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	row := &t.calls
	if kind == ProgramItem {
		row = &t.programs
	}
	if !row.sameCall(call) {
		*row = call
	}
	row.count++
	return row.count
}

// calledDirectly ends a row of programs.
func (t *Turn) calledDirectly() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.programs = repeats{}
}
