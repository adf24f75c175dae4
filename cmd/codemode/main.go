// Command codemode runs a model's JavaScript or TypeScript program against
// tools, and shows the tools, the history and the settings. It holds flags and
// printing only.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/internal/setup"
)

const description = `Runs a JavaScript or TypeScript program that calls tools, under hard limits, and prints its receipt.

Example:

    codemode run -e 'return (await tools.list_files({ glob: "*.md" })).data.files'`

type commandLine struct {
	globals
	Version kong.VersionFlag `help:"Print the version."`

	Run      runCommand      `cmd:"" help:"Run one program and print its receipt as JSON."`
	Tools    toolsCommand    `cmd:"" help:"List or search the tools, as TypeScript signatures."`
	History  historyCommand  `cmd:"" help:"Show programs with their calls, or one item whole."`
	Settings settingsCommand `cmd:"" help:"Apply one settings message, or print the settings."`
}

type globals struct {
	Config string `placeholder:"FILE" help:"The configuration; by default codemode/config.toml in your configuration folder."`
	State  string `placeholder:"DIR" help:"Where the journal is; by default codemode in your state folder."`
}

// catalogFlags say where the tools come from.
type catalogFlags struct {
	Workspace string `placeholder:"DIR" help:"The folder of the workspace tools; by default the current one."`
	Tools     string `placeholder:"FILE" help:"Recorded tools: the whole catalog, unless --workspace is given too."`
}

func (c catalogFlags) flags() setup.Flags {
	if c.Workspace == "" && c.Tools == "" {
		c.Workspace = "."
	}
	return setup.Flags{Workspace: c.Workspace, Tools: c.Tools}
}

// errReported is a failure that the command's output has already told of.
var errReported = errors.New("the failure is in the output")

func main() {
	bridge.WorkerMain()
	os.Exit(exitStatus(execute(os.Args[1:])))
}

func execute(args []string) error {
	var line commandLine
	parser := kong.Must(&line, kong.Name("codemode"), kong.Description(description), kong.Vars{"version": "codemode " + version()}, kong.WithHyphenPrefixedParameters(true))
	command, err := parser.Parse(args)
	if err != nil {
		return setup.Usagef("%w (see codemode --help)", err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	command.BindTo(ctx, (*context.Context)(nil))
	return command.Run(line.globals)
}

func exitStatus(err error) int {
	if err == nil {
		return 0
	}
	if !errors.Is(err, errReported) {
		warn(err)
	}
	if errors.As(err, new(setup.UsageError)) {
		return 2
	}
	return 1
}

func warn(err error) { fmt.Fprintln(os.Stderr, "codemode:", printable(err.Error())) }

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
