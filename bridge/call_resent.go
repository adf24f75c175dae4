package bridge

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/codemode/codemode/bridge/internal/history"
	"github.com/codemode/codemode/bridge/internal/jsontext"
	"github.com/codemode/codemode/starhost"
)

// resentPoll is how often a request that was sent again looks whether the first has ended.
const resentPoll = 50 * time.Millisecond

// resent answers a call whose ID the journal has. It waits for one that is still open.
func (c *call) resent(ctx context.Context) (reply Reply, isTaken bool) {
	for {
		item, err := history.Find(context.WithoutCancel(ctx), c.session.host.store, c.ID)
		switch {
		case err != nil:
			return Reply{}, false
		case !c.isSameAs(item):
			return failedReply(c.ID, &starhost.Error{
				Kind: starhost.InvalidToolInput, Hint: "Send it again with an ID of its own.",
				Message: fmt.Sprintf("%s did not run: the ID %q is taken, by a call of another session, name or input", c.Name, c.ID),
			}), true
		case item.Status.Final() || item.Status == starhost.StatusPaused:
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
	reply := Reply{ID: item.ID, Usage: item.Meta.Usage}
	reply.Result, _ = history.ResultOf(item)
	var receipt starhost.Receipt
	switch {
	case item.Kind == ProgramItem && json.Unmarshal([]byte(item.Output), &receipt) == nil:
		return reply.withReceipt(receipt)
	case item.Status == starhost.StatusCompleted:
	case item.Meta.Error == "":
		return failedReply(item.ID, &starhost.Error{Kind: starhost.Cancelled, Message: item.Name + " was abandoned, and may have taken effect"})
	default:
		reply.Err = history.ErrorOf(item)
	}
	return reply
}
