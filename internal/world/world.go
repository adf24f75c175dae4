// Package world is the one seam between a program and all that it learns from
// outside: outcomes and their order, timers, the clock, randomness, search, the
// names of tools, and stored values. Given the same answers from its [World], a
// program does the same.
//
// [Live] is the world that really calls tools. A worker's pipe and a recording
// are others. The package knows nothing of JavaScript or of permissions.
package world

import (
	"context"
	"errors"
	"time"

	"github.com/codemode/codemode/internal/diag"
)

// A World belongs to one run, whose goroutine alone calls its methods. It stops
// the run by ending the run's context, with the reason as the cause.
type World interface {
	Clock
	// Ask answers at once.
	Ask(Question) Answer
	// Start makes a call, and does not wait for it.
	Start(Call)
	// Next waits for what the program is to see next. It returns nil if that is
	// its timer, or if the run's context has ended.
	Next(Wait) *Outcome
	// Log tells of a line of the console.
	Log(line string)
	// End cancels the calls whose outcomes the program has not had, waits for
	// them, and tells how each ended. Only Ask may follow it.
	End(Usage) []Ending
}

// A Clock is time and randomness.
type Clock interface {
	// Now is the time of day.
	Now() time.Time
	// Elapsed is the time since the program started.
	Elapsed() time.Duration
	// Seed decides all of the program's random numbers. It is asked for once.
	Seed() [32]byte
}

// A Topic is what a [Question] is about.
type Topic string

// The topics, each with the fields that its question and its answer use.
const (
	HasTool   Topic = "has"     // Key → Yes
	ToolNames Topic = "names"   // → Names
	Writers   Topic = "writers" // → Names, of the tools that are not read-only
	TimeLeft  Topic = "left"    // → Left, until the deadline
	WhyNoTool Topic = "missing" // Key → Body, a hint, if the host knows a reason
	Search    Topic = "search"  // Body → Body, Notes
	Args      Topic = "args"    // → Body, empty if it has none
	Load      Topic = "load"    // Key → Body, empty if nothing is stored
	Store     Topic = "store"   // Key, and Body, empty to delete
	Keep      Topic = "keep"    // Body, a value that the receipt cuts → Body, its key for Load
	Image     Topic = "image"   // Key, the MIME type, and Body
	Save      Topic = "save"    // Key, the name, and Body → Body, a File, or empty in a preview
)

// A Question is a request that needs no permission and is no tool call.
type Question struct {
	Topic Topic
	Key   string
	Body  []byte
}

// An Answer has an Error, or what its topic says.
type Answer struct {
	Yes   bool
	Names []string
	Body  []byte
	Left  time.Duration
	// Notes become warnings of the receipt.
	Notes []diag.Error
	Error *diag.Error
}

// A Call is one use of a tool. A program numbers its calls from 0.
type Call struct {
	ID    int
	Name  string
	Input []byte
}

// A Wait is the state of a program that has nothing to do.
type Wait struct {
	// HasTimer says that a timer falls due after Timer, which may be negative.
	HasTimer bool
	Timer    time.Duration
	// HeldBytes is the memory that the program holds.
	HeldBytes int
}

// An Outcome is a call's Error, or else its result. An error of the kind
// Cancelled says that the call gave up, with no effect.
type Outcome struct {
	ID        int
	Error     *diag.Error
	Title     string
	Truncated bool
	// Skipped says that the call did not run, and that this is what an earlier one gave.
	Skipped bool
	// Planned says that the call is a preview's, and has no result.
	Planned bool
	// HoldsPlanned says that the data is a saved program's in a preview, with a [Placeholder]
	// as the output of each planned call's result.
	HoldsPlanned bool
	// Operations are those of the saved program that the call ran.
	Operations int
	// MayBeJSON says that there is no data, and that the output is to serve if it is JSON.
	MayBeJSON bool
	// BlockBytes has the sizes of the output's blocks, if it has several. A line feed divides them.
	BlockBytes []int
	// Output is text, and the other three are JSON or empty.
	Output                  string
	Meta, Data, Attachments string
}

// Bytes is about the memory that the outcome takes.
func (o *Outcome) Bytes() int {
	size := len(o.Title) + len(o.Output) + len(o.Meta) + len(o.Data) + len(o.Attachments) + 8*len(o.BlockBytes)
	if o.Error != nil {
		size += len(o.Error.Message)
	}
	return size
}

// Usage is what a program has spent.
type Usage struct {
	Operations  int
	MemoryBytes int
}

// StopReason returns why a run's context has ended.
func StopReason(ctx context.Context) *diag.Error {
	cause := context.Cause(ctx)
	if reason, ok := errors.AsType[*diag.Error](cause); ok && reason != nil {
		return reason
	}
	if errors.Is(cause, context.DeadlineExceeded) {
		return diag.Errorf(diag.TimeoutExceeded, "The program did not end by the host's deadline")
	}
	return diag.Errorf(diag.Cancelled, "The program was cancelled")
}
