package main

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// timerSlack is how late the gateway's timers may be. With Linux's default, Go's monitor
	// thread wakes every 70 µs while a program makes calls, which takes a sixth of the gateway's time.
	timerSlack = time.Millisecond
	// nameVariable marks a process that has started again, and has the name by which ps knew it.
	nameVariable = "CODEMODE_PROCESS_NAME"
	nameFile     = "/proc/self/comm"
	// ownBinary is the very binary that runs, though its path may have another by now.
	ownBinary = "/proc/self/exe"
)

// The monitor is running by now, and a thread can set only its own slack. So a gateway
// starts again in the same process, from its first thread, on which init runs.
func init() {
	if !slices.Contains(os.Args, "serve") {
		return
	}
	if name, ok := os.LookupEnv(nameVariable); ok {
		_ = os.WriteFile(nameFile, []byte(name), 0) // else it is called exe
		return
	}
	name, err := os.ReadFile(nameFile)
	if err == nil && unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(timerSlack), 0, 0, 0) == nil {
		mark := nameVariable + "=" + strings.TrimSuffix(string(name), "\n")
		_ = syscall.Exec(ownBinary, os.Args, append(os.Environ(), mark)) // it is only slower without
	}
}
