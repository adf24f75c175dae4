package program

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/codemode/codemode/bridge/internal/guard"
	"github.com/codemode/codemode/bridge/internal/history"
	"github.com/codemode/codemode/bridge/internal/saved"
	"github.com/codemode/codemode/internal/runlog"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

// A Stored is all that a store has of a logged program.
type Stored struct {
	Item   history.Item
	Config *Config
	log    *runlog.Log
	calls  []history.Item
	// outputs has each call's, by its ID.
	outputs map[string]string
}

func (r *Runner) read(ctx context.Context, id string) (stored Stored, err error) {
	ctx, cancel := guard.StoreContext(ctx)
	defer cancel()
	stored.Item, err = r.Store.Item(ctx, id)
	if err != nil {
		return stored, err
	}
	data, err := r.Store.RunLog(ctx, id)
	if errors.Is(err, history.ErrNotFound) || err == nil && len(data) == 0 {
		return stored, errors.New("it has no log: only a durable program of code has one, once it has ended or paused, and up to 256 MiB")
	}
	if err != nil {
		return stored, err
	}
	stored.calls, err = history.All(ctx, r.Store, history.Query{ParentID: id})
	if err != nil {
		return stored, err
	}
	stored.outputs = map[string]string{}
	for _, call := range stored.calls {
		stored.outputs[call.ID] = call.Output
	}
	stored.log, err = runlog.Decode(data, stored.outputs)
	if err == nil {
		stored.Config = configOf(stored.log.Program)
	}
	return stored, err
}

// Claim makes a paused program of the session's user this host's, unless check refuses it.
func (s *Session) Claim(ctx context.Context, id string, check func(context.Context, history.Item) error) (Stored, error) {
	store := s.Runner.Store
	ctx, cancel := guard.StoreContext(context.WithoutCancel(ctx))
	defer cancel()
	item, err := store.Item(ctx, id)
	switch {
	case errors.Is(err, history.ErrNotFound), err == nil && (item.Kind != history.ProgramItem || item.Meta.User != s.User):
		err = errors.New("there is no such program")
	case err != nil:
	case item.Status == starhost.StatusPaused && history.HasExpired(item):
		err = fmt.Errorf("it expired on %s", item.Meta.Expires.Format(time.DateOnly))
	case item.Status.Final():
		err = fmt.Errorf("it is not paused, but %s", item.Status)
	default:
		err = check(ctx, item)
	}
	if err != nil {
		return Stored{}, err
	}
	switch err := store.ClaimRun(ctx, id); {
	case errors.Is(err, history.ErrNotPaused):
		return Stored{}, errors.New("it is not paused. It is running, or another has just resumed it, and a running program lives in one session on one host")
	case err != nil:
		return Stored{}, err
	}
	// Only now can nothing change what the store has of it.
	stored, err := s.Runner.read(ctx, id)
	if err != nil {
		item.Status = starhost.StatusPaused
		item.Meta.TurnStatus = ""
		s.Runner.Report(store.SaveRun(ctx, item, nil))
	}
	return stored, err
}

// Resume has a new run go on with a program that has been claimed.
func (r *Run) Resume(stored Stored) {
	r.goOnFrom(stored.log)
	if len(stored.log.Nested) > 0 {
		r.outputs = stored.outputs
	}
	for _, call := range stored.calls {
		if call.Status == starhost.StatusWaiting {
			call.Meta.TurnStatus = ""
			r.waiting = append(r.waiting, call)
		} else {
			r.earlier = append(r.earlier, history.Outline(call))
		}
	}
	r.endedEarlier = slices.DeleteFunc(slices.Clone(stored.log.Endings), func(e world.Ending) bool { return e.Status == world.Waiting })
	r.Memory.TakeUp(r.earlier)
	r.Budget.Add(int64(len(r.earlier)))

	item := stored.Item
	if item.Meta.SessionID != r.session.ID { // it goes on with the values that it began with
		r.values = saved.ValuesOf(item.Meta.SessionID, r.session.Runner.Store)
	}
	item.Output = ""
	item.Meta.Error = ""
	item.Meta.Expires = time.Time{}
	item.Meta.TurnStatus = ""
	r.record.Adopt(item)
}

func (r *Run) goOnFrom(log *runlog.Log) {
	r.Source = log.Program.Source
	r.past = log
	for _, name := range log.Allowed {
		origin, isKnown := log.Origins[name]
		if !isKnown { // the log may be from before origins were kept
			origin, _ = r.host.Origin(name)
		}
		r.Allowance.Add(name, origin)
	}
}

// TakeUp implements runlog.Journal.
func (r *Run) TakeUp(number int, item string) { r.takenUp[number] = item }

// takeWaiting returns the item of a call that waited in a pause, once, and otherwise nil.
func (r *Run) takeWaiting(id string) *history.Item {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.waiting, func(item history.Item) bool { return item.ID == id })
	if i < 0 {
		return nil
	}
	item := r.waiting[i]
	r.waiting = slices.Delete(r.waiting, i, i+1)
	return &item
}

func (r *Run) notTakenUp() []history.Item {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.waiting)
}
