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
	"math/rand/v2"
	"time"

	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/js"
	"github.com/codemode/codemode/internal/meter"
	"github.com/codemode/codemode/internal/timers"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/translate"
)

// Run runs one program on the calling goroutine and returns its receipt. It
// does not panic, whatever the program does. When ctx ends, so does the program;
// if the cause is an [*Error], the receipt has that error.
func Run(ctx context.Context, source string, options Options) Receipt {
	if err := options.Validate(); err != nil {
		return Receipt{Error: &Error{Kind: InternalError, Message: "The host's options are not valid: " + err.Error()}, ToolCalls: []ToolCall{}}
	}
	e := newEngine(ctx, options)
	unwatch := context.AfterFunc(e.ctx, e.interrupt)

	failure := e.guarded(source)

	unwatch()
	defer e.run.Release()
	return e.receipt(failure)
}

// An engine is one run, and that run's js.Host.
type engine struct {
	options Options
	traits  world.Traits
	offered translate.Options
	// world is all that the program learns from outside, and ctx ends when that
	// stops the program.
	world   world.World
	ctx     context.Context
	run     *js.Run
	program *translate.Program // nil until the source is translated
	calls   calls
	timers  timers.Queue[js.TimerTask]
	seeded  *rand.Rand // nil until it is needed

	// These keep what the world has said of the tools.
	has   map[string]bool
	names []string

	guesses *guesses // nil if the profile notes none
	leftovers
	output
}

func newEngine(ctx context.Context, options Options) *engine {
	e := &engine{options: options, traits: options.Profile.Traits(), world: options.World, ctx: ctx}
	if e.world == nil {
		live := newLiveWorld(ctx, &e.options)
		e.world, e.ctx = live, live.Context()
	}
	e.offered = e.options.offered(e.ToolNames)
	config := js.Config{
		Library: e.offered.Library, Host: e, Confined: e.offered.Library.Confined,
		CallDepth: options.limit(CallDepth), CopyNodes: options.limit(CopyNodes), DataDepth: options.limit(DataDepth),
		ConvertsCollections: e.traits.Bulk,
		Now:                 e.now, Random: e.random,
	}
	e.run = js.NewRun(config, options.limit(Operations), options.limit(MemoryBytes))
	if e.traits.WarnsOfGuesses {
		e.run.Guesses = js.NewGuesses()
		e.guesses = &guesses{run: e.run}
	}
	return e
}

func (e *engine) now() time.Time {
	if e.options.Now != nil {
		return e.options.Now()
	}
	e.timers.Observe()
	return e.world.Now()
}

func (e *engine) random() float64 {
	if e.options.Random != nil {
		return e.options.Random()
	}
	if e.seeded == nil {
		e.seeded = rand.New(rand.NewChaCha8(e.world.Seed()))
	}
	return e.seeded.Float64()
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
	r := e.run
	if len(source) > e.options.limit(SourceBytes) {
		return e.options.sourceTooLarge(source)
	}
	profile := meter.ProfileOf(e.ctx)
	e.offered.Debug = profile != nil
	e.program, failure = translate.Translate(e.ctx, source, e.offered)
	e.checkContext()
	if failure != nil {
		return failure
	}
	if profile != nil {
		e.fill(profile)
	}
	if e.options.OwnProcess && e.traits.Bulk {
		defer paceCollector(&r.Meter)()
	}
	if e.options.OwnProcess && e.traits.CountsLiveMemory {
		r.CountLiveMemory()
	}
	thrown := r.Try(func() {
		result := e.program.Run(r)
		if !e.traits.Selects || !r.Ending.IsFinal {
			e.setResult(result)
		}
		if e.traits.Node {
			failure = e.runOn(result)
		} else {
			failure = e.abortLeftovers()
		}
	})
	if thrown != nil {
		return e.uncaught(thrown)
	}
	e.noteRejections()
	e.notes = append(e.wrongGuesses(), e.notes...)
	e.resultHint = e.withResultHint("")
	return failure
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
		line, _ := e.program.Position(cmp.Or(share.At, e.run.Stack().Here()))
		profile[line] += share.Operations
	})
}

// interrupt stops the program because the context has ended.
func (e *engine) interrupt() { e.run.Stop(world.StopReason(e.ctx)) }

// checkContext halts the program if its context has ended.
func (e *engine) checkContext() {
	if e.ctx.Err() != nil {
		e.interrupt()
		e.run.Work(0)
	}
}
