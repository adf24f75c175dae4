package mcp

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/effect"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/internal/world"
)

func readAnswer(t *testing.T, text string) (bridge.Result, error) {
	answer, err := jsontext.Parse([]byte(text))
	require.NoError(t, err)
	return resultOf(answer)
}

func TestAResultIsReadHoweverItIsWritten(t *testing.T) {
	for text, want := range map[string]bridge.Result{
		`{"content":[{"type":"text","text":"é\n\u00e9\"\/"}],"structuredContent":{"b": 1,"a":2},"isError":false}`: {Output: "é\né\"/", Data: []byte(`{"b": 1,"a":2}`)},
		`{ "content": [{"text": "a\\", "type": "text"}], "structuredContent": null, "isError": null}`:             {Output: `a\`},
		`{"structuredContent":{"content":[{"text":"b"}]},"content":[{"type":"text","text":"a"}]}`:                 {Output: "a", Data: []byte(`{"content":[{"text":"b"}]}`)},
		`{"content":[{"type":"text","text":"a"},{"type":"text"}],"_meta":{"k":[1]}}`:                              {Output: "a\n", Blocks: []string{"a", ""}, Meta: []byte(`{"k":[1]}`)},
		"{\"content\":[{\"type\":\"text\",\"text\":\"\\ud83d\\u0041\"}]}":                                         {Output: "\uFFFDA"},
		`{"content":null}`: {},
	} {
		got, err := readAnswer(t, text)
		require.NoError(t, err, text)
		assert.Equal(t, want.Data != nil, world.TakeCheck(&got), text)
		assert.Equal(t, want, got, text)
	}
}

func TestAResultThatIsNoneMayHaveRun(t *testing.T) {
	for _, text := range []string{`[]`, `"a"`, `{"content":"a"}`, `{"content":[1]}`, `{"content":[{}]}`, `{"content":[{"type":"text","text":1}]}`, `{"isError":"yes"}`} {
		_, err := readAnswer(t, text)
		assert.True(t, effect.IsPossible(err), text)
	}
}

func TestOfARepeatedHintTheLastCounts(t *testing.T) {
	assert.False(t, definition{Annotations: []byte(`{"readOnlyHint":true,"readOnlyHint":false}`)}.hints("readOnlyHint"))
	assert.True(t, definition{Annotations: []byte(`{"readOnlyHint":false,"readOnlyHint":true}`)}.hints("readOnlyHint"))
}
