package starhost

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/codemode/codemode/internal/js"
)

const (
	// headStart is how long a call that has just started keeps the results of
	// later ones waiting. So tools that answer at once do it in the program's
	// order, however Go schedules them.
	headStart = 3 * time.Millisecond
	// patience is how long a cancelled call has to return.
	patience = 5 * time.Second
)

// A call is one use of a tool.
type call struct {
	name    string
	at      int // in the program's text
	work    func(context.Context) (Result, error)
	promise *js.Promise // nil once the program has had the outcome

	// These are guarded by calls.mu until done is set.
	started   time.Time
	done      bool
	cancelled bool // before it was done
	result    Result
	err       error
}

// calls runs a program's calls side by side. It knows nothing of JavaScript.
type calls struct {
	// These belong to the program's goroutine.
	counted []*call
	open    []*call // whose outcome the program has not had, in order

	mu      sync.Mutex
	waiting []*call // for their turn
	running int
	changed chan struct{} // signalled when a call is done
}

// start runs the call, or queues it if that many are running.
func (cs *calls) start(ctx context.Context, c *call, atOnce int) {
	cs.counted, cs.open = append(cs.counted, c), append(cs.open, c)
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.changed == nil {
		cs.changed = make(chan struct{}, 1)
	}
	if cs.running >= atOnce {
		cs.waiting = append(cs.waiting, c)
		return
	}
	cs.running++
	go cs.serve(ctx, c)
}

// serve runs a call. Its end starts the first that waits.
func (cs *calls) serve(ctx context.Context, c *call) {
	cs.mu.Lock()
	c.started = time.Now()
	cs.mu.Unlock()
	ofCall, end := context.WithCancel(ctx)
	defer end()
	var result Result
	err := error(&Error{Kind: ToolFailure, Message: "The tool " + c.name + " ended its goroutine"})
	defer func() {
		if recovered := recover(); recovered != nil {
			err = fmt.Errorf("the tool %s panicked: %v", c.name, recovered)
		}
		cs.finish(ctx, c, result, err)
	}()
	result, err = c.work(ofCall)
}

func (cs *calls) finish(ctx context.Context, c *call, result Result, err error) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c.done, c.cancelled, c.work, c.result, c.err = true, ctx.Err() != nil, nil, result, err
	if len(cs.waiting) > 0 {
		go cs.serve(ctx, cs.waiting[0])
		cs.waiting = cs.waiting[1:]
	} else {
		cs.running--
	}
	select {
	case cs.changed <- struct{}{}:
	default:
	}
}

// next waits for an open call to be done, and takes it from the open ones. It
// returns nil if ctx ends first.
func (cs *calls) next(ctx context.Context) *call {
	for ctx.Err() == nil {
		i, wait := cs.ready()
		if i >= 0 && wait <= 0 {
			c := cs.open[i]
			cs.open = slices.Delete(cs.open, i, i+1)
			return c
		}
		var later <-chan time.Time
		if i >= 0 {
			later = time.After(wait)
		}
		select {
		case <-cs.changed:
		case <-later:
		case <-ctx.Done():
		}
	}
	return nil
}

// ready returns the first open call that is done, or -1, and how long the head
// start of those before it still lasts.
func (cs *calls) ready() (index int, wait time.Duration) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for i, c := range cs.open[:len(cs.open)-len(cs.waiting)] {
		switch {
		case c.done:
			return i, wait
		case c.started.IsZero():
			wait = headStart
		default:
			wait = max(wait, headStart-time.Since(c.started))
		}
	}
	return -1, 0
}

// drain waits for the open calls, whose context has been cancelled, to return.
// It tells which have not.
func (cs *calls) drain(ctx context.Context) (abandoned map[*call]bool) {
	if len(cs.open) == 0 {
		return nil
	}
	cs.mu.Lock()
	for _, c := range cs.waiting {
		cs.running++
		go cs.serve(ctx, c)
	}
	cs.waiting = nil
	cs.mu.Unlock()
	for late := time.After(patience); !cs.areIdle(); {
		select {
		case <-cs.changed:
		case <-late:
			return cs.unfinished()
		}
	}
	return nil
}

func (cs *calls) areIdle() bool {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return cs.running == 0
}

func (cs *calls) unfinished() map[*call]bool {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	found := map[*call]bool{}
	for _, c := range cs.open {
		found[c] = !c.done
	}
	return found
}
