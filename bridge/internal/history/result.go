package history

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/results"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/starhost"
)

// maxResultBytes is how much of a result of bulk the journal keeps. With no bound, a
// few programs would prune all history.
const maxResultBytes = 1 << 20

// Keeping says how much of a result its item is to have.
type Keeping struct {
	// OnlyStart cuts a long text.
	OnlyStart bool
	// Again adds what is needed to give the result or the error again.
	Again bool
}

// SetResult puts a result in an item. With an error, the result's output is the error's text.
func SetResult(item *Item, result starhost.Result, err *starhost.Error, keeping Keeping) {
	item.Output = result.Output
	if item.Output == "" {
		item.Output = string(result.Data)
	}
	item.Meta.Title = result.Title
	item.Meta.Truncated = result.Truncated
	if size := len(item.Output); keeping.OnlyStart && size > maxResultBytes {
		item.Meta.CutFrom = size
		item.Output = startOf(item.Output) + fmt.Sprintf("\n[The journal keeps only this start of the result's %d bytes.]", size)
	}
	if err != nil {
		item.Meta.Error = err.Kind
	}
	if keeping.Again {
		item.Meta.Reply = restOf(result, err, item.Output)
	}
}

func startOf(text string) string { return diag.Prefix(text, maxResultBytes-100) }

// KeptBytes is how much of an item's output is the start of its result's text.
func KeptBytes(item Item) int {
	if item.Meta.CutFrom > 0 {
		return len(startOf(item.Output))
	}
	return len(item.Output)
}

// A rest is what a reply has and the other fields of its item lack. Journals hold it.
type rest struct {
	// DataIsOutput says that the item's output is the data, and IsBlank that the
	// reply's output was empty nonetheless.
	DataIsOutput bool `json:"dataIsOutput,omitempty"`
	IsBlank      bool `json:"isBlank,omitempty"`
	// IsPartial says that the data, the meta and the attachments were too large to keep.
	IsPartial    bool             `json:"isPartial,omitempty"`
	Data         string           `json:"data,omitempty"`
	Meta         string           `json:"meta,omitempty"`
	Attachments  []keptAttachment `json:"attachments,omitempty"`
	Blocks       []string         `json:"blocks,omitempty"`
	Hint         string           `json:"hint,omitempty"`
	Status       int              `json:"status,omitempty"`
	RetryAfterMS int              `json:"retryAfterMs,omitempty"`
}

type keptAttachment struct {
	Name     string `json:"name,omitempty"`
	MIMEType string `json:"mimeType,omitempty"`
	URI      string `json:"uri,omitempty"`
	Content  []byte `json:"content,omitempty"`
	Original []byte `json:"original,omitempty"`
}

// restOf returns what is needed, beside the output of its item, to give a result or
// an error again. It is nil if nothing is. Data, meta and attachments are kept only
// if all are small.
func restOf(result starhost.Result, err *starhost.Error, output string) json.RawMessage {
	var r rest
	if err != nil {
		r = rest{Hint: err.Hint, Status: err.Status, RetryAfterMS: err.RetryAfterMS}
	}
	r.DataIsOutput = output != "" && string(result.Data) == output
	r.IsBlank = r.DataIsOutput && result.Output == ""
	r.IsPartial = results.Bytes(result)-len(output)+len(result.Meta) > maxResultBytes
	if !r.IsPartial {
		r.Meta = string(result.Meta)
		r.Blocks = result.Blocks
		for _, a := range result.Attachments {
			r.Attachments = append(r.Attachments, keptAttachment{a.Name, a.MIMEType, a.URI, a.Content, a.Original})
		}
		if !r.DataIsOutput {
			r.Data = string(result.Data)
		}
	}
	text, _ := jsontext.Marshal(r) // plain data always encodes
	if string(text) == "{}" {
		return nil
	}
	return text
}

func restIn(item Item) (r rest) {
	_ = json.Unmarshal(item.Meta.Reply, &r) // an item need not have one
	return r
}

// ResultOf returns what [SetResult] kept, and whether that is the whole result of a call that completed.
func ResultOf(item Item) (result starhost.Result, isWhole bool) {
	result = starhost.Result{Output: item.Output, Title: item.Meta.Title, Truncated: item.Meta.Truncated}
	if item.Status != starhost.StatusCompleted {
		return result, false
	}
	r := restIn(item)
	if r.DataIsOutput {
		r.Data = result.Output
	}
	if r.IsBlank {
		result.Output = ""
	}
	if r.Data != "" {
		result.Data = json.RawMessage(r.Data)
	}
	result.Blocks = r.Blocks
	if r.Meta != "" {
		result.Meta = json.RawMessage(r.Meta)
	}
	for _, a := range r.Attachments {
		result.Attachments = append(result.Attachments, starhost.Attachment{Name: a.Name, MIMEType: a.MIMEType, URI: a.URI, Content: a.Content, Original: a.Original})
	}
	return result, !r.IsPartial && item.Meta.CutFrom == 0
}

// ErrorOf returns the error that [SetResult] kept.
func ErrorOf(item Item) *starhost.Error {
	r := restIn(item)
	message := strings.TrimPrefix(item.Output, string(item.Meta.Error)+": ")
	if r.Hint != "" {
		message = strings.TrimSuffix(message, "\n"+r.Hint)
	}
	return &starhost.Error{Kind: item.Meta.Error, Message: message, Hint: r.Hint, Status: r.Status, RetryAfterMS: r.RetryAfterMS}
}
