// Package consent keeps the order of the questions that one person is asked,
// and what they have allowed a program. It neither asks nor decides.
package consent

import (
	"context"
	"slices"
	"sync"
)

// What one question may show, so that a person can still read it.
const (
	maxShown      = 500
	maxShownBytes = 256 << 10
)

// A Queue has the calls that wait for one person. The first has the floor: it
// alone may ask, and it may ask for others of its group too. Calls are woken in
// the order in which they joined. The zero value is empty.
type Queue[Call, Answer any] struct {
	// mu guards the list and the state of each Waiter in it. Whenever it is
	// free, the first has been told that it has the floor.
	mu      sync.Mutex
	waiting []*Waiter[Call, Answer]
}

// A Waiter is one call in a [Queue]. Its functions are called with the
// queue's lock held, so they must not block.
type Waiter[Call, Answer any] struct {
	Call Call
	// Group, if not empty, is shared by calls that one question may cover.
	Group string
	// Bytes is how much the call adds to a question.
	Bytes int
	// Granted reports whether a standing permission makes the question needless.
	Granted func() bool
	// Sleep is called when the wait begins, and Wake when an answer or a
	// permission ends it.
	Sleep, Wake func()

	queue  *Queue[Call, Answer]
	told   chan struct{} // closed when state is set
	state  State
	answer Answer
	shown  bool // in the question that is open
}

// A State is why a waiter's wait has ended.
type State int

// The states.
const (
	Waiting  State = iota // it has not: its context has ended
	HasFloor              // it is to ask
	Granted               // it need not ask
	Answered              // another's question covered it
)

// Join puts a waiter at the end. It must leave again.
func (q *Queue[Call, Answer]) Join(w *Waiter[Call, Answer]) {
	w.queue, w.told = q, make(chan struct{})
	q.mu.Lock()
	defer q.mu.Unlock()
	w.Sleep()
	if w.Granted() {
		w.tell(Granted)
		return
	}
	q.waiting = append(q.waiting, w)
	q.passFloor()
}

// Await waits for the waiter's state to change, or for the end of ctx.
func (w *Waiter[Call, Answer]) Await(ctx context.Context) (State, Answer) {
	select {
	case <-w.told:
	case <-ctx.Done():
	}
	w.queue.mu.Lock()
	defer w.queue.mu.Unlock()
	return w.state, w.answer
}

// Gather returns the other calls that the question of w, which has the floor,
// is to show. Its answer will cover these and no more.
func (w *Waiter[Call, Answer]) Gather() (others []Call) {
	w.queue.mu.Lock()
	defer w.queue.mu.Unlock()
	bytes := w.Bytes
	for _, other := range w.queue.waiting[1:] {
		if w.Group == "" || other.Group != w.Group {
			continue
		}
		bytes += other.Bytes
		if bytes > maxShownBytes || len(others)+1 == maxShown {
			break
		}
		other.shown = true
		others = append(others, other.Call)
	}
	return others
}

// Settle gives the answer to all that the question of w showed. W keeps the
// floor until it leaves, so that it can act on the answer first.
func (w *Waiter[Call, Answer]) Settle(answer Answer) {
	w.queue.mu.Lock()
	defer w.queue.mu.Unlock()
	w.Wake()
	w.queue.waiting = slices.DeleteFunc(w.queue.waiting, func(other *Waiter[Call, Answer]) bool {
		if other.shown {
			other.answer = answer
			other.tell(Answered)
		}
		return other.shown
	})
}

// Leave takes the waiter out of the queue. If it had the floor, those that a new
// permission covers are released, and the next gets the floor.
func (w *Waiter[Call, Answer]) Leave() {
	q := w.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	place := slices.Index(q.waiting, w)
	if place < 0 {
		return
	}
	q.waiting = slices.Delete(q.waiting, place, place+1)
	if place > 0 {
		return
	}
	q.waiting = slices.DeleteFunc(q.waiting, func(other *Waiter[Call, Answer]) bool {
		other.shown = false
		if other.Granted() {
			other.tell(Granted)
		}
		return other.state == Granted
	})
	q.passFloor()
}

func (q *Queue[Call, Answer]) passFloor() {
	if len(q.waiting) > 0 && q.waiting[0].state == Waiting {
		q.waiting[0].tell(HasFloor)
	}
}

func (w *Waiter[Call, Answer]) tell(state State) {
	w.state = state
	if state != HasFloor {
		w.Wake()
	}
	close(w.told)
}
