package writes

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/codemode/codemode/bridge/internal/history"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/starhost"
)

// shownFailures is how many failed writes a hint shows.
const shownFailures = 3

// findOutHint is for a write whose outcome is unknown. To run all of its program again would repeat the others too.
const findOutHint = `Find out whether it took effect, and leave it out. If it did not, make it in a program of its own, with on_repeat: "run".`

// An Earlier is a write that a call repeats.
type Earlier struct {
	history.Item
	// hasOvertaken says that its program has finished the job of the call's own.
	hasOvertaken bool
}

// AlreadyDone is the error of a call that would make the write again.
func (e *Earlier) AlreadyDone(call history.Item) error {
	const again = `on_repeat: "run" makes such calls again.`
	what, hint := "made it", `Send the program with on_repeat: "skip" to go on from there, with the recorded results; `+again
	switch _, canSkip := history.ResultOf(e.Item); {
	case e.hasOvertaken:
		hint = "A later program took this one's job over, and has succeeded. Do not send it again."
	case e.Status != starhost.StatusCompleted:
		what = "began it, and may have had an effect,"
		hint = findOutHint
	case !canSkip:
		hint = "Its result was too large to keep, so leave it out; " + again
	}
	return diag.Errorf(diag.AlreadyDone, "%s did not run: the program %s %s at %s (%v ago)", history.Brief(call),
		e.Meta.ParentItemID, what, e.Started.UTC().Format(time.RFC3339), time.Since(e.Started).Round(time.Second)).WithHint(hint)
}

// Advice says which writes of a failed program have failed, and how to make none twice. It is
// empty if there is nothing to say. Key, if not empty, is where load has the program's calls.
func Advice(calls []history.Item, key string) string {
	var failed, advice []string
	writes := slices.DeleteFunc(slices.Clone(calls), func(call history.Item) bool { return call.Meta.Write == "" })
	done, unknown := 0, 0
	for _, call := range writes {
		switch {
		case call.Status == starhost.StatusCompleted || call.Status == starhost.StatusSkipped:
			done++
		case call.HadEffect():
			unknown++
		}
		if call.Status == starhost.StatusFailed {
			failed = append(failed, history.Brief(call))
		}
	}
	if len(failed) > shownFailures {
		failed = append(failed[:shownFailures], fmt.Sprintf("and %d more", len(failed)-shownFailures))
	}
	if len(failed) > 0 && len(writes) > 1 {
		advice = append(advice, "Failed: "+strings.Join(failed, ", ")+".")
	}
	if done > 0 {
		advice = append(advice, fmt.Sprintf(`%d of its writes took effect. Send the next try with on_repeat: "skip" and the same inputs, and those are not made again.`, done))
	}
	if unknown > 0 {
		advice = append(advice, fmt.Sprintf(`%d of its writes may have taken effect, and cannot be skipped. `, unknown)+findOutHint)
	}
	if advice != nil && len(writes) > 1 && key != "" {
		advice = append(advice, fmt.Sprintf("load(%q) has each call with its input and status.", key))
	}
	return strings.Join(advice, " ")
}
