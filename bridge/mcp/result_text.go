package mcp

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge"
)

// textResult reads the commonest result, a success with one text, from valid JSON.
// Such a text may have megabytes, over which encoding/json would go five times.
func textResult(valid json.RawMessage) (result bridge.Result, ok bool) {
	for key, value := range gjson.ParseBytes(valid).ForEach {
		switch key.Str {
		case "content":
			result.Output, ok = onlyText(value)
		case "structuredContent":
			result.Data = unlessNull(json.RawMessage(value.Raw))
		case "isError":
			if value.Type != gjson.False {
				return result, false
			}
		case "_meta", "resultType":
		default:
			return result, false
		}
	}
	return result, ok
}

func onlyText(content gjson.Result) (text string, ok bool) {
	// gjson does not put U+FFFD for half of a surrogate pair, or for what is not UTF-8.
	if !content.IsArray() || strings.Contains(content.Raw, `\ud`) || strings.Contains(content.Raw, `\uD`) || !utf8.ValidString(content.Raw) {
		return "", false
	}
	blocks := content.Array()
	if len(blocks) != 1 {
		return "", false
	}
	fields := blocks[0].Map()
	return fields["text"].Str, fields["type"].Str == "text" && fields["text"].Type == gjson.String
}
