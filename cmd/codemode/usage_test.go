//go:build unix

package main

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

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
	for _, name := range []string{"", "run", "serve", "tools", "history", "settings", "approvals"} {
		help, err := command(t, home, "sh", "-c", "codemode "+name+" --help").Output()
		require.NoError(t, err)
		example := regexp.MustCompile(`Example:\n\n +(codemode ` + name + `.*)\n`).FindSubmatch(help)
		require.NotNil(t, example, name)
		output, err := command(t, home, "sh", "-c", string(example[1])).CombinedOutput()
		assert.NoError(t, err, "%s\n%s", example[1], output)
	}
}
