// Package admit lets a bounded number of programs run at once, fairly between
// those who sent them. It knows nothing of what a program is.
package admit

import (
	"cmp"
	"context"
	"slices"
	"sync"
)

// A Room has seats, and a budget for memory. The rule:
//
//   - A seat that is free goes to the party that has the fewest, and of two
//     alike to the one that was served longer ago. A party's own programs keep
//     their order.
//   - While the programs hold more memory than the budget, no new one is seated.
//   - A program that stands by has no seat, but its memory counts. It comes back
//     before its party's new ones, whatever the budget says.
type Room struct {
	budget int

	// mu guards all below, and the state of each Seat. Whenever it is free,
	// nobody waits who could be seated.
	mu      sync.Mutex
	free    int
	held    int               // bytes
	parties map[string]*party // those that have a seat or wait for one
	clock   int               // counts arrivals and seatings
}

type party struct {
	seats, lastServed int
	waiting           []*Seat
}

// NewRoom returns an empty room.
func NewRoom(seats, budget int) *Room {
	return &Room{free: seats, budget: budget, parties: map[string]*party{}}
}

// A Seat is one program's stay in a [Room].
type Seat struct {
	room  *Room
	party string

	arrived      int
	given        chan struct{} // closed when the wait that is under way ends
	seated, left bool
	isBack       bool
	holds        int
}

// Enter waits for a seat. Its error is that of ctx.
func (r *Room) Enter(ctx context.Context, party string) (*Seat, error) {
	s := &Seat{room: r, party: party}
	return s, s.await(ctx, false)
}

// Holds notes how much memory the program holds.
func (s *Seat) Holds(bytes int) {
	s.room.change(func() {
		if !s.left {
			s.room.held += bytes - s.holds
			s.holds = bytes
		}
	})
}

// StandBy gives up the seat. Resume waits for one again, or for the end of ctx.
func (s *Seat) StandBy() (resume func(ctx context.Context)) {
	s.room.change(s.rise)
	return func(ctx context.Context) { _ = s.await(ctx, true) } // a program that is stopped needs no seat
}

// Leave ends the stay.
func (s *Seat) Leave() {
	s.room.change(func() {
		s.rise()
		s.room.held -= s.holds
		s.holds, s.left = 0, true
	})
}

func (s *Seat) await(ctx context.Context, isBack bool) error {
	r, given := s.room, make(chan struct{})
	r.change(func() {
		p := r.parties[s.party]
		if p == nil {
			p = new(party)
			r.parties[s.party] = p
		}
		r.clock++
		s.arrived, s.given, s.isBack = r.clock, given, isBack
		if isBack {
			p.waiting = slices.Insert(p.waiting, 0, s)
		} else {
			p.waiting = append(p.waiting, s)
		}
	})
	select {
	case <-given:
		return nil
	default:
	}
	select {
	case <-given:
		return nil
	case <-ctx.Done():
		r.change(s.rise)
		return ctx.Err()
	}
}

// rise gives up the seat, or the wait for one.
func (s *Seat) rise() {
	p := s.room.parties[s.party]
	switch {
	case p == nil:
		return
	case s.seated:
		s.seated = false
		p.seats--
		s.room.free++
	default:
		p.waiting = slices.DeleteFunc(p.waiting, func(other *Seat) bool { return other == s })
	}
	if p.seats == 0 && len(p.waiting) == 0 {
		delete(s.room.parties, s.party)
	}
}

func (r *Room) change(apply func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	apply()
	for r.free > 0 {
		p := r.nextParty()
		if p == nil {
			return
		}
		s := p.waiting[0]
		p.waiting = p.waiting[1:]
		r.clock++
		r.free--
		p.seats, p.lastServed = p.seats+1, r.clock
		s.seated = true
		close(s.given)
	}
}

func (r *Room) nextParty() (next *party) {
	for _, p := range r.parties {
		if len(p.waiting) == 0 || r.held > r.budget && !p.waiting[0].isBack {
			continue
		}
		if next == nil || cmp.Or(p.seats-next.seats, p.lastServed-next.lastServed, p.waiting[0].arrived-next.waiting[0].arrived) < 0 {
			next = p
		}
	}
	return next
}
