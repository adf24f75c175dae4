package otel

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/tracing"
)

// startCall starts the span of a call, or of a program, which is a call of code.
// A call that goes to an MCP server gets no second span, as the conventions ask,
// but MCP's attributes on this one.
func (t *tracer) startCall(ctx context.Context, item bridge.Item) (context.Context, func(bridge.Item)) {
	isNested := item.Meta.ParentItemID != ""
	var own *turn
	if found, ok := t.turns.Load(item.Meta.TurnID); ok && !isNested {
		own = found.(*turn)
		ctx = trace.ContextWithSpan(t.takeUp(ctx), own.span)
	}
	started := time.Now()
	ctx, span := t.spans.Start(ctx, executeTool+" "+item.Name, trace.WithTimestamp(started), trace.WithAttributes(
		operationName.String(executeTool), toolName.String(item.Name), toolCallID.String(item.ID), conversationID.String(item.Meta.SessionID),
	))

	var sent atomic.Pointer[tracing.Request] // its first request of MCP
	traced := tracing.WithSender(ctx, func(request tracing.Request) tracing.Fields {
		if request.Method != "" {
			sent.CompareAndSwap(nil, &request)
		}
		fields := tracing.Fields{}
		t.propagator.Inject(ctx, propagation.MapCarrier(fields))
		return fields
	})

	return traced, func(ended bridge.Item) {
		if own != nil {
			own.lastCall.Store(&ended)
		}
		common := append(fail(span, failureOf(ended)), operationName.String(executeTool), toolName.String(nameOf(ended)))
		span.SetName(executeTool + " " + nameOf(ended))
		span.SetAttributes(slices.Concat(common, usageAttributes(ended))...)
		if request := sent.Load(); request != nil {
			span.SetAttributes(mcpAttributes(*request)...)
			t.metrics.clientDuration.Record(ctx, ended.Meta.Usage.Running.Seconds(), metric.WithAttributes(slices.Concat(common, mcpAttributes(*request))...))
		}
		set := metric.WithAttributeSet(attribute.NewSet(append(common, nested.Bool(isNested))...))
		t.metrics.toolDuration.Record(ctx, finish(span, started), set)
		t.metrics.recordUsage(ctx, ended, set)
	}
}
