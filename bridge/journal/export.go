package journal

import (
	"context"

	"github.com/codemode/codemode/bridge"
)

// exportPage bounds the items that are in memory at once.
const exportPage = 64

// Each visits every turn, program and call, oldest first. Visit may use the journal.
func (j *Journal) Each(ctx context.Context, visit func(bridge.Item) error) error {
	for after := ""; ; {
		items, err := j.items(ctx, `i.seq > iif(?1 = '', 0, (SELECT seq FROM items WHERE id = ?1)) ORDER BY i.seq LIMIT ?2`, after, exportPage)
		if err != nil || len(items) == 0 {
			return err
		}
		for _, item := range items {
			if err := visit(item); err != nil {
				return err
			}
		}
		after = items[len(items)-1].ID
	}
}

// SessionIDs lists the sessions that have a state or values.
func (j *Journal) SessionIDs(ctx context.Context) (ids []string, err error) {
	rows, err := j.db.QueryContext(ctx, `SELECT id FROM sessions UNION SELECT session FROM stored_values`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var id string
		if err := rows.Scan(&id); err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, rows.Err()
}
