// Package meter counts the operations and the memory of one run, and halts the
// run when either passes its limit or when another goroutine stops it.
//
// An operation is our own unit, about 10 to 20 ns of work. Generated code pays
// for each straight-line [Block] as it enters it, and the library for its work
// as it goes. What Starlark counts as a step differs between its versions, and
// plays no part in the count.
//
// Halting is a panic with Halt, which only the owner of the run recovers. So
// code that charges the meter needs no error path, and no program can catch it.
package meter

import (
	"math"
	"sync/atomic"

	"go.starlark.net/starlark"

	"github.com/codemode/codemode/internal/diag"
)

const (
	// bytesPerOperation is how much plain scanning or copying counts as one.
	bytesPerOperation = 32
	// stepsPerOperation is far more than any version of Starlark counts for one
	// operation. So its step limit stops only code that has escaped its charge.
	stepsPerOperation = 256
)

// Halt is the value of the panic that ends a stopped run.
type Halt struct{}

// A Meter belongs to the goroutine that runs the program; only Stop and
// Stopped may be called from another.
type Meter struct {
	// Thread runs the program. A stop cancels it.
	Thread starlark.Thread
	// OnHalt, if set, is called before the stack is unwound.
	OnHalt func()

	spent, maxOperations uint64
	// reviewAt is the count from which a charge takes the slow path: it is the time of
	// the next chore, at most maxOperations, or 0 once the run is stopped or watched. It is read and
	// written atomically, but is a plain field so that Work is inlined.
	reviewAt uint64
	stop     atomic.Pointer[diag.Error]
	watcher  *watcher
	chore    func()
	memory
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
	m.maxOperations = math.MaxUint64
	if operations > 0 {
		m.maxOperations = uint64(operations)
	}
	m.reviewAt, m.room, m.maxBytes = m.maxOperations, bytes, bytes

	// The start is not charged: it takes a few steps for each constant.
	const start = 1 << 24
	m.Thread.SetMaxExecutionSteps(start + min(m.maxOperations, 1<<54)*stepsPerOperation)
	m.Thread.OnMaxSteps = func(*starlark.Thread) { m.Stop(m.outOfOperations()) }
}

// Work charges n operations.
func (m *Meter) Work(n int) {
	m.spent += uint64(n)
	if m.spent >= atomic.LoadUint64(&m.reviewAt) {
		m.review(nil)
	}
}

// Refund takes back n operations, if that is more than none.
func (m *Meter) Refund(n int) { m.spent -= uint64(max(n, 0)) }

// A Block is a stretch of generated code that runs from its start to its end,
// unless it throws.
type Block struct {
	Operations int
	// Shares tells which statements the operations are for. Only a program that
	// is translated for a profile has them.
	Shares []Share
}

// Enter charges a block that is about to run.
func (m *Meter) Enter(b *Block) {
	m.spent += uint64(b.Operations)
	if m.spent >= atomic.LoadUint64(&m.reviewAt) {
		m.review(b)
	}
}

// Scan charges the time to compare, search, hash or copy n bytes in bulk.
func (m *Meter) Scan(n int) { m.Work(1 + n/bytesPerOperation) }

// CheckStop halts the run if it has been stopped.
func (m *Meter) CheckStop() { m.Work(0) }

// review is the slow path of a charge: of the block, or else of other work.
//
//go:noinline
func (m *Meter) review(b *Block) {
	if m.watcher != nil {
		m.watcher.report(m.spent, b)
	}
	if m.spent >= m.maxOperations || m.Stopped() != nil {
		m.Fail(m.outOfOperations())
	}
	if m.chore != nil && m.watcher == nil {
		m.Repeat(m.chore)
		m.chore()
	}
}

// choreOperations is about a millisecond.
const choreOperations = 1 << 17

// Repeat has the chore done between two charges, every so often. It must charge nothing.
func (m *Meter) Repeat(chore func()) {
	m.chore = chore
	if at := atomic.LoadUint64(&m.reviewAt); at != 0 { // a stop must not be lost
		atomic.CompareAndSwapUint64(&m.reviewAt, at, min(m.spent+choreOperations, m.maxOperations))
	}
}

// Operations returns how many operations have been charged.
func (m *Meter) Operations() int { return int(m.spent) }

// Stop ends the run at its next charge, or when Starlark next looks for a
// cancellation. The first reason stays.
func (m *Meter) Stop(reason *diag.Error) {
	m.stop.CompareAndSwap(nil, reason)
	atomic.StoreUint64(&m.reviewAt, 0)
	m.Thread.Cancel("stopped")
}

// Stopped returns why the run was stopped, or nil.
func (m *Meter) Stopped() *diag.Error { return m.stop.Load() }

// Fail stops the run and unwinds it.
func (m *Meter) Fail(reason *diag.Error) {
	m.Stop(reason)
	if m.OnHalt != nil {
		m.OnHalt()
	}
	panic(Halt{})
}

func (m *Meter) outOfOperations() *diag.Error {
	return diag.Errorf(diag.OperationLimitExceeded, "The program used up its %d operations (the limit operations)", m.maxOperations).
		WithHint("Either the data is too large for this limit, or a loop does not end. Handle a part of the data in each program, " +
			"let split, indexOf, a regular expression or JSON.parse do the work of a loop over characters, and use a Map or Set instead of nested loops.")
}
