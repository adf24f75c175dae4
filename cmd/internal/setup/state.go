package setup

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/codemode/codemode/bridge/journal"
)

// OpenJournal opens the journal in the folder state, or in the default one.
func OpenJournal(ctx context.Context, state string) (*journal.Journal, error) {
	if state == "" {
		base, err := stateHome()
		if err != nil {
			return nil, Usagef("there is no folder for the journal (%w); give one with --state", err)
		}
		state = filepath.Join(base, "codemode")
	}
	j, err := journal.Open(ctx, filepath.Join(state, "journal.db"), journal.Options{})
	if err != nil {
		return nil, fmt.Errorf("%w (--state chooses another folder)", err)
	}
	return j, nil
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
