// Package consent says who is to settle a call, and keeps the order of the questions
// that one person is asked, their answers, and what they have allowed a program. It
// knows nothing of tools or policies.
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

// A Queue has the calls that wait for one person. The first
// alone may ask, and it may ask for others of its group too. Calls are woken in
// the order in which they joined. The zero value is empty.
type Queue[Call, Answer any] struct {
	// mu guards the list and the state of each Waiter in it. Whenever it is
	// free, the first that no postponed question holds back has been told that it may ask.
	mu      sync.Mutex
	waiting []*Waiter[Call, Answer]
}

// A Waiter is one call in a [Queue]. Its functions are called with the
// queue's lock held, so they must not block.
type Waiter[Call, Answer any] struct {
	Call Call
	// Group, if not empty, is shared by calls that one question may cover.
	Group string
	// Turn is shared by calls that are asked about one at a time, come what may.
	Turn string
	// Bytes is how much the call adds to a question.
	Bytes int
	// Granted reports whether a standing permission makes the question needless.
	Granted func() bool
	// Sleep is called when the wait begins, and Wake when an answer or a
	// permission ends it.
	Sleep, Wake func()

	queue           *Queue[Call, Answer]
	told            chan struct{} // closed when state is set
	state           State
	answer          Answer
	left, postponed bool
	// covered are the others that its open question shows. They are out of the list.
	covered []*Waiter[Call, Answer]
}

// A State is why a waiter's wait has ended.
type State int

// The states.
const (
	Waiting  State = iota // it has not: its context has ended
	MayAsk                // it is to ask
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
	q.tellFirst()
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

// Gather returns the other calls that the question of w, which may ask, is to
// show. Its answer will cover these and no more.
func (w *Waiter[Call, Answer]) Gather() (others []Call) {
	w.queue.mu.Lock()
	defer w.queue.mu.Unlock()
	bytes := w.Bytes
	w.queue.waiting = slices.DeleteFunc(w.queue.waiting, func(other *Waiter[Call, Answer]) bool {
		if other == w || w.Group == "" || other.Group != w.Group {
			return false
		}
		bytes += other.Bytes
		if bytes > maxShownBytes || len(others)+1 == maxShown {
			return false
		}
		w.covered = append(w.covered, other)
		others = append(others, other.Call)
		return true
	})
	return others
}

// Postpone lets the waiters of other turns ask, although the question of w stays open.
func (w *Waiter[Call, Answer]) Postpone() {
	w.queue.mu.Lock()
	defer w.queue.mu.Unlock()
	w.postponed = true
	w.queue.tellFirst()
}

// Settle gives the answer to all that the question of w showed. No other asks
// until w leaves, so that it can act on the answer first.
func (w *Waiter[Call, Answer]) Settle(answer Answer) {
	w.queue.mu.Lock()
	defer w.queue.mu.Unlock()
	w.Wake()
	for _, other := range w.stillCovered() {
		other.answer = answer
		other.tell(Answered)
	}
	w.covered = nil
}

// Leave takes the waiter out of the queue. If it was to ask, those that a new
// permission covers are released, and those that got no answer wait again.
func (w *Waiter[Call, Answer]) Leave() {
	q := w.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	w.left = true
	q.waiting = slices.DeleteFunc(q.waiting, func(other *Waiter[Call, Answer]) bool { return other == w })
	if w.state != MayAsk {
		return
	}
	q.waiting = slices.DeleteFunc(append(q.waiting, w.stillCovered()...), func(other *Waiter[Call, Answer]) bool {
		if other.state == Waiting && other.Granted() {
			other.tell(Granted)
		}
		return other.state == Granted
	})
	q.tellFirst()
}

func (w *Waiter[Call, Answer]) stillCovered() []*Waiter[Call, Answer] {
	return slices.DeleteFunc(w.covered, func(other *Waiter[Call, Answer]) bool { return other.left })
}

func (q *Queue[Call, Answer]) tellFirst() {
	var postponed []string // turns
	for _, w := range q.waiting {
		switch {
		case w.state == MayAsk && !w.postponed:
			return
		case w.state == MayAsk:
			postponed = append(postponed, w.Turn)
		}
	}
	if i := slices.IndexFunc(q.waiting, func(w *Waiter[Call, Answer]) bool { return !slices.Contains(postponed, w.Turn) }); i >= 0 {
		q.waiting[i].tell(MayAsk)
	}
}

func (w *Waiter[Call, Answer]) tell(state State) {
	w.state = state
	if state != MayAsk {
		w.Wake()
	}
	close(w.told)
}
