// Package events hands values to subscribers in order, without ever making the
// publisher wait. It knows nothing of what the values mean.
package events

import (
	"slices"
	"sync"
	"time"
)

const (
	maxQueued    = 1 << 14
	drainTimeout = time.Second
)

// A Bus has any number of subscribers. Its zero value has none.
type Bus[Event any] struct {
	// mu guards the list, and is held while an event is queued, so that all
	// subscribers see one order.
	mu   sync.Mutex
	list []*subscriber[Event]
}

// Subscribe has receive called with each event, on a goroutine of its own. With
// each comes the number of those just before it that were lost, as the
// subscriber had fallen far behind. Stop waits briefly for the events so far.
func (b *Bus[Event]) Subscribe(receive func(event Event, dropped int)) (stop func()) {
	s := &subscriber[Event]{wake: make(chan struct{}, 1), done: make(chan struct{})}
	b.mu.Lock()
	b.list = append(b.list, s)
	b.mu.Unlock()
	go s.deliver(receive)
	return func() { b.remove(s) }
}

// Publish queues an event for each subscriber.
func (b *Bus[Event]) Publish(event Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, s := range b.list {
		s.enqueue(event)
	}
}

// Close stops all subscriptions.
func (b *Bus[Event]) Close() {
	b.mu.Lock()
	list := slices.Clone(b.list)
	b.mu.Unlock()
	for _, s := range list {
		b.remove(s)
	}
}

func (b *Bus[Event]) remove(s *subscriber[Event]) {
	b.mu.Lock()
	if i := slices.Index(b.list, s); i >= 0 {
		b.list = slices.Delete(b.list, i, i+1)
		close(s.wake)
	}
	b.mu.Unlock()
	select {
	case <-s.done:
	case <-time.After(drainTimeout):
	}
}

type subscriber[Event any] struct {
	wake, done chan struct{}

	mu      sync.Mutex // guards all below
	queue   []Event
	dropped int // just before the first of the queue
}

func (s *subscriber[Event]) enqueue(event Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queue) == maxQueued {
		s.queue = s.queue[1:]
		s.dropped++
	}
	s.queue = append(s.queue, event)
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *subscriber[Event]) deliver(receive func(Event, int)) {
	defer close(s.done)
	for range s.wake {
		s.mu.Lock()
		batch, dropped := s.queue, s.dropped
		s.queue, s.dropped = nil, 0
		s.mu.Unlock()
		for _, event := range batch {
			receive(event, dropped)
			dropped = 0
		}
	}
}
