package link

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/codemode/codemode/bridge/internal/jsontext"
)

// Params are those of a request, each as valid JSON.
type Params map[string]json.RawMessage

func encode[T any](value T) json.RawMessage {
	text, _ := jsontext.Marshal(value) // plain data and valid JSON always encode
	return text
}

// requestText returns a request, or with no ID a notification, on one line. Unlike
// encoding/json it does not check the params again, which may have megabytes.
func requestText(id json.RawMessage, method string, params Params) []byte {
	parts := [][]byte{[]byte(`{"jsonrpc":"2.0"`)}
	if id != nil {
		parts = append(parts, []byte(`,"id":`), id)
	}
	parts = append(parts, []byte(`,"method":`), encode(method))
	separator := `,"params":{`
	for _, name := range slices.Sorted(maps.Keys(params)) {
		parts = append(parts, []byte(separator), encode(name), []byte(":"), onOneLine(params[name]))
		separator = ","
	}
	if len(params) > 0 {
		parts = append(parts, []byte("}"))
	}
	return bytes.Join(append(parts, []byte("}")), nil)
}

func onOneLine(value json.RawMessage) json.RawMessage {
	if len(value) == 0 || bytes.IndexByte(value, '\n') >= 0 || bytes.IndexByte(value, '\r') >= 0 {
		return encode(value)
	}
	return value
}
