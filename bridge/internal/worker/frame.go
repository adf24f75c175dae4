// Package worker runs a program in a child process of the same binary. The
// child has an empty environment, and its world is a pipe: the real one, with
// the deadline and the order of calls, stays in the host. The host's side trusts
// nothing that it is sent.
package worker

import (
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/runlog"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

// An op says what a frame is for.
type op string

const (
	// From the host.
	opWarm  op = "warm"  // no program is due yet, so prepare for one
	opRun   op = "run"   // Run
	opReply op = "reply" // to the worker's latest frame: Answer, Outcome or Endings
	opStop  op = "stop"  // end the program, for the reason Stop

	// From the worker: the methods of a world, which the first three wait for.
	opAsk     op = "ask"     // Question
	opNext    op = "next"    // Wait
	opEnd     op = "end"     // Usage; there is no reply if no call is open
	opStart   op = "start"   // Call
	opLog     op = "log"     // Text, the line
	opHolds   op = "holds"   // Usage, with the memory of a worker that is busy
	opReceipt op = "receipt" // Text, and Tape if one was asked for; the last frame
)

// A frame is one message. Its op says which of its fields are set.
type frame struct {
	Op       op
	Text     string
	Run      *run
	Stop     *diag.Error
	Question *world.Question
	Answer   *world.Answer
	Call     *world.Call
	Wait     *world.Wait
	Outcome  *world.Outcome
	Usage    *world.Usage
	Endings  []world.Ending
	Tape     *runlog.Tape
	// OutputIsData says that an outcome's two are the same text, which is sent once.
	OutputIsData bool
}

type run struct {
	Source  string
	Profile starhost.Profile
	Dialect starhost.Dialect
	Limits  starhost.Limits
	Tape    *runlog.Tape
}

func outcomeFrame(o *world.Outcome) frame {
	if o == nil || o.Data != o.Output {
		return frame{Outcome: o}
	}
	once := *o
	once.Data = ""
	return frame{Outcome: &once, OutputIsData: true}
}

// outcome is for a frame that was received.
func (f frame) outcome() *world.Outcome {
	if f.OutputIsData {
		f.Outcome.Data = f.Outcome.Output
	}
	return f.Outcome
}
