package order

import (
	"slices"
	"sync"
	"time"
)

// headStart is how long a tool may take and still count as answering at once.
const headStart = 3 * time.Millisecond

// A Stage is how far a call has come.
type Stage int

// The stages.
const (
	Queued   Stage = iota // it has not been at the gate yet
	Starting              // it is at the gate
	Running               // its tool is at work, or a slow step of its host
	Aside                 // it waits for a person
	Parked                // it waits for a person who is not expected soon
	Answered              // the person has answered, and it waits for the gate again
	Done
)

// An Inbox holds a program's open calls, and says what the program sees next.
// The rule:
//
//   - Of the calls that are done, the one that was made first is seen first.
//   - A call that is at the gate, or within its head start, holds back all that
//     comes after it. So tools that answer at once do it in the program's order,
//     however Go schedules them.
//   - A timer is seen before an outcome if it fell due before that was ready. An
//     outcome that came at once was ready when its call was made.
type Inbox[Call any] struct {
	// Changed gets a value when a call has moved to another stage.
	Changed chan struct{}

	mu   sync.Mutex     // guards open, and the stage and the times of each entry
	open []*Entry[Call] // in the order of making
}

// An Entry is one call in an [Inbox].
type Entry[Call any] struct {
	Call Call

	stage              Stage
	made, began, ready time.Time
}

// NewInbox returns an empty inbox.
func NewInbox[Call any]() *Inbox[Call] { return &Inbox[Call]{Changed: make(chan struct{}, 1)} }

// Add takes a new call, as queued.
func (in *Inbox[Call]) Add(call Call) *Entry[Call] {
	entry := &Entry[Call]{Call: call, made: time.Now()}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.open = append(in.open, entry)
	return entry
}

// Move notes that a call has reached a stage, unless it is done already.
func (in *Inbox[Call]) Move(entry *Entry[Call], stage Stage) {
	in.mu.Lock()
	defer in.mu.Unlock()
	before := entry.stage
	if before == Done || before == stage {
		return
	}
	entry.stage = stage
	switch {
	case stage == Running:
		entry.began = time.Now()
	case stage == Done && (before == Starting || before == Running && time.Since(entry.began) < headStart):
		entry.ready = entry.made
	case stage == Done:
		entry.ready = time.Now()
	}
	select {
	case in.Changed <- struct{}{}:
	default:
	}
}

// A Turn is what an inbox says to do next. If it has neither an Entry nor the
// Timer, the program waits for a change, or until Retry if that is set.
type Turn[Call any] struct {
	Entry *Entry[Call] // which has left the inbox
	Timer bool
	Retry time.Time
}

// Take applies the rule. Due is when the program's next timer falls due, or zero.
func (in *Inbox[Call]) Take(due time.Time) Turn[Call] {
	in.mu.Lock()
	defer in.mu.Unlock()
	now := time.Now()
	timerIsDue := !due.IsZero() && !now.Before(due)
	for i, entry := range in.open {
		if entry.stage == Queued {
			break // and so are all behind it
		}
		timerIsFirst := timerIsDue && due.Before(entry.made)
		switch headStartEnd := entry.began.Add(headStart); {
		case timerIsFirst:
			return Turn[Call]{Timer: true}
		case entry.stage == Starting:
			return Turn[Call]{}
		case entry.stage == Running && now.Before(headStartEnd):
			return Turn[Call]{Retry: headStartEnd}
		case entry.stage == Done && (!timerIsDue || !due.Before(entry.ready)):
			in.open = slices.Delete(in.open, i, i+1)
			return Turn[Call]{Entry: entry}
		}
	}
	return Turn[Call]{Timer: timerIsDue, Retry: due}
}

// AllAt reports whether some calls are open, and each is at one of the stages.
func (in *Inbox[Call]) AllAt(stages ...Stage) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, entry := range in.open {
		if !slices.Contains(stages, entry.stage) {
			return false
		}
	}
	return len(in.open) > 0
}

// Each calls visit for each open call, in order. Visit must not use the inbox.
func (in *Inbox[Call]) Each(visit func(Call, Stage)) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, entry := range in.open {
		visit(entry.Call, entry.stage)
	}
}
