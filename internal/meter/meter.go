// Package meter counts the operations and the memory of one run, and halts the
// run when either passes its limit or when another goroutine stops it.
//
// Halting is a panic with Halt, which only the owner of the run recovers. So
// code that charges the meter needs no error path, and no program can catch it.
package meter

import (
	"math"
	"runtime"
	"runtime/metrics"
	"sync/atomic"

	"go.starlark.net/starlark"

	"github.com/codemode/codemode/internal/diag"
)

// bytesPerOperation is how much plain scanning or copying counts as one step.
const bytesPerOperation = 32

// Halt is the value of the panic that ends a stopped run.
type Halt struct{}

// A Meter belongs to the goroutine that runs the program; only Stop and
// Stopped may be called from another.
type Meter struct {
	// Thread holds the count of operations, in its Steps, so that Starlark's
	// instructions and the library's work draw on one budget.
	Thread starlark.Thread
	// OnHalt, if set, is called before the stack is unwound.
	OnHalt func()

	maxSteps uint64
	haltAt   uint64 // maxSteps, or 0 once stopped; a plain field, so that Work is inlined
	room     int    // bytes left before the memory limit has to be looked at
	maxBytes int
	live     bool
	baseline int // the process's heap before the run, when live
	stop     atomic.Pointer[diag.Error]
}

// New returns a meter with the given limits. Zero operations means no limit.
func New(operations, bytes int) *Meter {
	m := new(Meter)
	m.Init(operations, bytes)
	return m
}

// Unlimited returns a meter that only counts.
func Unlimited() *Meter { return New(0, math.MaxInt) }

// Init is New for a meter that is part of a larger struct.
func (m *Meter) Init(operations, bytes int) {
	m.maxSteps = math.MaxUint64
	if operations > 0 {
		m.maxSteps = uint64(operations)
	}
	m.haltAt, m.room, m.maxBytes = m.maxSteps, bytes, bytes
	m.Thread.SetMaxExecutionSteps(m.maxSteps)
	m.Thread.OnMaxSteps = func(*starlark.Thread) { m.Stop(m.outOfOperations()) }
}

// CountLiveMemory makes the limit apply to what the program still holds, not
// to all that it has allocated. It measures the whole process's heap, so the
// process must do nothing else.
func (m *Meter) CountLiveMemory() {
	m.live, m.baseline = true, heapInUse()
}

// CountsLiveMemory reports whether CountLiveMemory was called.
func (m *Meter) CountsLiveMemory() bool { return m.live }

// Watch has step called before each of Starlark's instructions.
func (m *Meter) Watch(step func()) {
	m.Thread.SetMaxExecutionSteps(1)
	m.Thread.OnMaxSteps = func(*starlark.Thread) {
		if step(); m.Thread.Steps >= m.maxSteps {
			m.Stop(m.outOfOperations())
		}
	}
}

// Work charges n operations of about 10 to 20 ns each.
func (m *Meter) Work(n int) {
	if m.Thread.Steps += uint64(n); m.Thread.Steps >= atomic.LoadUint64(&m.haltAt) {
		m.halt()
	}
}

// Scan charges the time to compare, search, hash or copy n bytes in bulk.
func (m *Meter) Scan(n int) { m.Work(1 + n/bytesPerOperation) }

// Alloc charges n bytes that are about to be allocated.
func (m *Meter) Alloc(n int) {
	if uint(n) > uint(m.room) {
		m.makeRoom(n)
	}
	m.room -= n
}

// Operations returns how many operations have been charged.
func (m *Meter) Operations() int { return int(m.Thread.Steps) }

// Allocated returns how many bytes count against the limit at present.
func (m *Meter) Allocated() int { return m.maxBytes - m.room }

// Stop ends the run at its next instruction or charge. The first reason stays.
func (m *Meter) Stop(reason *diag.Error) {
	m.stop.CompareAndSwap(nil, reason)
	atomic.StoreUint64(&m.haltAt, 0)
	m.Thread.Cancel("stopped")
}

// Stopped returns why the run was stopped, or nil.
func (m *Meter) Stopped() *diag.Error { return m.stop.Load() }

// Fail stops the run and unwinds it.
func (m *Meter) Fail(reason *diag.Error) {
	if m.Stop(reason); m.OnHalt != nil {
		m.OnHalt()
	}
	panic(Halt{})
}

//go:noinline
func (m *Meter) halt() { m.Fail(m.outOfOperations()) }

func (m *Meter) outOfOperations() *diag.Error {
	return diag.Errorf(diag.OperationLimitExceeded, "The program used up its %d operations", m.maxSteps).
		WithHint("Look for a loop that never ends. Otherwise do less work: filter early, or use a Map or Set instead of nested loops.")
}

// makeRoom is called when the charges reach the limit.
func (m *Meter) makeRoom(n int) {
	if m.live && n >= 0 && n <= m.maxBytes {
		runtime.GC()
		if free := m.maxBytes - (heapInUse() - m.baseline); n <= free {
			// A program that lives just under the limit must not cost a
			// collection for each allocation.
			m.room = max(free, n+m.maxBytes/8)
			return
		}
	}
	m.Fail(diag.Errorf(diag.MemoryLimitExceeded, "The program needs more than its %d bytes of memory", m.maxBytes).
		WithHint("Look for an array or a string that grows without end. Otherwise keep less: filter early, and avoid copying large values in a loop."))
}

func heapInUse() int {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return int(samples[0].Value.Uint64() + samples[1].Value.Uint64())
}
