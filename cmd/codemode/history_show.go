package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/internal/printable"
	"github.com/codemode/codemode/starhost"
	"github.com/codemode/codemode/translate"
)

// briefBytes is about the most of an input that a row of history has.
const briefBytes = 120

// table has a row for each item. On a terminal, where room is short, it leaves out the year.
func (c *historyCommand) table(ctx context.Context, items []bridge.Item, isNarrow bool) ([]string, error) {
	layout := time.DateTime
	if isNarrow {
		layout = "01-02 15:04"
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	if !c.selectsCalls() {
		fmt.Fprintln(table, "when\tID\toutcome\treads\twrites\tsaved\tfrom")
	}
	err := c.eachWhole(ctx, items, func(item bridge.Item) (err error) {
		row := describe(item)
		if !c.selectsCalls() {
			row, err = c.summary(ctx, item)
		}
		fmt.Fprintf(table, "%s\t%s\n", item.Started.Local().Format(layout), row)
		return err
	})
	table.Flush()
	var lines []string
	for line := range strings.Lines(text.String()) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines, err
}

// summary has the cells of a program, or of a call that was made outside one.
func (c *historyCommand) summary(ctx context.Context, item bridge.Item) (string, error) {
	var reads, writes, failed int
	count := func(call bridge.Item) bool {
		switch {
		case call.HadEffect():
			writes++
		case call.Meta.Write == "" && wasStarted(call) && !isSavedName(call.Name):
			reads++
		case call.Status == starhost.StatusFailed || call.Status == starhost.StatusDenied:
			failed++
		}
		return true
	}
	notes := []string{c.sender(ctx, item), string(item.Meta.Error)}
	if item.Kind == bridge.CallItem {
		count(item)
		notes = append(notes, item.Name+" "+printable.Brief(item.Input, briefBytes))
	} else if err := c.store.Scan(ctx, bridge.Query{ParentID: item.ID}, count); err != nil {
		return "", err
	}
	if item.Kind == bridge.ProgramItem && gjson.GetBytes(item.Input, "preview").Bool() {
		notes = append(notes, "a preview")
	}
	if item.Kind == bridge.ProgramItem && failed > 0 {
		notes = append(notes, countOf(failed, "call")+" failed")
	}
	saved := max(0, item.Meta.Usage.ResultBytes-item.Meta.Usage.ModelBytes)
	return fmt.Sprintf("%s\t%s\t%d\t%d\t%s\t%s", printable.Line(item.ID), item.Status, reads, writes, inBytes(saved), joinNotes(notes...)), nil
}

// wasStarted reports whether a read has completed, is at work, or was when its host ended.
// The journal has one that is at work as pending.
func wasStarted(read bridge.Item) bool {
	return read.Meta.MayHaveRun || slices.Contains([]starhost.Status{starhost.StatusCompleted, starhost.StatusRunning, starhost.StatusPending}, read.Status)
}

// sender names the client or the script that sent an item, and its user.
func (c *historyCommand) sender(ctx context.Context, item bridge.Item) string {
	turn, _ := c.store.Item(ctx, item.Meta.TurnID) // one that has been pruned names no client
	sender := printable.Label(gjson.GetBytes(turn.Input, "client").Str, briefBytes)
	if item.Meta.User != "" {
		sender += " by " + item.Meta.User
	}
	return sender
}

func joinNotes(notes ...string) string {
	return printable.Line(strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), " · "))
}

func inBytes(n int) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.1f MB", float64(n)/1e6)
	case n >= 1e3:
		return fmt.Sprintf("%d kB", n/1e3)
	default:
		return fmt.Sprintf("%d B", n)
	}
}

// describe has an item's cells: its ID, its status, and what it was about.
func describe(item bridge.Item) string {
	notes := []string{item.Name + " " + printable.Brief(item.Input, briefBytes)}
	if item.Status == starhost.StatusFailed || item.Status == starhost.StatusDenied {
		notes = append(notes, string(item.Meta.Error))
	}
	if item.Meta.MayHaveRun {
		notes = append(notes, "may have run")
	}
	if item.Meta.Within != "" {
		notes = append(notes, "within "+item.Meta.Within)
	}
	return printable.Line(item.ID) + "\t" + string(item.Status) + "\t" + joinNotes(notes...)
}

func (c *historyCommand) showItem(ctx context.Context) error {
	item, err := c.store.Item(ctx, c.ID)
	if err != nil {
		return err
	}
	calls, _, err := c.latest(ctx, *cmp.Or(c.Limit, new(math.MaxInt)), true)
	switch {
	case err != nil:
		return err
	case c.JSON && c.selectsCalls():
		return c.eachWhole(ctx, calls, printJSON)
	case c.JSON:
		return printJSON(item)
	}
	var text strings.Builder
	fmt.Fprintln(&text, joinNotes(item.ID, item.Name, string(item.Status), item.Started.Local().Format(time.DateTime), c.sender(ctx, item)))
	input := string(item.Input)
	if source := gjson.GetBytes(item.Input, "code"); item.Kind == bridge.ProgramItem && source.Type == gjson.String {
		fmt.Fprintf(&text, "\n%s", listing(source.Str, gjson.Get(item.Output, "error")))
		input = gjson.GetBytes(item.Input, "args").Raw
	}
	if len(calls) > 0 {
		fmt.Fprintln(&text)
	}
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	err = c.eachWhole(ctx, calls, func(call bridge.Item) error {
		_, err := fmt.Fprintln(table, describe(call))
		return err
	})
	if err := cmp.Or(err, table.Flush()); err != nil {
		return err
	}
	return printLine(text.String() + "\n" + details(item, input))
}

// listing numbers a program's lines, and marks the one at which its receipt has an error.
func listing(source string, failure gjson.Result) string {
	var text strings.Builder
	lines := translate.Lines(strings.TrimRight(source, "\r\n"))
	width := len(strconv.Itoa(len(lines)))
	for i, line := range lines {
		line = printable.Input(line)
		if int64(i+1) != failure.Get("line").Int() {
			fmt.Fprintf(&text, "  %*d  %s\n", width, i+1, line)
			continue
		}
		fmt.Fprintf(&text, "> %*d  %s\n  %*s  %s\n", width, i+1, line, width, "^", printable.Line(failure.Get("kind").Str+": "+failure.Get("message").Str))
	}
	return text.String()
}

func details(item bridge.Item, input string) string {
	var lines []string
	for _, field := range [][2]string{
		{"program", item.Meta.ParentItemID},
		{"within", item.Meta.Within},
		{"turn", item.Meta.TurnID + " " + string(item.Meta.TurnStatus)},
		{"approval", item.Meta.Approval},
		{"allowed", strings.Join(item.Meta.Allow, ", ")},
		{"input before hooks", string(item.Meta.OriginalInput)},
		{"input", input},
		{"output", item.Output},
	} {
		if field[1] != "" {
			lines = append(lines, field[0]+": "+field[1])
		}
	}
	if item.Meta.MayHaveRun {
		lines = append(lines, "It may have run.")
	}
	return strings.Join(lines, "\n")
}
