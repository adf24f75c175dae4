package urltext

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/internal/meter"
)

var setters = map[string]func(*URL, string){
	"protocol": (*URL).SetProtocol, "username": (*URL).SetUsername, "password": (*URL).SetPassword,
	"host": (*URL).SetHost, "hostname": (*URL).SetHostname, "port": (*URL).SetPort,
	"pathname": (*URL).SetPath, "search": (*URL).SetSearch, "hash": (*URL).SetHash,
}

func parseAgainst(text, base string) (URL, bool) {
	if base == "" {
		return Parse(meter.Unlimited(), text, nil)
	}
	b, ok := Parse(meter.Unlimited(), base, nil)
	if !ok {
		return b, false
	}
	return Parse(meter.Unlimited(), text, &b)
}

// The file holds random URLs and changes, with what Node 24 makes of them.
func TestAgreesWithNode(t *testing.T) {
	data, err := os.ReadFile("testdata/node.jsonl")
	require.NoError(t, err)
	for line := range bytes.Lines(data) {
		var c struct {
			Text, Base, Set, Value string
			Want                   []string
		}
		require.NoError(t, json.Unmarshal(line, &c))
		var got []string
		if u, ok := parseAgainst(c.Text, c.Base); ok {
			if c.Set != "" {
				setters[c.Set](&u, c.Value)
			}
			got = []string{u.Href(), u.Origin(), u.Path}
		}
		assert.Equal(t, c.Want, got, "%s gave %q", bytes.TrimSpace(line), got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("../é d/%2e/?q='#f", "https://u:p@bücher.test:443/a/b")
	f.Add("//0x7f.1/C|/..", "file:///C:/a")
	f.Add("git://[::1.2.3.4]:01/", "")
	f.Fuzz(func(t *testing.T, text, base string) {
		if !utf8.ValidString(text) || !utf8.ValidString(base) {
			return
		}
		u, ok := parseAgainst(text, base)
		if !ok {
			return
		}
		if again, ok := parseAgainst(u.Href(), ""); ok {
			require.Equal(t, u.Href(), again.Href())
		}
		for _, set := range setters {
			changed := u
			set(&changed, text)
		}
	})
}
