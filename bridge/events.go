package bridge

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/codemode/codemode/starhost"
)

const (
	maxQueuedEvents = 1 << 14
	drainTimeout    = time.Second
)

// An Event tells of a change that the journal already holds.
type Event struct {
	Kind ItemKind
	// ID is the item's, and ParentID its program's, as in history.
	ID, ParentID, TurnID, SessionID string
	// Name is the tool's.
	Name   string
	Status Status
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
	s := &subscriber{wake: make(chan struct{}, 1), done: make(chan struct{})}
	h.events.mu.Lock()
	h.events.list = append(h.events.list, s)
	h.events.mu.Unlock()
	go s.deliver(func(event Event) {
		defer func() {
			if r := recover(); r != nil {
				h.report(fmt.Errorf("a subscriber panicked: %v", r))
			}
		}()
		receive(event)
	})
	return func() { h.events.remove(s) }
}

type subscribers struct {
	mu   sync.Mutex
	list []*subscriber
}

func (all *subscribers) publish(event Event) {
	all.mu.Lock()
	defer all.mu.Unlock()
	event.Time = time.Now()
	for _, s := range all.list {
		s.enqueue(event)
	}
}

func (all *subscribers) remove(s *subscriber) {
	all.mu.Lock()
	if i := slices.Index(all.list, s); i >= 0 {
		all.list = slices.Delete(all.list, i, i+1)
		close(s.wake)
	}
	all.mu.Unlock()
	select {
	case <-s.done:
	case <-time.After(drainTimeout):
	}
}

func (all *subscribers) close() {
	all.mu.Lock()
	list := slices.Clone(all.list)
	all.mu.Unlock()
	for _, s := range list {
		all.remove(s)
	}
}

type subscriber struct {
	wake, done chan struct{}

	mu    sync.Mutex
	queue []Event
}

func (s *subscriber) enqueue(event Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queue) == maxQueuedEvents {
		s.queue[1].Dropped = s.queue[0].Dropped + 1
		s.queue = s.queue[1:]
	}
	s.queue = append(s.queue, event)
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *subscriber) deliver(receive func(Event)) {
	defer close(s.done)
	for range s.wake {
		s.mu.Lock()
		batch := s.queue
		s.queue = nil
		s.mu.Unlock()
		for _, event := range batch {
			receive(event)
		}
	}
}
