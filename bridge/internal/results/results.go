// Package results checks and measures a tool's result.
package results

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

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

// ErrorText is an error as a model reads it, and as a journal holds it.
func ErrorText(err *starhost.Error) string {
	if err.Hint == "" {
		return err.Error()
	}
	return err.Error() + "\n" + err.Hint
}
