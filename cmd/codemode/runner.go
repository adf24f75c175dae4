package main

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/cmd/internal/input"
	"github.com/codemode/codemode/internal/script"
	"github.com/codemode/codemode/starhost"
)

// A runner is one session in which run and resume have their programs run: in this
// process, or on a gateway.
type runner interface {
	Run(ctx context.Context, job bridge.Job) (outcome, error)
	Resume(ctx context.Context, id string) (outcome, error)
	Search(ctx context.Context, query string, limit int) ([]bridge.Match, error)
	Close()
}

// An outcome is a receipt that is yet to be printed.
type outcome struct {
	starhost.Receipt
	// hasLogged says that its logs have gone to standard error already.
	hasLogged bool
	// mayBeCut says that the user has chosen a limit that cuts receipts.
	mayBeCut bool
	// fault is what went wrong after the program had ended.
	fault error
	// delivered, if not nil, is to be called once a program's success is printed.
	delivered func()
}

// runnerFlags are those that run and resume share.
type runnerFlags struct {
	Raw     bool   `help:"Print the value alone, a text as it is. Logs and an error go to standard error."`
	Out     string `placeholder:"DIR" help:"The folder for the files that the program saves; by default one of its own."`
	Session string `placeholder:"NAME" help:"Keep what is stored, and the memory of writes, for other runs with this name."`
	gatewayFlag
	programFlags
	catalogFlags
}

func (f runnerFlags) script() script.Script { return script.Script{Session: f.Session} }

// open returns a runner, which history will name as client.
func (f runnerFlags) open(ctx context.Context, g globals, client string, profile *starhost.Profile) (runner, error) {
	if err := f.script().Validate(); err != nil {
		return nil, input.Usagef("--session: %w", err)
	}
	// A job would find this out only when it saves its report, after its writes.
	if info, err := os.Stat(f.Out); err == nil && !info.IsDir() || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, input.Usagef("--out %s: it cannot be used as a folder", f.Out)
	}
	if f.Gateway == "" {
		return f.openHere(ctx, g, client, profile)
	}
	if f.namesTools() || f.Dialect != nil || len(f.Limit) > 0 || profile != nil {
		return nil, errNotForGateway
	}
	connection, err := f.connect(ctx, client, f.script())
	return &gatewayRunner{Gateway: connection, out: f.Out}, err
}
