package history

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codemode/codemode/bridge/internal/guard"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/starhost"
)

// A WriteFunc stores an item.
type WriteFunc func(context.Context, Item) error

// A Recorder writes items to a store, and then tells those who listen.
type Recorder struct {
	Add, Update WriteFunc
	// Announce is told of each new status, and Report of each that could not be stored.
	Announce func(Item)
	Report   func(error)
	// Tracer, if not nil, is told of each start and end.
	Tracer func(context.Context, Item) (traced context.Context, end func(Item))
}

// commit goes on although ctx has ended: a cancelled call must be recorded too.
func (r *Recorder) commit(ctx context.Context, write WriteFunc, item Item) error {
	err := guard.Store(context.WithoutCancel(ctx), func(ctx context.Context) error { return write(ctx, item) })
	if err == nil {
		r.Announce(item)
	}
	return err
}

// ReportLost tells of an item that could not be stored.
func (r *Recorder) ReportLost(item Item, err error) {
	r.Report(fmt.Errorf("recording %s %s as %s: %w", item.Name, item.ID, item.Status, err))
}

// Hint is for a call that has not run, as the store has failed.
const Hint = "The host's journal cannot be written; tell the user."

// NotRecorded is the error of a call whose store has failed with err, or nil if err is.
func NotRecorded(tool string, err error) error {
	if err == nil {
		return nil
	}
	return diag.Errorf(diag.ToolFailure, "%s did not run, because it could not be recorded: %v", tool, err).WithHint(Hint)
}

// A Record is an item on its way through its statuses. Each change but RunUnstored's is
// stored first and announced after, and none follows a final one or a pause.
type Record struct {
	recorder *Recorder
	isLost   *atomic.Bool // shared by the records of one turn

	// mu guards all below, and is never held while the store is called. One
	// goroutine at a time is writing. Another that changes the item meanwhile, as
	// one that abandons it does, sets stale, and leaves the writing to the first.
	mu             sync.Mutex
	item           Item
	added          bool
	writing, stale bool
	// writeEnd, if set, stores the item's end in place of Update.
	writeEnd WriteFunc
}

// NewTurn returns the record of a turn, which has no item yet.
func (r *Recorder) NewTurn() *Record { return &Record{recorder: r, isLost: new(atomic.Bool)} }

// Another returns a new record in the same turn.
func (r *Record) Another() *Record { return &Record{recorder: r.recorder, isLost: r.isLost} }

// TurnHasLostEnd reports whether the end of any item of the turn could not be stored.
func (r *Record) TurnHasLostEnd() bool { return r.isLost.Load() }

// Open stores a new item. The caller reports an error.
func (r *Record) Open(ctx context.Context, item Item) error {
	item.Started = time.Now()
	err := r.recorder.commit(ctx, r.recorder.Add, item)
	if err == nil {
		r.Adopt(item)
	}
	return err
}

// Adopt takes an item that the store has already.
func (r *Record) Adopt(item Item) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.item = item
	r.added = true
}

// Trace tells the tracer, if there is one, that the item has started in a turn.
func (r *Record) Trace(ctx context.Context, turnID string) (traced context.Context, end func()) {
	if r.recorder.Tracer == nil {
		return ctx, func() {}
	}
	started := r.Item()
	started.Meta.TurnID = turnID // the record of one that is resumed keeps its first
	ctx, ended := r.recorder.Tracer(ctx, started)
	return ctx, func() { ended(r.Item()) }
}

// Item returns the item as it stands.
func (r *Record) Item() Item {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.item
}

// Note changes the item without storing it; the next change of status will.
func (r *Record) Note(change func(*Item)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.item)
}

// EndWith has the item's end or pause stored by write.
func (r *Record) EndWith(write WriteFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.writeEnd = write
}

// Advance gives the item a new status, along with the given change, if any. It
// reports a failure, which it also returns.
func (r *Record) Advance(ctx context.Context, status starhost.Status, change func(*Item)) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.added || r.isOver() {
		return nil
	}
	if change != nil {
		change(&r.item)
	}
	r.item.Status = status
	if status.Final() {
		r.item.Ended = time.Now()
	}
	r.stale = true
	if r.writing {
		return nil
	}
	r.writing = true
	for r.stale {
		err = r.flush(ctx)
	}
	r.writing = false
	switch {
	case err == nil:
	case r.item.Status.Final():
		r.isLost.Store(true)
	default:
		r.item.Status = starhost.StatusPending
	}
	return err
}

// End is Advance to a final status, whose failure no caller can mend.
func (r *Record) End(ctx context.Context, status starhost.Status, change func(*Item)) {
	_ = r.Advance(ctx, status, change)
}

// Abandon gives up on a call that is still open. Its late outcome is dropped.
func (r *Record) Abandon(ctx context.Context) {
	r.End(ctx, starhost.StatusAbandoned, func(item *Item) { item.Meta.MayHaveRun = item.Status == starhost.StatusRunning })
}

// RunUnstored marks a pending item as running, and reports whether it was pending. The store
// is not told, so it is only for a read, which has no effect that a crash could hide.
func (r *Record) RunUnstored() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.added || r.item.Status != starhost.StatusPending {
		return false
	}
	r.item.Status = starhost.StatusRunning
	r.recorder.Announce(r.item)
	return true
}

func (r *Record) isOver() bool {
	return r.item.Status.Final() || r.item.Status == starhost.StatusPaused
}

// flush is called with the lock held, and lets go of it to store the item.
func (r *Record) flush(ctx context.Context) error {
	item, write := r.item, r.recorder.Update
	if r.isOver() && r.writeEnd != nil {
		write = r.writeEnd
	}
	r.stale = false
	r.mu.Unlock()
	defer r.mu.Lock()
	err := r.recorder.commit(ctx, write, item)
	if err != nil {
		r.recorder.ReportLost(item, err)
	}
	return err
}
