// Package hugepages asks Linux to give Go's heap huge pages. On a virtual machine, a
// fault for each small page of a fresh heap can take a fifth of a process's time.
package hugepages

import "runtime/debug"

// Prefer marks the next bytes by which the heap will grow. It collects all garbage, and
// gives its pages back.
func Prefer(bytes int) {
	advise(bytes)
	debug.FreeOSMemory()
}
