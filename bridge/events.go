package bridge

import (
	"fmt"
	"time"

	"github.com/codemode/codemode/starhost"
)

// An Event tells of a change that the journal already holds.
type Event struct {
	Kind ItemKind
	// ID is the item's, and ParentID its program's, as in history.
	ID, ParentID, TurnID, SessionID string
	User                            string
	// Name is the tool's.
	Name   string
	Status starhost.Status
	// Error is the kind of error of an item that did not complete.
	Error starhost.Kind
	// Text is one short line for display: the paths that a call names. It has
	// no secret, no control character, and nothing of a file or a result.
	Text string
	Time time.Time
	// Dropped counts the events just before this one that were lost because
	// the subscriber had fallen far behind.
	Dropped int
}

// Subscribe passes every event to receive, in order, on a goroutine of its own,
// so that it holds up nothing. The function that it returns ends that, after
// waiting up to a second for the events so far to be delivered.
func (h *Host) Subscribe(receive func(Event)) (stop func()) {
	return h.events.Subscribe(func(event Event, dropped int) {
		defer func() {
			if r := recover(); r != nil {
				h.report(fmt.Errorf("a subscriber panicked: %v", r))
			}
		}()
		event.Dropped = dropped
		receive(event)
	})
}

func (h *Host) publish(event Event) {
	event.Time = time.Now()
	h.events.Publish(event)
}

// announce tells of an item's new status.
func (h *Host) announce(item Item) {
	h.publish(Event{
		Kind: item.Kind, ID: item.ID, ParentID: item.Meta.ParentItemID, TurnID: item.Meta.TurnID, SessionID: item.Meta.SessionID, User: item.Meta.User,
		Name: item.Name, Status: item.Status, Error: item.Meta.Error, Text: item.Meta.Summary,
	})
}
