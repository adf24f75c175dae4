package provider_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/provider"
)

var apis = map[string]func([]bridge.Definition) provider.Offer{
	"anthropic": provider.Anthropic, "openai": provider.OpenAI, "strict": provider.OpenAIStrict, "gemini": provider.Gemini,
}

type object = map[string]any

// checkRules holds a tool to an API's rules, stated apart from the package's own.
func checkRules(t *testing.T, api string, tool provider.Tool) object {
	assert.Regexp(t, `^[a-zA-Z_][a-zA-Z0-9_-]{0,63}$`, tool.Name)
	assert.NotEqual(t, "tool_search", tool.Name)
	assert.NotEmpty(t, tool.Description)
	var modern jsonschema.Schema
	require.NoError(t, json.Unmarshal(tool.Schema, &modern), "%s", tool.Schema)
	_, err := modern.Resolve(nil)
	require.NoError(t, err, "%s", tool.Schema)

	var root object
	require.NoError(t, json.Unmarshal(tool.Schema, &root))
	assert.Equal(t, "object", root["type"], tool.Name)
	assert.Contains(t, root, "properties", tool.Name)
	for _, keyword := range []string{"anyOf", "oneOf", "allOf", "enum", "not", "$ref"} {
		assert.NotContains(t, root, keyword, tool.Name)
	}
	ruleCheck{t, api, tool}.schema(root)
	return root
}

type ruleCheck struct {
	*testing.T
	api  string
	tool provider.Tool
}

func (c ruleCheck) schema(s object) {
	keywords, name := slices.Collect(maps.Keys(s)), c.tool.Name
	properties, _ := s["properties"].(object)
	if s["$ref"] != nil && (c.tool.Strict || c.api == "gemini") {
		assert.Len(c, s, 1, name)
	}
	if hasType(s, "array") {
		assert.Contains(c, s, "items", name)
	}
	if pattern, ok := map[string]string{"anthropic": `^[a-zA-Z0-9_.-]{1,64}$`, "gemini": `^[a-zA-Z_][a-zA-Z0-9_]{0,63}$`}[c.api]; ok {
		for key := range properties {
			assert.Regexp(c, pattern, key, name)
		}
	}
	if c.api == "gemini" {
		assert.Subset(c, strings.Fields(`$defs $ref type format description enum items prefixItems minItems maxItems minimum maximum anyOf
			properties additionalProperties required`), keywords, name)
	}
	if c.tool.Strict {
		assert.Subset(c, strings.Fields(`$defs $ref type description enum anyOf properties required additionalProperties items pattern format
			multipleOf minimum maximum exclusiveMinimum exclusiveMaximum minItems maxItems`), keywords, name)
		assert.True(c, s["type"] != nil || s["anyOf"] != nil || s["$ref"] != nil, name)
		if hasType(s, "object") {
			assert.Equal(c, false, s["additionalProperties"], name)
			assert.ElementsMatch(c, slices.Collect(maps.Keys(properties)), s["required"], name)
		}
	}
	definitions, _ := s["$defs"].(object)
	alternatives, _ := s["anyOf"].([]any)
	tuple, _ := s["prefixItems"].([]any)
	for _, inner := range slices.Concat(slices.Collect(maps.Values(properties)), slices.Collect(maps.Values(definitions)),
		alternatives, tuple, []any{s["items"], s["additionalProperties"]}) {
		if inner, ok := inner.(object); ok {
			c.schema(inner)
		}
	}
}

func hasType(s object, name string) bool {
	list, _ := s["type"].([]any)
	return s["type"] == name || slices.Contains(list, any(name))
}
