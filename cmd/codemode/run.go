package main

import (
	"context"
	"fmt"
	"os"

	"github.com/codemode/codemode/internal/setup"
	"github.com/codemode/codemode/starhost"
)

type runCommand struct {
	File    string           `arg:"" optional:"" help:"The program, or - for standard input."`
	Eval    *string          `short:"e" placeholder:"CODE" help:"The program itself."`
	Profile starhost.Profile `enum:"code,execute" default:"code" help:"code, or execute: a worker process, five read-only tools and text(value)."`
	programFlags
	catalogFlags
}

// programFlags say how programs are run.
type programFlags struct {
	Dialect *starhost.Dialect `enum:"confined,standard" placeholder:"NAME" help:"confined or standard; by default the profile's."`
	Limit   starhost.Limits   `placeholder:"NAME=N" help:"Override a limit, such as timeout_ms=5000. Repeatable."`
}

func (p programFlags) addTo(flags setup.Flags) setup.Flags {
	if flags.Limits = p.Limit; p.Dialect != nil {
		flags.Dialect = *p.Dialect
	}
	return flags
}

func (*runCommand) Help() string {
	return `The exit status is 0 if the program succeeded, and 1 if it failed.

Example:

    codemode run --limit tool_calls=4 -e 'return (await tools.search_text({ query: "TODO" })).data.matches.length'`
}

func (c *runCommand) Run(ctx context.Context, g globals) error {
	source, err := c.source()
	if err != nil {
		return err
	}
	config, err := setup.LoadConfig(g.Config)
	if err != nil {
		return err
	}
	options, err := config.Options(c.addTo(c.flags()))
	if err != nil {
		return err
	}
	options.OnError = warn
	host, err := setup.Open(ctx, g.State, options)
	if err != nil {
		return err
	}
	defer func() {
		if closing := host.Close(); closing != nil {
			warn(closing)
		}
	}()
	session, err := host.OpenSession(ctx, config.Session())
	if err != nil {
		return err
	}
	turn, err := session.StartTurn(ctx)
	if err != nil {
		return err
	}
	receipt := turn.Step().Run(ctx, c.Profile, source)
	turn.End()
	return printReceipt(receipt)
}

func (c *runCommand) source() (string, error) {
	var (
		text []byte
		err  error
	)
	switch {
	case c.Eval != nil && c.File != "":
		err = setup.Usagef("give either a file or -e, not both")
	case c.Eval != nil:
		text = []byte(*c.Eval)
	case c.File == "" && isTerminal(os.Stdin):
		err = setup.Usagef("give a file, - for standard input, or -e CODE")
	case c.File == "" || c.File == "-":
		text, err = setup.ReadTextFrom("standard input", os.Stdin)
	default:
		text, err = setup.ReadText(c.File)
	}
	return string(text), err
}

// printReceipt gives a pipe the very bytes that a model would get.
func printReceipt(receipt starhost.Receipt) error {
	text := string(receipt.JSON())
	if isTerminal(os.Stdout) {
		text = printable(text)
	}
	if _, err := fmt.Println(text); err != nil || receipt.OK {
		return err
	}
	return errReported
}
