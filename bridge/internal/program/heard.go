package program

import (
	"slices"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/runlog"
	"github.com/codemode/codemode/starhost"
)

// The logs and the warnings of a saved program belong in the receipt of the outermost
// program, whose engine never sees them. So its run hears them, and its log keeps them.

// maxHeardWarnings bounds what a loop over saved programs adds to a receipt.
const maxHeardWarnings = 8

// hearLine keeps lines until they overfill a receipt.
func (r *Run) hearLine(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	room := r.Limits[starhost.OutputBytes] - r.heardBytes
	if room <= 0 {
		return
	}
	line := runlog.HeardLine{After: len(r.logs), Text: diag.Clip(text, max(room, 64))}
	if r.past != nil {
		line.After += r.past.Lines
	}
	r.heard.Lines = append(r.heard.Lines, line)
	r.heardBytes += len(text) + len(`"",`)
}

// hearWarnings leaves out those that are about a receipt which nobody gets.
func (r *Run) hearWarnings(name string, warnings []starhost.Warning) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, w := range warnings {
		named := diag.Error{Kind: w.Kind, Message: name + ": " + w.Message}
		isKnown := slices.Contains(r.heard.Warnings, named)
		if !isKnown && w.Kind != starhost.NoResult && w.Kind != starhost.Truncated && len(r.heard.Warnings) < maxHeardWarnings {
			r.heard.Warnings = append(r.heard.Warnings, named)
		}
	}
}

func (r *Run) hearAgain(past runlog.Heard) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.heard = past
	for _, line := range past.Lines {
		r.heardBytes += len(line.Text) + len(`"",`)
	}
}

func (r *Run) heardSoFar() runlog.Heard {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.heard // which is only ever appended to
}

// withHeard returns the receipt with each line in its place, and with the warnings.
func (c *Config) withHeard(receipt starhost.Receipt, heard runlog.Heard) starhost.Receipt {
	if len(heard.Lines)+len(heard.Warnings) == 0 {
		return receipt
	}
	var warnings []starhost.Warning
	for _, w := range heard.Warnings {
		warnings = append(warnings, starhost.Warning{Kind: w.Kind, Message: w.Message})
	}
	receipt.Warnings = slices.DeleteFunc(append(warnings, receipt.Warnings...), func(w starhost.Warning) bool {
		return w.Kind == starhost.NoResult && len(heard.Lines) > 0
	})
	var logs []string
	own := 0
	for _, line := range heard.Lines {
		before := min(line.After, len(receipt.Logs))
		logs = append(append(logs, receipt.Logs[own:before]...), line.Text)
		own = before
	}
	whole := receipt
	whole.Logs = slices.Concat(logs, receipt.Logs[own:])
	if receipt.Truncated && len(whole.JSON()) > c.Limits[starhost.OutputBytes] {
		return c.Fit(receipt) // a second cut would lose the key of a value that was cut
	}
	return c.Fit(whole)
}
