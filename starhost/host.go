package starhost

import (
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/builtins"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/js"
)

// What the host's own work counts as, in operations and in bytes.
const (
	callCost   = 200
	searchCost = 5000
	callBytes  = 1024
)

// ToolNames implements js.Host.
func (e *engine) ToolNames() []string { return e.options.Tools.Names() }

// HasTool implements js.Host.
func (e *engine) HasTool(name string) bool { return e.options.Tools.Has(name) }

// CallTool implements js.Host.
func (e *engine) CallTool(name string, input js.Value) *js.Object {
	r := e.run
	e.checkContext()
	r.Work(callCost)
	c := &call{name: name, at: r.Here(), promise: r.NewPromise()}
	if thrown := r.Try(func() { e.begin(c, input) }); thrown != nil {
		c.promise.Reject(e.plain(thrown.Value))
	}
	return c.promise.Object
}

// begin starts a call, or throws why it cannot be made.
func (e *engine) begin(c *call, value js.Value) {
	r := e.run
	if !e.HasTool(c.name) {
		panic(r.Failure(js.ErrorPrototype, e.unknownTool(c.name)))
	}
	input := e.input(value, c.name)
	if limit := e.options.limit(ToolCalls); len(e.calls.counted) >= limit {
		e.overBudget++
		panic(r.Failure(js.ErrorPrototype, diag.Errorf(diag.ToolCallLimitExceeded,
			"The program has made all of its %d tool calls (the limit tool_calls)", limit).
			WithHint("Make fewer calls, or split the work among several programs.")))
	}
	r.Alloc(callBytes)
	c.work = e.options.Tools.Begin(Call{Name: c.name, Input: input, Hold: e.clock.hold})
	e.calls.start(e.ctx, c, e.options.limit(ConcurrentCalls))
}

// input copies a value across the boundary for a tool.
func (e *engine) input(value js.Value, tool string) []byte {
	input := e.export(value, "input")
	if limit := e.options.limit(InputBytes); len(input) > limit {
		panic(e.run.Refuse(js.ErrorPrototype, diag.Errorf(diag.ValueLimitExceeded,
			"The input of %s has %d bytes, and the limit input_bytes is %d", tool, len(input), limit).
			WithHint("Send less, or split it among several calls.")))
	}
	return input
}

// plain turns an error of the engine's into the plain Error that a call rejects
// with. It leaves what the program itself threw, from a toJSON, as it is.
func (e *engine) plain(thrown js.Value) js.Value {
	if state, ok := js.InternalOf[*js.ErrorState](thrown); ok && state.Kind != "" && thrown.(*js.Object).IsExtensible() {
		thrown.(*js.Object).SetPrototype(e.run.Intrinsic(js.ErrorPrototype))
	}
	return thrown
}

func (e *engine) unknownTool(name string) *diag.Error {
	const listed = 12
	name = diag.Clip(name, 100)
	names, hint := e.ToolNames(), ""
	e.run.Work(len(names) * (20 + len(name)))
	switch near := diag.Nearest(name, names, 3); {
	case len(near) > 0:
		hint = "Did you mean " + strings.Join(near, " or ") + "?"
	case len(names) == 0:
		hint = "This program has no tools."
	case len(names) <= listed:
		hint = "The tools are " + strings.Join(names, ", ") + "."
	case e.options.Search != nil:
		hint = `Find the name with search({query: "…"}).`
	default:
		hint = "Object.keys(tools) lists the names."
	}
	return diag.Errorf(diag.UnknownTool, "There is no tool %s", name).WithHint(hint)
}

// Wait implements js.Host.
func (e *engine) Wait() bool {
	if len(e.calls.open) == 0 {
		return false
	}
	e.clock.setIdle(true)
	c := e.calls.next(e.ctx)
	e.clock.setIdle(false)
	e.checkContext() // a host that ends the program over a call does it before the call returns
	e.deliver(c)
	return true
}

// deliver settles the promise of a call that is done.
func (e *engine) deliver(c *call) {
	var value js.Value
	thrown := e.run.Try(func() { value = e.outcome(c) })
	promise := c.promise
	if c.promise, c.result = nil, (Result{}); thrown == nil {
		promise.Resolve(value)
		return
	}
	state, _ := js.InternalOf[*js.ErrorState](thrown.Value)
	if state.Kind == "" { // data that is not JSON
		thrown = e.run.Failure(js.ErrorPrototype, diag.Errorf(diag.ToolFailure, "The tool %s answered with data that is not JSON", c.name))
		state, _ = js.InternalOf[*js.ErrorState](thrown.Value)
	}
	state.At, state.Tool, c.err = c.at, c.name, &Error{Kind: Kind(state.Kind)}
	if state.Kind == diag.ToolCallLimitExceeded {
		e.overBudget++
	}
	promise.Reject(e.plain(thrown.Value))
}

var resultRecord = js.Record{"output", "title", "truncated"}

// outcome returns what a call resolves to, or throws what it rejects with.
func (e *engine) outcome(c *call) js.Value {
	r, result := e.run, c.result
	if c.err != nil {
		panic(r.Failure(js.ErrorPrototype, e.failureOf(c.err)))
	}
	size, limit := max(len(result.Output), len(result.Data), len(result.Meta)), e.options.limit(ResultBytes)
	if size > limit {
		panic(r.Refuse(js.ErrorPrototype, diag.Errorf(diag.ValueLimitExceeded,
			"The result of %s has %d bytes, and the limit result_bytes is %d", c.name, size, limit).
			WithHint("Ask the tool for less: a page, a filter or a limit.")))
	}
	if result.Truncated {
		e.cutResults = append(e.cutResults, c.name)
	}
	if e.options.Profile == Execute && len(result.Data) > 0 {
		return builtins.Import(r, string(result.Data))
	}
	value := resultRecord.New(r, r.Foreign(result.Output), r.Foreign(result.Title), js.Bool(result.Truncated))
	if len(result.Meta) > 0 {
		value.Put("meta", builtins.Import(r, string(result.Meta)))
	}
	if len(result.Data) > 0 {
		value.Put("data", builtins.Import(r, string(result.Data)))
	}
	return value
}

// failureOf returns a tool's error as a program gets it.
func (e *engine) failureOf(err error) *diag.Error {
	failure := &diag.Error{Kind: diag.ToolFailure, Message: err.Error()}
	if known, ok := errors.AsType[*Error](err); ok && known.Kind != "" {
		failure = known.internal()
	}
	failure.Message = diag.Clip(failure.Message, e.options.limit(ResultBytes))
	return failure
}

// Search implements js.Host.
func (e *engine) Search(value js.Value) js.Value {
	e.run.Work(searchCost)
	answer, err := e.options.Search(e.ctx, e.input(value, "search"))
	if e.checkContext(); err != nil {
		panic(e.run.Failure(js.ErrorPrototype, e.failureOf(err)))
	}
	for _, name := range gjson.GetBytes(answer, "tools.#.name").Array() {
		if e.run.Work(len(e.found)); !slices.Contains(e.found, name.Str) {
			e.found = append(e.found, name.Str)
		}
	}
	return builtins.Import(e.run, string(answer))
}

// endCalls cancels the open calls, waits for them, and reports on all.
func (e *engine) endCalls() (report []ToolCall, interrupted []string) {
	e.cancel(nil)
	abandoned := e.calls.drain(e.ctx)
	report = make([]ToolCall, 0, len(e.calls.counted))
	for _, c := range e.calls.counted {
		entry := ToolCall{Name: c.name, Status: StatusAbandoned}
		if !abandoned[c] {
			entry.Status, entry.Error = e.statusOf(c)
		}
		if entry.Error == ToolCallLimitExceeded {
			continue
		}
		if report = append(report, entry); c.promise != nil && entry.Status != StatusDenied {
			interrupted = append(interrupted, c.name)
		}
	}
	return report, interrupted
}

func (e *engine) statusOf(c *call) (Status, Kind) {
	if c.err == nil {
		return StatusCompleted, ""
	}
	switch kind := Kind(e.failureOf(c.err).Kind); {
	case kind == PermissionDenied || kind == DoomLoop || kind == DirectCallRequired || kind == UserRejected:
		return StatusDenied, kind
	case c.cancelled && (kind == ToolFailure || kind == Cancelled || kind == TimeoutExceeded):
		return StatusCancelled, ""
	default:
		return StatusFailed, kind
	}
}
