package bridge

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"time"
)

// A record is an item on its way through its statuses. Each change is stored
// first and published after, and none follows a final one.
type record struct {
	host *Host

	mu    sync.Mutex
	item  Item
	added bool
}

// newID returns an ID with 80 random bits, which no two processes will share.
func newID(prefix string) string { return prefix + "_" + strings.ToLower(rand.Text()[:16]) }

// open stores the item for the first time.
func (r *record) open(item Item) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	item.Started = time.Now()
	r.item = item
	err := r.commit(r.host.store.Add)
	r.added = err == nil
	return err
}

// note changes the item without storing it; the next change of status will.
func (r *record) note(change func(*Item)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.item)
}

// advance gives the item a new status, along with the given change, if any.
func (r *record) advance(status Status, change func(*Item)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.added || r.item.Status.Final() {
		return nil
	}
	if change != nil {
		change(&r.item)
	}
	if r.item.Status = status; status.Final() {
		r.item.Ended = time.Now()
	}
	err := r.commit(r.host.store.Update)
	if err != nil && !status.Final() {
		r.item.Status = StatusPending
	}
	return err
}

// commit takes no caller's context: a cancelled call must be recorded too.
func (r *record) commit(write func(context.Context, Item) error) error {
	item := r.item
	if _, err := guarded(func() (struct{}, error) { return struct{}{}, write(context.Background(), item) }); err != nil {
		r.host.report(fmt.Errorf("recording %s %s as %s: %w", item.Name, item.ID, item.Status, err))
		return err
	}
	r.host.events.publish(Event{
		Kind: item.Kind, ID: item.ID, ParentID: item.Meta.ParentItemID, TurnID: item.Meta.TurnID, SessionID: item.Meta.SessionID,
		Name: item.Name, Status: item.Status, Error: item.Meta.Error, Text: item.Meta.Summary,
	})
	return nil
}
