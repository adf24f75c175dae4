package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge/provider"
	"github.com/codemode/codemode/examples/sdk/internal/scripted"
	"github.com/codemode/codemode/examples/sdk/shop"
)

var strictKeywords = strings.Fields(`type description enum anyOf properties required additionalProperties items $ref $defs
	pattern format multipleOf minimum maximum exclusiveMinimum exclusiveMaximum minItems maxItems`)

func checkStrict(schema gjson.Result) error {
	for keyword := range schema.Map() {
		if !slices.Contains(strictKeywords, keyword) {
			return fmt.Errorf("%s is not permitted", keyword)
		}
	}
	if schema.Get("properties").Exists() && (schema.Get("additionalProperties").Type != gjson.False || schema.Get("required").Raw != schema.Get("properties.@keys").Raw) {
		return fmt.Errorf("an object must be closed, and require all its properties: %s", schema)
	}
	for _, inner := range slices.Concat(schema.Get("properties.@values").Array(), schema.Get("$defs.@values").Array(), schema.Get("anyOf").Array(), schema.Get("items").Array()) {
		if err := checkStrict(inner); err != nil {
			return err
		}
	}
	return nil
}

const completion = `{"id":"c1","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant",%s},"finish_reason":%q}]}`

var chat = scripted.API{
	Tools: func(request gjson.Result) (names []string, err error) {
		for _, function := range request.Get("tools.#.function").Array() {
			name := function.Get("name").Str
			if !function.Get("strict").Bool() {
				return nil, fmt.Errorf("%s could have been strict", name)
			}
			if err := cmp.Or(scripted.Check(name, function.Get("parameters")), checkStrict(function.Get("parameters"))); err != nil {
				return nil, err
			}
			names = append(names, name)
		}
		return names, nil
	},
	Reply: func(request gjson.Result) (id, text string) {
		last := request.Get("messages.@reverse.0")
		return last.Get("tool_call_id").Str, last.Get("content").Str
	},
	Call: func(id, tool, input string) string {
		return fmt.Sprintf(completion, fmt.Sprintf(`"tool_calls":[{"id":%q,"type":"function","function":{"name":%q,"arguments":%q}}]`, id, tool, input), "tool_calls")
	},
	Answer: func(text string) string { return fmt.Sprintf(completion, fmt.Sprintf(`"content":%q`, text), "stop") },
}

func clientOf(t *testing.T) openai.Client {
	return openai.NewClient(option.WithBaseURL(scripted.Serve(t, chat, scripted.Script(`{"id":2,"reason":null}`))), option.WithAPIKey("none"))
}

func TestTheAgentFollowsTheScript(t *testing.T) {
	c, printed := &conversation{client: clientOf(t)}, new(strings.Builder)
	require.NoError(t, shop.Serve(t.Context(), strings.NewReader("Refund the orders that were lost."), printed, c.answer))
	assert.Equal(t, scripted.Answer+"\n", printed.String())
}

func TestTheServerRefusesToolsAsTheyAre(t *testing.T) {
	client := clientOf(t)
	for want, schema := range map[string]string{
		"with properties": `{"type":"object"}`,
		"require all":     `{"type":"object","properties":{"a":{"type":"string"}},"additionalProperties":false}`,
		"not permitted":   `{"type":"object","properties":{"a":{"oneOf":[]}},"required":["a"],"additionalProperties":false}`,
	} {
		offer := provider.Offer{Tools: []provider.Tool{{Name: "a", Schema: []byte(schema), Strict: true}}}
		_, err := client.Chat.Completions.New(t.Context(), openai.ChatCompletionNewParams{Tools: toolsOf(offer)})
		var refusal *openai.Error
		require.ErrorAs(t, err, &refusal)
		assert.Contains(t, refusal.Message, want)
	}
}
