package bridge

import (
	"context"

	"github.com/codemode/codemode/bridge/internal/history"
	"github.com/codemode/codemode/bridge/internal/writes"
	"github.com/codemode/codemode/internal/printable"
	"github.com/codemode/codemode/starhost"
)

// open records the call as pending.
func (c *call) open(ctx context.Context) error {
	c.parse()
	item := Item{
		ID: c.ID, Kind: c.kind, Name: c.recordedName(), Status: starhost.StatusPending, Input: c.recordedInput(),
		Meta: ItemMeta{ParentItemID: c.ParentID, SessionID: c.Session.ID, TurnID: c.TurnID, User: c.Session.User, Summary: c.summary(), Allow: c.declared},
	}
	if c.tool.isWrite() && c.malformed == nil {
		item.Meta.Write = writes.Digest(c.Name, c.parsed.Value)
	}
	if c.parent != nil && c.parent != c.parent.root {
		item.Meta.Within = c.parent.self.ID
	}
	if c.waited == nil {
		return c.record.Open(ctx, item)
	}
	item.Started = c.waited.Started
	item.Meta.SessionID = c.waited.Meta.SessionID
	item.Meta.TurnID = c.waited.Meta.TurnID
	c.record.Adopt(item)
	return nil
}

func (c *call) recordedName() string {
	return printable.Label(c.session.vault().Text(c.Name), maxNameBytes)
}

// unopened answers a call that could not be recorded, perhaps as its ID is taken.
func (c *call) unopened(ctx context.Context, err error) Reply {
	if c.isNamed {
		if reply, isTaken := c.resent(ctx); isTaken {
			return reply
		}
	}
	c.session.host.recorder.ReportLost(Item{ID: c.ID, Name: c.recordedName(), Status: starhost.StatusPending}, err)
	return failedReply(c.ID, c.explain(ctx, history.NotRecorded(c.Name, err)))
}
