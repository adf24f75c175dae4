package bridge

import "github.com/codemode/codemode/bridge/internal/history"

// An Item is the record of a turn, a program or a call. It holds no secret. Its method
// HadEffect reports whether it is a write that took effect, or may have. It has these fields:
//
//	ID             string
//	Kind           ItemKind
//	Name           string          // the tool's, or else code, execute or turn
//	Status         starhost.Status
//	Input          json.RawMessage // a program's has its source as "code", and a turn's is its SessionInfo
//	Output         string          // the result's text or else its data, a program's receipt, or the error
//	Meta           ItemMeta
//	Started, Ended time.Time
type Item = history.Item

// ItemMeta places an item in history, and says how it went. A [Store] keeps all of it, as
// its JSON does. These are the fields that a daemon or a store reads:
//
//	SessionID, TurnID, User string
//	ParentItemID            string          // the program's ID, for a call that a program made
//	Within                  string          // the ID of the call of the saved program that made it
//	TurnStatus              starhost.Status // which a store fills in when it reads the item
//	Summary, Title          string          // for display
//	Error                   starhost.Kind
//	Approval                string          // grant, reviewer, client, program, once, always, reject or abandoned
//	Seal                    string          // stands for all that an approval of the call is for
//	Write                   string          // a digest of a call that is not read-only
//	MayHaveRun              bool            // it did not complete, and may have taken effect
//	Files                   []starhost.File // those that a program has saved
//	Expires                 time.Time       // when a paused program can no longer be resumed
//	Usage                   Usage
//
// [history.ItemMeta] describes the rest.
type ItemMeta = history.ItemMeta

// Usage is what a program or a call has cost. It has these fields:
//
//	Operations, MemoryBytes int           // a program's, as its limits count them
//	Running, Waiting        time.Duration // computing or in a tool, and the rest
//	ResultBytes, ModelBytes int           // what tools returned, and what reached the model
type Usage = history.Usage

// An ItemKind says what an item or an event is about. It is a string: turn, program, call or tools.
type ItemKind = history.ItemKind

// The kinds of item, and one more kind of event.
const (
	TurnItem    = history.TurnItem
	ProgramItem = history.ProgramItem
	CallItem    = history.CallItem
	// ToolsChanged is no item. Its event says that the next step may offer
	// other tools, in the session that it names, or else in any.
	ToolsChanged ItemKind = "tools"
)
