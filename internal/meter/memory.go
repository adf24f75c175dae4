package meter

import (
	"runtime"
	"runtime/metrics"

	"github.com/codemode/codemode/internal/diag"
)

// memory is the meter's count of bytes.
type memory struct {
	room     int // bytes left before the limit has to be looked at
	maxBytes int
	live     bool
	baseline int // the process's heap before the run, when live
	// uncounted is what has been charged, less what counts against the limit.
	uncounted int

	// Sweep, if set, is called after a collection, to drop what only dead values
	// had a use for. It reports whether there was any, and must charge nothing.
	Sweep func() bool
}

// CountLiveMemory makes the limit apply to what the program still holds, not
// to all that it has allocated. It measures the whole process's heap, so the
// process must do nothing else.
func (m *Meter) CountLiveMemory() {
	m.live, m.baseline = true, heapInUse()
}

// CountsLiveMemory reports whether CountLiveMemory was called.
func (m *Meter) CountsLiveMemory() bool { return m.live }

// tightBytes is the limit up to which no memory can be spared.
const tightBytes = 64 << 20

// CanSpareAll reports whether all that has been charged so far is so small a part
// of the limit that it would do no harm if it were never freed.
func (m *Meter) CanSpareAll() bool { return m.Charged() < (m.maxBytes-tightBytes)/8 }

// Alloc charges n bytes that are about to be allocated.
func (m *Meter) Alloc(n int) {
	if uint(n) > uint(m.room) {
		m.makeRoom(n)
	}
	m.room -= n
}

// Allocated returns how many bytes count against the limit at present.
func (m *Meter) Allocated() int { return m.maxBytes - m.room }

// Charged returns how many bytes have been charged in all, live or not.
func (m *Meter) Charged() int { return m.Allocated() + m.uncounted }

// makeRoom is called when the charges reach the limit.
func (m *Meter) makeRoom(n int) {
	if !m.live {
		m.Fail(m.outOfMemory("has allocated", m.Allocated(), n).WithHint(
			"All that is allocated counts, also what is no longer used. Handle a part of the data in each program, " +
				"change an array or an object in place instead of copying it in a loop, and check that none grows without end."))
	}
	runtime.GC()
	if m.Sweep != nil && m.Sweep() {
		runtime.GC()
	}
	held := max(heapInUse()-m.baseline, 0)
	free := m.maxBytes - held
	if n < 0 || n > free {
		m.Fail(m.outOfMemory("holds", held, n).WithHint(
			"Keep less at once: take what you need from each result before you get the next, " +
				"and check that no array or string grows without end."))
	}
	// A program that lives just under the limit must not cost a collection for
	// each allocation.
	room := max(free, n+m.maxBytes/8)
	m.uncounted += room - m.room
	m.room = room
}

func (m *Meter) outOfMemory(verb string, used, wanted int) *diag.Error {
	return diag.Errorf(diag.MemoryLimitExceeded, "The program needs more than its %d bytes of memory (the limit memory_bytes): it %s %d, and asks for %d more",
		m.maxBytes, verb, used, uint(wanted))
}

func heapInUse() int {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return int(samples[0].Value.Uint64() + samples[1].Value.Uint64())
}
