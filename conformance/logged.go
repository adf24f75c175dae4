package conformance

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/conformance/recorded"
	"github.com/codemode/codemode/internal/runlog"
	"github.com/codemode/codemode/internal/world"
	"github.com/codemode/codemode/starhost"
)

const (
	// overtakenMS is how long a recorded call waits for each later one that had
	// answered before it, up to maxOvertaken of them.
	overtakenMS  = 5
	maxOvertaken = 8
	// neverMS is the delay of a call whose outcome the program never had.
	neverMS = 24 * 60 * 60 * 1000
)

// Logged returns the run of a durable program as a case. Its tools answer as the
// real ones did, and it wants the receipt that the program had.
func Logged(ctx context.Context, store bridge.RunStore, id string) (Case, error) {
	program, err := store.Item(ctx, id)
	if err != nil {
		return Case{}, err
	}
	log, inputs, err := readLog(ctx, store, id)
	if err != nil {
		return Case{}, fmt.Errorf("the program %q has no log that can be read (only a durable one has a log): %w", id, err)
	}
	p := log.Program
	c := Case{Name: id, Source: p.Source, Profile: starhost.Profile(p.Profile), Dialect: starhost.Dialect(p.Dialect), Tools: recordedTools(log, inputs)}
	for name, usual := range c.Profile.Limits() {
		if value, ok := p.Limits[string(name)]; ok && value != usual {
			c.Limits = c.Limits.With(starhost.Limits{name: value})
		}
	}
	var receipt starhost.Receipt
	if json.Unmarshal([]byte(program.Output), &receipt) == nil {
		c.Want = Want{Value: receipt.Value, Logs: receipt.Logs}
		if receipt.Error != nil {
			c.Want.Error = Outcomes{receipt.Error.Kind}
		}
	}
	return c, nil
}

// readLog also returns the input of each call, as the program gave it.
func readLog(ctx context.Context, store bridge.RunStore, id string) (*runlog.Log, map[string]json.RawMessage, error) {
	data, err := store.RunLog(ctx, id)
	calls, callsErr := store.Children(ctx, id)
	if err := cmp.Or(err, callsErr); err != nil {
		return nil, nil, err
	}
	inputs, outputs := map[string]json.RawMessage{}, map[string]string{}
	for _, call := range calls {
		inputs[call.ID], outputs[call.ID] = call.Input, call.Output
		if call.Meta.OriginalInput != nil {
			inputs[call.ID] = call.Meta.OriginalInput
		}
	}
	log, err := runlog.Decode(data, outputs)
	return log, inputs, err
}

func recordedTools(log *runlog.Log, inputs map[string]json.RawMessage) (tools []recorded.Tool) {
	var (
		names []string
		calls []recorded.Call
		seen  []int
	)
	for _, event := range log.Events {
		if event.Started != nil {
			names = append(names, event.Started.Name)
			calls = append(calls, recorded.Call{Input: inputs[event.Started.Item], DelayMS: neverMS})
		}
		if event.Seen != nil {
			outcome := log.Whole(event.Seen)
			overtaken := len(slices.DeleteFunc(slices.Clone(seen), func(earlier int) bool { return earlier < outcome.ID }))
			answer(&calls[outcome.ID], outcome, min(overtaken, maxOvertaken))
			seen = append(seen, outcome.ID)
		}
	}
	for i, name := range names {
		place := slices.IndexFunc(tools, func(t recorded.Tool) bool { return t.Name == name })
		if place < 0 {
			place, tools = len(tools), append(tools, recorded.Tool{Name: name})
		}
		tools[place].Calls = append(tools[place].Calls, calls[i])
	}
	return tools
}

func answer(call *recorded.Call, outcome *world.Outcome, overtaken int) {
	call.Output, call.DelayMS = outcome.Output, float64(overtaken*overtakenMS)
	if outcome.Data != "" {
		call.Data = json.RawMessage(outcome.Data)
	}
	if outcome.Meta != "" {
		call.Meta = json.RawMessage(outcome.Meta)
	}
	if outcome.Attachments != "" {
		_ = json.Unmarshal([]byte(outcome.Attachments), &call.Attachments) // the host wrote it
	}
	if outcome.Error != nil {
		call.Error = &outcome.Error.Message
	}
}
