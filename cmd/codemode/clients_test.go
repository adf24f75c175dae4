//go:build unix

package main

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// realClients return each client's command, given the model's address. They find
// the manual's entries in home.
var realClients = map[string]func(t *testing.T, home, bin, model string) *exec.Cmd{
	"Claude Code": func(t *testing.T, home, bin, model string) *exec.Cmd {
		cmd := command(t, home, bin+"/claude", "-p", "go", "--mcp-config", ".mcp.json", "--allowedTools", "mcp__codemode")
		cmd.Env = append(cmd.Env, "ANTHROPIC_BASE_URL="+model, "ANTHROPIC_API_KEY=scripted", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
		return cmd
	},
	"Codex": func(t *testing.T, home, bin, model string) *exec.Cmd {
		provider := fmt.Sprintf("model = 'scripted'\nmodel_provider = 'scripted'\nmodel_providers.scripted = { name = 'scripted', base_url = '%s/v1' }\n", model)
		write(t, provider+read(t, home, "codex.toml"), home, ".codex", "config.toml")
		return command(t, home, bin+"/codex", "exec", "--skip-git-repo-check", "go")
	},
	"OpenCode": func(t *testing.T, home, bin, model string) *exec.Cmd {
		cmd := command(t, home, bin+"/opencode", "run", "--model", "anthropic/claude-sonnet-4-5", "go")
		provider := fmt.Sprintf(`{"provider": {"anthropic": {"options": {"baseURL": "%s/v1", "apiKey": "scripted"}}}}`, model)
		cmd.Env = append(cmd.Env, "OPENCODE_CONFIG_CONTENT="+provider, "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1")
		return cmd
	},
}

// The programs that the model sends, in this order.
var tasks = []string{
	`return (await tools.files_read_text_file({ path: "ada.txt" })).output`,
	`for (let n = 0; n < 130; n++) await tools.files_write_file({ path: "note" + n, content: "" + n }); return "written"`,
	`image(await tools.files_read_media_file({ path: "dot.png" })); return "shown"`,
	`await sleep(70_000); return "rested"`,
}

func TestRealClients(t *testing.T) {
	packages := os.Getenv("CODEMODE_CLIENTS")
	if packages == "" {
		t.Skip("CODEMODE_CLIENTS does not name a folder with the clients; .ci/clients does that")
	}
	bin := filepath.Join(packages, "node_modules", ".bin")
	var dot bytes.Buffer
	require.NoError(t, png.Encode(&dot, image.NewGray(image.Rect(0, 0, 16, 16))))
	for name, start := range realClients {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := homeWithEntries(t)
			notes := filepath.Join(home, "notes")
			write(t, "Ada likes tea", notes, "ada.txt")
			write(t, dot.String(), notes, "dot.png")
			write(t, fmt.Sprintf(`{"mcpServers": {"files": {"command": %q, "args": [%q]}}}`, bin+"/mcp-server-filesystem", notes), home, "servers.json")

			model := &scriptedModel{tasks: tasks}
			server := httptest.NewServer(model)
			defer server.Close()
			output, err := start(t, home, bin, server.URL).CombinedOutput()
			require.NoError(t, err, "%s", output)
			assert.Contains(t, string(output), lastWords)

			seen := model.seen()
			var values []string
			for _, receipt := range seen.receipts {
				values = append(values, gjson.Get(receipt, "value").Str+gjson.Get(receipt, "error.kind").Str)
			}
			require.Equal(t, []string{"Ada likes tea", "DirectCallRequired", "written", "shown", "StillRunning", "rested"}, values, "%s\n%s", seen.receipts, output)
			for n := range 130 {
				assert.Equal(t, fmt.Sprint(n), read(t, notes, fmt.Sprint("note", n)))
			}
			assert.Equal(t, []string{base64.StdEncoding.EncodeToString(dot.Bytes())}, seen.images)
		})
	}
}

// homeWithEntries returns a home with the files that the gateway's page gives for the clients.
func homeWithEntries(t *testing.T) string {
	home, page := t.TempDir(), read(t, "../../docs/gateway.md")
	binary, err := exec.LookPath("codemode")
	require.NoError(t, err)
	for _, name := range []string{".mcp.json", "codex.toml", "opencode.json", "headless.toml"} {
		block := regexp.MustCompile("(?s)```\\w+ " + name + "\n(.*?)```").FindStringSubmatch(page)
		require.NotNil(t, block, name)
		write(t, strings.NewReplacer("/path/to/codemode", binary, "/path/to", home).Replace(block[1]), home, name)
	}
	// Codex does not pass XDG_CONFIG_HOME on.
	for _, dir := range []string{"config", ".config"} {
		write(t, read(t, home, "headless.toml"), home, dir, "codemode", "config.toml")
	}
	return home
}

func write(t *testing.T, text string, path ...string) {
	name := filepath.Join(path...)
	require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
	require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
}
