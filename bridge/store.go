package bridge

import (
	"context"
	"encoding/json"

	"github.com/codemode/codemode/bridge/internal/history"
)

// A Store keeps a host's journal. Packages journal and postgres each have one, and
// package storetest checks one of your own. Several hosts may use it at once. Its
// methods are called from many goroutines, with no lock held, and must return when
// their context ends. Each of its changes is made whole or not at all.
type Store interface {
	// Add records a new item, and fails if its ID is taken.
	Add(ctx context.Context, item Item) error
	// Update replaces the item that has the same ID.
	Update(ctx context.Context, item Item) error
	// Item returns one turn, program or call, or [ErrNotFound].
	Item(ctx context.Context, id string) (Item, error)
	// Items returns a page of programs and calls.
	Items(ctx context.Context, query Query) (Page, error)

	// Settings returns the value of each top-level key of the settings.
	Settings(ctx context.Context) (map[string]json.RawMessage, error)
	// PatchSettings replaces the values of the given keys.
	PatchSettings(ctx context.Context, patch map[string]json.RawMessage) error

	// Session returns the state last saved for a session, or nil.
	Session(ctx context.Context, id string) (json.RawMessage, error)
	// EditSession replaces a session's state, which is nil at first, with what
	// edit makes of it. No other change comes in between.
	EditSession(ctx context.Context, id string, edit func(json.RawMessage) (json.RawMessage, error)) error
	// Value returns what a session's programs have stored under a key, or nil. It
	// is kept as long as the session's state.
	Value(ctx context.Context, sessionID, key string) (json.RawMessage, error)
	// ValueSizes returns the size of each of a session's values, by key.
	ValueSizes(ctx context.Context, sessionID string) (map[string]int, error)
	// SaveValue replaces a value, or deletes the key if the value is empty.
	SaveValue(ctx context.Context, sessionID, key string, value json.RawMessage) error

	// SaveRun is Update for a program, and also replaces its log, unless that is
	// nil. If the program is paused, it and its waiting calls then belong to no
	// host, and stay as they are until it is claimed or has expired. The calls of
	// a program are kept at least as long as it is open or paused.
	SaveRun(ctx context.Context, program Item, log []byte) error
	// RunLog returns a program's log, which is kept as long as the program, or [ErrNotFound].
	RunLog(ctx context.Context, id string) ([]byte, error)
	// ClaimRun marks a paused program as running, and gives it and its waiting
	// calls to this host. For any other item its error is [ErrNotPaused].
	ClaimRun(ctx context.Context, id string) error
	// AnswerCall sets the Approval of a paused program's waiting call, and its Output to the
	// reason, if it has no Approval yet and has that Seal. Otherwise its error is [ErrStale].
	AnswerCall(ctx context.Context, id, seal string, answer Answer, reason string) error
}

// The errors of stores.
var (
	ErrNotFound = history.ErrNotFound
	// ErrNotPaused is the error of resuming a program that is running or has ended.
	ErrNotPaused = history.ErrNotPaused
)

// A Query selects a page of programs and calls. It has these fields, each of which
// selects all if it is zero:
//
//	Before    string // an item's ID: the page ends just before it, and not with the newest
//	Limit     int    // the most items on the page; 50 if zero
//	SessionID string
//	User      string
//	ParentID  string // selects the calls of one program
//	Tool      string // a name, in which a star stands for any text
//	Status    starhost.Status
//	Write     string    // selects the calls with that Meta.Write, by an index
//	Since     time.Time // the earliest start
type Query = history.Query

// A Page is a stretch of history. It has these fields:
//
//	Items   []Item // in the order of their starting; a call's program may be on an earlier page
//	Earlier string // the Before of the page before this one, or empty if none is
type Page = history.Page
