package secret_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/bridge/internal/secret"
)

func TestEverySpellingIsMaskedAtEveryDistance(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, value := range []string{"sk-Live0123456789", "p@/ss", "!?*&#", "Z"} {
		var masker secret.Masker
		require.NoError(t, masker.Add("S", value))
		for range 300 {
			var text, want strings.Builder
			for range 4 {
				gap := strings.Repeat("~", random.IntN(60*len(value))) + []string{"", "%41", value[:len(value)/2]}[random.IntN(3)] + "~"
				text.WriteString(gap)
				want.WriteString(gap + "[secret:S]")
				odds := 1 + random.IntN(40)
				for _, r := range value {
					format := "%c"
					if random.IntN(odds) == 0 {
						format = []string{"%%%02X", "%%25%02x", `\u%04x`, `\\u%04X`}[random.IntN(4)]
					}
					fmt.Fprintf(&text, format, r)
				}
			}
			require.Equal(t, want.String(), masker.Text(text.String()), text.String())
		}
	}
}

func FuzzMaskedJSONStaysValid(f *testing.F) {
	var masker secret.Masker
	require.NoError(f, masker.Add("S", "1234"))
	for _, seed := range []string{`{"1234":[-1234.5e3,"\u00312\u00334",{}],"a":true}`, `1234`, `"\\\"1234"`, `[[],{"":null},"\u1234"]`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if json.Valid([]byte(text)) {
			masked := masker.JSON([]byte(text))
			var value any
			require.True(t, json.Valid(masked), "%s", masked)
			if json.Unmarshal(masked, &value) == nil {
				if s, ok := value.(string); ok {
					require.NotContains(t, s, "1234")
				}
			}
		}
	})
}
