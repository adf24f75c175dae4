package workspace_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/starhost"
)

func changedRepository(t *testing.T) *folder {
	f := newRepository(t, files{"edited é": "one\n\n", "src/staged": "one\n", "src/old name": "moved\n", "deleted": "one\n", "touched": "same\n", "image": "\x00a"})
	f.write(files{"edited é": "one\n\ntwo\n", "src/staged": "two\n", "image": "\x00b"})
	f.git("add", "src")
	f.git("mv", "src/old name", "src/new name")
	f.remove("deleted")
	f.write(files{"src/staged": "three\n", "dir/untracked": ""})
	require.NoError(t, os.Chtimes(filepath.Join(f.dir, "touched"), time.Time{}, time.Unix(1e9, 0)))
	return f
}

func TestGitStatus(t *testing.T) {
	f := changedRepository(t)
	assert.JSONEq(t, `{"branch":"main","entries":[
		{"path":"deleted","index":" ","worktree":"D"},{"path":"dir/untracked","index":"?","worktree":"?"},
		{"path":"edited é","index":" ","worktree":"M"},{"path":"image","index":" ","worktree":"M"},
		{"path":"src/new name","index":"R","worktree":" ","from":"src/old name"},{"path":"src/staged","index":"M","worktree":"M"}]}`,
		string(f.ok("git_status", nil).Data))
	assert.Equal(t, []string{"R  old name -> new name", "MM staged"}, f.sub("src").lines("git_status", nil))
}

func TestGitDiffIsGitsOwn(t *testing.T) {
	f := changedRepository(t)
	index, err := os.ReadFile(filepath.Join(f.dir, ".git", "index"))
	require.NoError(t, err)
	unstaged := f.ok("git_diff", nil)
	f.everything()
	after, err := os.ReadFile(filepath.Join(f.dir, ".git", "index"))
	require.NoError(t, err)
	assert.Equal(t, index, after, "the tools write nothing")

	assert.Equal(t, f.git("diff"), unstaged.Output)
	assert.False(t, unstaged.Truncated)
	assert.Equal(t, f.git("diff", "--cached"), f.ok("git_diff", input{"staged": true}).Output)
	assert.Equal(t, f.git("diff", "src"), f.ok("git_diff", input{"path": "src"}).Output)
	assert.Equal(t, f.sub("src").git("diff", "--relative"), f.sub("src").ok("git_diff", nil).Output)
	assert.JSONEq(t, `{"diff":"diff --git a/edited ","truncated":true}`, string(f.ok("git_diff", input{"path": "edited é", "max_bytes": 21}).Data))
}

func TestADiffOfManyFiles(t *testing.T) {
	contents := files{}
	for i := range 300 {
		contents[fmt.Sprintf("%0100d", i)] = fmt.Sprintln(i)
	}
	f := newFolder(t, nil)
	changeAll(f, contents)
	assert.Equal(t, f.git("diff"), f.ok("git_diff", input{"max_bytes": 1 << 20}).Output)
	assert.Equal(t, f.git("diff")[:65_536], f.ok("git_diff", nil).Output)
}

func TestRepositoriesInOtherStates(t *testing.T) {
	f := newFolder(t, files{"a": "one\n"})
	for _, tool := range []string{"git_status", "git_diff"} {
		assert.Contains(t, f.refused(starhost.ToolFailure, tool, nil), "not in a Git repository")
	}

	f.git("init", "--initial-branch=feature/x")
	f.git("add", "a")
	assert.JSONEq(t, `{"branch":"feature/x","entries":[{"path":"a","index":"A","worktree":" "}]}`, string(f.ok("git_status", nil).Data))
	assert.Contains(t, f.ok("git_diff", input{"staged": true}).Output, "+one")

	f.commitAll()
	f.git("worktree", "add", "../linked")
	linked := f.sub("../linked")
	linked.write(files{"a": "theirs\n"})
	assert.Contains(t, linked.ok("git_diff", nil).Output, "+theirs")
	linked.git("commit", "--all", "--message=.")

	f.git("checkout", "--detach")
	assert.JSONEq(t, `{"branch":"HEAD","entries":[]}`, string(f.ok("git_status", nil).Data))

	f.write(files{"a": "ours\n"})
	f.commitAll()
	_, err := f.tryGit("merge", "linked")
	require.Error(t, err)
	assert.Equal(t, []string{"UU a"}, f.lines("git_status", nil))
	assert.Equal(t, f.git("diff"), f.ok("git_diff", nil).Output)
}

func TestAPathIsNeverAnOptionOrAPattern(t *testing.T) {
	f := newFolder(t, nil)
	names := []string{"--output=made", "-p", ":(exclude)a", ":!a", "*", "a"}
	contents := files{}
	for _, name := range names {
		contents[name] = name
	}
	changeAll(f, contents)
	for _, name := range names {
		diff := f.ok("git_diff", input{"path": name}).Output
		assert.Equal(t, 1, strings.Count(diff, "diff --git"), name)
		assert.Contains(t, diff, "\n+"+name+"\n")
		assert.Equal(t, []string{name}, f.lines("list_files", input{"path": name}))
	}
	assert.NoFileExists(t, filepath.Join(f.dir, "made"))
}

func TestTheConfigurationCannotChangeWhatIsShown(t *testing.T) {
	f := changedRepository(t)
	before := f.everything()
	elsewhere := newFolder(t, files{"edited é": "HIDDEN"})
	for key, value := range map[string]string{
		"color.ui": "always", "diff.noprefix": "true", "diff.mnemonicPrefix": "true", "diff.context": "0", "diff.renames": "false", "diff.orderFile": "gone",
		"diff.suppressBlankEmpty": "true", "status.showUntrackedFiles": "no", "status.renames": "false", "core.quotePath": "true",
	} {
		f.git("config", key, value)
	}
	f.git("config", "core.worktree", elsewhere.dir)
	t.Setenv("GIT_INDEX_FILE", "gone")
	assert.Equal(t, before, f.everything())
}
