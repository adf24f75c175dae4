package main

import (
	"context"
	"fmt"
	"os"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/cmd/internal/rows"
	"github.com/codemode/codemode/cmd/internal/setup"
	"github.com/codemode/codemode/starhost"
)

// A localRunner has a host of its own, with rows if standard error is a terminal.
type localRunner struct {
	*bridge.Session
	host *setup.Host
	plan *setup.Plan
	live *rows.Live

	onTerminal, printsLogs bool
}

func (f runnerFlags) openHere(ctx context.Context, g globals, client string, profile *starhost.Profile) (_ runner, err error) {
	r := &localRunner{live: rows.NewLive(os.Stderr), onTerminal: rows.Fit(os.Stderr)}
	r.plan, err = setup.NewPlan(g.Config, f.addTo(f.flagsHere(), profile), func(err error) {
		if !r.live.Note(err.Error()) {
			warn(err)
		}
	})
	if err != nil {
		return nil, err
	}
	r.plan.UseRunDefaults()
	options := r.plan.Session
	options.Client = client
	options.OutDir = f.Out
	options.Approver = r.approve
	options.Scripted = true
	options.ID, options.WriteScope = f.script().Names(options.User)
	options.Transient = options.ID == ""
	switch {
	case r.onTerminal:
		r.plan.OnLog(r.live.Log)
	case f.Raw:
		r.printsLogs = true
		r.plan.OnLog(printLog)
	}
	r.host, err = r.plan.Open(ctx, g.State)
	if err != nil {
		return nil, err
	}
	r.host.Sources(ctx)
	if f.Tools == "" { // recorded tools stand in for those that the rules are about
		r.host.ReportRules(ctx)
	}
	r.Session, err = r.host.OpenSession(ctx, options)
	if err != nil {
		r.host.Close()
		return nil, err
	}
	return r, nil
}

func (r *localRunner) Close() { r.host.Close() }

// approve takes --allow, or the yes to --confirm, for the answer to the question
// whether a program may start. The second holds it to the writes that were shown.
func (r *localRunner) approve(ctx context.Context, approval *bridge.Approval) error {
	switch {
	case approval.Planned != nil && !approval.ByRule:
		return approval.Answer(bridge.Once)
	case approval.Allow != nil && !approval.ByRule:
		return approval.LeaveToClient("")
	case r.onTerminal:
		return r.live.Approve(ctx, approval)
	default:
		return approval.Answer(bridge.Unattended)
	}
}

func (r *localRunner) Run(ctx context.Context, job bridge.Job) (outcome, error) {
	return r.inTurn(ctx, func(step *bridge.Step) bridge.Reply { return step.Run(ctx, job) })
}

func (r *localRunner) Resume(ctx context.Context, id string) (outcome, error) {
	return r.inTurn(ctx, func(step *bridge.Step) bridge.Reply {
		reply := step.Resume(ctx, id)
		if item, err := r.host.Journal.Item(ctx, id); err == nil && item.Status == starhost.StatusPaused && item.Meta.User != "" {
			reply.Receipt.Error = &starhost.Error{
				Kind: starhost.InvalidToolInput, Hint: "To go on: " + howToResume(id, item.Meta.User) + ".",
				Message: fmt.Sprintf("The program %q cannot be resumed here: it runs with its user's rules, secrets and headers", id),
			}
		}
		return reply
	})
}

func (r *localRunner) inTurn(ctx context.Context, program func(*bridge.Step) bridge.Reply) (outcome, error) {
	turn, err := r.StartTurn(ctx)
	if err != nil {
		return outcome{}, err
	}
	var reply bridge.Reply
	run := func() { reply = program(turn.Step()) }
	if r.onTerminal {
		r.live.Show(func() {
			defer r.follow()()
			run()
		}, turn.Stop)
	} else {
		run()
	}
	turn.End()
	receipt := reply.WithHint(commandHint(reply.Receipt)).Receipt
	return outcome{Receipt: *receipt, hasLogged: r.printsLogs, mayBeCut: !r.plan.PrintsWhole(), delivered: reply.Delivered}, nil
}

// follow gives the rows each item as the journal has it, since an event holds
// no result.
func (r *localRunner) follow() (stop func()) {
	return r.host.Subscribe(func(event bridge.Event) {
		if event.Kind == bridge.ProgramItem || event.Kind == bridge.CallItem {
			if item, err := r.host.Journal.Item(context.Background(), event.ID); err == nil {
				r.live.Update(item)
			}
		}
	})
}
