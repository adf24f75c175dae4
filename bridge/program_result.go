package bridge

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/internal/printable"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

// maxListed bounds the attachments in a result's meta.
const maxListed = 256

// checkSize holds a result to the limit result_bytes.
func (p *program) checkSize(tool string, result Result) *starhost.Error {
	size := len(result.Output)
	if p.profile == starhost.Large {
		for _, a := range result.Attachments {
			size += len(a.Name) + len(a.MIMEType) + len(a.URI) + len(`{"mimeType":""},`) + a.shownBytes()
		}
	}
	size = max(size, len(result.Data), len(result.Meta), len(result.Title))
	if limit := p.limits[starhost.ResultBytes]; size > limit {
		return &starhost.Error{
			Kind:    starhost.ValueLimitExceeded,
			Message: fmt.Sprintf("The result of %s has %d bytes, more than the %d of the limit result_bytes", tool, size, limit),
			Hint:    "The call did run. Ask the tool for less: a filter, a page or a smaller range.",
		}
	}
	return nil
}

// resolve returns a result as the program sees it.
func (p *program) resolve(result Result) world.Outcome {
	resolved := world.Outcome{Output: result.Output, Title: result.Title, Truncated: result.Truncated, Meta: string(result.Meta), Data: result.Output}
	if string(result.Data) != result.Output { // or else one copy serves for both
		resolved.Data = string(result.Data)
	}
	if len(result.Attachments) > 0 {
		resolved.Meta = string(metaWithAttachments(result))
		if p.profile == starhost.Large {
			resolved.Attachments = string(wholeAttachments(result.Attachments))
		}
	}
	return resolved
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
		list[i] = listed{printable.Label(a.Name, summaryBytes), printable.Label(a.MIMEType, summaryBytes), printable.Label(a.URI, hintBytes), len(a.Content)}
	}
	meta := map[string]json.RawMessage{}
	for key, value := range gjson.ParseBytes(result.Meta).ForEach {
		meta[key.Str] = json.RawMessage(value.Raw)
	}
	meta["attachments"], _ = jsontext.Marshal(list) // plain data always encodes
	text, _ := jsontext.Marshal(meta)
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
	text, _ := jsontext.Marshal(list) // plain data always encodes
	return text
}

// isText goes by how an attachment came, if it came by MCP, and else by its type.
func (a Attachment) isText() bool {
	if len(a.Original) > 0 {
		return gjson.GetBytes(a.Original, "resource.text").Exists()
	}
	mimeType, _, _ := strings.Cut(a.MIMEType, ";")
	isTextual := strings.HasPrefix(mimeType, "text/") || strings.HasSuffix(mimeType, "json") || strings.HasSuffix(mimeType, "xml") || strings.HasSuffix(mimeType, "yaml")
	return isTextual && len(a.Content) > 0 && utf8.Valid(a.Content)
}

func (a Attachment) shownBytes() int {
	if a.isText() {
		return len(a.Content)
	}
	return base64.StdEncoding.EncodedLen(len(a.Content))
}
