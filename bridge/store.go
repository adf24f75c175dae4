package bridge

import (
	"context"
	"encoding/json"
	"maps"
	"sync"
	"time"

	"github.com/codemode/codemode/starhost"
)

// A Store keeps a host's journal. The package journal has one in SQLite. Its
// methods are called from many goroutines, and must not block for long.
type Store interface {
	// Add records a new item, and fails if its ID is taken.
	Add(ctx context.Context, item Item) error
	// Update replaces the item that has the same ID.
	Update(ctx context.Context, item Item) error
	// Settings returns the value of each top-level key of the settings.
	Settings(ctx context.Context) (map[string]json.RawMessage, error)
	// PatchSettings replaces the values of the given keys, all or none.
	PatchSettings(ctx context.Context, patch map[string]json.RawMessage) error
	// Session returns the state last saved for a session, or nil.
	Session(ctx context.Context, id string) (json.RawMessage, error)
	// SaveSession keeps a session's grants and activated tools.
	SaveSession(ctx context.Context, id string, state json.RawMessage) error
}

// An Item is the record of a turn, a program or a call. It holds no secret.
type Item struct {
	ID   string   `json:"id"`
	Kind ItemKind `json:"kind"`
	// Name is the tool's; a program's is code or execute, and a turn's is turn.
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Input is what the tool was given; a program's has its source as "code",
	// and a turn's is its [SessionInfo].
	Input json.RawMessage `json:"input"`
	// Output is the result's text, its data if it has no text, a program's
	// receipt, or the error.
	Output  string    `json:"output"`
	Meta    ItemMeta  `json:"meta"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
}

// ItemMeta places an item in history, and says how it went.
type ItemMeta struct {
	// ParentItemID is the program's ID, for a call that a program made.
	ParentItemID string `json:"parentItemId,omitempty"`
	SessionID    string `json:"sessionId"`
	TurnID       string `json:"turnId"`
	// TurnStatus is filled in when history is read.
	TurnStatus Status `json:"turnStatus,omitempty"`
	// Summary is the display text of the item's events.
	Summary   string        `json:"summary,omitempty"`
	Title     string        `json:"title,omitempty"`
	Truncated bool          `json:"truncated,omitempty"`
	Error     starhost.Kind `json:"error,omitempty"`
	// Approval is how a call that needed one was answered: grant, reviewer,
	// client, once, always, reject or abandoned.
	Approval string `json:"approval,omitempty"`
	// OriginalInput is the input before a hook rewrote it.
	OriginalInput json.RawMessage `json:"originalInput,omitempty"`
	// MayHaveRun marks a call that had started when it was cut short.
	MayHaveRun bool `json:"mayHaveRun,omitempty"`
}

// An ItemKind says what an item or an event is about.
type ItemKind string

// The kinds of item, and one more kind of event.
const (
	TurnItem    ItemKind = "turn"
	ProgramItem ItemKind = "program"
	CallItem    ItemKind = "call"
	// ToolsChanged is no item. Its event says that the next step may offer
	// other tools, in the session that it names, or else in any.
	ToolsChanged ItemKind = "tools"
)

// A Status is how far an item has come.
type Status string

// The statuses. All but the first three are final.
const (
	StatusPending   Status = "pending"
	StatusWaiting   Status = "waiting" // for an approval
	StatusRunning   Status = "running"
	StatusCompleted Status = "completed"
	StatusFailed    Status = "failed"
	StatusDenied    Status = "denied"
	StatusCancelled Status = "cancelled"
	StatusAbandoned Status = "abandoned" // it ignored its cancellation, and may yet take effect
)

// Final reports whether an item with this status has ended.
func (s Status) Final() bool { return s != StatusPending && s != StatusWaiting && s != StatusRunning }

// A memoryStore stands in for a journal: it keeps the settings and no history.
type memoryStore struct {
	mu       sync.Mutex
	settings map[string]json.RawMessage
}

func (*memoryStore) Add(context.Context, Item) error    { return nil }
func (*memoryStore) Update(context.Context, Item) error { return nil }

func (*memoryStore) Session(context.Context, string) (json.RawMessage, error)   { return nil, nil }
func (*memoryStore) SaveSession(context.Context, string, json.RawMessage) error { return nil }

func (m *memoryStore) Settings(context.Context) (map[string]json.RawMessage, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.settings), nil
}

func (m *memoryStore) PatchSettings(_ context.Context, patch map[string]json.RawMessage) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.settings == nil {
		m.settings = map[string]json.RawMessage{}
	}
	maps.Copy(m.settings, patch)
	return nil
}
