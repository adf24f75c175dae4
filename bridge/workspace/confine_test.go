package workspace_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/starhost"
)

func (f *folder) deniedToAll(path string) {
	f.Helper()
	for _, tool := range []string{"read_file", "list_files", "git_diff"} {
		f.refused(starhost.PermissionDenied, tool, input{"path": path})
	}
	f.refused(starhost.PermissionDenied, "search_text", input{"path": path, "query": "a"})
}

func TestNothingLeavesTheFolder(t *testing.T) {
	outer := newRepository(t, files{"outside/hidden": "HIDDEN", "work/a": "a", "work/dir/b": "b", "work/moved/hidden": "b"})
	outer.write(files{"outside/hidden": "HIDDEN too"})
	f := outer.sub("work")
	f.link("file", "../outside/hidden")
	f.link("folder", filepath.Join(outer.dir, "outside"))
	f.link("dangling", "../outside/gone")
	f.link("inside", "dir/b")
	f.link("whole", filepath.Join(f.dir, "a"))
	f.remove("moved")
	f.link("moved", "../outside")
	for _, path := range []string{"..", "../outside/hidden", "dir/../../outside", filepath.Join(f.dir, "a"), "file", "folder/hidden", "folder/..", "dangling", "moved/hidden"} {
		f.deniedToAll(path)
	}
	assert.Equal(t, "b", f.ok("read_file", input{"path": "inside"}).Output)
	assert.Equal(t, "a", f.ok("read_file", input{"path": "whole"}).Output)
	assert.Equal(t, "a", f.ok("read_file", input{"path": "dir/../a"}).Output)
	assert.Equal(t, []string{"a", "dir/b", "inside", "whole"}, f.lines("list_files", nil))
	assert.Empty(t, f.lines("list_files", input{"glob": "../**"}))
	assert.NotContains(t, strings.ToLower(f.everything()), "hidden")
}

// changeAll gives each file a committed, a staged and a working version.
func changeAll(f *folder, contents files) {
	for i := range 3 {
		for name, content := range contents {
			f.write(files{name: strings.Repeat(content+"\n", i+1)})
		}
		switch i {
		case 0:
			f.commitAll()
		case 1:
			f.git("add", "--all")
		}
	}
}

func TestSensitivePathsNeverShow(t *testing.T) {
	sensitive := []string{".env", "app/.env.production", "keys/id_rsa", "tls/server.key", "home/.ssh/config", ".aws/credentials", ".netrc", "app/.npmrc"}
	contents := files{".env.example": "shown", "keys/id_rsa.pub": "shown", "environment": "shown"}
	for _, name := range sensitive {
		contents[name] = "HIDDEN"
	}
	f := newFolder(t, nil)
	changeAll(f, contents)
	f.link("innocent", ".env")
	f.link("settings", ".git")
	for _, path := range append(sensitive, ".git", ".git/config", "app/../.env", "innocent", "settings/HEAD") {
		f.deniedToAll(path)
	}
	assert.Equal(t, []string{".env.example", "environment", "keys/id_rsa.pub"}, f.lines("list_files", nil))
	assert.Contains(t, f.everything(), "+shown")
	assert.NotContains(t, f.everything(), "HIDDEN")
	assert.Empty(t, f.ok("git_diff", input{"path": "app"}).Output)
}

func TestWhatReadFileMayNotReadIsLeftOutOfTheOtherResults(t *testing.T) {
	f := newFolder(t, nil)
	changeAll(f, files{"hidden/deep/a": "HIDDEN", "docs/hidden.md": "HIDDEN", "docs/open.md": "shown"})
	assert.Contains(t, f.everything(), "HIDDEN")
	f.options.Policy = bridge.Rules{{Tool: "read_file", Path: "hidden/**", Action: bridge.Deny}, {Tool: "read_*", Path: "docs/hidden.md", Action: bridge.Ask}}
	assert.NotContains(t, strings.ToLower(f.everything()), "hidden")
	assert.Contains(t, f.everything(), "+shown")
	assert.Empty(t, f.lines("search_text", input{"query": "HIDDEN", "path": "hidden/deep/a"}))
	assert.JSONEq(t, `{"files":["docs/open.md"],"truncated":false}`, string(f.ok("list_files", input{"limit": 1}).Data), "nor does it count")
	f.refused(starhost.PermissionDenied, "read_file", input{"path": "hidden/deep/a"})
}

func TestAHiddenFileDoesNotShowThroughARenameOrAFolder(t *testing.T) {
	f := newRepository(t, files{".env": strings.Repeat("kept\n", 20) + "HIDDEN\n", "conf": "a file at first\n"})
	f.remove(".env")
	f.remove("conf")
	f.write(files{"renamed": strings.Repeat("kept\n", 20), "conf/.env": "HIDDEN\n"})
	f.git("add", "--all")
	assert.Contains(t, f.git("diff", "--cached"), "rename from .env")
	assert.Contains(t, f.everything(), "-a file at first")
	assert.NotContains(t, f.everything(), "HIDDEN")
	assert.NotContains(t, f.everything(), ".env")
}

func TestASecretCannotBeReadOrGuessedInParts(t *testing.T) {
	f := newRepository(t, files{"a": ""})
	f.write(files{"a": "key=QWERTYUIOP;\n"})
	f.options.Secrets = []bridge.Secret{{Name: "key", Value: "QWERTYUIOP"}}
	for offset := 4; offset < 14; offset++ {
		assert.Equal(t, "[secret:key]", f.ok("read_file", input{"path": "a", "offset": offset, "max_bytes": 1}).Output)
	}
	assert.Empty(t, f.lines("search_text", input{"query": "key=Q"}))
	assert.Equal(t, []string{"a:1:key=[secret:key];"}, f.lines("search_text", input{"query": "key="}))
	assert.Regexp(t, `\+key=\[secret:key\]$`, f.ok("git_diff", input{"max_bytes": len(f.git("diff")) - 5}).Output)
}

func TestAColonDoesNotHideAKey(t *testing.T) {
	names := files{"host:443.pem": "HIDDEN", "certs/localhost:8443.key": "HIDDEN", "a.pem:stream": "HIDDEN", "host:443.txt": "shown"}
	f := newFolder(t, names)
	f.git("init")
	f.git("add", "--all")
	for name, content := range names {
		if content == "HIDDEN" {
			f.deniedToAll(name)
		}
	}
	assert.NotRegexp(t, `HIDDEN|\.pem|\.key`, f.everything())
	assert.Contains(t, f.everything(), "shown")
}

func TestNoPartOfASecretShowsInAPatch(t *testing.T) {
	const key = "HIDDEN-first-line\nHIDDEN-second\nHID\n"
	long := "HID" + strings.Repeat("DENxq7", 30)
	lines := "token = " + long + "\n" + strings.Repeat(" indented\n", 10)
	f := newRepository(t, files{"heading": lines, "context": key, "added": "", "crlf": "", "removed": key})
	f.write(files{"heading": lines + " more\n", "context": key + "more\n", "added": key, "crlf": strings.ReplaceAll(key, "\n", "\r\n  "), "removed": ""})
	f.options.Secrets = []bridge.Secret{{Name: "key", Value: key}, {Name: "long", Value: long + "\n"}}
	assert.Contains(t, f.git("diff"), "@@ token = HIDDEN")
	assert.Contains(t, f.everything(), "@@ token = [secret:long]\n")
	assert.NotContains(t, f.everything(), "HID")
}
