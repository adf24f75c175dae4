// Package setup turns the commands' flags and the configuration file into a
// host with its journal. It prints nothing.
package setup

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/journal"
	"github.com/codemode/codemode/bridge/workspace"
	"github.com/codemode/codemode/internal/recorded"
	"github.com/codemode/codemode/starhost"
)

// Flags are what a command line says of the host.
type Flags struct {
	// Workspace and Tools are the sources of the catalog; either may be empty.
	Workspace, Tools string
	// Dialect and Limits override the configuration, for code and execute alike.
	Dialect starhost.Dialect
	Limits  starhost.Limits
}

// Options returns a host's options, which a command may adjust before Open.
func (c *Config) Options(flags Flags) (bridge.Options, error) {
	options := bridge.Options{
		Policy:          c.Permissions.Rules,
		Code:            bridge.CodeOptions{Dialect: cmp.Or(flags.Dialect, c.Code.Dialect), Limits: c.Code.Limits.With(flags.Limits), Worker: c.Code.Worker},
		Execute:         bridge.ExecuteOptions{Enabled: c.Model.CodeMode, Dialect: flags.Dialect, Limits: flags.Limits},
		ApprovalTimeout: time.Duration(c.Code.ApprovalTimeoutMS) * time.Millisecond,
	}
	err := flags.Limits.Validate()
	if err != nil {
		return options, Usagef("--limit: %w", err)
	}
	if options.Secrets, err = c.secrets(); err != nil {
		return options, err
	}
	options.Tools, err = flags.catalog()
	return options, err
}

// catalog lets a recorded tool stand in for a workspace tool of the same name.
func (f Flags) catalog() (tools []bridge.Tool, err error) {
	if f.Tools != "" {
		if tools, err = recordedTools(f.Tools); err != nil {
			return nil, err
		}
	}
	if f.Workspace == "" {
		return tools, nil
	}
	ofWorkspace, err := workspace.Tools(f.Workspace)
	if err != nil {
		return nil, Usagef("--%w", err)
	}
	taken := map[string]bool{}
	for _, tool := range tools {
		taken[tool.Name] = true
	}
	for _, tool := range ofWorkspace {
		if !taken[tool.Name] {
			tools = append(tools, tool)
		}
	}
	return tools, nil
}

func recordedTools(path string) ([]bridge.Tool, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	parsed, err := recorded.Parse(text)
	if err != nil {
		return nil, Usagef("%s: %w", path, err)
	}
	tools, seen := recorded.Replay(parsed), map[string]bool{}
	for _, tool := range tools {
		if err := tool.Validate(); err != nil {
			return nil, Usagef("%s: %w", path, err)
		}
		if seen[tool.Name] {
			return nil, Usagef("%s: the tool %q is there twice", path, tool.Name)
		}
		seen[tool.Name] = true
	}
	return tools, nil
}

// Session returns the options of a session under this configuration.
func (c *Config) Session() bridge.SessionOptions {
	return bridge.SessionOptions{SessionInfo: bridge.SessionInfo{Permissions: c.Permissions.Mode}}
}

// A Host is a bridge.Host with the journal that it writes.
type Host struct {
	*bridge.Host
	Journal *journal.Journal
}

// Open starts a host on the journal in the folder state, or in the default one.
func Open(ctx context.Context, state string, options bridge.Options) (*Host, error) {
	j, err := OpenJournal(ctx, state)
	if err != nil {
		return nil, err
	}
	options.Store = j
	host, err := bridge.New(options)
	if err != nil {
		j.Close()
		return nil, UsageError{err}
	}
	return &Host{host, j}, nil
}

// Close closes the host and then its journal.
func (h *Host) Close() error {
	h.Host.Close()
	return h.Journal.Close()
}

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
