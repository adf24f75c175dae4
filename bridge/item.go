package bridge

import "github.com/codemode/codemode/bridge/internal/history"

// An Item is the record of a turn, a program or a call. It holds no secret. It has an
// ID, a Kind, a Name, a Status, an Input, an Output, a Meta, and when it Started and
// Ended; see [history.Item].
type Item = history.Item

// ItemMeta places an item in history, and says how it went; see [history.ItemMeta].
type ItemMeta = history.ItemMeta

// Usage is what a program or a call has cost. It has these fields:
//
//	Operations, MemoryBytes int           // a program's, as its limits count them
//	Running, Waiting        time.Duration // computing or in a tool, and the rest
//	ResultBytes, ModelBytes int           // what tools returned, and what reached the model
type Usage = history.Usage

// An ItemKind says what an item or an event is about.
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
