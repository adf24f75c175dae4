package worker

import (
	"context"
	"io"
	"math"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/codemode/codemode/bridge/internal/worker/boot"
	"github.com/codemode/codemode/internal/hugepages"
	"github.com/codemode/codemode/internal/runlog"
	"github.com/codemode/codemode/internal/warm"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

const (
	// heapSlack is what a worker's heap may take beyond twice memory_bytes before
	// the collector works harder.
	heapSlack = 32 << 20
	// hugeBytes is how much of a worker's heap has huge pages.
	hugeBytes = 128 << 20
	// reportEvery is how often a worker that is busy tells of its memory.
	reportEvery = 50 * time.Millisecond
	// flushDelay is how long a call waits for the next frame, so that the host is woken once
	// for a call and its await. Go interrupts a busy program for the timer within 20 ms.
	flushDelay = time.Millisecond
	// largeHeap is the size from which the collector may work beside the program.
	largeHeap = 32 << 20
)

var (
	available   atomic.Bool
	useAllCores = sync.OnceFunc(runtime.SetDefaultGOMAXPROCS)
)

// Available reports whether Main was called, so that this binary can be a worker.
func Available() bool { return available.Load() }

// Main runs one program and exits if this process is a worker.
func Main() {
	if !boot.IsWorker() {
		available.Store(true)
		return
	}
	signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP) // they may reach the whole group, but are the host's to handle
	c := &child{pipe: newPipe(input(), os.Stdout), replies: make(chan frame)}
	first := c.receive()
	if first.Op == opWarm {
		warmUp()
		first = c.receive()
	}
	c.send(c.run(first.Run))
	os.Exit(0)
}

// warmUp builds what the engine builds on first use, so that a
// worker that is started ahead has none of it left to do.
func warmUp() {
	silent, _ := io.Pipe()
	rehearsal := &child{pipe: newPipe(silent, io.Discard)}
	rehearsal.send(rehearsal.run(&run{Source: "return [await 0]", Limits: starhost.Code.Limits()}))
	rehearsal.waiting.Store(true) // so its reports end
	starhost.Run(context.Background(), warm.Program, starhost.Options{Profile: starhost.Large, OwnProcess: true}).JSON()
	hugepages.Prefer(hugeBytes) // which also spares the program this garbage
}

// A child is the worker's side: a world that asks the host.
type child struct {
	world.Clock
	pipe    *pipe
	replies chan frame
	open    int         // calls
	flusher *time.Timer // sends a call that no other frame follows

	reporter  *time.Timer
	reporting atomic.Bool // the reporter is set
	waiting   atomic.Bool // the program is idle
}

// run returns the frame with the receipt.
func (c *child) run(job *run) frame {
	options := starhost.Options{Profile: job.Profile, Dialect: job.Dialect, Limits: job.Limits, OwnProcess: true, World: c}
	debug.SetMemoryLimit(2*min(int64(job.Limits[starhost.MemoryBytes]), math.MaxInt64/4) + heapSlack)
	c.Clock = world.NewSystemClock()
	if job.Tape != nil {
		c.Clock = runlog.NewClock(c.Clock, *job.Tape)
	}
	c.reporter = time.AfterFunc(math.MaxInt64, c.reportMemory)
	c.flusher = time.AfterFunc(math.MaxInt64, func() { _ = c.pipe.flush() }) // listen sees a closed pipe too
	c.keepReporting()
	ctx, stop := context.WithCancelCause(context.Background())
	go c.listen(stop)

	last := frame{Op: opReceipt, Text: string(starhost.Run(ctx, job.Source, options).JSON())}
	if taped, ok := c.Clock.(*runlog.Clock); ok {
		last.Tape = new(taped.Tape())
	}
	return last
}

// receive and send exit if a pipe is closed, which is how a worker ends with
// its host on every system.
func (c *child) receive() frame {
	f, err := c.pipe.receive(math.MaxInt)
	if err != nil {
		os.Exit(1)
	}
	return f
}

func (c *child) send(f frame) {
	c.flusher.Stop()
	if c.pipe.send(f) != nil {
		os.Exit(1)
	}
}

func (c *child) listen(stop context.CancelCauseFunc) {
	for {
		if f := c.receive(); f.Op == opStop {
			stop(f.Stop)
		} else {
			c.replies <- f
		}
	}
}

func (c *child) request(f frame) frame {
	c.send(f)
	return <-c.replies
}

func (c *child) keepReporting() {
	if c.reporting.CompareAndSwap(false, true) {
		c.reporter.Reset(reportEvery)
	}
}

// reportMemory tells what the process has from the system, and sets itself again
// unless the program is idle.
func (c *child) reportMemory() {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	held := int(samples[0].Value.Uint64() - samples[1].Value.Uint64())
	if held > largeHeap {
		useAllCores()
	}
	c.send(frame{Op: opHolds, Usage: &world.Usage{MemoryBytes: held}})
	c.reporting.Store(false)
	if !c.waiting.Load() {
		c.keepReporting()
	}
}

func (c *child) Ask(q world.Question) world.Answer {
	return *c.request(frame{Op: opAsk, Question: &q}).Answer
}

func (c *child) Start(call world.Call) {
	c.open++
	c.pipe.queue(frame{Op: opStart, Call: &call})
	c.flusher.Reset(flushDelay)
}

func (c *child) Next(wait world.Wait) *world.Outcome {
	c.waiting.Store(true)
	reply := c.request(frame{Op: opNext, Wait: &wait})
	c.waiting.Store(false)
	c.keepReporting()
	if reply.Outcome != nil {
		c.open--
	}
	return reply.outcome()
}

func (c *child) Log(line string) { c.send(frame{Op: opLog, Text: line}) }

func (c *child) End(usage world.Usage) []world.Ending {
	c.send(frame{Op: opEnd, Usage: &usage})
	if c.open == 0 {
		return nil
	}
	return (<-c.replies).Endings
}
