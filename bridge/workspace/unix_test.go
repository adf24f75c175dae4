//go:build unix

package workspace_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/starhost"
)

func script(t testing.TB, path, body string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700))
	return path
}

func TestTheConfigurationCannotStartAProgram(t *testing.T) {
	configure := func(attributes, key string) func(*folder, string) {
		return func(f *folder, program string) {
			f.write(files{".git/info/attributes": attributes})
			f.git("config", key, program)
		}
	}
	for name, arm := range map[string]func(f *folder, program string){
		"monitor":       configure("", "core.fsmonitor"),
		"external diff": configure("", "diff.external"),
		"diff driver":   configure("* diff=x", "diff.x.command"),
		"conversion":    configure("* diff=x", "diff.x.textconv"),
		"filter":        configure("* filter=X=y.z", "filter.X=y.z.clean"),
		"required filter process": func(f *folder, program string) {
			configure("* filter=x", "filter.x.process")(f, program)
			f.git("config", "filter.x.required", "true")
		},
		"included filter": func(f *folder, program string) {
			f.write(files{".git/more": "[filter \"x\"]\nclean = " + program})
			configure("* filter=x", "include.path")(f, "more")
		},
		"hook": func(f *folder, program string) {
			script(f.TB, filepath.Join(f.dir, ".git/hooks/post-index-change"), program)
		},
		"submodule's filter": func(f *folder, program string) {
			inner := f.sub("inner")
			inner.write(files{"a": "one"})
			inner.commitAll()
			f.git("add", "inner")
			f.git("config", "diff.submodule", "diff")
			inner.write(files{"a": "two"})
			configure("* filter=x", "filter.x.clean")(inner, program)
		},
		"lazy fetch": func(f *folder, program string) {
			blob := f.git("rev-parse", "HEAD:deleted")
			f.remove(filepath.Join(".git/objects", blob[:2], blob[2:len(blob)-1]))
			for key, value := range map[string]string{
				"core.repositoryFormatVersion": "1", "extensions.partialClone": "origin", "protocol.ext.allow": "always", "remote.origin.url": "ext::" + program,
			} {
				f.git("config", key, value)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := changedRepository(t)
			mark := filepath.Join(filepath.Dir(f.dir), "started")
			arm(f, script(t, mark+".sh", `: > "`+mark+`"`))
			if name == "lazy fetch" {
				f.call("git_status", nil)
				f.refused(starhost.ToolFailure, "git_diff", nil)
			} else {
				assert.Contains(t, f.everything(), "+three")
			}
			assert.NoFileExists(t, mark)

			_, _ = f.tryGit("status")
			_, _ = f.tryGit("diff")
			assert.FileExists(t, mark, "Git by itself does start it")
		})
	}
}

func TestAGitThatCannotBlankFiltersIsNotRunWithThem(t *testing.T) {
	f := changedRepository(t)
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	old := script(t, filepath.Join(t.TempDir(), "git"), `unset GIT_CONFIG_COUNT; exec "`+git+`" "$@"`)
	t.Setenv("PATH", filepath.Dir(old)+":"+os.Getenv("PATH"))
	f.git("config", "filter.x.clean", "cat")
	assert.Contains(t, f.refused(starhost.ToolFailure, "git_diff", nil), "2.31")
}

func TestANamedPipeBlocksNothing(t *testing.T) {
	f := newFolder(t, files{"a": "hit"})
	require.NoError(t, syscall.Mkfifo(filepath.Join(f.dir, "pipe"), 0o600))
	assert.Contains(t, f.refused(starhost.ToolFailure, "read_file", input{"path": "pipe"}), "not a regular file")
	assert.Equal(t, []string{"a:1:hit"}, f.lines("search_text", input{"query": "hit"}))
	assert.Equal(t, []string{"a"}, f.lines("list_files", nil))
}

// stuckGit puts first on the path a Git that prints a little and never ends.
func stuckGit(t *testing.T) (mark string) {
	dir := t.TempDir()
	script(t, filepath.Join(dir, "git"), `printf 'LATE\0'; : > "$0.started"; exec sleep 60`)
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	return filepath.Join(dir, "git.started")
}

func TestGitIsEndedAfterTenSecondsOrWithTheTurn(t *testing.T) {
	f := newRepository(t, nil)
	started := stuckGit(t)
	turn := f.turn()
	done := make(chan bridge.Reply)
	go func() { done <- turn.Step().Call(t.Context(), bridge.Request{Name: "list_files"}) }()
	require.Eventually(t, func() bool {
		_, err := os.Stat(started)
		return err == nil
	}, time.Minute, time.Millisecond)
	turn.Stop()
	assert.Equal(t, "Cancelled: list_files was cancelled. The turn was stopped", (<-done).Output)

	if !testing.Short() {
		assert.Equal(t, "git took more than 10s", f.refused(starhost.ToolFailure, "git_status", nil))
	}
}
