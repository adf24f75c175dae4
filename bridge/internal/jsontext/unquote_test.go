package jsontext

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzValidAndGoTextAgreeWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`""`, `"a\\"`, `"a\\\"b\\\\"`, `"\b\f\n\r\t\/é\u00e9"`, `"\ud83d\ude00"`, `"\ud83d\u0041\ude00\ud83d"`, `"\ud83d\ud83d\ude00"`, "\"\xff\xe2\x82\\n\"",
		`"\ud800\u002f"`, `"1234567\"é12345\\12345678\u00e9]\\]1234\ud83d\ude00123\n"`, "\"\n\"", `"\x"`, `"\u12"`, `"\`, `[1,]`, `{"a":01}`, `-`, `1e`, ` [ {"a" : -0.1E+2} ] `, `nul`,
		strings.Repeat("[", 10_000) + strings.Repeat("]", 10_000), strings.Repeat("[", 10_001) + strings.Repeat("]", 10_001),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		require.Equal(t, json.Valid(text), Valid(text))
		var want string
		if json.Unmarshal(text, &want) == nil && text[0] == '"' {
			value, err := Outline(text, 1)
			require.NoError(t, err)
			require.Equal(t, want, value.GoText())
			Rewrite(text, func(token Token) string {
				require.Equal(t, value.Text(), token.Text)
				return token.Text
			})
		}
	})
}
