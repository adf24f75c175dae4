package setup

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/journal"
)

// A Store is a journal of any kind.
type Store interface {
	bridge.RunStore
	Close() error
}

// OpenJournal opens the journal in the folder state, or in the default one.
func OpenJournal(ctx context.Context, state string) (Store, error) {
	state, err := stateDir(state)
	if err != nil {
		return nil, err
	}
	j, err := journal.Open(ctx, filepath.Join(state, "journal.db"), journal.Options{})
	if err != nil {
		return nil, fmt.Errorf("%w (--state chooses another folder)", err)
	}
	return j, nil
}

func stateDir(given string) (string, error) {
	if given != "" {
		return given, nil
	}
	base, err := stateHome()
	if err != nil {
		return "", Usagef("there is no folder for the journal (%w); give one with --state", err)
	}
	return filepath.Join(base, "codemode"), nil
}

func stateHome() (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	switch runtime.GOOS {
	case "windows":
		return os.UserCacheDir() // %LocalAppData%
	case "darwin":
		return os.UserConfigDir() // ~/Library/Application Support
	default:
		home, err := os.UserHomeDir()
		return filepath.Join(home, ".local", "state"), err
	}
}
