package journal

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/starhost"
)

const (
	addItem = `INSERT INTO items (id, status, owner, ended, meta, input, output, write, kind, name, session, turn, started, parent)
		VALUES (?, ?, ?, ?, ?, ?, ?, nullif(?, ''), ?, ?, ?, ?, ?, nullif(?, ''))`
	readSettings = `SELECT json_group_object(key, json(value)) FROM settings`
	updateItem   = `UPDATE items SET status = ?2, owner = ?3, ended = ?4, meta = ?5, input = ?6, output = ?7, write = nullif(?8, '') WHERE id = ?1`
)

// Add records a new item.
func (j *Journal) Add(ctx context.Context, item bridge.Item) error {
	return j.write(func() error {
		if err := j.pruneIfDue(ctx); err != nil {
			return err
		}
		err := j.syncing(item, func() error {
			return j.put(ctx, j.add, item, item.Kind, item.Name, item.Meta.SessionID, item.Meta.TurnID, item.Started.UnixMicro(), item.Meta.ParentItemID)
		})
		if resultCode(err) == sqlite3.SQLITE_CONSTRAINT {
			return fmt.Errorf("the ID %q is taken", item.ID)
		}
		return err
	})
}

// Update replaces an item's status, input, output, meta and end. An end that finds
// the lock held or the disk full is also kept, and written when that has passed.
func (j *Journal) Update(ctx context.Context, item bridge.Item) error {
	err := j.write(func() error {
		return j.syncing(item, func() error { return j.put(ctx, j.update, item) })
	})
	j.postpone(item, err)
	return err
}

// syncing has the record that lets a write run wait for the disk, along with all
// before it, so that no power cut leaves an effect without a record.
func (j *Journal) syncing(item bridge.Item, put func() error) error {
	if item.Status != starhost.StatusRunning || item.Meta.Write == "" {
		return put()
	}
	if _, err := j.db.Exec(`PRAGMA synchronous = full`); err != nil {
		return err
	}
	defer j.db.Exec(`PRAGMA synchronous = normal`) //nolint:errcheck // to stay at full costs only time
	return put()
}

// put runs a statement whose first arguments are what can change in an item.
func (j *Journal) put(ctx context.Context, statement *sql.Stmt, item bridge.Item, rest ...any) error {
	meta, err := jsontext.Marshal(item.Meta)
	if err := cmp.Or(err, ctx.Err(), j.becomeOwner()); err != nil {
		return err
	}
	// One row waits for nothing but the lock, which has its own timeout. To watch
	// ctx meanwhile, the driver would start a goroutine.
	ctx = context.WithoutCancel(ctx)
	owner := sql.NullString{String: j.owner.name, Valid: !item.Status.Final() && item.Status != starhost.StatusPaused}
	ended := sql.NullInt64{Int64: item.Ended.UnixMicro(), Valid: !item.Ended.IsZero()}
	result, err := statement.ExecContext(ctx, append([]any{item.ID, item.Status, owner, ended, string(meta), string(item.Input), item.Output, item.Meta.Write}, rest...)...)
	if err != nil {
		return err
	}
	j.written += int64(len(meta) + len(item.Input) + len(item.Output))
	if rows, err := result.RowsAffected(); err != nil || rows == 0 {
		return errors.Join(err, notFound(item.ID))
	}
	return nil
}

// Settings returns the value of each top-level key of the settings.
func (j *Journal) Settings(ctx context.Context) (settings map[string]json.RawMessage, err error) {
	var text []byte
	if err := j.settings.QueryRowContext(ctx).Scan(&text); err != nil {
		return nil, err
	}
	return settings, json.Unmarshal(text, &settings)
}

// PatchSettings replaces the values of the given keys, all or none.
func (j *Journal) PatchSettings(ctx context.Context, patch map[string]json.RawMessage) error {
	return j.writeAll(ctx, func(tx *sql.Tx) error {
		for key, value := range patch {
			if _, err := tx.ExecContext(ctx, `INSERT OR REPLACE INTO settings VALUES (?, ?)`, key, string(value)); err != nil {
				return err
			}
		}
		return nil
	})
}
