package worker

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"os"
	"os/signal"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/codemode/codemode/starhost"
)

// argument marks a worker. Its number is the protocol's version, for a binary
// that is replaced while its host runs.
const argument = "--codemode-worker-1"

// heapSlack is what a worker's heap may take beyond twice memory_bytes before
// the collector works harder.
const heapSlack = 32 << 20

var available atomic.Bool

// Available reports whether Main was called, so that this binary can be a worker.
func Available() bool { return available.Load() }

// Main runs one program and exits if this process is a worker.
func Main() {
	if len(os.Args) != 2 || os.Args[1] != argument {
		available.Store(true)
		return
	}
	signal.Ignore(os.Interrupt) // Ctrl+C reaches the whole group, but is the host's to handle
	c := &child{pipe: newPipe(os.Stdin, os.Stdout), has: map[string]bool{}, asked: map[int]*question{}}
	warmUp()
	first := c.receive()
	options := starhost.Options{Profile: first.Start.Profile, Dialect: first.Start.Dialect, Limits: first.Start.Limits, Tools: c, OwnProcess: true}
	if first.Start.Search {
		options.Search = c.search
	}
	debug.SetMemoryLimit(2*min(int64(options.Limits[starhost.MemoryBytes]), math.MaxInt64/4) + heapSlack)
	ctx, stop := context.WithCancelCause(context.Background())
	go c.listen(stop)
	receipt := starhost.Run(ctx, string(first.body), options)
	c.send(frame{Op: opReceipt, body: receipt.JSON()})
	os.Exit(0)
}

// warmUp builds what the engine and the encoder build on first use, so that a
// worker that is started ahead has none of it left to do.
func warmUp() {
	var wire bytes.Buffer
	p := newPipe(&wire, &wire)
	receipt := starhost.Run(context.Background(), "return [await 0]", starhost.Options{})
	_ = p.send(frame{Start: new(start), Result: new(resultHeader), body: receipt.JSON()}) // a buffer cannot fail
	_, _ = p.receive(math.MaxInt)
}

// A child is the worker's side: a Toolbox that asks the host.
type child struct {
	pipe *pipe
	end  sync.Once

	// These belong to the program's goroutine.
	has   map[string]bool
	names []string
	sent  chan struct{} // closed when the latest call has been sent

	mu     sync.Mutex
	lastID int
	asked  map[int]*question
}

// A question is a frame that awaits its answer.
type question struct {
	answer chan frame

	// These are a call's alone.
	taken    <-chan struct{} // closed when the engine has the outcome
	hold     func() (release func())
	releases []func()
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
	if c.pipe.send(f) != nil {
		os.Exit(1)
	}
}

func (c *child) listen(stop context.CancelCauseFunc) {
	for {
		f := c.receive()
		c.mu.Lock()
		q := c.asked[f.ID]
		if f.Op == opAnswer {
			delete(c.asked, f.ID)
		}
		c.mu.Unlock()
		switch {
		case f.Op == opStop:
			stop(f.Error)
		case q == nil: // a release that its call's answer overtook
		case f.Op == opHold:
			q.releases = append(q.releases, q.hold())
		case f.Op == opRelease:
			q.releases[0]()
			q.releases = q.releases[1:]
		default:
			for _, release := range q.releases {
				release()
			}
			if q.answer <- f; q.taken != nil {
				<-q.taken // so that outcomes keep the host's order
			}
		}
	}
}

func (c *child) ask(f frame, q *question) <-chan frame {
	q.answer = make(chan frame, 1)
	c.mu.Lock()
	c.lastID++
	f.ID = c.lastID
	c.asked[f.ID] = q
	c.mu.Unlock()
	c.send(f)
	return q.answer
}

func (c *child) Names() []string {
	if c.names == nil {
		c.names = (<-c.ask(frame{Op: opNames}, new(question))).Names
	}
	return c.names
}

func (c *child) Has(name string) bool {
	if len(name) > maxNameBytes {
		return false
	}
	// Only names that exist are kept, so a program cannot grow the table.
	if !c.has[name] && (<-c.ask(frame{Op: opHas, Name: name}, new(question))).Yes {
		c.has[name] = true
	}
	return c.has[name]
}

func (c *child) search(ctx context.Context, input json.RawMessage) (json.RawMessage, error) {
	select {
	case f := <-c.ask(frame{Op: opSearch, body: input}, new(question)):
		return f.body, f.err()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *child) Begin(call starhost.Call) func(context.Context) (starhost.Result, error) {
	ahead, sent := c.sent, make(chan struct{})
	c.sent = sent
	return func(ctx context.Context) (starhost.Result, error) {
		if ahead != nil {
			<-ahead
		}
		// A program's calls are cancelled all at once, when it ends.
		end := func() { c.end.Do(func() { c.send(frame{Op: opEnd}) }) }
		if ctx.Err() != nil {
			end()
		}
		answer := c.ask(frame{Op: opCall, Name: call.Name, body: call.Input}, &question{taken: ctx.Done(), hold: call.Hold})
		close(sent)
		defer context.AfterFunc(ctx, end)()
		f := <-answer
		if err := f.err(); err != nil {
			return starhost.Result{}, err
		}
		return f.result(), nil
	}
}

func (f frame) err() error {
	switch {
	case f.Cancelled:
		return context.Canceled
	case f.Error != nil:
		return f.Error
	default:
		return nil
	}
}
