//go:build unix

package rows

import (
	"os"

	"golang.org/x/sys/unix"
)

// inForeground is false in a background job, which the terminal would stop at
// its first read.
func inForeground(terminal *os.File) bool {
	owner, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0) // one's own is always there
	return err != nil || owner == own
}
