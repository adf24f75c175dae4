package main

import (
	"context"
	"encoding/json"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/cmd/internal/setup"
	"github.com/codemode/codemode/conformance"
	"github.com/codemode/codemode/starhost"
)

type resumeCommand struct {
	ID      string            `arg:"" help:"The paused program."`
	Profile *starhost.Profile `enum:"code,large" placeholder:"NAME" help:"Accepted as run takes it; a program keeps its own profile, dialect and limits."`
	programFlags
	catalogFlags
}

func (*resumeCommand) Help() string {
	return `Give it the flags that say where the program's tools come from. Calls that have run are not made again.

Example:

    codemode resume --mcp-config servers.json prog_fk3w2xq7mbz5a4hc`
}

func (c *resumeCommand) Run(g globals) error {
	return inTurn(g, c.addTo(c.flagsHere(), c.Profile), func(ctx context.Context, plan *setup.Plan, step *bridge.Step) (receipt starhost.Receipt) {
		reply := step.Resume(ctx, c.ID)
		if json.Unmarshal([]byte(reply.Output), &receipt) != nil {
			receipt.Error = reply.Error
		}
		return withCommandHints(receipt, starhost.Large, plan.OutputBytes(starhost.Large))
	})
}

type replayCommand struct {
	ID   string `arg:"" help:"A program that ran with durable = true."`
	Case bool   `help:"Print the run as a conformance case, with recorded tools, instead."`
}

func (*replayCommand) Help() string {
	return `It starts no server, stores nothing and waits for no timer.

Example:

    codemode replay --case prog_fk3w2xq7mbz5a4hc > case.jsonl`
}

func (c *replayCommand) Run(g globals) error {
	ctx := untilSignal()
	records, err := setup.OpenRecords(ctx, g.Config, g.State)
	if err != nil {
		return err
	}
	defer records.Close()
	logged, err := conformance.Logged(ctx, records.Store, c.ID)
	if err != nil {
		return err
	}
	if c.Case {
		return printJSON(logged)
	}
	receipt, err := records.Replay(ctx, c.ID)
	if err != nil {
		return err
	}
	return printReceipt(withCommandHints(receipt, logged.Profile, logged.Profile.Limits().With(logged.Limits)[starhost.OutputBytes]))
}
