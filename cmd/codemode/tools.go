package main

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/internal/setup"
)

// shownMatches is as many as a model can ask for.
const shownMatches = 8

type toolsCommand struct {
	Query []string `arg:"" optional:"" help:"Words to search for; with none, all tools are listed."`
	catalogFlags
}

func (*toolsCommand) Help() string {
	return `Example:

    codemode tools changed files`
}

func (c *toolsCommand) Run(ctx context.Context, g globals) error {
	config, err := setup.LoadConfig(g.Config)
	if err != nil {
		return err
	}
	options, err := config.Options(c.flags())
	if err != nil {
		return err
	}
	host, err := bridge.New(options)
	if err != nil {
		return setup.Usagef("%w", err)
	}
	defer host.Close()
	session, err := host.OpenSession(ctx, config.Session())
	if err != nil {
		return err
	}
	query, limit := strings.Join(c.Query, " "), shownMatches
	if query == "" {
		limit = math.MaxInt
	}
	matches, err := session.Search(ctx, query, limit)
	if err != nil {
		return err
	}
	if len(matches) == 0 {
		warn(fmt.Errorf("no tool matches %q", query))
		return nil
	}
	signatures := make([]string, len(matches))
	for i, match := range matches {
		signatures[i] = match.Signature
	}
	return printLine(strings.Join(signatures, "\n\n"))
}
