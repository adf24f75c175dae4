package bridge

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/internal/printable"
	"github.com/codemode/codemode/starhost"
)

const (
	journalHint = "The host's journal cannot be written; tell the user."
	// resentPoll is how often a request that was sent again looks whether the
	// first has ended.
	resentPoll = 50 * time.Millisecond
)

// open records the call as pending.
func (c *call) open(ctx context.Context) error {
	c.parse()
	item := Item{
		ID: c.ID, Kind: c.kind, Name: c.recordedName(), Status: StatusPending, Input: c.recordedInput(),
		Meta: ItemMeta{ParentItemID: c.ParentID, SessionID: c.Session.ID, TurnID: c.TurnID, User: c.Session.User, Summary: c.summary(), Allow: c.declared},
	}
	if c.waited == nil {
		return c.record.open(ctx, item)
	}
	item.Started, item.Meta.SessionID, item.Meta.TurnID = c.waited.Started, c.waited.Meta.SessionID, c.waited.Meta.TurnID
	c.record.adopt(item)
	return nil
}

func (c *call) recordedName() string {
	return printable.Label(c.session.vault().masker.Text(c.Name), maxNameBytes)
}

// unopened answers a call that could not be recorded, perhaps as its ID is taken.
func (c *call) unopened(ctx context.Context, err error) Reply {
	if history, ok := c.record.clerk.store.(HistoryStore); ok && c.isNamed {
		if reply, isTaken := c.resent(ctx, history); isTaken {
			return reply
		}
	}
	c.record.clerk.reportLost(Item{ID: c.ID, Name: c.recordedName(), Status: StatusPending}, err)
	return failedReply(c.ID, notRecorded(c.Name, err))
}

func notRecorded(name string, err error) *starhost.Error {
	return &starhost.Error{Kind: starhost.ToolFailure, Message: fmt.Sprintf("%s did not run, because it could not be recorded: %v", name, err), Hint: journalHint}
}

// resent answers a call whose ID the journal has. It waits for one that is still open.
func (c *call) resent(ctx context.Context, history HistoryStore) (reply Reply, isTaken bool) {
	for {
		reading, cancel := storeContext(context.WithoutCancel(ctx))
		item, err := history.Item(reading, c.ID)
		cancel()
		switch {
		case err != nil:
			return Reply{}, false
		case !c.isSameAs(item):
			return failedReply(c.ID, &starhost.Error{
				Kind: starhost.InvalidToolInput, Hint: "Send it again with an ID of its own.",
				Message: fmt.Sprintf("%s did not run: the ID %q is taken, by a call of another session, name or input", c.Name, c.ID),
			}), true
		case item.Status.Final() || item.Status == StatusPaused:
			return c.forModel(ctx, recordedReply(item)), true
		}
		select {
		case <-time.After(resentPoll):
		case <-ctx.Done():
			return failedReply(c.ID, &starhost.Error{
				Kind: starhost.Cancelled, Message: fmt.Sprintf("The wait was cancelled; the call %s that was sent before has not ended, and may still take effect", c.ID),
			}), true
		}
	}
}

func (c *call) isSameAs(item Item) bool {
	sent := item.Input
	if item.Meta.OriginalInput != nil {
		sent = item.Meta.OriginalInput
	}
	return item.Kind == c.kind && item.Meta.SessionID == c.Session.ID && item.Meta.User == c.Session.User && item.Meta.ParentItemID == "" &&
		item.Name == c.recordedName() && bytes.Equal(jsontext.Canonical(sent), jsontext.Canonical(c.recordedInput()))
}

func recordedReply(item Item) Reply {
	reply := Reply{ID: item.ID, Result: Result{Output: item.Output, Title: item.Meta.Title, Truncated: item.Meta.Truncated}, Usage: item.Meta.Usage}
	var receipt starhost.Receipt
	switch {
	case item.Status == StatusCompleted:
	case item.Kind == ProgramItem && json.Unmarshal([]byte(item.Output), &receipt) == nil:
		reply.Error = receipt.Error
	case item.Meta.Error == "":
		return failedReply(item.ID, &starhost.Error{Kind: starhost.Cancelled, Message: item.Name + " was abandoned, and may have taken effect"})
	default:
		reply.Error = &starhost.Error{Kind: item.Meta.Error, Message: strings.TrimPrefix(item.Output, string(item.Meta.Error)+": ")}
	}
	return reply
}
