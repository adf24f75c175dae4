package mcp

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheQuickReadingOfAResultIsTheSame(t *testing.T) {
	for text, isQuick := range map[string]bool{
		`{"content":[{"type":"text","text":"é\n\u00e9\"\/"}],"structuredContent":{"b": 1,"a":2},"isError":false}`: true,
		`{"structuredContent":null,"content":[{"text":"","type":"text"}]}`:                                        true,
		`{"content":[{"type":"text","text":"\ud83d\u0041"}]}`:                                                     false,
		"{\"content\":[{\"type\":\"text\",\"text\":\"\xff\"}]}":                                                   false,
		`{"content":[{"type":"text","text":"a"}],"isError":true}`:                                                 false,
		`{"content":[{"type":"text","text":"a"},{"type":"text","text":"b"}]}`:                                     false,
		`{"content":[{"type":"text","text":1}]}`:                                                                  false,
		`[{"content":[{"type":"text","text":"a"}]}]`:                                                              false,
	} {
		quick, ok := textResult(json.RawMessage(text))
		if assert.Equal(t, isQuick, ok, text) && ok {
			var whole callResult
			require.NoError(t, json.Unmarshal([]byte(text), &whole))
			want, err := whole.forHost()
			require.NoError(t, err)
			assert.Equal(t, want, quick, text)
		}
	}
}
