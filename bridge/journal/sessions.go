package journal

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"
)

const readSession = `SELECT state FROM sessions WHERE id = ?`

// Session returns the state last saved for a session, or nil.
func (j *Journal) Session(ctx context.Context, id string) (json.RawMessage, error) {
	return bytesOrNil(j.session.QueryRowContext(ctx, id))
}

func bytesOrNil(row *sql.Row) (data []byte, err error) {
	err = row.Scan(&data)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return data, err
}

// EditSession implements bridge.Store.
func (j *Journal) EditSession(ctx context.Context, id string, edit func(json.RawMessage) (json.RawMessage, error)) error {
	return j.writeAll(ctx, func(tx *sql.Tx) error {
		state, err := bytesOrNil(tx.StmtContext(ctx, j.session).QueryRowContext(ctx, id))
		if err == nil {
			state, err = edit(state)
		}
		if err == nil {
			_, err = tx.ExecContext(ctx, `INSERT INTO sessions VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET saved = ?2, state = ?3`, id, time.Now().UnixMicro(), string(state))
		}
		return err
	})
}

// Value implements bridge.Store.
func (j *Journal) Value(ctx context.Context, sessionID, key string) (json.RawMessage, error) {
	return bytesOrNil(j.db.QueryRowContext(ctx, `SELECT value FROM stored_values WHERE session = ? AND key = CAST(? AS BLOB)`, sessionID, key))
}

// ValueSizes implements bridge.Store.
func (j *Journal) ValueSizes(ctx context.Context, sessionID string) (map[string]int, error) {
	rows, err := j.db.QueryContext(ctx, `SELECT key, length(value) FROM stored_values WHERE session = ?`, sessionID)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	sizes := map[string]int{}
	for rows.Next() {
		var (
			key  string
			size int
		)
		if err := rows.Scan(&key, &size); err != nil {
			return nil, err
		}
		sizes[key] = size
	}
	return sizes, rows.Err()
}

// SaveValue implements bridge.Store.
func (j *Journal) SaveValue(ctx context.Context, sessionID, key string, value json.RawMessage) error {
	return j.write(func() (err error) {
		if len(value) == 0 {
			_, err = j.db.ExecContext(ctx, `DELETE FROM stored_values WHERE session = ? AND key = CAST(? AS BLOB)`, sessionID, key)
			return err
		}
		j.written += int64(len(value))
		_, err = j.db.ExecContext(ctx, `INSERT OR REPLACE INTO stored_values VALUES (?, CAST(? AS BLOB), ?)`, sessionID, key, []byte(value))
		return err
	})
}
