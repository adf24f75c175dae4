package recorded_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/conformance/recorded"
)

func TestACallTakesTheFirstUnusedRecordThatMatches(t *testing.T) {
	tools, err := recorded.Parse([]byte(`[
		{"name": "get", "calls": [{"input": {"a": 1, "b": 2}, "output": "first"}, {"input": {"a": 9}, "error": "gone"}, {"input": {"b": 2, "a": 1.0}, "output": "second"}]},
		{"name": "any", "calls": [{"output": "whatever"}]}]`))
	require.NoError(t, err)
	replayed := recorded.Replay(tools)
	call := func(tool int, input string) string {
		run, _ := replayed[tool].Begin([]byte(input))
		result, err := run(t.Context(), []byte(input))
		if err != nil {
			return "error: " + err.Error()
		}
		return result.Output
	}
	for _, want := range []string{"first", "second", "second"} {
		assert.Equal(t, want, call(0, `{"b":2,"a":1}`))
	}
	assert.Equal(t, "error: gone", call(0, `{"a":9}`))
	assert.Equal(t, `error: get has no recorded call with the input {"a":2}`, call(0, `{"a":2}`))
	assert.Equal(t, "whatever", call(1, `{"a":2}`))
}

func TestAFaultInTheFileIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"[\n{\"name\": \"a\",}]":                   "line 2: invalid character",
		`{"name": "a"}`:                            "line 1: recorded tools are a list",
		"[{\"calls\": [\r\n\r\n{\"output\": 1}]}]": "line 3: calls.output cannot be a JSON number",
	} {
		_, err := recorded.Parse([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}
