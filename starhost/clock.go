package starhost

import (
	"sync"
	"time"
)

// A clock keeps a program's deadline. It stands still while the program is idle
// and a call holds it.
type clock struct {
	mu      sync.Mutex
	timer   *time.Timer
	end     time.Time
	left    time.Duration // while it stands still
	holds   int
	idle    bool
	still   bool
	stopped bool
}

func (c *clock) start(timeout time.Duration, expire func()) {
	c.end, c.timer = time.Now().Add(timeout), time.AfterFunc(timeout, expire)
}

func (c *clock) stop() {
	c.change(func() {
		c.timer.Stop()
		c.stopped = true
	})
}

func (c *clock) setIdle(idle bool) { c.change(func() { c.idle = idle }) }

func (c *clock) hold() (release func()) {
	c.change(func() { c.holds++ })
	return sync.OnceFunc(func() { c.change(func() { c.holds-- }) })
}

func (c *clock) change(apply func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	apply()
	switch still := c.idle && c.holds > 0; {
	case c.stopped || still == c.still:
	case still:
		c.still, c.left = c.timer.Stop(), time.Until(c.end)
	default:
		c.still, c.end = false, time.Now().Add(c.left)
		c.timer.Reset(c.left)
	}
}
