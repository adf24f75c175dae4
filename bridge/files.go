package bridge

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/codemode/codemode/bridge/internal/program"
	"github.com/codemode/codemode/starhost"
)

// OpenFile opens a file that one of a user's programs has saved, once that has ended
// or paused. For any other its error is [fs.ErrNotExist].
func (h *Host) OpenFile(ctx context.Context, user, program, name string) (*os.File, error) {
	item, err := h.store.Item(ctx, program)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return nil, err
	}
	i := slices.IndexFunc(item.Meta.Files, func(file starhost.File) bool { return file.Name == name })
	if i < 0 || item.Meta.User != user {
		return nil, fs.ErrNotExist
	}
	return os.Open(item.Meta.Files[i].Path)
}

// TakesFiles reports whether the host has an [Options.FilesDir].
func (h *Host) TakesFiles() bool { return h.options.FilesDir != "" }

// PruneFiles deletes, under an [Options.FilesDir], the files of the programs that the
// store no longer has. A host does so itself, once an hour while it runs programs.
func PruneFiles(ctx context.Context, store Store, dir string) error {
	return program.PruneFiles(ctx, store, dir)
}
