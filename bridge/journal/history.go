package journal

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/codemode/codemode/bridge"
)

const defaultPageSize = 50

// ErrNotFound is the error of asking for an item that the journal does not hold.
var ErrNotFound = errors.New("there is no such item in the journal")

func notFound(id string) error { return fmt.Errorf("%q: %w", id, ErrNotFound) }

// A Query selects a page of programs and calls.
type Query struct {
	// Before is an item's ID: the page ends just before it. If it is empty, the
	// page ends with the newest item.
	Before string
	// Limit is the most items on the page; 50 if zero.
	Limit int
	// SessionID, if not empty, selects one session's items.
	SessionID string
}

// A Page is a stretch of history.
type Page struct {
	// Items are in the order of their starting. A call's program may be on an
	// earlier page.
	Items []bridge.Item
	// Earlier is the Before of the page before this one, or empty if none is.
	Earlier string
}

// History returns a page of programs and calls.
func (j *Journal) History(ctx context.Context, query Query) (Page, error) {
	before, limit := int64(math.MaxInt64), min(cmp.Or(query.Limit, defaultPageSize), math.MaxInt32)
	if limit < 0 {
		return Page{}, errors.New("the limit of a page may not be negative")
	}
	if query.Before != "" {
		err := j.db.QueryRowContext(ctx, `SELECT seq FROM items WHERE id = ?`, query.Before).Scan(&before)
		if errors.Is(err, sql.ErrNoRows) {
			err = notFound(query.Before)
		}
		if err != nil {
			return Page{}, err
		}
	}
	session := `?3 = ''`
	if query.SessionID != "" {
		session = `i.session = ?3`
	}
	items, err := j.items(ctx, `i.kind != 'turn' AND i.seq < ?1 AND `+session+` ORDER BY i.seq DESC LIMIT ?2`, before, int64(limit)+1, query.SessionID)
	page := Page{Items: items}
	if len(items) > limit {
		page = Page{items[:limit], items[limit-1].ID}
	}
	slices.Reverse(page.Items)
	return page, err
}

// Item returns one turn, program or call.
func (j *Journal) Item(ctx context.Context, id string) (bridge.Item, error) {
	items, err := j.items(ctx, `i.id = ?`, id)
	if len(items) == 0 {
		return bridge.Item{}, cmp.Or(err, notFound(id))
	}
	return items[0], err
}

// Children returns the calls that a program made, in order.
func (j *Journal) Children(ctx context.Context, id string) ([]bridge.Item, error) {
	return j.items(ctx, `i.session = (SELECT session FROM items WHERE id = ?1) AND i.seq > (SELECT seq FROM items WHERE id = ?1)
		AND i.meta ->> 'parentItemId' = ?1 ORDER BY i.seq`, id)
}

func (j *Journal) items(ctx context.Context, condition string, args ...any) (items []bridge.Item, err error) {
	rows, err := j.db.QueryContext(ctx, `SELECT i.id, i.kind, i.name, i.status, i.started, i.ended, i.meta, i.input, i.output, ifnull(t.status, '')
		FROM items i LEFT JOIN items t ON t.id = i.turn WHERE `+condition, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var (
			item        bridge.Item
			started     int64
			ended       sql.NullInt64
			meta, input []byte
		)
		if err := rows.Scan(&item.ID, &item.Kind, &item.Name, &item.Status, &started, &ended, &meta, &input, &item.Output, &item.Meta.TurnStatus); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(meta, &item.Meta); err != nil {
			return nil, fmt.Errorf("the item %q is damaged: %w", item.ID, err)
		}
		if item.Input, item.Started = input, time.UnixMicro(started).UTC(); ended.Valid {
			item.Ended = time.UnixMicro(ended.Int64).UTC()
		}
		items = append(items, item)
	}
	return items, rows.Err()
}
