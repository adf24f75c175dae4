package program

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/codemode/codemode/bridge/internal/guard"
	"github.com/codemode/codemode/bridge/internal/history"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/files"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

// saveFile answers save(name, content). R is the root, whose item lists the files.
func (r *Run) saveFile(ctx context.Context, name string, content []byte) ([]byte, error) {
	r.saving.Lock()
	defer r.saving.Unlock()
	if err := world.CheckFile(r.record.Item().Meta.Files, name, len(content)); err != nil {
		return nil, err
	}
	if vault := r.session.Vault(); vault.IsIn([]byte(name)) || vault.IsIn(content) {
		return nil, diag.Errorf(diag.PermissionDenied, "The file holds a secret, so it was not saved").WithHint("Leave the secret out.")
	}
	if r.Preview != nil {
		return nil, nil
	}
	file, err := r.writeFile(ctx, name, content)
	if failure, ok := errors.AsType[*fs.PathError](err); ok && r.client.IsRemote {
		err = failure.Err
	}
	if err != nil {
		return nil, err
	}
	r.record.Note(func(item *history.Item) { item.Meta.Files = append(slices.Clip(item.Meta.Files), file) })
	return jsontext.Marshal(r.client.Shown([]starhost.File{file})[0])
}

func (r *Run) writeFile(ctx context.Context, name string, content []byte) (file starhost.File, err error) {
	folder := r.client.OutDir
	if folder == "" {
		folder, err = r.session.Runner.folderFor(ctx, r.id, len(content))
	}
	if err != nil {
		return file, err
	}
	return files.Write(folder, name, bytes.NewReader(content))
}

// folderFor returns a program's own folder, with room for a file of that size.
func (r *Runner) folderFor(ctx context.Context, program string, size int) (string, error) {
	if r.FilesDir == "" {
		return "", diag.Errorf(diag.ExecutionFailure, "This host takes no files")
	}
	folder, err := files.FolderOf(r.FilesDir, program)
	if err != nil {
		return "", err
	}
	ctx, cancel := guard.StoreContext(ctx)
	defer cancel()
	return folder, files.MakeRoom(r.FilesDir, program, int64(size), r.MaxFilesBytes, func(other string) bool {
		item, err := r.Store.Item(ctx, other)
		return errors.Is(err, history.ErrNotFound) || err == nil && item.Status.Final()
	})
}

// Shown returns files as the client's receipts list them.
func (c Client) Shown(saved []starhost.File) []starhost.File {
	shown := slices.Clone(saved)
	if c.IsRemote {
		for i := range shown {
			shown[i].Path = ""
		}
	}
	return shown
}

// withFiles completes a receipt whose engine did not know of every file, or was lost.
func (r *Run) withFiles(receipt starhost.Receipt) starhost.Receipt {
	saved := r.record.Item().Meta.Files
	if len(receipt.Files) == len(saved) || receipt.Truncated && len(receipt.Files) > 0 {
		return receipt
	}
	receipt.Files = r.client.Shown(saved)
	return r.Fit(receipt)
}

func (r *Runner) pruneFilesIfDue(ctx context.Context) {
	if r.FilesDir != "" && files.ClaimPruning(r.FilesDir) {
		r.Report(guard.Store(context.WithoutCancel(ctx), func(ctx context.Context) error { return PruneFiles(ctx, r.Store, r.FilesDir) }))
	}
}

// PruneFiles deletes the files of the programs that the store no longer has.
func PruneFiles(ctx context.Context, store history.Reader, dir string) error {
	return files.Prune(dir, func(program string) bool {
		_, err := store.Item(ctx, program)
		return errors.Is(err, history.ErrNotFound)
	})
}
