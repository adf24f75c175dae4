package starhost

import (
	"fmt"
	"maps"
	"slices"
)

// A Limit names one bound on a program.
type Limit string

// The limits. Each must be at least 1, but 0 turns Operations off.
const (
	SourceBytes     Limit = "source_bytes"     // the program's text
	TimeoutMS       Limit = "timeout_ms"       // from source to receipt
	Operations      Limit = "operations"       // steps, and the library's work in the same unit
	MemoryBytes     Limit = "memory_bytes"     // allocated in all, or live: see Options.OwnProcess
	CallDepth       Limit = "call_depth"       // nested calls of the program's functions
	ToolCalls       Limit = "tool_calls"       // calls, failed ones too
	ConcurrentCalls Limit = "concurrent_calls" // calls at once; the rest wait
	InputBytes      Limit = "input_bytes"      // one call's input
	ResultBytes     Limit = "result_bytes"     // one call's output, and again its data
	OutputBytes     Limit = "output_bytes"     // the whole receipt
	CopyNodes       Limit = "copy_nodes"       // values visited in one copy
	DataDepth       Limit = "data_depth"       // nesting in one copy or JSON.parse
)

// Limits holds a value for some or all of the limits.
type Limits map[Limit]int

var codeLimits = Limits{
	SourceBytes: 32 << 10, TimeoutMS: 30_000, Operations: 5_000_000, MemoryBytes: 64 << 20,
	CallDepth: 64, ToolCalls: 16, ConcurrentCalls: 16,
	InputBytes: 1 << 20, ResultBytes: 1 << 20, OutputBytes: 24 << 10, CopyNodes: 1 << 18, DataDepth: 128,
}

var executeLimits = codeLimits.With(Limits{
	Operations: 0, CallDepth: 1024, ToolCalls: 32, ConcurrentCalls: 4, InputBytes: 64 << 10, OutputBytes: 32 << 10,
})

var largeLimits = codeLimits.With(Limits{
	SourceBytes: 128 << 10, TimeoutMS: 300_000, Operations: 1_000_000_000, MemoryBytes: 512 << 20,
	CallDepth: 5000, ToolCalls: 1000, InputBytes: 8 << 20, ResultBytes: 16 << 20, CopyNodes: 8_000_000, DataDepth: 1000,
})

// Limits returns the profile's value of every limit.
func (p Profile) Limits() Limits { return maps.Clone(p.limits()) }

func (p Profile) limits() Limits {
	switch p {
	case Execute:
		return executeLimits
	case Large:
		return largeLimits
	default:
		return codeLimits
	}
}

// With returns a copy of l in which the overrides replace its own values.
func (l Limits) With(overrides Limits) Limits {
	merged := make(Limits, len(l)+len(overrides))
	maps.Copy(merged, l)
	maps.Copy(merged, overrides)
	return merged
}

// Validate names a limit that does not exist or whose value is out of range.
func (l Limits) Validate() error {
	for name, value := range l {
		if _, ok := codeLimits[name]; !ok {
			return fmt.Errorf("there is no limit %q; the limits are %v", name, slices.Sorted(maps.Keys(codeLimits)))
		}
		if value < 0 || value == 0 && name != Operations {
			return fmt.Errorf("the limit %s must be at least 1, not %d (0 turns off operations, and nothing else)", name, value)
		}
	}
	return nil
}

func (o *Options) limit(name Limit) int {
	if value, ok := o.Limits[name]; ok {
		return value
	}
	return o.Profile.limits()[name]
}
