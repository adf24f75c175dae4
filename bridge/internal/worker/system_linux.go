package worker

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

const collapseTries = 5

// cacheBinaryInHugePages asks the kernel to hold the binary's file in huge pages.
// A worker then maps it in a few steps instead of hundreds, which saves a quarter of its start.
func cacheBinaryInHugePages() {
	file, err := os.Open(ownBinary)
	if err != nil {
		return
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return
	}
	pages, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ|unix.PROT_EXEC, unix.MAP_PRIVATE)
	if err != nil {
		return
	}
	// Not every kernel can, and none moves a page that is yet to be written, or is busy.
	_ = file.Sync()
	for range collapseTries {
		if !errors.Is(unix.Madvise(pages, unix.MADV_COLLAPSE), unix.EAGAIN) {
			break
		}
	}
	_ = unix.Munmap(pages)
}

// timerSlack is how late a worker's timers may be. Its program's are the host's.
const timerSlack = time.Millisecond

// startProcess starts a worker, which inherits timerSlack from the thread that does so.
// Without it, the runtime's monitor wakes every 70 µs for most of a short program.
func startProcess(cmd *exec.Cmd) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(timerSlack), 0, 0, 0)
	defer unix.Prctl(unix.PR_SET_TIMERSLACK, 0, 0, 0, 0) //nolint:errcheck // 0 restores the default
	return cmd.Start()
}

// input returns the worker's input, on which Go can wait without a thread.
func input() *os.File {
	if unix.SetNonblock(unix.Stdin, true) != nil {
		return os.Stdin
	}
	return os.NewFile(uintptr(unix.Stdin), "stdin")
}
