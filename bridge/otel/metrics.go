package otel

import (
	"context"
	"errors"

	"go.opentelemetry.io/otel/metric"

	"github.com/codemode/codemode/bridge"
)

type metrics struct {
	agentDuration, toolDuration, serverDuration, clientDuration metric.Float64Histogram
	operations, memory                                          metric.Float64Histogram
	resultBytes, modelBytes                                     metric.Int64Counter
}

// The bounds of buckets. Those of times are the conventions'.
var (
	toolSeconds = powers(0.01, 2, 14)
	turnSeconds = powers(0.1, 2, 13)
	mcpSeconds  = []float64{0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300}
)

func powers(first, factor float64, count int) []float64 {
	bounds := []float64{first}
	for len(bounds) < count {
		bounds = append(bounds, bounds[len(bounds)-1]*factor)
	}
	return bounds
}

func newMetrics(meter metric.Meter) (*metrics, error) {
	var errs []error
	histogram := func(name, unit, description string, bounds []float64) metric.Float64Histogram {
		made, err := meter.Float64Histogram(name, metric.WithUnit(unit), metric.WithDescription(description), metric.WithExplicitBucketBoundaries(bounds...))
		errs = append(errs, err)
		return made
	}
	bytes := func(name, description string) metric.Int64Counter {
		made, err := meter.Int64Counter(name, metric.WithUnit("By"), metric.WithDescription(description))
		errs = append(errs, err)
		return made
	}
	m := &metrics{
		agentDuration:  histogram("gen_ai.invoke_agent.duration", "s", "The time of a turn.", turnSeconds),
		toolDuration:   histogram("gen_ai.execute_tool.duration", "s", "The time of a call or a program, with its waits.", toolSeconds),
		serverDuration: histogram("mcp.server.operation.duration", "s", "The time taken to serve an MCP client's request.", mcpSeconds),
		clientDuration: histogram("mcp.client.operation.duration", "s", "The time that an MCP server took for a call.", mcpSeconds),
		operations:     histogram("codemode.program.operations", "{operation}", "The operations of a program.", powers(100, 10, 8)),
		memory:         histogram("codemode.program.memory", "By", "The memory of a program, as its limit counts it.", powers(16<<10, 4, 9)),
		resultBytes:    bytes("codemode.result.size", "What tools returned."),
		modelBytes:     bytes("codemode.reply.size", "What reached the model."),
	}
	return m, errors.Join(errs...)
}

func (m *metrics) recordUsage(ctx context.Context, ended bridge.Item, attributes metric.MeasurementOption) {
	usage := ended.Meta.Usage
	if ended.Kind == bridge.CallItem { // a program's are its calls'
		m.resultBytes.Add(ctx, int64(usage.ResultBytes), attributes)
	} else if ended.Status.Final() {
		m.operations.Record(ctx, float64(usage.Operations), attributes)
		m.memory.Record(ctx, float64(usage.MemoryBytes), attributes)
	}
	if ended.Meta.ParentItemID == "" {
		m.modelBytes.Add(ctx, int64(usage.ModelBytes), attributes)
	}
}
