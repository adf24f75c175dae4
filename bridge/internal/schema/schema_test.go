package schema_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/bridge/internal/schema"
)

func check(t *testing.T, text, input string) error {
	validator, err := schema.Compile(json.RawMessage(text))
	require.NoError(t, err, text)
	value, err := jsontext.Decode([]byte(input))
	require.NoError(t, err)
	return validator.Validate(value)
}

func TestSchemasAsServersWriteThem(t *testing.T) {
	for _, c := range []struct{ schema, valid, invalid string }{
		{`{"$schema":"http://json-schema.org/draft-07/schema#","items":[{"type":"string"}]}`, `["a",1]`, `[1]`},
		{`{"$schema":"https://json-schema.org/draft/2019-09/schema","required":["a"]}`, `{"a":1}`, `{}`},
		{`{"type":"string","pattern":"^(?!-)\\w+$"}`, `"a"`, `1`},
		{`{"type":"string","nullable":true}`, `null`, `1`},
		{`{"properties":{"a":{"type":"integer"},"b":{"$ref":"#/properties/a"}}}`, `{"b":1}`, `{"b":"1"}`},
		{`{"$ref":"#/definitions/a%20b~1c","definitions":{"a b/c":{"const":1}}}`, `1`, `2`},
		{`{"$ref":"#it","$defs":{"x":{"$anchor":"it","const":1}}}`, `1`, `2`},
		{`{"properties":{"n":{"type":"integer","default":"none"}}}`, `{}`, `{"n":"none"}`},
	} {
		require.NoError(t, check(t, c.schema, c.valid), c.schema)
		require.Error(t, check(t, c.schema, c.invalid), c.schema)
	}
}

func TestAnInputThatWouldTakeExponentialTimeIsRefused(t *testing.T) {
	const doubling = `{"anyOf":[{"items":{"$ref":"#"},"maxItems":0},{"items":{"$ref":"#"}}]}`
	require.NoError(t, check(t, doubling, `[[[[]]]]`))
	require.ErrorContains(t, check(t, doubling, strings.Repeat("[", 60)+strings.Repeat("]", 60)), "too deeply")
}

func FuzzASchemaIsRefusedOrChecksAndDeclares(f *testing.F) {
	f.Add(`{"type":"object","properties":{"a":{"$ref":"#/$defs/n"},"b":{"enum":[1,"*/",null,{}],"default":1}},"$defs":{"n":{"items":{"$ref":"#"}}}}`, `{"a":[{}]}`)
	f.Add(`{"allOf":[{"type":["array","null"],"prefixItems":[true,false]},{"oneOf":[{"const":-1e3}]}],"additionalProperties":{"description":"x"}}`, `[1]`)
	for _, odd := range []string{
		`null`, `true`, `[]`, `{"properties":{"a":null}}`, `{"allOf":[null]}`, `{"items":[null]}`, `{"items":null,"enum":[]}`, `{"multipleOf":0}`, `{"type":[]}`,
		`{"dependencies":{"a":null}}`, `{"$dynamicRef":"#x","$dynamicAnchor":"x"}`, `{"$id":"a","items":{"$ref":"a"}}`, `{"properties":{"":{}},"required":[""]}`,
		`{"Properties":{"a":{}},"properties":[1]}`, `{"properties":{"a":{"$ref":"#/properties/"},"":{"const":-0}}}`, `{"nullable":true,"type":"null"}`,
	} {
		for _, input := range []string{`1`, `[1]`, `{"a":1}`} {
			f.Add(odd, input)
		}
	}
	f.Fuzz(func(t *testing.T, text, input string) {
		validator, err := schema.Compile(json.RawMessage(text))
		if err != nil {
			return
		}
		if value, err := jsontext.Decode([]byte(input)); err == nil {
			_ = validator.Validate(value) // it must not panic
		}
		declared := schema.Declare(schema.Sign(input, input, json.RawMessage(text), json.RawMessage(text), true))
		result := api.Transform(declared, api.TransformOptions{Loader: api.LoaderTS})
		require.Empty(t, result.Errors, declared)
		require.Empty(t, result.Code, declared)
	})
}
