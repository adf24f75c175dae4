package bridge

import (
	"cmp"
	"context"
	"fmt"

	"github.com/codemode/codemode/starhost"
)

// detectLoop asks the user whether a call that has been made so many times in a row
// may go on. It never pauses a program.
func (c *call) detectLoop(ctx context.Context, repeats int) error {
	if repeats < loopLength || c.waited != nil || c.record.Item().Meta.Repeats != "" || c.onRepeat() == RunRepeats {
		return nil
	}
	if c.verdict.Action == Ask && c.isHeldToPlan() && c.parent.root.Plan.Covers(c.seal()) { // the user saw each of them
		return nil
	}
	isExecute := c.inExecute() || c.tool == executeEntry()
	if c.session.config.Load().Approver != nil && c.Session.Permissions != Full && !isExecute {
		given, err := c.ask(ctx, &question{doomLoop: true, reason: fmt.Sprintf("it is the same call %d times in a row", repeats)})
		if err != nil || given.IsUsers() {
			return cmp.Or(err, c.judge(ctx))
		}
	}
	return failure(starhost.DoomLoop, c.loopHint(), "%s was called %d times in a row with the same input", c.Name, repeats)
}

func (c *call) loopHint() string {
	hint := "Use the result that you already have, or change the input."
	if c.tool == codeEntry() || c.parent != nil && !c.inExecute() {
		hint += ` If the repeats are meant, send the program with on_repeat: "run".`
	}
	switch {
	case c.parent == nil || c.inExecute():
		return hint
	case !c.parent.Node:
		return hint + " This profile has no timers to poll with: return now, and look again in a later turn."
	case c.tool.ReadOnly:
		return hint + " To poll, wait between the calls: await sleep(1000)."
	default:
		return hint + " A tool that is not read-only may be sent again only after it has failed, and after a wait: await sleep(1000)."
	}
}
