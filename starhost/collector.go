package starhost

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/codemode/codemode/internal/meter"
)

// These say how far the heap of a process that runs one large program may grow. Much of what
// such a program makes lives until it ends, and the meter collects anyway when the charges reach memory_bytes.
const (
	// firstGCPercent puts the first collection at 32 MiB: Go's goal is 4 MiB for each hundred,
	// and collectIfNearlyDue takes two thirds of that.
	firstGCPercent = 1200
	laterGCPercent = 500
)

// paceCollector sets the pace for a large program, until restore is called.
func paceCollector(m *meter.Meter) (restore func()) {
	m.Repeat(collectIfNearlyDue)
	before := debug.SetGCPercent(firstGCPercent)
	afterFirst := runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, laterGCPercent)
	return func() {
		afterFirst.Stop()
		debug.SetGCPercent(before)
	}
}

// longestPausedHeap is the most live bytes that the program waits for: tens of milliseconds.
const longestPausedHeap = 64 << 20

// collectIfNearlyDue collects just before Go would begin to, and makes the program wait. Beside
// the program a collection lasts several times as long, and slows each store of a pointer.
func collectIfNearlyDue() {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/goal:bytes"}}
	metrics.Read(samples)
	heap, live, goal := samples[0].Value.Uint64(), samples[1].Value.Uint64(), samples[2].Value.Uint64()
	if live < longestPausedHeap && 3*heap > live+2*goal {
		runtime.GC()
	}
}
