package receipts

import (
	"fmt"
	"slices"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

// maxListed is how many calls are listed one by one.
const maxListed = 64

// Calls returns the entries of toolCalls for these endings.
func Calls(endings []world.Ending) (calls []starhost.ToolCall) {
	for _, e := range endings {
		if e.Error != diag.ToolCallLimitExceeded {
			calls = append(calls, starhost.ToolCall{Name: e.Name, Status: starhost.Status(e.Status), Error: starhost.Kind(e.Error)})
		}
	}
	if len(calls) > maxListed {
		return grouped(calls)
	}
	return calls
}

// grouped makes one entry of those that are alike but for their count.
func grouped(calls []starhost.ToolCall) (groups []starhost.ToolCall) {
	places := map[starhost.ToolCall]int{}
	for _, call := range calls {
		key := call
		key.Count = 0
		place, ok := places[key]
		if !ok {
			places[key] = len(groups)
			groups = append(groups, call)
			continue
		}
		groups[place].Count = max(groups[place].Count, 1) + max(call.Count, 1)
	}
	return groups
}

// Fit cuts a receipt that has no value to limit bytes of JSON, as far as that can
// be done. What tells of effects goes last.
func Fit(r starhost.Receipt, limit int) starhost.Receipt {
	fits := func() bool { return len(r.JSON()) <= limit }
	if fits() {
		return r
	}
	r.ToolCalls, r.Waiting, r.Truncated = grouped(r.ToolCalls), slices.Clone(r.Waiting), true
	r.Warnings = append(slices.Clip(r.Warnings), starhost.Warning{Kind: starhost.Truncated, Message: fmt.Sprintf("Cut to fit %d bytes.", limit)})
	for len(r.Logs) > 0 && !fits() {
		r.Logs = r.Logs[:len(r.Logs)/2]
	}
	const leastInput = 64
	inputs := slices.Clone(r.Waiting)
	for room := limit; room >= leastInput && !fits(); room /= 2 {
		for i, call := range inputs {
			if len(call.Input) > room {
				r.Waiting[i].Input = []byte(jsontext.Quote(diag.Clip(string(call.Input), room)))
			}
		}
	}
	for len(r.Waiting) > 0 && !fits() {
		r.Waiting = r.Waiting[:len(r.Waiting)/2]
	}
	if !fits() {
		r.Warnings, r.Found = nil, nil
	}
	for len(r.ToolCalls) > 0 && !fits() {
		r.ToolCalls = r.ToolCalls[(len(r.ToolCalls)+1)/2:]
	}
	return r
}
