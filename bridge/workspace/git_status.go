package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/codemode/codemode/bridge"
)

// noSubmoduleCommands keeps Git from running inside a submodule, whose own
// configuration has not been looked at.
const noSubmoduleCommands = "--ignore-submodules=dirty"

type statusEntry struct {
	Path     string `json:"path"`
	Index    string `json:"index"`
	Worktree string `json:"worktree"`
	From     string `json:"from,omitempty"`
}

type status struct {
	Branch  string        `json:"branch"`
	Entries []statusEntry `json:"entries"`
}

func (s status) Result() bridge.Result {
	list := make([]string, len(s.Entries))
	for i, e := range s.Entries {
		if e.From != "" {
			e.Path = e.From + " -> " + e.Path
		}
		list[i] = e.Index + e.Worktree + " " + e.Path
	}
	return bridge.Result{Output: lines(list), Title: s.Branch}
}

func (w workspace) gitStatus() bridge.Tool {
	return define("git_status", "Gives the Git branch and the changed and untracked files. The output has short status lines.",
		`"properties":{}`,
		`"properties":{"branch":{"type":"string"},"entries":{"type":"array","items":{"type":"object","properties":{"path":{"type":"string"},`+
			`"index":{"type":"string","description":"Git's letter: M, A, D, R, ?, or a space"},"worktree":{"type":"string"},"from":{"type":"string"}},`+
			`"required":["path","index","worktree"]}}},"required":["branch","entries"]`,
		timed(w.status))
}

func (w workspace) status(ctx context.Context, _ struct{}) (status, error) {
	result := status{Entries: []statusEntry{}}
	repo, err := w.repository(ctx)
	if err != nil {
		return result, err
	}
	fields, err := repo.list(ctx, "status", "--porcelain=v1", "-z", "--branch", "--no-ahead-behind", "--renames", "--untracked-files=all", noSubmoduleCommands, "--", ".")
	if err != nil {
		return result, err
	}
	// Status gives paths from the top of the repository.
	prefix := strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(w.dir, repo.top))+"/", "/")
	for i := 0; i < len(fields) && ctx.Err() == nil; i++ {
		code, name := fields[i][:2], fields[i][3:]
		if code == "##" {
			result.Branch = branchOf(name)
			continue
		}
		entry := statusEntry{Path: strings.TrimPrefix(name, prefix), Index: code[:1], Worktree: code[1:]}
		if strings.ContainsAny(code, "RC") {
			i++
			if from := strings.TrimPrefix(fields[i], prefix); w.shows(ctx, from) {
				entry.From = from
			}
		}
		if w.shows(ctx, entry.Path) {
			result.Entries = append(result.Entries, entry)
		}
	}
	slices.SortStableFunc(result.Entries, func(a, b statusEntry) int { return strings.Compare(a.Path, b.Path) })
	return result, nil
}

// branchOf reads "main...origin/main", "No commits yet on main" or
// "HEAD (no branch)". A branch's name holds neither ".." nor a space.
func branchOf(header string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(header, "No commits yet on "), "...")
	name, _, _ = strings.Cut(name, " ")
	return name
}
