// Package results checks and measures a tool's result, and gives it the form in
// which a journal keeps it.
package results

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

// JournalBytes is how much of a result of bulk the journal keeps. With no bound, a
// few programs would prune all history.
const JournalBytes = 1 << 20

// IsValid reports whether each part of a result that is to be JSON is.
func IsValid(r *starhost.Result) bool {
	parts := []json.RawMessage{r.Meta}
	if !world.TakeCheck(r) {
		parts = append(parts, r.Data)
	}
	for _, a := range r.Attachments {
		parts = append(parts, a.Original)
	}
	return !slices.ContainsFunc(parts, func(part json.RawMessage) bool { return len(part) > 0 && !jsontext.Valid(part) }) &&
		(len(r.Meta) == 0 || gjson.ParseBytes(r.Meta).IsObject())
}

// Bytes is how much a tool returned. Data that only repeats the output counts once.
func Bytes(r starhost.Result) int {
	size := len(r.Output)
	if string(r.Data) != r.Output {
		size += len(r.Data)
	}
	for _, a := range r.Attachments {
		size += len(a.Content)
	}
	return size
}

// Start returns the part of a long result that the journal keeps, and the note that says so.
func Start(text string) (start, note string) {
	return diag.Prefix(text, JournalBytes-100), fmt.Sprintf("\n[The journal keeps only this start of the result's %d bytes.]", len(text))
}
