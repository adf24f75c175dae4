package history

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/codemode/codemode/bridge/internal/guard"
	"github.com/codemode/codemode/starhost"
)

// The errors of stores.
var (
	ErrNotFound  = errors.New("there is no such item in the journal")
	ErrNotPaused = errors.New("the program is not paused")
)

// A Query selects a page of programs and calls. A field that is zero selects all.
type Query struct {
	// Before is an item's ID: the page ends just before it. If it is empty, the
	// page ends with the newest item.
	Before string
	// Limit is the most items on the page; 50 if zero.
	Limit     int
	SessionID string
	User      string
	// ParentID selects the calls of one program.
	ParentID string
	// Tool is a name, in which a star stands for any text.
	Tool   string
	Status starhost.Status
	// Write selects the calls with that [ItemMeta.Write], by an index.
	Write string
	// Since is the earliest start.
	Since time.Time
}

// A Page is a stretch of history.
type Page struct {
	// Items are in the order of their starting. A call's program may be on an
	// earlier page.
	Items []Item
	// Earlier is the Before of the page before this one, or empty if none is.
	Earlier string
}

// A Reader is where items are read from.
type Reader interface {
	Item(ctx context.Context, id string) (Item, error)
	Items(ctx context.Context, query Query) (Page, error)
}

// Find returns one item, or [ErrNotFound].
func Find(ctx context.Context, store Reader, id string) (Item, error) {
	ctx, cancel := guard.StoreContext(ctx)
	defer cancel()
	return store.Item(ctx, id)
}

// All returns all that a query selects, read as one page.
func All(ctx context.Context, store Reader, query Query) ([]Item, error) {
	ctx, cancel := guard.StoreContext(ctx)
	defer cancel()
	query.Limit = math.MaxInt32
	page, err := store.Items(ctx, query)
	return page.Items, err
}

// Each visits all that a query selects, newest first and a few in memory at a time.
func Each(ctx context.Context, store Reader, query Query, visit func(Item)) error {
	ctx, cancel := guard.StoreContext(ctx)
	defer cancel()
	query.Limit = 32
	for {
		page, err := store.Items(ctx, query)
		for _, item := range slices.Backward(page.Items) {
			visit(item)
		}
		if err != nil || page.Earlier == "" {
			return err
		}
		query.Before = page.Earlier
	}
}

// Unanswered returns the calls that paused programs wait for, of one user or of all.
func Unanswered(ctx context.Context, store Reader, user string) (calls []Item, err error) {
	paused, err := All(ctx, store, Query{User: user, Status: starhost.StatusPaused})
	if err != nil {
		return nil, err
	}
	for _, program := range slices.DeleteFunc(paused, HasExpired) {
		waiting, err := All(ctx, store, Query{ParentID: program.ID, Status: starhost.StatusWaiting})
		if err != nil {
			return nil, err
		}
		calls = append(calls, slices.DeleteFunc(waiting, func(call Item) bool { return call.Meta.Approval != "" })...)
	}
	return calls, nil
}
