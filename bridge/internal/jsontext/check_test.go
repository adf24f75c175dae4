package jsontext

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var refused = map[string]string{
	`{"a":1,"a":2}`:              "same key twice",
	`[{"b":{"a":1,"\u0061":2}}]`: "same key twice",
	`{"\ud800a":1,"\udc00a":2}`:  "same key twice",
	"{\"\xff\":1,\"\xfe\":2}":    "same key twice",
	`{"a":[1e999]}`:              "1e999 is too large",
	`{"a":1,}`:                   "invalid character '}'",
	`{"a":1} {}`:                 "after top-level value",
}

func TestCheckRefusesWhatReadersTakeDifferently(t *testing.T) {
	for text, why := range refused {
		_, err := Check([]byte(text))
		assert.ErrorContains(t, err, why, text)
	}
}

func digestOf(t *testing.T, text string) uint64 {
	checked, err := Check([]byte(text))
	require.NoError(t, err, text)
	return checked.Digest
}

func TestDigestsTellValuesApartAndNotSpellings(t *testing.T) {
	digest := digestOf(t, `{"a":1,"b":["x",null]}`)
	assert.Equal(t, digest, digestOf(t, ` { "b": ["\u0078", null], "\u0061": 1.0e0 }`))
	for _, other := range []string{`{"a":1,"b":[null,"x"]}`, `{"b":1,"a":["x",null]}`, `{"a":2,"b":["x",null]}`, `{"a":1}`} {
		assert.NotEqual(t, digest, digestOf(t, other), other)
	}
}

// What Check takes, encoding/json takes too, and reads as the same value.
func FuzzCheck(f *testing.F) {
	for text := range refused {
		f.Add(text)
	}
	f.Add(`{"a":[1,-0.5e3,true,null,"\ud800\u0041"],"":{"\"":[]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		checked, err := Check([]byte(text))
		if err != nil {
			return
		}
		var value any
		require.NoError(t, json.Unmarshal([]byte(text), &value))
		respelt, err := json.Marshal(value)
		require.NoError(t, err)
		assert.Equal(t, checked.Digest, digestOf(t, string(respelt)))
	})
}
