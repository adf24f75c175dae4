package main

import (
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// timerSlack is how late the gateway's timers may be. With Linux's default, Go's monitor
	// thread wakes every 70 µs while a program makes calls, which takes a sixth of the gateway's time.
	timerSlack = time.Millisecond
	// slackVariable marks a process that has started again.
	slackVariable = "CODEMODE_HAS_TIMER_SLACK"
)

// The monitor is running by now, and a thread can set only its own slack. So a gateway
// starts again in the same process, from its first thread, on which init runs.
func init() {
	if _, isSet := os.LookupEnv(slackVariable); isSet || !slices.Contains(os.Args, "serve") {
		return
	}
	self, err := os.Executable()
	if err == nil && unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(timerSlack), 0, 0, 0) == nil {
		_ = syscall.Exec(self, os.Args, append(os.Environ(), slackVariable+"=1")) // it is only slower without
	}
}
