package world

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/printable"
)

// These bound the list of attachments in a result's meta.
const (
	maxListed  = 256
	labelBytes = 120
	uriBytes   = 2048
)

// A Result is what a tool answers. Package starhost documents its fields.
type Result struct {
	Output      string          `json:"output"`
	Title       string          `json:"title"`
	Truncated   bool            `json:"truncated"`
	Meta        json.RawMessage `json:"meta,omitempty"`
	Data        json.RawMessage `json:"data,omitempty"`
	Blocks      []string        `json:"-"`
	Attachments []Attachment    `json:"-"`

	// checked is the Data that the result's maker knew to be JSON.
	checked json.RawMessage
}

// WithCheckedData gives a result data that is known to be JSON, so that no host checks it again.
func WithCheckedData(result Result, data json.RawMessage) Result {
	result.Data = data
	result.checked = data
	return result
}

// TakeCheck reports whether a result still has the data that [WithCheckedData] gave it.
// It says so only once.
func TakeCheck(result *Result) bool {
	checked := result.checked
	result.checked = nil
	return len(checked) > 0 && len(checked) == len(result.Data) && &checked[0] == &result.Data[0]
}

// An Attachment is a part of a result that is not its text.
type Attachment struct {
	Name     string
	MIMEType string
	URI      string
	Content  []byte
	Original json.RawMessage
}

// CheckSize holds the result of a tool to the limit result_bytes.
func CheckSize(tool string, result Result, limit int, traits Traits) *diag.Error {
	size := len(result.Output)
	if traits.Attachments {
		for _, a := range result.Attachments {
			size += len(a.Name) + len(a.MIMEType) + len(a.URI) + len(`{"mimeType":""},`) + a.shownBytes()
		}
	}
	size = max(size, len(result.Data), len(result.Meta), len(result.Title))
	if size <= limit {
		return nil
	}
	return diag.Errorf(diag.ValueLimitExceeded, "The result of %s has %d bytes, more than the %d of the limit result_bytes", tool, size, limit).
		WithHint("The call did run. Ask the tool for less: a filter, a page or a smaller range.")
}

// OutcomeOf returns a result as a program is to see it.
func OutcomeOf(result Result, traits Traits) Outcome {
	outcome := Outcome{Output: result.Output, Title: result.Title, Truncated: result.Truncated, Meta: string(result.Meta), Data: result.Output}
	if string(result.Data) != result.Output { // or else one copy serves for both
		outcome.Data = string(result.Data)
	}
	outcome.MayBeJSON = outcome.Data == "" && LooksLikeJSON(result.Output)
	if len(result.Blocks) > 1 && strings.Join(result.Blocks, "\n") == result.Output {
		for _, block := range result.Blocks {
			outcome.BlockBytes = append(outcome.BlockBytes, len(block))
		}
	}
	if len(result.Attachments) > 0 {
		outcome.Meta = string(metaWithAttachments(result))
		if traits.Attachments {
			outcome.Attachments = string(wholeAttachments(result.Attachments))
		}
	}
	return outcome
}

// LooksLikeJSON reports whether a text begins and ends as a JSON object or array does.
func LooksLikeJSON(text string) bool {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
	return len(text) >= 2 && (text[0] == '{' && text[len(text)-1] == '}' || text[0] == '[' && text[len(text)-1] == ']')
}

func metaWithAttachments(result Result) json.RawMessage {
	type listed struct {
		Name     string `json:"name,omitempty"`
		MIMEType string `json:"mimeType,omitempty"`
		URI      string `json:"uri,omitempty"`
		Bytes    int    `json:"bytes"`
	}
	list := make([]listed, min(len(result.Attachments), maxListed))
	for i := range list {
		a := result.Attachments[i]
		list[i] = listed{printable.Label(a.Name, labelBytes), printable.Label(a.MIMEType, labelBytes), printable.Label(a.URI, uriBytes), len(a.Content)}
	}
	meta := map[string]json.RawMessage{}
	for key, value := range gjson.ParseBytes(result.Meta).ForEach {
		meta[key.Str] = json.RawMessage(value.Raw)
	}
	meta["attachments"], _ = json.Marshal(list) // plain data always encodes
	text, _ := json.Marshal(meta)
	return text
}

func wholeAttachments(attachments []Attachment) json.RawMessage {
	type whole struct {
		MIMEType string  `json:"mimeType"`
		URI      string  `json:"uri,omitempty"`
		Name     string  `json:"name,omitempty"`
		Text     *string `json:"text,omitempty"`
		Base64   []byte  `json:"base64,omitempty"`
	}
	list := make([]whole, len(attachments))
	for i, a := range attachments {
		list[i] = whole{MIMEType: a.MIMEType, URI: a.URI, Name: a.Name, Base64: a.Content}
		if a.isText() {
			list[i].Text, list[i].Base64 = new(string(a.Content)), nil
		}
	}
	text, _ := json.Marshal(list) // plain data always encodes
	return text
}

// isText goes by how an attachment came, if it came by MCP, and else by its type.
func (a Attachment) isText() bool {
	if !utf8.Valid(a.Content) {
		return false
	}
	if len(a.Original) > 0 {
		var resource gjson.Result
		for key, member := range gjson.ParseBytes(a.Original).ForEach {
			if key.Str == "resource" { // of two, the last counts
				resource = member
			}
		}
		return resource.Get("text").Exists()
	}
	mimeType, _, _ := strings.Cut(a.MIMEType, ";")
	isTextual := strings.HasPrefix(mimeType, "text/") || strings.HasSuffix(mimeType, "json") || strings.HasSuffix(mimeType, "xml") || strings.HasSuffix(mimeType, "yaml")
	return isTextual && len(a.Content) > 0
}

func (a Attachment) shownBytes() int {
	if a.isText() {
		return len(a.Content)
	}
	return base64.StdEncoding.EncodedLen(len(a.Content))
}
