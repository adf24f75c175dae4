package mcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/effect"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/mcpwire"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

var errNoResult = effect.Possible(errors.New("gave an answer that is not a tool's result"))

// resultOf returns the answer to tools/call as a tool's result, whose data is as it was written.
func resultOf(answer jsontext.Value) (bridge.Result, error) {
	content, isError := answer.Get("content"), answer.Get("isError")
	if answer.Kind() != jsontext.Object || !isUnsetOr(jsontext.Array, content) || !isUnsetOr(jsontext.Boolean, isError) {
		return bridge.Result{}, errNoResult
	}
	result := bridge.Result{Meta: ownMeta(gjson.Parse(answer.Get("_meta").Raw()))}
	if data := answer.Get("structuredContent"); data.IsSet() {
		result = world.WithCheckedData(result, data.Bytes())
	}
	var texts []string
	for block := range content.Elements() {
		if text := block.Get("text"); block.Get("type").Text() == "text" && isUnsetOr(jsontext.String, text) {
			texts = append(texts, text.Text())
			continue
		}
		attachment, err := attachmentOf(block)
		if err != nil {
			return bridge.Result{}, err
		}
		result.Attachments = append(result.Attachments, attachment)
	}
	result.Output = strings.Join(texts, "\n")
	if len(texts) > 1 {
		result.Blocks = texts
	}
	if isError.IsTrue() {
		return bridge.Result{Attachments: result.Attachments}, errors.New(cmp.Or(withCause(result.Output, result.Data), "the tool failed, and gave no reason"))
	}
	return result, nil
}

func isUnsetOr(kind jsontext.Kind, v jsontext.Value) bool { return !v.IsSet() || v.Kind() == kind }

func attachmentOf(block jsontext.Value) (starhost.Attachment, error) {
	holder := block
	if block.Get("resource").IsSet() {
		holder = jsontext.Find(block.Bytes(), "resource")
	}
	isValid := block.Get("type").Text() != "" && holder.Kind() == jsontext.Object
	field := func(name string) string {
		isValid = isValid && isUnsetOr(jsontext.String, holder.Get(name))
		return holder.Get(name).Text()
	}
	a := starhost.Attachment{Name: field("name"), MIMEType: field("mimeType"), URI: field("uri"), Original: block.Bytes()}
	a.Content = append(mcpwire.DecodeBlob(cmp.Or(holder.Get("data").Text(), holder.Get("blob").Text())), field("text")...) // it has one of the three
	if !isValid {
		return starhost.Attachment{}, effect.Possible(errors.New("the tool ran, but its result has content that is not valid"))
	}
	return a, nil
}

// ownMeta returns a result's _meta without the protocol's keys, which are about one connection.
func ownMeta(meta gjson.Result) json.RawMessage {
	var members []string
	for key, value := range meta.ForEach {
		if key.Type == gjson.String && !strings.HasPrefix(key.Str, "io.modelcontextprotocol/") {
			members = append(members, key.Raw+":"+value.Raw)
		}
	}
	if members == nil {
		return nil
	}
	return json.RawMessage("{" + strings.Join(members, ",") + "}")
}

// causeBytes is the size of the longest data that an error shows beside its text.
const causeBytes = 2000

// withCause adds an error's data to its text, unless the text has all that the data says.
func withCause(text string, data json.RawMessage) string {
	if text == "" {
		return string(data)
	}
	if len(data) > causeBytes || gjson.Valid(text) { // the one is no message, and the other is the data itself
		return text
	}
	saysMore := false
	jsontext.Rewrite(data, func(token jsontext.Token) string {
		saysMore = saysMore || !token.IsKey && !strings.Contains(text, token.Text)
		return token.Text
	})
	if saysMore {
		return text + ": " + string(data)
	}
	return text
}

func maskOf(call bridge.Call) func(string) string {
	return func(text string) string { return call.Mask(text, 0, len(text)) }
}
