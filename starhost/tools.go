package starhost

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
)

// A Toolbox is the tools of one run. [Tools] is the simple one; a host that
// checks and records calls brings its own.
//
// Its methods are called on the program's goroutine and must not block.
type Toolbox interface {
	// Names lists the tools for Object.keys(tools) and for suggestions.
	Names() []string
	// Has reports whether a call of the name should reach Begin.
	Has(name string) bool
	// Begin is told of each counted call, in the program's order. The function
	// that it returns does the work. That is called exactly once, on another
	// goroutine, when the call's turn comes; if the program ends first, it is
	// called with a cancelled context and should do nothing but return. Its
	// context also ends once its outcome is in line for the program.
	//
	// An [*Error] from it reaches the program with its kind, and any other
	// error or a panic as a ToolFailure. ToolCallLimitExceeded leaves the call
	// uncounted. To end the program instead, cancel the context that [Run] was
	// given, with an *Error as the cause.
	Begin(call Call) func(ctx context.Context) (Result, error)
}

// A Call is one request of a program.
type Call struct {
	Name  string
	Input json.RawMessage
	// Hold stops the program's clock, for as long as the program is idle,
	// until release is called. It is for waiting on a person, and is safe to
	// call from any goroutine.
	Hold func() (release func())
}

// A Result is what a tool answers.
type Result struct {
	Output    string          `json:"output"`
	Title     string          `json:"title"`
	Truncated bool            `json:"truncated"`
	Meta      json.RawMessage `json:"meta,omitempty"`
	Data      json.RawMessage `json:"data,omitempty"`
}

// Tools is a [Toolbox] of plain functions, by name.
type Tools map[string]func(ctx context.Context, input json.RawMessage) (Result, error)

// Names lists the tools in order.
func (t Tools) Names() []string { return slices.Sorted(maps.Keys(t)) }

// Has reports whether there is a tool of that name.
func (t Tools) Has(name string) bool { return t[name] != nil }

// Begin returns the function that calls the tool.
func (t Tools) Begin(call Call) func(context.Context) (Result, error) {
	return func(ctx context.Context) (Result, error) {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		return t[call.Name](ctx, call.Input)
	}
}
