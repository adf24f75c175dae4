package main

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/cmd/internal/setup"
	"github.com/codemode/codemode/internal/script"
)

// shownMatches is as many as a model can ask for.
const shownMatches = 8

type toolsCommand struct {
	Query []string `arg:"" optional:"" help:"Words to search for; with none, all tools are listed."`
	gatewayFlag
	catalogFlags
}

func (*toolsCommand) Help() string {
	return `Example:

    codemode tools changed files`
}

func (c *toolsCommand) Run(g globals) error {
	ctx := untilSignal()
	query, limit := strings.Join(c.Query, " "), shownMatches
	if query == "" {
		limit = math.MaxInt
	}
	matches, err := c.search(ctx, g, query, limit)
	if err != nil {
		return err
	}
	if len(matches) == 0 {
		tell(fmt.Sprintf("no tool matches %q", query))
		return nil
	}
	signatures := make([]string, len(matches))
	for i, match := range matches {
		signatures[i] = match.Signature
	}
	return printLine(strings.Join(signatures, "\n"))
}

func (c *toolsCommand) search(ctx context.Context, g globals, query string, limit int) ([]bridge.Match, error) {
	switch {
	case c.Gateway == "":
		return c.searchHere(ctx, g, query, limit)
	case c.namesTools():
		return nil, errNotForGateway
	}
	connection, err := c.connect(ctx, "tools", script.Script{})
	if err != nil {
		return nil, err
	}
	defer connection.Close()
	return connection.Search(ctx, query, limit)
}

func (c *toolsCommand) searchHere(ctx context.Context, g globals, query string, limit int) ([]bridge.Match, error) {
	plan, err := setup.NewPlan(g.Config, c.flags(), warn)
	if err != nil {
		return nil, err
	}
	host, err := plan.OpenToList(ctx, g.State)
	if err != nil {
		return nil, err
	}
	defer host.Close()
	host.Sources(ctx)
	if c.Workspace == "" && c.Tools == "" { // after the servers, so that their tools have the names of serve
		taken, err := host.AddWorkspace(".")
		if err != nil {
			return nil, err
		}
		for _, name := range taken {
			tell(name + " is shown as serve names it; with a workspace, as in run, the workspace's tool has that name (see codemode tools --workspace .)")
		}
	}
	if c.Tools == "" {
		host.ReportRules(ctx)
	}
	session, err := host.OpenSession(ctx, plan.Session)
	if err != nil {
		return nil, err
	}
	return session.Search(ctx, query, limit)
}
