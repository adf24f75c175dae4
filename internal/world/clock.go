package world

import (
	"crypto/rand"
	"time"
)

// SystemClock is the machine's own [Clock].
type SystemClock struct{ start time.Time }

// NewSystemClock returns a clock whose program starts now.
func NewSystemClock() SystemClock { return SystemClock{time.Now()} }

// Now implements Clock.
func (SystemClock) Now() time.Time { return time.Now() }

// Elapsed implements Clock.
func (c SystemClock) Elapsed() time.Duration { return time.Since(c.start) }

// Seed implements Clock.
func (SystemClock) Seed() (seed [32]byte) {
	rand.Read(seed[:])
	return seed
}
