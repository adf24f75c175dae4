package main

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/journal"
	"github.com/codemode/codemode/cmd/internal/rows"
	"github.com/codemode/codemode/cmd/internal/setup"
)

type historyCommand struct {
	ID     string `arg:"" optional:"" help:"A program, a call or a turn to show whole."`
	JSON   bool   `help:"Print an item a line, as JSON."`
	Limit  int    `default:"50" placeholder:"N" help:"Show the latest N items; 50 by default."`
	Before string `placeholder:"ID" help:"Show the items before this one."`
}

func (*historyCommand) Help() string {
	return `On a terminal, Ctrl+O expands and folds the results, and q leaves.

Example:

    codemode history --limit 10 --json`
}

func (c *historyCommand) Run(g globals) error {
	ctx := untilSignal()
	if c.Limit < 1 {
		return setup.Usagef("--limit must be at least 1, not %d", c.Limit)
	}
	if err := setup.CheckConfig(g.Config); err != nil {
		return err
	}
	j, err := setup.OpenJournal(ctx, g.State)
	if err != nil {
		return err
	}
	defer j.Close()
	if c.ID != "" {
		return c.showItem(ctx, j)
	}
	page, err := j.History(ctx, journal.Query{Before: c.Before, Limit: c.Limit})
	if err != nil {
		return err
	}
	if c.JSON {
		for _, item := range page.Items {
			if err := printJSON(item); err != nil {
				return err
			}
		}
		return nil
	}
	if len(page.Items) == 0 {
		tell("there is no history here")
		return nil
	}
	if page.Earlier != "" {
		defer tell("for earlier items: codemode history --before " + page.Earlier)
	}
	if rows.Fit(os.Stdout) {
		return rows.Browse(ctx, os.Stdout, page.Items)
	}
	return printLine(strings.Join(outline(page.Items), "\n"))
}

func (c *historyCommand) showItem(ctx context.Context, j *journal.Journal) error {
	item, err := j.Item(ctx, c.ID)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(item)
	}
	children, err := j.Children(ctx, c.ID)
	if err != nil {
		return err
	}
	lines := append(outline(append([]bridge.Item{item}, children...)), "", "turn: "+item.Meta.TurnID+" "+string(item.Meta.TurnStatus))
	if item.Meta.Approval != "" {
		lines = append(lines, "approval: "+item.Meta.Approval)
	}
	if item.Meta.OriginalInput != nil {
		lines = append(lines, "input before hooks: "+string(item.Meta.OriginalInput))
	}
	return printLine(strings.Join(append(lines, "input: "+string(item.Input), "output: "+item.Output), "\n"))
}

// outline is history as plain text, with every ID.
func outline(items []bridge.Item) (lines []string) {
	for _, group := range rows.Groups(items) {
		if head := group.Head; head.Status == "" {
			lines = append(lines, "in the Code Mode program "+head.ID+":")
		} else {
			lines = append(lines, head.Started.Local().Format(time.DateTime)+"  "+describe(head))
		}
		for _, call := range group.Calls {
			lines = append(lines, "    "+describe(call))
		}
	}
	return lines
}

func describe(item bridge.Item) string {
	parts := []string{item.ID, strings.TrimSpace(item.Name + " " + item.Meta.Summary), string(item.Status)}
	if item.Meta.Error != "" && item.Status != bridge.StatusCancelled {
		parts = append(parts, string(item.Meta.Error))
	}
	if item.Meta.MayHaveRun {
		parts = append(parts, "may have run")
	}
	if !item.Ended.IsZero() {
		parts = append(parts, item.Ended.Sub(item.Started).Round(time.Millisecond).String())
	}
	return strings.Join(parts, "  ")
}
