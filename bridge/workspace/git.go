package workspace

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/codemode/codemode/internal/diag"
)

const (
	gitTimeout   = 10 * time.Second
	maxListBytes = 256 << 20
)

// inherited is all that Git gets of the environment: enough to find itself and
// the user's own list of ignored files.
var inherited = []string{"PATH", "HOME", "XDG_CONFIG_HOME", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "SYSTEMROOT", "DEVELOPER_DIR"}

// A repository runs Git in dir, where its configuration is not to be trusted.
type repository struct {
	top, dir string
	filters  []string // the names of the configuration's filter.* keys
}

func hasGit(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, ".git"))
	if err == nil && info.IsDir() {
		_, err = os.Stat(filepath.Join(dir, ".git", "HEAD"))
	}
	return err == nil
}

func findRepository(dir string) (repository, bool) {
	for top := dir; ; top = filepath.Dir(top) {
		if hasGit(top) {
			return repository{top: top, dir: dir}, true
		}
		if top == filepath.Dir(top) {
			return repository{}, false
		}
	}
}

// repository returns the workspace's, ready for commands that read files. Those
// would pass each through any filter that the configuration names.
func (w workspace) repository(ctx context.Context) (repository, error) {
	r, ok := findRepository(w.dir)
	if !ok {
		return r, errors.New("the workspace is not in a Git repository")
	}
	// Git lists this key only if it is new enough to be told to blank the others.
	probe := "filter." + rand.Text() + ".clean"
	r.filters = []string{probe}
	keys, err := r.list(ctx, "config", "-z", "--list", "--name-only")
	r.filters = slices.DeleteFunc(keys, func(key string) bool { return !strings.HasPrefix(key, "filter.") })
	if len(r.filters) > 0 && !slices.Contains(r.filters, probe) {
		return r, errors.New("the repository's configuration has filters, and Git before 2.31 cannot be kept from running them")
	}
	return r, err
}

func (r repository) command(ctx context.Context, args []string) *exec.Cmd {
	// Naming the work tree overrides a core.worktree that points elsewhere.
	cmd := exec.CommandContext(ctx, "git", append([]string{
		"--no-pager", "--no-optional-locks", "--git-dir=" + filepath.Join(r.top, ".git"), "--work-tree=" + r.top,
		"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.quotePath=false", "-c", "diff.orderFile=" + os.DevNull,
		"-c", "diff.suppressBlankEmpty=false", "-c", "submodule.recurse=false",
	}, args...)...)
	cmd.Dir, cmd.WaitDelay = r.dir, time.Second
	// A partial clone fetches what it lacks, with a command of its own choice.
	cmd.Env = []string{"LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none"}
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	// These go by the environment, as -c would split a name that holds "=".
	for i, key := range r.filters {
		cmd.Env = append(cmd.Env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", i))
	}
	cmd.Env = append(cmd.Env, fmt.Sprintf("GIT_CONFIG_COUNT=%d", len(r.filters)))
	return cmd
}

// run returns up to limit bytes of Git's output, and whether there were more.
// Once ctx has ended it returns nothing, even if Git had finished.
func (r repository) run(ctx context.Context, limit int, args ...string) (output string, more bool, err error) {
	limited, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	cmd := r.command(limited, args)
	stdout, stderr := &head{limit: limit, full: cancel}, &head{limit: 1000, full: func() {}}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return "", false, ctx.Err()
	case err == nil || stdout.more:
		return stdout.text.String(), stdout.more, nil
	case limited.Err() != nil:
		return "", false, errGitTimeout
	default:
		return "", false, fmt.Errorf("git %s failed: %s", args[0], diag.Clip(cmp.Or(strings.TrimSpace(stderr.text.String()), err.Error()), 500))
	}
}

var errGitTimeout = fmt.Errorf("git took more than %v", gitTimeout)

// timed gives all the Git commands of one call their time together.
func timed[In, Out any](run func(context.Context, In) (Out, error)) func(context.Context, In) (Out, error) {
	return func(ctx context.Context, in In) (Out, error) {
		ctx, cancel := context.WithTimeoutCause(ctx, gitTimeout, errGitTimeout)
		defer cancel()
		out, err := run(ctx, in)
		return out, cmp.Or(context.Cause(ctx), err)
	}
}

// list runs a command whose output is fields that each end in NUL.
func (r repository) list(ctx context.Context, args ...string) ([]string, error) {
	output, more, err := r.run(ctx, maxListBytes, args...)
	if more {
		return nil, fmt.Errorf("git %s printed more than %d bytes", args[0], maxListBytes)
	}
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 }), err
}

func (r repository) files(ctx context.Context, path string) ([]string, error) {
	return r.list(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", literal(path))
}

// ignores reports whether the repository ignores a whole folder.
func (r repository) ignores(ctx context.Context, dir string) bool {
	r.dir = dir
	_, _, err := r.run(ctx, 0, "check-ignore", "--quiet", ".")
	return err == nil
}

// literal makes a pathspec in which no character of the path is special.
func literal(path string) string { return ":(literal)" + path }

// A head keeps the start of what is written to it.
type head struct {
	text  bytes.Buffer
	limit int
	more  bool
	full  func()
}

func (h *head) Write(data []byte) (int, error) {
	room := h.limit - h.text.Len()
	h.text.Write(data[:min(len(data), room)])
	if len(data) > room {
		h.more = true
		h.full()
	}
	return len(data), nil
}
