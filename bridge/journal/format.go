package journal

import (
	"context"
	"errors"
	"fmt"
	"os"
)

const (
	applicationID = 0x636d6f64 // "cmod"
	formatVersion = 1
	// checkedBytes is the size up to which all pages are checked on opening. In
	// a larger file, damage shows when its page is read.
	checkedBytes = 2 << 20
)

var errDamaged = errors.New("the file is damaged, or is not a journal; move it away to start a new one")

// tables is format 1. A later format must add a step that upgrades from it.
// Times are microseconds since 1970, and an item has an owner while it is open.
const tables = `
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
CREATE TABLE sessions (id TEXT PRIMARY KEY, saved INTEGER NOT NULL, state TEXT NOT NULL) STRICT;
CREATE TABLE items (
	seq     INTEGER PRIMARY KEY,
	id      TEXT NOT NULL UNIQUE,
	kind    TEXT NOT NULL,
	name    TEXT NOT NULL,
	status  TEXT NOT NULL,
	session TEXT NOT NULL,
	turn    TEXT NOT NULL,
	owner   TEXT,
	started INTEGER NOT NULL,
	ended   INTEGER,
	meta    TEXT NOT NULL,
	input   TEXT NOT NULL,
	output  TEXT NOT NULL
) STRICT;
CREATE INDEX open_items ON items (owner) WHERE owner IS NOT NULL;
CREATE INDEX items_by_session ON items (session, seq);
`

// checkFormat only reads, unless the file is empty.
func (j *Journal) checkFormat(ctx context.Context) error {
	empty, err := j.inspect(ctx)
	if !empty {
		return err
	}
	// SQLite does not wait for another process that is turning on its log.
	lock, err := j.lock("create")
	if err == nil {
		err = lock.Lock()
	}
	if err != nil {
		return err
	}
	defer lock.Close()
	if empty, err := j.inspect(ctx); !empty {
		return err
	}
	_, err = j.db.ExecContext(ctx, fmt.Sprintf(`PRAGMA auto_vacuum = incremental; PRAGMA journal_mode = wal;
		BEGIN IMMEDIATE; %s PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT`, tables, applicationID, formatVersion))
	return err
}

func (j *Journal) inspect(ctx context.Context) (empty bool, err error) {
	var application, version, objects int
	err = j.db.QueryRowContext(ctx, `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&application, &version, &objects)
	switch {
	case err != nil:
		return false, err
	case application == 0 && version == 0 && objects == 0:
		return true, nil
	case application != applicationID || version < 1:
		return false, errDamaged
	case version > formatVersion:
		return false, fmt.Errorf("its format is version %d, which is newer than this codemode's %d; upgrade codemode", version, formatVersion)
	}
	if info, err := os.Stat(j.path); err != nil || info.Size() > checkedBytes {
		return false, err
	}
	var verdict string
	if err = j.db.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict); err == nil && verdict != "ok" {
		err = errDamaged
	}
	return false, err
}
