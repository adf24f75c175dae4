package program

import (
	"slices"
	"strings"

	"github.com/codemode/codemode/bridge/internal/consent"
	"github.com/codemode/codemode/bridge/internal/history"
	"github.com/codemode/codemode/bridge/internal/writes"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

// receipt returns one that the engine could not make: the program has not ended,
// has not started, or has lost its worker.
func (c *Config) receipt(err *starhost.Error, logs []string, endings []world.Ending) starhost.Receipt {
	return c.Fit(withCalls(starhost.Receipt{Error: err, Logs: logs}, endings))
}

func withCalls(receipt starhost.Receipt, endings []world.Ending) starhost.Receipt {
	receipt.ToolCalls = slices.Clip(receipt.ToolCalls)
	for _, e := range endings {
		if e.Error != starhost.ToolCallLimitExceeded {
			receipt.ToolCalls = append(receipt.ToolCalls, starhost.ToolCall{Name: e.Name, Status: e.Status, Error: e.Error})
		}
	}
	return receipt
}

// withoutWaiting is for a program whose calls can no longer be approved.
func withoutWaiting(receipt starhost.Receipt) starhost.Receipt {
	for i, call := range receipt.ToolCalls {
		if call.Status == starhost.StatusWaiting {
			receipt.ToolCalls[i].Status = starhost.StatusCancelled
		}
	}
	return receipt
}

// progress returns the receipt so far.
func (r *Run) progress() starhost.Receipt {
	calls := slices.Clone(r.endedEarlier)
	for _, c := range r.Calls() {
		calls = append(calls, endingOf(c.Name, c.Record.Item()))
	}
	const hintRoom = 256 // a caller may add its own
	config := r.With("", starhost.Limits{starhost.OutputBytes: r.Limits[starhost.OutputBytes] - hintRoom})
	receipt := config.receipt(diag.Errorf(diag.StillRunning, "The program is still running"), r.logged(), append(calls, nestedEndings(r.items())...))
	receipt.ID = r.id
	return config.withHeard(receipt, r.heardSoFar())
}

// pausedReceipt gives the receipt of a paused program its ID, and those of its calls that wait for an answer.
func (c *Config) pausedReceipt(receipt starhost.Receipt, id string, calls []history.Item) starhost.Receipt {
	receipt.ID = id
	receipt.Waiting = nil
	for _, call := range calls {
		if call.Status == starhost.StatusWaiting && call.Meta.Approval != string(consent.Program) {
			receipt.Waiting = append(receipt.Waiting, starhost.WaitingCall{ID: call.ID, Name: call.Name, Input: call.Input})
		}
	}
	receipt.Error = new(*receipt.Error).
		WithHint("Do not send it again. Tell the user, who can approve or reject the waiting calls; it goes on when it is resumed by its id.")
	return c.Fit(receipt)
}

// completed adds to a receipt what no engine knows: the calls of saved programs
// and, if it has failed, which of its writes did and how to make none twice.
func (c *Config) completed(id string, receipt starhost.Receipt, calls []history.Item) starhost.Receipt {
	receipt = c.withNestedCalls(receipt, calls)
	failure := receipt.Error
	if failure != nil && endedWithin(calls) {
		receipt.Warnings = withoutKind(receipt.Warnings, starhost.Interrupted)
	}
	if failure == nil || failure.Kind == starhost.Paused || failure.Kind == starhost.AlreadyDone {
		return receipt
	}
	advice := writes.Advice(calls, c.keyOfCalls(id))
	if advice == "" {
		return receipt
	}
	receipt.Error = new(*failure).WithHint(strings.TrimSpace(failure.Hint + " " + advice))
	return c.Fit(receipt)
}

func withoutKind(warnings []starhost.Warning, kind starhost.Kind) []starhost.Warning {
	return slices.DeleteFunc(slices.Clone(warnings), func(w starhost.Warning) bool { return w.Kind == kind })
}

func (c *Config) withNestedCalls(receipt starhost.Receipt, calls []history.Item) starhost.Receipt {
	if endings := nestedEndings(calls); len(endings) > 0 {
		return c.Fit(withCalls(receipt, endings))
	}
	return receipt
}

// nestedEndings tells how the calls of saved programs stand, which no engine but theirs saw.
func nestedEndings(calls []history.Item) (endings []world.Ending) {
	calls = slices.DeleteFunc(slices.Clone(calls), func(call history.Item) bool { return call.Meta.Within == "" })
	slices.SortStableFunc(calls, func(a, b history.Item) int { return a.Started.Compare(b.Started) })
	for _, call := range calls {
		endings = append(endings, endingOf(call.Name, call))
	}
	return endings
}

// endedWithin reports whether no call was cut short but those of saved programs, as when
// a call of such a program ends its callers too.
func endedWithin(calls []history.Item) bool {
	isSaved := map[string]bool{}
	for _, call := range calls {
		if call.Meta.Within != "" {
			isSaved[call.Meta.Within] = true
		}
	}
	return len(isSaved) > 0 && !slices.ContainsFunc(calls, func(call history.Item) bool {
		return !isSaved[call.ID] && (call.Status == starhost.StatusCancelled || call.Status == starhost.StatusAbandoned)
	})
}

// endingOf says how a call's item stands, as a receipt does.
func endingOf(name string, item history.Item) world.Ending {
	switch status := item.Status; {
	case status == starhost.StatusFailed || status == starhost.StatusDenied:
		return world.Ending{Name: name, Status: status, Error: item.Meta.Error}
	case status == starhost.StatusCancelled && item.Meta.MayHaveRun:
		return world.Ending{Name: name, Status: starhost.StatusAbandoned}
	case status == "" || status == starhost.StatusPending:
		return world.Ending{Name: name, Status: starhost.StatusRunning}
	default:
		return world.Ending{Name: name, Status: status}
	}
}
