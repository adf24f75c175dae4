package journal

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/jsontext"
)

const (
	addItem = `INSERT INTO items (id, status, owner, ended, meta, input, output, kind, name, session, turn, started)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`
	updateItem = `UPDATE items SET status = ?2, owner = ?3, ended = ?4, meta = ?5, input = ?6, output = ?7 WHERE id = ?1`
)

// Add records a new item.
func (j *Journal) Add(ctx context.Context, item bridge.Item) error {
	return j.write(func() error {
		if j.pruneIsDue() {
			if err := j.prune(ctx); err != nil {
				return err
			}
		}
		err := j.put(ctx, j.add, item, item.Kind, item.Name, item.Meta.SessionID, item.Meta.TurnID, item.Started.UnixMicro())
		if resultCode(err) == sqlite3.SQLITE_CONSTRAINT {
			return fmt.Errorf("the ID %q is taken", item.ID)
		}
		return err
	})
}

// Update replaces an item's status, input, output, meta and end.
func (j *Journal) Update(ctx context.Context, item bridge.Item) error {
	return j.write(func() error { return j.put(ctx, j.update, item) })
}

// put runs a statement whose first arguments are what can change in an item.
func (j *Journal) put(ctx context.Context, statement *sql.Stmt, item bridge.Item, rest ...any) error {
	meta, err := jsontext.Marshal(item.Meta)
	if err == nil && j.owner == nil {
		j.owner, err = j.newOwner()
	}
	if err != nil {
		return err
	}
	owner := sql.NullString{String: j.owner.name, Valid: !item.Status.Final()}
	ended := sql.NullInt64{Int64: item.Ended.UnixMicro(), Valid: !item.Ended.IsZero()}
	result, err := statement.ExecContext(ctx, append([]any{item.ID, item.Status, owner, ended, string(meta), string(item.Input), item.Output}, rest...)...)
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
	if err := j.db.QueryRowContext(ctx, `SELECT json_group_object(key, json(value)) FROM settings`).Scan(&text); err != nil {
		return nil, err
	}
	return settings, json.Unmarshal(text, &settings)
}

// PatchSettings replaces the values of the given keys, all or none.
func (j *Journal) PatchSettings(ctx context.Context, patch map[string]json.RawMessage) error {
	return j.write(func() error {
		tx, err := j.db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		for key, value := range patch {
			if _, err := tx.ExecContext(ctx, `INSERT OR REPLACE INTO settings VALUES (?, ?)`, key, string(value)); err != nil {
				return errors.Join(err, tx.Rollback())
			}
		}
		return tx.Commit()
	})
}

// Session returns the state last saved for a session, or nil.
func (j *Journal) Session(ctx context.Context, id string) (json.RawMessage, error) {
	var state []byte
	err := j.db.QueryRowContext(ctx, `SELECT state FROM sessions WHERE id = ?`, id).Scan(&state)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return state, err
}

// SaveSession keeps a session's state.
func (j *Journal) SaveSession(ctx context.Context, id string, state json.RawMessage) error {
	return j.write(func() error {
		_, err := j.db.ExecContext(ctx, `INSERT OR REPLACE INTO sessions VALUES (?, ?, ?)`, id, time.Now().UnixMicro(), string(state))
		return err
	})
}
