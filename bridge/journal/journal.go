// Package journal keeps a host's settings, sessions, history, stored values and
// run logs in a SQLite file, which several processes may share. It records and
// reads; it never runs a call.
package journal

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/storing"
)

const (
	defaultMaxAge      = 30 * 24 * time.Hour
	defaultMaxBytes    = 1 << 30
	defaultLockTimeout = 5 * time.Second
	// checkpointPages of 4 KiB gather in SQLite's log before it is copied, and the disk is waited for.
	checkpointPages = 3000
)

// Options configure a [Journal].
type Options struct {
	// MaxAge is how long a finished item is kept, and MaxBytes the size past which
	// long items are shortened and the oldest go. Each is stored with the journal,
	// for all its hosts. Zero keeps what is stored, which at first is 30 days and 1 GiB.
	MaxAge   time.Duration
	MaxBytes int64
	// LockTimeout is how long a write waits for another process; 5 s if zero.
	LockTimeout time.Duration
}

// A Journal is a [bridge.Store]. It is safe for concurrent use.
type Journal struct {
	path    string
	options Options
	db      *sql.DB
	// These run for every call or program, so they are prepared once.
	add, update, settings, session *sql.Stmt

	backlog  storing.Backlog
	retrying atomic.Bool // a timer will try the backlog

	mu          sync.Mutex // held for each write, and guards all below
	owner       *owner     // nil until the first item is added
	closed      bool
	lockedUntil time.Time
	pruned      time.Time
	written     int64 // bytes since then
	pruneAfter  int64 // so many bytes
}

var _ bridge.Store = (*Journal)(nil)

// Open opens or creates the journal at path, for its owner alone. It marks as
// cancelled what dead processes left open. A file that is damaged, newer or not a
// journal is refused, and left as it is. Nothing is pruned until an item is added.
func Open(ctx context.Context, path string, options Options) (*Journal, error) {
	options.LockTimeout = cmp.Or(options.LockTimeout, defaultLockTimeout)
	j := &Journal{path: path, options: options}
	if err := j.open(ctx); err != nil {
		if j.db != nil {
			j.db.Close()
		}
		if code := resultCode(err); code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB {
			err = fmt.Errorf("%w (%w)", errDamaged, err)
		}
		return nil, fmt.Errorf("journal %s: %w", path, err)
	}
	return j, nil
}

func (j *Journal) open(ctx context.Context) (err error) {
	if j.options.MaxAge < 0 || j.options.MaxBytes < 0 || j.options.LockTimeout < 0 {
		return errors.New("none of its options may be negative")
	}
	if j.path, err = create(j.path); err != nil {
		return err
	}
	source := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(j.path), "/"), RawQuery: fmt.Sprintf(
		"_txlock=immediate&_pragma=busy_timeout(%d)&_pragma=synchronous(normal)&_pragma=wal_autocheckpoint(%d)&_pragma=journal_size_limit(%d)",
		j.options.LockTimeout.Milliseconds(), checkpointPages, 16<<20)}
	if j.db, err = sql.Open("sqlite", source.String()); err != nil {
		return err
	}
	j.db.SetMaxOpenConns(1)
	if err := j.checkFormat(ctx); err != nil {
		return err
	}
	if err := os.Chmod(j.path, 0o600); err != nil {
		return err
	}
	for query, statement := range map[string]**sql.Stmt{addItem: &j.add, updateItem: &j.update, readSettings: &j.settings, readSession: &j.session} {
		if *statement, err = j.db.PrepareContext(ctx, query); err != nil {
			return err
		}
	}
	if err := j.recover(ctx); err != nil {
		return err
	}
	if err := j.storeRetention(ctx); err != nil {
		return err
	}
	return j.expire(ctx)
}

// create makes the file private before SQLite, whose side files copy its mode,
// can make it otherwise. It returns the one name that all processes agree on.
func create(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	// An existing file is not opened: closing it would drop the locks that
	// another Journal of this process holds on it.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		file.Close()
	} else if !errors.Is(err, os.ErrExist) {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// Close marks what this process leaves open as cancelled, and closes the file.
func (j *Journal) Close() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.closed = true
	var err error
	if j.owner != nil {
		if err = j.catchUp(); err == nil {
			err = j.cancelItemsOf(context.Background(), j.owner.name)
		}
		j.owner.release()
		j.owner = nil
	}
	return errors.Join(err, j.db.Close())
}

// write runs one write at a time. After one has waited for a lock in vain,
// those queued behind it fail at once, or each would wait as long in its turn.
func (j *Journal) write(change func() error) error {
	asked := time.Now()
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.closed {
		return errors.New("the journal is closed")
	}
	if asked.Before(j.lockedUntil) {
		return errLocked
	}
	err := change()
	if resultCode(err) == sqlite3.SQLITE_BUSY {
		j.lockedUntil = time.Now().Add(j.options.LockTimeout / 10)
		return errLocked
	}
	return err
}

// transact makes all of a change or none.
func (j *Journal) transact(ctx context.Context, change func(*sql.Tx) error) error {
	tx, err := j.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // after a commit it does nothing
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// writeAll is write for a transaction.
func (j *Journal) writeAll(ctx context.Context, change func(*sql.Tx) error) error {
	return j.write(func() error { return j.transact(ctx, change) })
}

var errLocked = errors.New("another process holds the journal's lock")

func resultCode(err error) int {
	if failure := new(sqlite.Error); errors.As(err, &failure) {
		return failure.Code() & 0xff
	}
	return 0
}
