package worker

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codemode/codemode/bridge/internal/worker/boot"
	"github.com/codemode/codemode/internal/diag"
)

// ownBinary is, on Linux, the very binary that runs, even after an upgrade.
const ownBinary = "/proc/self/exe"

const (
	// spareDelay is how long a short program may run before the start of the next
	// spare competes with it.
	spareDelay = 10 * time.Millisecond
	// warmDelay is how long a spare waits before it warms up. A busy host takes it
	// sooner, and would only lose the time.
	warmDelay = 25 * time.Millisecond
	// A pool puts the binary in huge pages at this start, when it has lost about the time
	// that this takes, and again after so many, as the system may have dropped them.
	firstHugeStart, hugeStartEvery = 32, 1024
)

// A Pool starts workers, and keeps some started ahead. None is used twice.
type Pool struct {
	command func() (*exec.Cmd, error)
	spares  chan *process
	closed  chan struct{}
	close   sync.Once
	chores  sync.WaitGroup // all that Close waits for
	starts  atomic.Int64
}

// NewPool returns a pool that keeps the given number of workers ready.
func NewPool(spares int) *Pool {
	p := &Pool{command: self, spares: make(chan *process), closed: make(chan struct{})}
	for range spares {
		p.chores.Go(p.keepSpare)
	}
	return p
}

func self() (*exec.Cmd, error) {
	if !Available() {
		return nil, errors.New("the host's main does not call bridge.WorkerMain")
	}
	path, err := os.Executable()
	cmd := exec.Command(path, boot.Argument)
	if runtime.GOOS == "linux" {
		cmd.Path = ownBinary
	}
	return cmd, err
}

func (p *Pool) keepSpare() {
	for {
		w, err := p.start()
		if err != nil {
			return // Run will meet the same error, and report it
		}
		if !p.offer(w) {
			return
		}
	}
}

// offer holds a worker until it is taken, and reports whether the pool is still open.
func (p *Pool) offer(w *process) bool {
	idle := time.After(warmDelay)
	for {
		select {
		case <-idle:
			_ = w.send(frame{Op: opWarm}) // if it has died, that is seen below
		case p.spares <- w:
			select {
			case <-w.alive.Done():
			case <-time.After(spareDelay):
			}
			return true
		case <-w.alive.Done(): // replaced once it is needed, so a worker that cannot start costs little
			w.kill()
			select {
			case p.spares <- nil:
				return true
			case <-p.closed:
				return false
			}
		case <-p.closed:
			w.kill()
			return false
		}
	}
}

// Run runs a program in a worker, and stops it when ctx, its world's context,
// ends. After an error, the caller must end the world.
func (p *Pool) Run(ctx context.Context, job Job) (Result, *diag.Error) {
	var w *process
	select {
	case w = <-p.spares:
	default:
	}
	if w == nil {
		var err error
		w, err = p.start()
		if err != nil {
			job.Reaped()
			return Result{}, diag.Errorf(diag.InternalError, "The program's worker could not be started: %v", err)
		}
	}
	defer p.chores.Go(func() {
		w.kill()
		job.Reaped()
	})
	return supervise(ctx, w, job)
}

// Close ends the workers that were started ahead, and reaps all. No Run may be
// under way.
func (p *Pool) Close() {
	p.close.Do(func() { close(p.closed) })
	p.chores.Wait()
}

type process struct {
	*pipe
	cmd     *exec.Cmd
	in, out *os.File
	// alive ends when the process has been reaped.
	alive context.Context
}

// start makes the pipes itself: those of exec.Cmd are closed as soon as the
// process is reaped, when its receipt may still be unread.
func (p *Pool) start() (*process, error) {
	cmd, err := p.command()
	if err != nil {
		return nil, err
	}
	if p.starts.Add(1)%hugeStartEvery == firstHugeStart {
		p.chores.Go(cacheBinaryInHugePages)
	}
	stdin, out, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	in, stdout, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, out.Close())
	}
	defer stdout.Close()
	cmd.Env, cmd.Stdin, cmd.Stdout = []string{}, stdin, stdout
	if err := startProcess(cmd); err != nil {
		return nil, errors.Join(err, in.Close(), out.Close())
	}
	alive, exited := context.WithCancel(context.Background())
	w := &process{newPipe(in, out), cmd, in, out, alive}
	go func() {
		defer exited()
		_ = cmd.Wait() // the receipt, or its absence, tells how it went
	}()
	return w, nil
}

// kill ends and reaps the process, and unblocks whatever uses its pipes.
func (w *process) kill() {
	_ = w.cmd.Process.Kill() // it may have exited
	<-w.alive.Done()
	w.in.Close()
	w.out.Close()
}
