package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	pruneEvery = 10 * time.Minute
	pruneBatch = 5000
	// prunable selects the finished items that no open or paused program needs.
	prunable = `owner IS NULL AND status NOT IN ('paused', 'waiting') AND NOT EXISTS (
		SELECT FROM codemode_items program WHERE program.id = i.parent AND (program.owner IS NOT NULL OR program.status = 'paused'))`
	itemBytes = `length(meta) + length(input) + length(output) + 256 + coalesce((SELECT length(log) FROM codemode_runs r WHERE r.id = i.id), 0)`
)

// prune ends the pauses that have expired, and deletes the oldest finished items
// while they are too old or too many. If another host is at that, it does nothing.
func (s *Store) prune(ctx context.Context) error {
	var excess int64
	cutoff := time.Now().Add(-s.options.MaxAge)
	more, err := s.alone(ctx, func(tx pgx.Tx) (bool, error) {
		if err := expire(ctx, tx); err != nil {
			return false, err
		}
		// The sum takes a scan, so it is made only if the files are that large.
		return true, tx.QueryRow(ctx, `SELECT CASE WHEN pg_total_relation_size('codemode_items') + pg_total_relation_size('codemode_runs') <= $1 THEN 0
			ELSE (SELECT coalesce(sum(`+itemBytes+`), 0) - $1 FROM codemode_items i) END`, s.options.MaxBytes).Scan(&excess)
	})
	for more && err == nil {
		more, err = s.alone(ctx, func(tx pgx.Tx) (bool, error) {
			var deleted, freed int64
			// An item goes if it is too old, or if those before it free too little.
			err := tx.QueryRow(ctx, `WITH oldest AS (SELECT seq, started, `+itemBytes+` AS size FROM codemode_items i WHERE `+prunable+` ORDER BY seq LIMIT $1),
					chosen AS (SELECT * FROM (SELECT *, sum(size) OVER (ORDER BY seq) - size AS freed FROM oldest) counted WHERE started < $2 OR freed < $3),
					gone AS (DELETE FROM codemode_items WHERE seq IN (SELECT seq FROM chosen))
				SELECT count(*), coalesce(sum(size), 0) FROM chosen`, pruneBatch, cutoff, excess).Scan(&deleted, &freed)
			excess -= freed
			if err == nil && deleted == 0 {
				_, err = tx.Exec(ctx, `DELETE FROM codemode_sessions s WHERE saved < $1 AND NOT EXISTS (SELECT FROM codemode_items WHERE session = s.id)`, cutoff)
			}
			return deleted > 0, err
		})
	}
	return err
}

// alone takes one step of pruning, unless another host is taking one.
func (s *Store) alone(ctx context.Context, step func(pgx.Tx) (bool, error)) (more bool, err error) {
	err = s.transact(ctx, func(tx pgx.Tx) error {
		var isAlone bool
		err := tx.QueryRow(ctx, `SELECT pg_try_advisory_xact_lock($1::bigint + hashtext(current_schema()))`, pruneLock).Scan(&isAlone)
		if err == nil && isAlone {
			more, err = step(tx)
		}
		return err
	})
	return more, err
}

// expire cancels the paused programs whose time is up, with their waiting calls.
func expire(ctx context.Context, tx pgx.Tx) error {
	const cancel = `UPDATE codemode_items SET status = 'cancelled', ended = now(), error = 'Cancelled', output = 'Cancelled: The program expired while it was paused'`
	_, err := tx.Exec(ctx, `WITH programs AS (`+cancel+` WHERE status = 'paused' AND id IN (SELECT id FROM codemode_runs WHERE expires < now()) RETURNING id),
			calls AS (`+cancel+`, approval = 'abandoned' WHERE status = 'waiting' AND parent IN (SELECT id FROM programs))
		UPDATE codemode_runs SET expires = NULL WHERE id IN (SELECT id FROM programs)`)
	return err
}
