package workspace

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/codemode/codemode/bridge"
)

// batchBytes keeps a command line within what every system allows.
const batchBytes = 16 << 10

type diffInput struct {
	Path     string `json:"path"`
	Staged   bool   `json:"staged"`
	MaxBytes int    `json:"max_bytes"`
}

type patch struct {
	Diff      string `json:"diff"`
	Truncated bool   `json:"truncated"`
}

func (p patch) Result() bridge.Result {
	return bridge.Result{Title: "git_diff", Output: p.Diff, Truncated: p.Truncated}
}

func (w workspace) gitDiff() bridge.Tool {
	return define("git_diff", "Gives the changes to tracked files that are not staged, or those that are. The output is the patch.",
		`"properties":{"path":{"type":"string","description":"A folder or a file; by default the whole workspace"},"staged":{"type":"boolean"},`+
			`"max_bytes":{"type":"integer","minimum":1,"default":65536}}`,
		`"properties":{"diff":{"type":"string"},"truncated":{"type":"boolean"}},"required":["diff","truncated"]`,
		timed(w.diff))
}

// diff asks first which files changed, and then for the patch of those alone
// that may be shown, so Git never prints a hidden one.
func (w workspace) diff(ctx context.Context, in diffInput) (patch, error) {
	start, err := w.confine(in.Path)
	if err != nil {
		return patch{}, err
	}
	repo, err := w.repository(ctx)
	if err != nil {
		return patch{}, err
	}
	command := []string{"diff-files"} // unlike diff, it never rewrites the index
	if in.Staged {
		command = []string{"diff", "--cached"}
	}
	command = append(command, "--no-ext-diff", "--no-textconv", "--no-color", "--relative", "--find-renames", "--submodule=short", noSubmoduleCommands)
	changes, err := repo.list(ctx, slices.Concat(command, []string{"--name-status", "-z", "--", literal(start)})...)
	if err != nil {
		return patch{}, err
	}
	limit, text := min(cmp.Or(in.MaxBytes, defaultMaxBytes), maxTextBytes), ""
	for _, batch := range w.pathspecs(ctx, changes) {
		part, more, err := repo.run(ctx, min(limit, room(ctx))+maskMargin-len(text),
			slices.Concat(command, []string{"--patch", "--unified=3", "--src-prefix=a/", "--dst-prefix=b/", "--"}, batch)...)
		if err != nil {
			return patch{}, err
		}
		text += part
		if more {
			break
		}
	}
	if min(len(text), limit) > room(ctx) {
		return patch{}, tooLarge(ctx, "Give a smaller max_bytes, or ask for one path at a time.")
	}
	shown := bridge.CallFrom(ctx).Mask(text, 0, boundary(text, limit))
	return patch{strings.ToValidUTF8(shown, "\uFFFD"), len(text) > limit}, nil
}

// pathspecs turns the fields of --name-status into batches that select the
// changes that may be shown. A rename is hidden if either of its paths is.
func (w workspace) pathspecs(ctx context.Context, fields []string) (batches [][]string) {
	var shown [][]string
	hiddenBeneath := map[string][]string{}
	for len(fields) > 0 && ctx.Err() == nil {
		end := 2
		if strings.ContainsAny(fields[0], "RC") {
			end = 3
		}
		names := fields[1:end]
		fields = fields[end:]
		if !slices.ContainsFunc(names, func(name string) bool { return !w.shows(ctx, name) }) {
			shown = append(shown, names)
			continue
		}
		for _, name := range names {
			for i := range len(name) {
				if name[i] == '/' {
					hiddenBeneath[name[:i]] = append(hiddenBeneath[name[:i]], ":(literal,exclude)"+name)
				}
			}
		}
	}
	size := batchBytes
	for _, names := range shown {
		if size >= batchBytes {
			batches, size = append(batches, nil), 0
		}
		for _, name := range names {
			// A file that became a folder selects all that is in the folder too.
			batch := &batches[len(batches)-1]
			*batch, size = append(append(*batch, literal(name)), hiddenBeneath[name]...), size+len(literal(name))
		}
	}
	return batches
}
