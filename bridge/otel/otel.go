// Package otel reports a host's turns, programs and calls to OpenTelemetry, as
// spans and metrics by the GenAI and MCP semantic conventions. It reports names,
// statuses, times and sizes: never an input, an output, a path or an error's text.
//
// It uses OpenTelemetry's API alone. The daemon chooses the SDK and the exporters.
package otel

import (
	"context"
	"sync"
	"time"

	global "go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/codemode/codemode/bridge"
	"github.com/codemode/codemode/bridge/internal/tracing"
	"github.com/codemode/codemode/internal/version"
)

const scope = "github.com/codemode/codemode/bridge/otel"

// Options say where spans and metrics go.
type Options struct {
	// TracerProvider and MeterProvider are the global ones if nil.
	TracerProvider trace.TracerProvider
	MeterProvider  metric.MeterProvider
	// Propagator reads the context of an MCP client's request, and writes that of
	// a request to an MCP server or an OpenAPI service. If nil, it is W3C Trace
	// Context, which passes on no baggage.
	Propagator propagation.TextMapPropagator
}

// NewTracer returns the value for [bridge.Options.Tracer].
func NewTracer(options Options) (bridge.Tracer, error) {
	if options.TracerProvider == nil {
		options.TracerProvider = global.GetTracerProvider()
	}
	if options.MeterProvider == nil {
		options.MeterProvider = global.GetMeterProvider()
	}
	if options.Propagator == nil {
		options.Propagator = propagation.TraceContext{}
	}
	metrics, err := newMetrics(options.MeterProvider.Meter(scope, metric.WithInstrumentationVersion(version.String())))
	if err != nil {
		return nil, err
	}
	t := &tracer{
		spans:   options.TracerProvider.Tracer(scope, trace.WithInstrumentationVersion(version.String())),
		metrics: metrics, propagator: options.Propagator,
	}
	return t.start, nil
}

type tracer struct {
	spans      trace.Tracer
	metrics    *metrics
	propagator propagation.TextMapPropagator
	// turns has each open *turn by its ID. A model's call comes with the daemon's
	// context, not its turn's, so it finds its parent here.
	turns sync.Map
}

func (t *tracer) start(ctx context.Context, item bridge.Item) (context.Context, func(bridge.Item)) {
	if item.Kind == bridge.TurnItem {
		return t.startTurn(ctx, item)
	}
	return t.startCall(ctx, item)
}

// takeUp adds what came with a client's request to ctx.
func (t *tracer) takeUp(ctx context.Context) context.Context {
	return t.propagator.Extract(ctx, propagation.MapCarrier(tracing.IncomingOf(ctx).Fields))
}

// finish ends a span, and returns the same duration for its metric.
func finish(span trace.Span, started time.Time) (seconds float64) {
	ended := time.Now()
	span.End(trace.WithTimestamp(ended))
	return ended.Sub(started).Seconds()
}
