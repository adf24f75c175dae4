// Package boot is what a worker does before most of its binary is initialised.
// Go initialises a package as soon as its imports are, so this one may import
// nothing that os does not.
package boot

import (
	"os"
	"runtime"
)

// Argument marks a worker. Its number is the protocol's version, for a binary
// that is replaced while its host runs.
const Argument = "--codemode-worker-4"

// IsWorker reports whether this process was started as a worker.
func IsWorker() bool { return len(os.Args) == 2 && os.Args[1] == Argument }

func init() {
	if !IsWorker() {
		return
	}
	runtime.MemProfileRate = 0 // nothing can read a worker's profile
	if runtime.GOOS == "linux" {
		// The program and its pipe take turns, so a second thread would only be woken for each
		// frame. Giving up a processor costs more with each size of object that it has allocated.
		runtime.GOMAXPROCS(1)
	}
}
