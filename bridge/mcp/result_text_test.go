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
		`{ "content": [{"text": "a\\", "type": "text"}], "structuredContent": null}`:                              true,
		`{"content":[{"type":"text","text":"a"}],"content":[{"type":"text","text":""}]}`:                          false,
		`{"content":[{"type":"text","text":"a","text":"b"}]}`:                                                     false,
		`{"_meta":{},"structuredContent":[1],"content":[{"type":"text","text":"a","annotations":{}}]}`:            true,
		`{"structuredContent":{"content":[{"text":"b"}]},"content":[{"type":"text","text":"a"}]}`:                 false,
		`{"content":[{"text":"a","type":"image"}]}`:                                                               false,
		`{"content":[{"type":"text","text":""}],"_meta":{}}`:                                                      true,
		`{"content":[{"type":"text","text":"\ud83d\u0041"}]}`:                                                     true,
		"{\"content\":[{\"type\":\"text\",\"text\":\"\xff\"}]}":                                                   true,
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
