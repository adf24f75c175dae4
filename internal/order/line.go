// Package order decides the two questions of order among a program's calls.
// [Line] alone says when a call starts, and [Inbox] alone says when the program
// sees its outcome. Both stay in the host's process, also when the program runs
// in a worker. The package knows nothing of tools or JavaScript.
package order

import (
	"context"
	"sync"
)

// A Line starts calls. The rule:
//
//   - One call at a time is at the gate, where its host records and checks it.
//     Calls come to the gate in the order in which they were made.
//   - A call needs a slot to come to the gate, and keeps that until it leaves.
//   - A call that waits for a person steps aside: it gives up both. When it
//     returns, it goes before the calls that have not started yet.
//   - A call whose program has ended is excused from needing a slot, as all that
//     it will do is be recorded as cancelled.
//
// Several programs may share a line, and so its slots.
type Line struct {
	// mu guards all below, and the state of each Place. Whenever it is free,
	// either a place is at the gate or none can be admitted.
	mu     sync.Mutex
	free   int // slots
	atGate *Place
	// Each queue may hold places that have since moved on; admit skips those.
	excused, returning, fresh []*Place
}

// NewLine returns a line with that many slots.
func NewLine(slots int) *Line { return &Line{free: slots} }

// A Place is one call's part in a [Line].
type Place struct {
	line *Line
	// onAdmit is set exactly while the place is queued. It is called with the
	// line's lock held, so it must not block.
	onAdmit func()
	hasSlot bool
}

// NewPlace returns a place that is not yet queued.
func (l *Line) NewPlace() *Place { return &Place{line: l} }

// Enter queues a new call, and has start called when it is at the gate. Start
// must neither block nor use the line.
func (p *Place) Enter(start func()) {
	p.line.change(func() {
		p.onAdmit = start
		p.line.fresh = append(p.line.fresh, p)
	})
}

// Pass lets the next call come to the gate. It does nothing after the first time.
func (p *Place) Pass() { p.line.change(p.leaveGate) }

// Leave gives up the gate, the slot and any place in a queue, for good or until
// [Place.Return].
func (p *Place) Leave() {
	p.line.change(func() {
		p.leaveGate()
		p.onAdmit = nil
		if p.hasSlot {
			p.hasSlot = false
			p.line.free++
		}
	})
}

// Return queues a call that had stepped aside, and does not block. The function
// that it returns waits until the call is at the gate again.
func (p *Place) Return(onAdmit func()) (await func(context.Context) error) {
	admitted := make(chan struct{})
	p.line.change(func() {
		p.onAdmit = func() {
			onAdmit()
			close(admitted)
		}
		p.line.returning = append(p.line.returning, p)
	})
	return func(ctx context.Context) error {
		select {
		case <-admitted:
		case <-ctx.Done():
		}
		return ctx.Err()
	}
}

// Excuse lets a queued call come to the gate without a slot.
func (p *Place) Excuse() {
	p.line.change(func() {
		if p.onAdmit != nil {
			p.line.excused = append(p.line.excused, p)
		}
	})
}

func (p *Place) leaveGate() {
	if p.line.atGate == p {
		p.line.atGate = nil
	}
}

func (l *Line) change(apply func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	apply()
	if l.atGate == nil {
		l.admit()
	}
}

func (l *Line) admit() {
	next := takeQueued(&l.excused)
	if next == nil && l.free > 0 {
		next = takeQueued(&l.returning)
		if next == nil {
			next = takeQueued(&l.fresh)
		}
		if next != nil {
			next.hasSlot = true
			l.free--
		}
	}
	if next == nil {
		return
	}
	onAdmit := next.onAdmit
	next.onAdmit = nil
	l.atGate = next
	onAdmit()
}

// takeQueued removes and returns the first place that still waits, or nil.
func takeQueued(queue *[]*Place) *Place {
	for len(*queue) > 0 {
		first := (*queue)[0]
		*queue = (*queue)[1:]
		if first.onAdmit != nil {
			return first
		}
	}
	return nil
}
