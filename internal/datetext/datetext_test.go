package datetext

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each line of the file is a text, and what Node 24 prints for its date.
func TestAgreesWithNode(t *testing.T) {
	data, err := os.ReadFile("testdata/node.jsonl")
	require.NoError(t, err)
	for line := range bytes.Lines(data) {
		var want []string
		require.NoError(t, json.Unmarshal(line, &want))
		got := []string{want[0]}
		if at := Parse(want[0]); !math.IsNaN(at) {
			got = append(got, ISO(at), DateText(at), UTCText(at))
		}
		assert.Equal(t, want, got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("2024-02-30T24:00:00.000+05:30")
	f.Add("Tue Mar 5 2024 4:07 PM GMT-0800 (PST)")
	f.Fuzz(func(t *testing.T, text string) {
		if at := Parse(text); !math.IsNaN(at) {
			require.Equal(t, at, Parse(ISO(at)))
			require.Equal(t, at, Split(at).Join())
		}
	})
}
