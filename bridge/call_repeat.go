package bridge

import (
	"cmp"
	"context"
	"errors"

	"github.com/codemode/codemode/bridge/internal/history"
	"github.com/codemode/codemode/starhost"
)

// OnRepeat says what a program's call does if an unfinished program has made the
// same write within the hour. With neither value, it ends its program as AlreadyDone,
// unless its tool is Idempotent.
type OnRepeat string

// The choices.
const (
	SkipRepeats OnRepeat = "skip" // it does not run, and gives the recorded result
	RunRepeats  OnRepeat = "run"  // it runs again, and no call of the program is a DoomLoop
)

// errSkipped ends the path of a call that has been given a recorded result.
var errSkipped = errors.New("the call is skipped")

// onRepeat is that of the call's outermost program, or of the call if it is one.
func (c *call) onRepeat() OnRepeat {
	if c.parent != nil {
		c = c.parent.root.self
	}
	if c.tool != codeEntry() {
		return ""
	}
	return OnRepeat(c.parsed.Get("on_repeat").GoText())
}

// meetEarlier lets the call go on unless it repeats an earlier write, and its program
// has not said what to do then.
func (c *call) meetEarlier(ctx context.Context) error {
	own := c.record.Item()
	if c.parent == nil || own.Meta.Write == "" || own.Meta.Repeats != "" {
		return nil
	}
	earlier, err := c.parent.root.Memory.Earlier(ctx, own)
	if err != nil || earlier == nil {
		return cmp.Or(ctx.Err(), history.NotRecorded(c.Name, err))
	}
	c.row().Break() // whatever it does next, it is no loop
	switch result, isWhole := history.ResultOf(earlier.Item); {
	case c.onRepeat() == SkipRepeats && isWhole:
		c.recorded = result
		err = errSkipped
	case c.onRepeat() != RunRepeats && !c.tool.Idempotent:
		err = earlier.AlreadyDone(own)
		c.stop(err)
		return err
	}
	c.record.Note(func(item *Item) { item.Meta.Repeats = earlier.ID })
	return err
}

// markRunning records that the tool is about to run. Another program may have made
// the same write while this call waited, or have been released by the same answer.
func (c *call) markRunning(ctx context.Context) error {
	if item := c.record.Item(); item.Meta.Write != "" && item.Status == starhost.StatusWaiting {
		select {
		case c.session.startingWrite <- struct{}{}:
			defer func() { <-c.session.startingWrite }()
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := c.meetEarlier(ctx); err != nil {
			return err
		}
	}
	if c.tool.isReadOnly() && c.kind == CallItem && c.record.RunUnstored() {
		return nil
	}
	return history.NotRecorded(c.Name, c.record.Advance(ctx, starhost.StatusRunning, nil))
}
