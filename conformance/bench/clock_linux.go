package main

import (
	"time"

	"golang.org/x/sys/unix"
)

// timeOf returns the processor time of all the threads of a process, which other
// work on the machine hardly changes.
func timeOf(pid int) time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(int32(^pid<<3|2), &now) // as clock_getcpuclockid does; a child that has died has no receipt
	return time.Duration(now.Nano())
}
