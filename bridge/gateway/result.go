package gateway

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/mcpwire"
	"github.com/codemode/codemode/starhost"
)

// The types of result, from the version mcpwire.RoundTrips on.
const (
	complete      = "complete"
	inputRequired = "input_required"
)

// The first versions with audio, and with links to resources and structuredContent.
const (
	firstWithAudio = "2025-03-26"
	firstWithLinks = "2025-06-18"
)

// A callResult is the answer to tools/call. Unlike the SDK's type, it keeps
// data and content as they were written.
type callResult struct {
	sdk.ResultBase
	ResultType        string            `json:"resultType,omitempty"`
	Content           []json.RawMessage `json:"content"`
	StructuredContent json.RawMessage   `json:"structuredContent,omitempty"`
	IsError           bool              `json:"isError,omitempty"`
}

// forClient returns a host's reply as a result in the given version of the protocol.
func forClient(reply bridge.Reply, protocol string) *callResult {
	result := &callResult{Content: []json.RawMessage{}, IsError: reply.Err != nil}
	if protocol >= mcpwire.RoundTrips {
		result.ResultType = complete
	}
	if protocol >= mcpwire.RoundTrips || protocol >= firstWithLinks && gjson.ParseBytes(reply.Data).IsObject() {
		result.StructuredContent = reply.Data
	}
	if text := cmp.Or(reply.Output, string(reply.Data)); text != "" {
		result.Content = append(result.Content, encode(mcpwire.Block{Type: "text", Text: text}))
	}
	for _, a := range reply.Attachments {
		if len(a.Original) == 0 {
			a.Original = encode(blockOf(a))
		}
		result.Content = append(result.Content, blockFor(protocol, a.Original))
	}
	return result
}

// metaOf returns the _meta that a server gave.
func metaOf(reply bridge.Reply) (meta sdk.Meta) {
	for key, value := range jsontext.Find(reply.Meta).Members() {
		if meta == nil {
			meta = sdk.Meta{}
		}
		meta[key] = json.RawMessage(value.Bytes())
	}
	return meta
}

// blockFor puts content in a form that the client's version has, or it would refuse the whole result.
func blockFor(protocol string, block json.RawMessage) json.RawMessage {
	var b mcpwire.Block
	if protocol >= firstWithLinks || json.Unmarshal(block, &b) != nil {
		return block
	}
	switch {
	case b.Type == "resource_link":
		return encode(mcpwire.Block{Type: "text", Text: fmt.Sprintf("The resource %s is at %s", b.Name, b.URI)})
	case b.Type == "audio" && protocol < firstWithAudio:
		return encode(mcpwire.Block{Type: "resource", Resource: &mcpwire.Block{URI: "attachment:audio", MIMEType: b.MIMEType, Blob: b.Data}})
	default:
		return block
	}
}

// messagesFor is blockFor for the content of each of a prompt's messages.
func messagesFor(protocol string, messages json.RawMessage) json.RawMessage {
	var list []map[string]json.RawMessage
	if protocol >= firstWithLinks || json.Unmarshal(messages, &list) != nil {
		return messages
	}
	for _, message := range list {
		if content, ok := message["content"]; ok {
			message["content"] = blockFor(protocol, content)
		}
	}
	return encode(list)
}

func blockOf(a starhost.Attachment) mcpwire.Block {
	uri := cmp.Or(a.URI, "attachment:"+url.PathEscape(a.Name))
	switch kind, _, _ := strings.Cut(a.MIMEType, "/"); {
	case len(a.Content) == 0:
		return mcpwire.Block{Type: "resource_link", Name: cmp.Or(a.Name, uri), URI: uri, MIMEType: a.MIMEType}
	case kind == "image" || kind == "audio":
		return mcpwire.Block{Type: kind, MIMEType: a.MIMEType, Data: a.Content}
	default:
		return mcpwire.Block{Type: "resource", Resource: &mcpwire.Block{URI: uri, MIMEType: a.MIMEType, Blob: a.Content}}
	}
}
