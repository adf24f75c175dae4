package journal

import (
	"context"
	"time"
)

const (
	pruneEvery = time.Hour
	// pruneBatch keeps each deletion short, as other writers wait for it.
	pruneBatch = 512
	// prunable selects the finished items that no open or paused program needs.
	prunable = `owner IS NULL AND status NOT IN ('paused', 'waiting') AND (parent IS NULL OR NOT EXISTS (
		SELECT 1 FROM items program WHERE program.id = items.parent AND (program.owner IS NOT NULL OR program.status = 'paused')))`
)

func (j *Journal) pruneIsDue() bool {
	return j.written > j.options.MaxBytes/64 || time.Since(j.pruned) > pruneEvery
}

// prune deletes the oldest finished items while they are too old or the file is
// too large. Stored values do not count, or they would push out all history. When there is nothing to delete, it takes no lock.
func (j *Journal) prune(ctx context.Context) error {
	j.pruned, j.written = time.Now(), 0
	if err := j.expire(ctx); err != nil {
		return err
	}
	cutoff := j.pruned.Add(-j.options.MaxAge).UnixMicro()
	for deleted := false; ; deleted = true {
		var oldest, excess int64
		err := j.db.QueryRowContext(ctx, `SELECT ifnull((SELECT started FROM items WHERE `+prunable+` ORDER BY seq LIMIT 1), -1),
			(page_count - freelist_count) * page_size - (SELECT ifnull(sum(length(value)), 0) FROM stored_values) - ?
			FROM pragma_page_count, pragma_freelist_count, pragma_page_size`,
			j.options.MaxBytes).Scan(&oldest, &excess)
		if err == nil && deleted && (oldest < 0 || oldest >= cutoff && excess <= 0) {
			return j.compact(ctx, cutoff)
		}
		if err != nil || oldest < 0 || oldest >= cutoff && excess <= 0 {
			return err
		}
		// An item goes if it is too old, or if those before it free too little.
		_, err = j.db.ExecContext(ctx, `DELETE FROM items WHERE seq IN (SELECT seq FROM (
				SELECT seq, started, sum(size) OVER (ORDER BY seq) - size AS freed FROM (
					SELECT seq, started, octet_length(meta) + octet_length(input) + octet_length(output) + 128 +
						ifnull((SELECT length(log) FROM runs WHERE runs.id = items.id), 0) AS size
					FROM items WHERE `+prunable+` ORDER BY seq LIMIT ?))
			WHERE started < ? OR freed < ?)`, pruneBatch, cutoff, excess)
		if err != nil {
			return err
		}
	}
}

// compact drops the old sessions that have no history left, and gives the freed
// pages back to the system.
func (j *Journal) compact(ctx context.Context, cutoff int64) error {
	_, err := j.db.ExecContext(ctx, `DELETE FROM sessions WHERE saved < ? AND NOT EXISTS (SELECT 1 FROM items WHERE session = sessions.id)`, cutoff)
	if err != nil {
		return err
	}
	rows, err := j.db.QueryContext(ctx, `PRAGMA incremental_vacuum`)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() { // each step frees one page
	}
	return rows.Err()
}
