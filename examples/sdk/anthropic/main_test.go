package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge/provider"
	"github.com/codemode/codemode/examples/sdk/internal/scripted"
	"github.com/codemode/codemode/examples/sdk/shop"
)

var validKey = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)

const message = `{"id":"msg_1","type":"message","role":"assistant","content":[%s],"stop_reason":%q}`

var messages = scripted.API{
	Tools: func(request gjson.Result) (names []string, err error) {
		for _, tool := range request.Get("tools").Array() {
			name := tool.Get("name").Str
			if err := scripted.Check(name, tool.Get("input_schema")); err != nil {
				return nil, err
			}
			for key := range tool.Get("input_schema.properties").Map() {
				if !validKey.MatchString(key) {
					return nil, fmt.Errorf("%s: the key %q is not allowed", name, key)
				}
			}
			names = append(names, name)
		}
		return names, nil
	},
	Reply: func(request gjson.Result) (id, text string) {
		result := request.Get("messages.@reverse.0.content.0")
		return result.Get("tool_use_id").Str, result.Get("content.0.text").Str
	},
	Call: func(id, tool, input string) string {
		return fmt.Sprintf(message, fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":%s}`, id, tool, input), "tool_use")
	},
	Answer: func(text string) string {
		return fmt.Sprintf(message, fmt.Sprintf(`{"type":"text","text":%q}`, text), "end_turn")
	},
}

func clientOf(t *testing.T) anthropic.Client {
	return anthropic.NewClient(option.WithBaseURL(scripted.Serve(t, messages, scripted.Script(`{"id":2}`))), option.WithAPIKey("none"))
}

func TestTheAgentFollowsTheScript(t *testing.T) {
	c, printed := &conversation{client: clientOf(t)}, new(strings.Builder)
	require.NoError(t, shop.Serve(t.Context(), strings.NewReader("Refund the orders that were lost."), printed, c.answer))
	assert.Equal(t, scripted.Answer+"\n", printed.String())
}

func TestTheServerRefusesToolsAsTheyAre(t *testing.T) {
	client := clientOf(t)
	for want, tool := range map[string]provider.Tool{
		"the name":  {Name: "a.b", Schema: []byte(`{"type":"object","properties":{}}`)},
		"top level": {Name: "a", Schema: []byte(`{"type":"object","properties":{},"anyOf":[{}]}`)},
		"the key":   {Name: "a", Schema: []byte(`{"type":"object","properties":{"$top":{}}}`)},
	} {
		_, err := client.Messages.New(t.Context(), anthropic.MessageNewParams{MaxTokens: 1, Tools: toolsOf(provider.Offer{Tools: []provider.Tool{tool}})})
		assert.ErrorContains(t, err, want)
	}
}
