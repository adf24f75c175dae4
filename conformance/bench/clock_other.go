//go:build !linux

package main

import "time"

var started = time.Now()

// timeOf is the clock, where another process's processor time cannot be read.
func timeOf(int) time.Duration { return time.Since(started) }
