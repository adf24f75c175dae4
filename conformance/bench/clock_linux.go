package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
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

// timesOfFamily returns the time of a process and of each of its children, by their IDs.
func timesOfFamily(pid int) map[int]time.Duration {
	times := map[int]time.Duration{pid: timeOf(pid)}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid)) // the pattern is valid
	for _, list := range lists {
		children, _ := os.ReadFile(list) // a thread that has ended has none
		for word := range strings.FieldsSeq(string(children)) {
			child, err := strconv.Atoi(word)
			must(err)
			times[child] = timeOf(child)
		}
	}
	return times
}

// exactTimes stops a child of ours for a moment, and returns its own time and that of all
// the children that it has waited for. While a process runs, its clock lags by up to a tick
// of 4 ms, and /proc has its children's time only in steps of 10 ms.
func exactTimes(pid int) (own, reaped time.Duration) {
	var usage unix.Rusage
	_ = unix.Kill(pid, unix.SIGSTOP)   // a child that has died has no receipt
	defer unix.Kill(pid, unix.SIGCONT) //nolint:errcheck // the same
	_, _ = unix.Wait4(pid, nil, unix.WUNTRACED, &usage)
	own = timeOf(pid)
	return own, time.Duration(usage.Utime.Nano()+usage.Stime.Nano()) - own
}
