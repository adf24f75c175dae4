// Package starhost is the engine: a program's source, its tools and its limits
// go in, and a receipt comes out.
//
//	receipt := starhost.Run(ctx, source, starhost.Options{Tools: tools})
//
// The engine checks no permissions and keeps no record: package bridge does
// both. Any number of runs may go on at once, and none can see another.
package starhost

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/codemode/codemode/builtins"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/meter"
	"github.com/codemode/codemode/translate"
)

// Run runs one program on the calling goroutine and returns its receipt. It
// does not panic, whatever the program does. When ctx ends, so does the program;
// if the cause is an [*Error], the receipt has that error.
func Run(ctx context.Context, source string, options Options) Receipt {
	if err := options.validate(); err != nil {
		return Receipt{Error: &Error{Kind: InternalError, Message: "The host's options are not valid: " + err.Error()}, ToolCalls: []ToolCall{}}
	}
	e := newEngine(options)
	e.ctx, e.cancel = context.WithCancelCause(ctx)
	e.clock.start(options.timeout(), e.timeOut)
	unwatch := context.AfterFunc(ctx, e.interrupt)

	failure := e.guarded(source)

	unwatch()
	e.clock.stop()
	defer e.run.Release()
	return e.receipt(failure)
}

// An engine is one run, and that run's js.Host.
type engine struct {
	options Options
	ctx     context.Context // of the parse and of the calls
	cancel  context.CancelCauseFunc
	run     *js.Run
	program *translate.Program // nil until the source is translated
	clock   clock
	calls   calls
	output
}

func newEngine(options Options) *engine {
	e := &engine{options: options}
	if options.Tools == nil {
		e.options.Tools = Tools(nil)
	}
	confined := cmp.Or(options.Dialect, options.Profile.Dialect()) == Confined
	config := js.Config{
		Library: builtins.Library(confined), Host: e, Confined: confined,
		CallDepth: options.limit(CallDepth), CopyNodes: options.limit(CopyNodes), DataDepth: options.limit(DataDepth),
		Now: options.Now, Random: options.Random,
	}
	if config.Now == nil {
		config.Now = time.Now
	}
	if config.Random == nil {
		config.Random = rand.Float64
	}
	e.run = js.NewRun(config, options.limit(Operations), options.limit(MemoryBytes))
	return e
}

// guarded is evaluate, and catches the ways in which a run is halted.
func (e *engine) guarded(source string) (failure *diag.Error) {
	defer func() {
		if recovered := recover(); recovered != nil {
			e.run.Stop(js.Bug(recovered)) // an earlier reason stays
			failure = e.located(*e.run.Stopped(), cmp.Or(e.run.StoppedAt, e.run.Ending.At))
		}
	}()
	return e.evaluate(source)
}

func (e *engine) evaluate(source string) (failure *diag.Error) {
	r, execute := e.run, e.options.Profile == Execute
	if limit := e.options.limit(SourceBytes); len(source) > limit {
		return diag.Errorf(diag.ValueLimitExceeded, "The program has %d bytes, and the limit source_bytes is %d", len(source), limit).
			WithHint("Write a shorter program, and get data through tools instead of putting it in the source.")
	}
	profile := meter.ProfileOf(e.ctx)
	e.program, failure = translate.Translate(e.ctx, source, translate.Options{
		Library: r.Library, Search: e.options.Search != nil, Text: execute, Tools: e.ToolNames, Debug: profile != nil,
	})
	if e.checkContext(); failure != nil {
		return failure
	}
	if profile != nil {
		e.fill(profile)
	}
	if execute && e.options.OwnProcess {
		r.CountLiveMemory()
	}
	thrown := r.Try(func() {
		if result := e.program.Run(r); !execute || !r.Ending.IsFinal {
			e.setResult(result)
		}
	})
	if thrown != nil {
		return e.uncaught(thrown)
	}
	e.noteRejections()
	return nil
}

// located gives an error the line and the column of an offset.
func (e *engine) located(failure diag.Error, offset int) *diag.Error {
	if e.program != nil && failure.Line == 0 {
		failure.Line, failure.Column = e.program.Position(offset)
	}
	return &failure
}

// fill counts the operations of each line.
func (e *engine) fill(profile meter.Profile) {
	e.run.Watch(func(share meter.Share) {
		line, _ := e.program.Position(cmp.Or(share.At, e.run.Here()))
		profile[line] += share.Operations
	})
}

func (e *engine) timeOut() {
	e.cancel(&Error{
		Kind:    TimeoutExceeded,
		Message: fmt.Sprintf("The program did not end within %d ms (the limit timeout_ms)", e.options.limit(TimeoutMS)),
	})
	e.interrupt()
}

// interrupt stops the program because the context has ended.
func (e *engine) interrupt() {
	<-e.ctx.Done() // its parent may have ended an instant before
	cause := context.Cause(e.ctx)
	why, ok := errors.AsType[*Error](cause)
	switch {
	case ok:
	case errors.Is(cause, context.DeadlineExceeded):
		why = &Error{Kind: TimeoutExceeded, Message: "The program did not end by the host's deadline"}
	default:
		why = &Error{Kind: Cancelled, Message: "The program was cancelled"}
	}
	e.run.Stop(why.internal())
}

// checkContext halts the program if its context has ended.
func (e *engine) checkContext() {
	if e.ctx.Err() != nil {
		e.interrupt()
		e.run.Work(0)
	}
}
