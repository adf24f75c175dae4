package worker

import (
	"sync"
	"time"
)

// grace is how long past its time a worker has to send its own receipt.
const grace = time.Second

// A watchdog kills a worker that fails to keep its own deadline. It errs on the
// late side: it stops for the whole of a hold, idle or not, and once the
// program has ended it waits for cancelled calls as long as the worker would.
type watchdog struct {
	mu      sync.Mutex
	timer   *time.Timer
	due     time.Time // when the program's time is up
	paused  time.Time // when the first of the present holds began
	holds   int
	expired bool // the program was told to end, so holds no longer count
	calls   int
	lastEnd time.Time // of a call
	done    bool
	fired   bool
	kill    func()
}

func newWatchdog(timeoutMS int, kill func()) *watchdog {
	timeout := time.Duration(min(timeoutMS, 1<<31-1)) * time.Millisecond
	w := &watchdog{due: time.Now().Add(timeout), kill: kill}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer = time.AfterFunc(timeout+grace, w.check)
	return w
}

func (w *watchdog) check() {
	w.mu.Lock()
	defer w.mu.Unlock()
	late := time.Since(w.due)
	switch {
	case w.done:
	case late < grace:
		w.timer.Reset(grace - late)
	case w.holds > 0 && !w.expired, w.expired && late < abandonAfter+grace && (w.calls > 0 || time.Since(w.lastEnd) < grace):
		w.timer.Reset(grace / 4)
	default:
		w.done, w.fired = true, true
		go w.kill()
	}
}

func (w *watchdog) locked(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *watchdog) callOpened() { w.locked(func() { w.calls++ }) }
func (w *watchdog) callClosed() { w.locked(func() { w.calls, w.lastEnd = w.calls-1, time.Now() }) }

func (w *watchdog) pause() {
	w.locked(func() {
		if w.holds++; w.holds == 1 {
			w.paused = time.Now()
		}
	})
}

func (w *watchdog) resume() {
	w.locked(func() {
		if w.holds--; w.holds == 0 && !w.expired {
			w.due = w.due.Add(time.Since(w.paused))
		}
	})
}

// expire makes the program's time be up now.
func (w *watchdog) expire() {
	w.locked(func() {
		if !w.expired && !w.done {
			w.expired, w.due = true, time.Now()
			w.timer.Reset(grace)
		}
	})
}

func (w *watchdog) sinceExpiry() (elapsed time.Duration) {
	w.locked(func() { elapsed = max(0, time.Since(w.due)) })
	return elapsed
}

// stop ends the watch, and reports whether it had killed the worker.
func (w *watchdog) stop() (fired bool) {
	w.locked(func() {
		w.done, fired = true, w.fired
		w.timer.Stop()
	})
	return fired
}
