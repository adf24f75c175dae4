package jsontext

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func withPlainDigits(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			value[key] = withPlainDigits(member)
		}
	case []any:
		for i, element := range value {
			value[i] = withPlainDigits(element)
		}
	case json.Number:
		if number, err := value.Float64(); err == nil && strings.ContainsAny(string(value), ".eE") {
			return number
		}
	}
	return value
}

func FuzzCanonicalAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		` { "b" : [ 1.0, 1e2, -0, -0.0, 1e21, 1e-7, 1e999, 12345678901234567890, [], {} ], "a": null, "\u0061": true, "": "[" } `,
		`{"<":"a&b>","é":"\u2028\/\ud800\u0041\b\u007f","z":{"y":1,"x":[{"w":false}]}}`, "{\"\xff\":\"\xe2\x82\",\"\xfe\":\"\x7f\u2029\"}", `"{"`, `7`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if !json.Valid(text) {
			return
		}
		var value any
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		require.NoError(t, decoder.Decode(&value))
		want, err := json.Marshal(withPlainDigits(value))
		require.NoError(t, err)
		require.Equal(t, string(want), string(Canonical(text)))
	})
}
