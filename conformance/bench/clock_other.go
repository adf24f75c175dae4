//go:build !linux

package main

import "time"

var started = time.Now()

// timeOf is the clock, where another process's processor time cannot be read.
func timeOf(int) time.Duration { return time.Since(started) }

// By the clock, a worker's time is part of its gateway's.
func timesOfFamily(int) map[int]time.Duration        { return nil }
func exactTimes(pid int) (own, reaped time.Duration) { return timeOf(pid), 0 }
