package program

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/bridge/internal/consent"
	"github.com/codemode/codemode/bridge/internal/history"
	"github.com/codemode/codemode/internal/diag"
	"github.com/codemode/codemode/internal/runlog"
	"github.com/codemode/codemode/starhost"
)

// maxDepth is how deep saved programs may call each other.
const maxDepth = 4

// A saved program runs in an engine of its own, so that its caller cannot change what
// it does with its permissions. It has what the caller leaves of its limits, and the
// caller's slot, so those of one caller take turns. The journal has its calls under the
// outermost program, so that approvals, the memory of writes and the receipt cover them
// too. If it pauses, its call waits, and its log is kept within its caller's.

// ErrPlanned ends a call that a preview has only planned.
var ErrPlanned = errors.New("the call is only planned")

// callees is what a run keeps of the saved programs that it calls.
type callees struct {
	turn chan struct{} // holds a token while one runs
	// operations are what those that have ended spent.
	operations atomic.Int64
	// ownBytes is what the run itself holds, and calleeBytes what the one that runs does.
	ownBytes, calleeBytes atomic.Int64
	// logs has the log of each that has paused, by the item of its call.
	logs sync.Map
}

func (c *callees) pausedLogs() map[string][]byte {
	logs := map[string][]byte{}
	for item, log := range c.logs.Range {
		logs[item.(string)] = log.([]byte)
	}
	return logs
}

// pausedLog returns the log of the saved program that the call has begun, if that has paused.
func (c *Call) pausedLog() []byte {
	log, _ := c.run.callees.logs.Load(c.ID)
	data, _ := log.([]byte)
	return data
}

// HasPaused reports whether the call, which may be nil, has begun a saved program that is to be taken up.
func (c *Call) HasPaused() bool { return c != nil && c.Waited != nil && c.pausedLog() != nil }

func (r *Run) depth() int {
	if r.caller == nil {
		return 0
	}
	return r.caller.depth() + 1
}

// RunSaved runs a saved program as the call's tool.
func (c *Call) RunSaved(ctx context.Context, callee *Run) (starhost.Result, error) {
	if err := c.adopt(callee); err != nil {
		return starhost.Result{}, err
	}
	result, err := c.runInTurn(ctx, callee)
	if err != nil {
		return starhost.Result{}, err
	}
	if result.Ending == paused {
		return starhost.Result{}, c.Park(ctx)
	}
	c.operations = result.Operations
	callee.endCalls(ctx)
	switch failure := result.Receipt.Error; {
	case ctx.Err() != nil:
		return starhost.Result{}, ctx.Err()
	case failure != nil && failure.Kind == starhost.PartialPreview:
		c.run.root.Stop(diag.Errorf(diag.PartialPreview, "%s, at line %d of %s", failure.Message, failure.Line, c.Name).WithHint(failure.Hint))
		return starhost.Result{}, ErrPlanned
	}
	return resultOf(c.Name, result.Receipt)
}

// adopt makes a new run part of the call's program.
func (c *Call) adopt(callee *Run) error {
	caller := c.run
	callee.caller = caller
	callee.via = c
	callee.root = caller.root
	callee.Budget = caller.Budget
	callee.values = caller.values
	c.ranProgram = true
	caller.mu.Lock()
	caller.called = append(caller.called, callee)
	caller.mu.Unlock()
	if !c.HasPaused() {
		return nil
	}
	log, err := runlog.Decode(c.pausedLog(), caller.root.outputs)
	if err == nil {
		callee.goOnFrom(log)
	}
	return err
}

func (c *Call) runInTurn(ctx context.Context, callee *Run) (result, error) {
	if callee.depth() > maxDepth {
		return result{}, diag.Errorf(diag.ValueLimitExceeded, "Saved programs may call each other only %d deep", maxDepth).
			WithHint("Write a loop in place of a program that calls itself.")
	}
	others := &c.run.callees
	select {
	case others.turn <- struct{}{}:
		defer func() { <-others.turn }()
	case <-ctx.Done():
		return result{}, ctx.Err()
	}
	callee.Config = c.run.leftOver()
	result := callee.run(ctx)
	watcher{callee}.Holds(0)
	if result.Ending == paused { // the call waits, and for no answer of its own
		err := c.Record.Advance(ctx, starhost.StatusWaiting, func(item *history.Item) { item.Meta.Approval = string(consent.Program) })
		if err != nil { // a resume would not find the call, and would run the saved program anew
			result.cannotPause(err)
		}
	}
	switch {
	case result.Ending != paused:
		others.logs.Delete(c.ID)
		if ctx.Err() == nil {
			callee.root.hearWarnings(c.Name, result.Receipt.Warnings)
		}
		others.operations.Add(int64(result.Operations))
	case result.Log != nil:
		others.logs.Store(c.ID, result.Log)
	}
	return result, nil
}

// leftOver returns the config of a saved program, with what the run has not used of its memory and its
// operations, and with room for a result in its receipt.
func (r *Run) leftOver() *Config {
	left := r.Limits.With(starhost.Limits{
		starhost.MemoryBytes: max(1, r.Limits[starhost.MemoryBytes]-int(r.callees.ownBytes.Load())),
		starhost.OutputBytes: r.Limits[starhost.ResultBytes] + r.Limits[starhost.OutputBytes],
	})
	if limit := left[starhost.Operations]; limit > 0 {
		left[starhost.Operations] = max(1, limit-int(r.callees.operations.Load()))
	}
	return r.With(starhost.Large, left)
}

// resultOf returns what the call of a saved program gives its caller.
func resultOf(name string, receipt starhost.Receipt) (starhost.Result, error) {
	if failure := receipt.Error; failure != nil {
		return starhost.Result{}, diag.Errorf(diag.ToolFailure, "%s failed at its line %d, as %s: %s", name, failure.Line, failure.Kind, failure.Message).WithHint(failure.Hint)
	}
	if receipt.Truncated {
		return starhost.Result{}, diag.Errorf(diag.ValueLimitExceeded, "%s ran, but its value and its logs have more than the limit result_bytes", name)
	}
	if receipt.Value == nil {
		return starhost.Result{Data: json.RawMessage("null")}, nil
	}
	return starhost.Result{Data: receipt.Value, Output: gjson.ParseBytes(receipt.Value).String()}, nil
}

// WithDefaults adds to a saved program's input the defaults of its schema's properties.
func WithDefaults(schema, input json.RawMessage) json.RawMessage {
	var members []string
	given := map[string]bool{}
	for key, value := range gjson.ParseBytes(input).ForEach {
		given[key.Str] = true
		members = append(members, key.Raw+":"+value.Raw)
	}
	for key, property := range gjson.GetBytes(schema, "properties").ForEach {
		if value := property.Get("default"); value.Exists() && !given[key.Str] {
			members = append(members, key.Raw+":"+value.Raw)
		}
	}
	return json.RawMessage("{" + strings.Join(members, ",") + "}")
}

// reportHeld tells the slot what the run holds, with the saved programs below it.
func (r *Run) reportHeld() {
	bytes := r.callees.ownBytes.Load() + r.callees.calleeBytes.Load()
	if r.caller == nil {
		r.slot.Holds(int(bytes))
		return
	}
	r.caller.callees.calleeBytes.Store(bytes)
	r.caller.reportHeld()
}
