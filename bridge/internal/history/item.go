// Package history has the record of each turn, program and call: what it holds, how it
// goes through its statuses, and how it is read back. It decides nothing about a call.
package history

import (
	"crypto/rand"
	"encoding/json"
	"strings"
	"time"

	"github.com/codemode/codemode/starhost"
)

// An Item is the record of a turn, a program or a call. It holds no secret.
type Item struct {
	ID   string   `json:"id"`
	Kind ItemKind `json:"kind"`
	// Name is the tool's; a program's is code or execute, and a turn's is turn.
	Name   string          `json:"name"`
	Status starhost.Status `json:"status"`
	// Input is what the tool was given; a program's has its source as "code",
	// and a turn's is its bridge.SessionInfo.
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
	// Within is the ID of the call of the saved program that made this call, if one did.
	Within    string `json:"within,omitempty"`
	SessionID string `json:"sessionId"`
	TurnID    string `json:"turnId"`
	User      string `json:"user,omitempty"`
	// TurnStatus is filled in when history is read.
	TurnStatus starhost.Status `json:"turnStatus,omitempty"`
	// Summary is the display text of the item's events.
	Summary   string        `json:"summary,omitempty"`
	Title     string        `json:"title,omitempty"`
	Truncated bool          `json:"truncated,omitempty"`
	Error     starhost.Kind `json:"error,omitempty"`
	// Approval is how a call that needed one was answered: grant, reviewer,
	// client, program, once, always, reject or abandoned.
	Approval string `json:"approval,omitempty"`
	// OriginalInput is the input before a hook rewrote it.
	OriginalInput json.RawMessage `json:"originalInput,omitempty"`
	// MayHaveRun marks a call that did not complete, and may have taken effect.
	MayHaveRun bool `json:"mayHaveRun,omitempty"`
	// CutFrom is the size of an output of which the item has only the start.
	CutFrom int `json:"cutFrom,omitempty"`
	// Reply is the rest of the reply to a direct call whose ID the daemon chose, or to a
	// program's write, for when that is sent again. Its form is the host's own.
	Reply json.RawMessage `json:"reply,omitempty"`
	// Allow has the tools that a program declared.
	Allow []string `json:"allow,omitempty"`
	// Seal stands for all that an approval of a call is for: the tool, its
	// origin, the input and the paths. Only a durable program's calls have one.
	Seal string `json:"seal,omitempty"`
	// Write is a digest of the tool and the input of a call that is not read-only.
	// It is set when the item is added or before the call runs.
	Write string `json:"write,omitempty"`
	// Repeats is the ID of the earlier write that this call skipped or made again.
	Repeats string `json:"repeats,omitempty"`
	// Files are those that a program has saved.
	Files []starhost.File `json:"files,omitempty"`
	// Expires is when a paused program can no longer be resumed.
	Expires time.Time `json:"expires,omitzero"`
	Usage   Usage     `json:"usage,omitzero"`
}

// Usage is what a program or a call has cost.
type Usage struct {
	// Operations and MemoryBytes are a program's, as its limits count them.
	Operations  int `json:"operations,omitempty"`
	MemoryBytes int `json:"memoryBytes,omitempty"`
	// Running is the time for which a program computed or a tool ran, and
	// Waiting the rest: for a slot, for tools, timers and people.
	Running time.Duration `json:"runningNs,omitempty"`
	Waiting time.Duration `json:"waitingNs,omitempty"`
	// ResultBytes is what tools returned, and ModelBytes what reached the model.
	ResultBytes int `json:"resultBytes,omitempty"`
	ModelBytes  int `json:"modelBytes,omitempty"`
}

// An ItemKind says what an item is about.
type ItemKind string

// The kinds of item.
const (
	TurnItem    ItemKind = "turn"
	ProgramItem ItemKind = "program"
	CallItem    ItemKind = "call"
)

// NewID returns an ID with 80 random bits, which no two processes will share.
func NewID(prefix string) string { return prefix + "_" + strings.ToLower(rand.Text()[:16]) }

// HadEffect reports whether the item is a write that took effect, or may have.
func (i Item) HadEffect() bool {
	return i.Meta.Write != "" && (i.Status == starhost.StatusCompleted || i.Status == starhost.StatusRunning || i.Meta.MayHaveRun)
}

// HasExpired reports whether a paused program can no longer be resumed.
func HasExpired(program Item) bool { return time.Now().After(program.Meta.Expires) }
