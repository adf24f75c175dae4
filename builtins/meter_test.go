//go:build (linux || darwin) && !race

package builtins_test

import (
	"flag"
	"iter"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/codemode/codemode/internal/js"
)

var rounds = flag.Int("rounds", 1, "how many rounds of hostile calls to make; 70 pair each value with every other")

// The whole takes minutes, and is .ci/meter's.
var stride = flag.Int("stride", 5, "make only one in so many of the calls; 1 is for all")

// A busy machine slows even a thread's own time, by its caches. A hole is far wider.
var slack = flag.Float64("slack", 4, "how many times its due a call may take; 1 is for a quiet machine")

// What a call may really spend, for what it was charged. An operation is meant
// to be about one Starlark step, so the time is counted in those.
const (
	stepsPerOperation = 24
	spareSteps        = 10_000

	bytesPerByte      = 3
	bytesPerOperation = 64 // garbage that dies at once may be paid for in time
	spareBytes        = 64 << 10
)

// A cost is what some calls were charged, and what they took.
type cost struct {
	operations, bytes int
	elapsed           time.Duration
	allocated         int
}

func (c cost) tooSlow(step float64) bool {
	// Memory that is paid for also pays for the time to get fresh pages and fill them.
	return float64(c.elapsed) > step*float64(stepsPerOperation*c.operations+c.bytes/2+spareSteps)
}

func (c cost) tooLarge() bool {
	return c.allocated > bytesPerByte*c.bytes+bytesPerOperation*c.operations+spareBytes
}

var allocations = []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}

// allocatedSoFar lags by up to a few hundred kilobytes, unless it is exact.
func allocatedSoFar(exact bool) int {
	if exact {
		return int(memoryStatistics().TotalAlloc)
	}
	metrics.Read(allocations)
	return int(allocations[0].Value.Uint64())
}

func memoryStatistics() (statistics runtime.MemStats) {
	runtime.ReadMemStats(&statistics)
	return statistics
}

// processorTime returns how long f ran, without the time for which other work
// had the processor.
func processorTime(f func()) time.Duration {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var start, end unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &start)
	f()
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &end)
	return time.Duration(end.Nano() - start.Nano())
}

// clockTime is at least processorTime, and is quicker to read.
func clockTime(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

// measure makes the call once, under a small budget.
func (l *lab) measure(c call, exact bool) (spent cost) {
	const operations, bytes = 50_000, 4 << 20
	this, args := l.prepare(c)
	allocated, timeOf := allocatedSoFar(exact), clockTime
	if exact {
		timeOf = processorTime
	}
	spent.elapsed = timeOf(func() {
		spent.operations, spent.bytes = l.within(operations, bytes, func() { l.make(c, this, args) })
	})
	spent.allocated = allocatedSoFar(exact) - allocated
	// A charge that passes the limit was never spent.
	spent.operations = min(spent.operations, operations)
	return spent
}

// stepTime returns the nanoseconds of a Starlark step, at best.
func (l *lab) stepTime() float64 {
	best := math.Inf(1)
	for range 20 {
		const steps = 20_000
		elapsed := processorTime(func() { l.within(steps, 1<<20, func() { l.run.Call(l.part("spin"), js.Undefined) }) })
		best = min(best, float64(elapsed)/steps)
	}
	return best
}

func TestEveryCallPaysForItsWork(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(200))
	l := newLab(t)
	step, calls := *slack*l.stepTime(), 0
	for i := range *rounds * len(l.functions) {
		for c := range l.calls(l.functions[i%len(l.functions)], i/len(l.functions)) {
			calls++
			if calls%*stride != 0 {
				continue
			}
			spent := l.measure(c, false)
			// A collection or a cold cache slows only some tries. A hole shows in all of them.
			for try := 0; try < 30 && (spent.tooSlow(step) || spent.tooLarge()); try++ {
				again := l.measure(c, true)
				spent.elapsed, spent.allocated = min(spent.elapsed, again.elapsed), min(spent.allocated, again.allocated)
			}
			if spent.tooSlow(step) && spent.tooSlow(*slack*l.stepTime()) || spent.tooLarge() {
				t.Errorf("%v took %v and %d bytes, but was charged %d operations and %d bytes", c, spent.elapsed, spent.allocated, spent.operations, spent.bytes)
				break
			}
		}
	}
	t.Logf("%d calls of %d functions, at %.1f ns a step", calls / *stride, len(l.functions), step)
	require.Greater(t, len(l.functions), 500)
}

// repeat makes the call many times and keeps the results. It returns by how
// much the size grew, and what was charged, for one call.
func (l *lab) repeat(c call, size func() int) (grown, charged int) {
	const times = 400
	kept := make([]js.Value, times)
	this, args := l.prepare(c)
	before := size()
	_, charged = l.within(times*1000, 64<<20, func() {
		for i := range kept {
			kept[i] = l.make(c, this, args)
		}
	})
	grown = size() - before
	runtime.KeepAlive([]any{kept, this, args})
	return grown / times, charged / times
}

// leavesUnpaid looks at the call that allocates most beyond its charge, since a
// collection takes long.
func (l *lab) leavesUnpaid(calls iter.Seq[call]) (worst call, unpaid bool) {
	excess := func(c call, size func() int) int {
		grown, charged := l.repeat(c, size)
		return grown - charged*3/2 - 32
	}
	most := 0
	for c := range calls {
		if n := excess(c, func() int { return allocatedSoFar(true) }); n > most {
			worst, most = c, n
		}
	}
	live := func() int {
		runtime.GC()
		return int(memoryStatistics().HeapAlloc)
	}
	// The second look leaves out what is made only once.
	return worst, most > 0 && excess(worst, live) > 0 && excess(worst, live) > 0
}

// A few unpaid bytes in each result add up, if a program keeps the results.
func TestWhatACallLeavesIsPaidFor(t *testing.T) {
	l := newSmallLab(t)
	for i := range len(l.functions) / *stride {
		if i%100 == 99 { // what the calls have left makes a collection slow
			l = newSmallLab(t)
		}
		c, unpaid := l.leavesUnpaid(l.smallCalls(l.functions[*stride*i]))
		assert.False(t, unpaid, "%v leaves more than it was charged", c)
	}
}

// newSmallLab has let go of the large values, so that a collection is quick.
func newSmallLab(t *testing.T) *lab {
	l := newLab(t)
	clear(l.made)
	l.run.Call(l.part("forget"), js.Undefined)
	return l
}

func TestAHoleWouldBeFound(t *testing.T) {
	l := newLab(t)
	unpaid := func(native func(text string) js.Value) call {
		f := l.run.NewNative(&js.Code{}, func(_ *js.Run, _ js.Value, args js.Args) js.Value { return native(args[0].(*js.String).Text()) })
		return call{function{value: f}, "absent", []string{"letters"}}
	}
	assert.True(t, l.measure(unpaid(func(text string) js.Value { return js.Integer(len(strings.ToUpper(text))) }), true).tooLarge())
	assert.True(t, l.measure(unpaid(func(text string) js.Value {
		counts := map[rune]int{}
		// So many passes take too long even if a busy machine makes a step seem slow.
		for range 60 {
			for _, c := range text {
				counts[c]++
			}
		}
		return js.Integer(len(counts))
	}), true).tooSlow(*slack*l.stepTime()))
	_, found := l.leavesUnpaid(slices.Values([]call{unpaid(func(string) js.Value { return l.run.NewArray(make([]js.Value, 16)) })}))
	assert.True(t, found)
}
