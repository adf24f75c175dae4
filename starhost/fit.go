package starhost

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/world"
)

const (
	// maxListedCalls is how many calls the large profile lists one by one.
	maxListedCalls = 64
	returnLess     = "Return less."
)

// groupCalls makes one entry of the calls that have the same name, status and error.
func (r *Receipt) groupCalls() {
	distinct, counts := world.Tally(r.ToolCalls)
	if len(distinct) == len(r.ToolCalls) {
		return
	}
	for i, call := range distinct {
		if counts[call] > 1 {
			distinct[i].Count = counts[call]
		}
	}
	r.ToolCalls = distinct
}

func (r *Receipt) fitsIn(limit int) bool {
	return r.mostBytes() <= limit || len(r.Value) <= limit && len(r.JSON()) <= limit
}

// fit cuts the receipt to at most limit bytes of JSON. Each step keeps as much
// as fits, and the next is taken only if nothing is too much. If the value must
// be cut, valueCure is called once for what to say of that.
func (r *Receipt) fit(limit int, given *output, valueCure func() string) {
	if r.fitsIn(limit) {
		return
	}
	r.groupCalls()
	grouped := Warning{Truncated, fmt.Sprintf("To fit %d bytes, calls that ended alike share an entry of toolCalls. All else is whole.", limit)}
	r.Truncated, r.Warnings = true, append(r.Warnings, grouped)
	if r.fitsIn(limit) {
		return
	}
	f := fitter{Receipt: r, limit: limit, cure: returnLess, valueCure: valueCure}
	logs, text, value := r.Logs, r.Text, string(r.Value)
	if len(value) > limit { // as it will be cut, spare each trial its size
		r.Value = jsonString(diag.Prefix(value, limit+utfMax))
	}
	if len(logs) > 0 && f.cut("the logs, from "+count(given.logs.count, "line"), func(n int) { r.Logs = firstBytes(logs, n) }) ||
		len(value) > 0 && f.cutValue(value) ||
		len(text) > 0 && f.cut(fmt.Sprintf("the text, from %d bytes", given.text.bytes), func(n int) { r.Text = firstBytes(text, n) }) ||
		f.cutMessages() || f.cutCalls() {
		return
	}
	r.Value, r.Found, r.Warnings = nil, nil, nil
	if r.Error != nil && !f.fits() {
		r.Error = &Error{Kind: r.Error.Kind}
	}
}

// mostBytes bounds the size of the receipt's JSON without making it.
func (r *Receipt) mostBytes() int {
	const escaped, entry = len(`\u0000`), 100
	size := 2*entry + len(r.Value)
	if r.Error != nil {
		size += entry + escaped*(len(r.Error.Kind)+len(r.Error.Message)+len(r.Error.Hint))
	}
	for _, lines := range [...][]string{r.Text, r.Logs, r.Found} {
		for _, line := range lines {
			size += escaped*len(line) + len(`"",`)
		}
	}
	for _, warning := range r.Warnings {
		size += entry + escaped*len(warning.Message)
	}
	for _, call := range r.ToolCalls {
		size += entry + escaped*(len(call.Name)+len(call.Error))
	}
	return size
}

type fitter struct {
	*Receipt
	limit int
	cuts  []string
	// cure ends the warning.
	cure      string
	valueCure func() string
}

func (f *fitter) fits() bool { return len(f.JSON()) <= f.limit }

// cut calls keep with the greatest n that fits, and reports whether there is one.
func (f *fitter) cut(what string, keep func(n int)) bool {
	f.cuts = append(f.cuts, what)
	f.Warnings[len(f.Warnings)-1].Message = fmt.Sprintf("Cut to fit %d bytes: %s. %s", f.limit, strings.Join(f.cuts, "; "), f.cure)
	keep(0)
	if !f.fits() {
		return false
	}
	keep(sort.Search(f.limit, func(n int) bool {
		keep(n + 1)
		return !f.fits()
	}))
	return true
}

// shortMessage is a length that no message is cut below while calls are left.
const shortMessage = 120

// cutValue leaves a short value whole if cutting it would not be enough.
func (f *fitter) cutValue(value string) bool {
	f.cure = f.valueCure()
	if f.cut(fmt.Sprintf("the value, from %d bytes", len(value)), func(n int) { f.Value = jsonString(diag.Prefix(value, n)) }) {
		return true
	}
	if len(value) <= shortMessage && len(f.Text) == 0 {
		f.Value, f.cuts = []byte(value), f.cuts[:len(f.cuts)-1]
	}
	return false
}

func (f *fitter) cutMessages() bool {
	var messages []*string
	if f.Error != nil {
		messages = append(messages, &f.Error.Message, &f.Error.Hint)
	}
	for i := range f.Warnings[:len(f.Warnings)-1] {
		messages = append(messages, &f.Warnings[i].Message)
	}
	whole, longest := make([]string, len(messages)), 0
	for i, message := range messages {
		whole[i], longest = *message, max(longest, len(*message))
	}
	return longest > shortMessage && f.cut(fmt.Sprintf("messages, from %d bytes or more", longest), func(n int) {
		for i, message := range messages {
			*message = diag.Clip(whole[i], shortMessage+n)
		}
	})
}

// cutCalls leaves out the completed calls from the last on, and then the others.
func (f *fitter) cutCalls() bool {
	calls, found := f.ToolCalls, f.Found
	others := len(slices.DeleteFunc(slices.Clone(calls), func(call ToolCall) bool { return call.Status == StatusCompleted }))
	return len(found) > 0 && f.cut("found, from "+count(len(found), "name"), func(n int) { f.Found = found[:min(n, len(found))] }) ||
		len(calls) > 0 && f.cut("toolCalls, from "+count(len(calls), "call"), func(n int) {
			room := map[bool]int{false: n, true: n - others}
			f.ToolCalls = slices.DeleteFunc(slices.Clone(calls), func(call ToolCall) bool {
				completed := call.Status == StatusCompleted
				room[completed]--
				return room[completed] < 0
			})
		})
}

// firstBytes returns the lines that make up the first n bytes, the last cut short.
func firstBytes(lines []string, n int) []string {
	for i, line := range lines {
		if n <= len(line) {
			if start := diag.Prefix(line, n); start != "" {
				return append(lines[:i:i], start)
			}
			return lines[:i]
		}
		n -= len(line) + 1
	}
	return lines
}

func jsonString(text string) []byte {
	quoted, _ := encode(text) // a string always encodes
	return quoted
}
