//go:build unix

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var fence = regexp.MustCompile("(?ms)^```(\\w+) ?(\\S*)\n(.*?)^```$")

// followPage does in home what a page of the manual shows. A block with a name is
// saved as that file. Each command of a console block must print what follows
// it, where … stands for any text.
func followPage(t *testing.T, page, home string) {
	text, err := os.ReadFile(filepath.Join("..", "..", "docs", page))
	require.NoError(t, err)
	commands := 0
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
			cmd := command(t, home, "sh", "-c", line)
			cmd.Stderr = &stderr
			got, _ := cmd.Output() // what it prints says how it went
			pattern := strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*")
			assert.Regexp(t, `(?s)\A`+pattern+`\n?\z`, string(got), "%s\n%s", line, &stderr)
			commands++
		}
	}
	require.NotZero(t, commands)
}

func TestTheManual(t *testing.T) {
	t.Parallel()
	followPage(t, "commands.md", t.TempDir())
}

func TestFilesAsWindowsSavesThem(t *testing.T) {
	t.Parallel()
	const mark = "\uFEFF"
	home := homeWith(t, "my program.js", mark+"// Café\r\nreturn [typeof 1n, Object.keys(tools).slice(0, 2)]\r\n",
		"tools.json", mark+"[\r\n{\"name\": \"café\"}]\r\n", "c.toml", mark+"[code]\r\ndialect = 'standard'\r\n", "mcp.json", mark+notesConfig+"\r\n",
		"wide.js", "\xff\xfe1\x00")
	output, err := command(t, home, "codemode", "run", "my program.js", "--tools", "tools.json", "--config", "c.toml", "--mcp-config", "mcp.json").CombinedOutput()
	assert.NoError(t, err)
	assert.Contains(t, string(output), `"value":["bigint",["café","notes_args"]]`)
	output, _ = command(t, home, "codemode", "run", "wide.js").CombinedOutput()
	assert.Contains(t, string(output), "wide.js: it is not UTF-8")
}

func TestEachHelpHasAnExampleThatRuns(t *testing.T) {
	t.Parallel()
	home := homeWith(t, "servers.json", notesConfig)
	for _, name := range []string{"", "run", "serve", "tools", "history", "settings"} {
		help, err := command(t, home, "sh", "-c", "codemode "+name+" --help").Output()
		require.NoError(t, err)
		example := regexp.MustCompile(`Example:\n\n +(codemode ` + name + `.*)\n`).FindSubmatch(help)
		require.NotNil(t, example, name)
		output, err := command(t, home, "sh", "-c", string(example[1])).CombinedOutput()
		assert.NoError(t, err, "%s\n%s", example[1], output)
	}
}
