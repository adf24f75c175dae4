// Package manual lets a test do what a page of the manual shows. Only tests
// import it.
package manual

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var fence = regexp.MustCompile("(?ms)^```(\\w+) ?(\\S*)\n(.*?)^```$")

// Follow goes through a page, and returns how many commands it ran. A block with
// a name is saved in home as that file. Each command of a console block is given
// to shell, and must print what follows it, where … stands for any text.
func Follow(t *testing.T, page, home string, shell func(line string) *exec.Cmd) (commands int) {
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	for _, block := range fence.FindAllStringSubmatch(string(text), -1) {
		language, name, body := block[1], block[2], block[3]
		if name != "" {
			require.NoError(t, os.WriteFile(filepath.Join(home, name), []byte(body), 0o600))
		}
		if language != "console" {
			continue
		}
		for _, step := range strings.Split("\n"+strings.TrimSpace(body), "\n$ ")[1:] {
			line, want, _ := strings.Cut(step, "\n")
			var stderr bytes.Buffer
			cmd := shell(line)
			cmd.Stderr = &stderr
			got, _ := cmd.Output() // what it prints says how it went
			pattern := strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*")
			assert.Regexp(t, `(?s)\A`+pattern+`\n?\z`, string(got), "%s: %s\n%s", page, line, &stderr)
			commands++
		}
	}
	return commands
}
