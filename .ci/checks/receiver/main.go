// Receiver runs the OpenTelemetry Collector's OTLP receiver over HTTP, at the
// address given, and prints each export that it accepts as a line of JSON. It
// ends with its standard input.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/receiver/otlpreceiver"
	"go.opentelemetry.io/collector/receiver/receivertest"
)

func main() {
	if err := receive(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func receive(ctx context.Context, address string) error {
	factory := otlpreceiver.NewFactory()
	config := factory.CreateDefaultConfig().(*otlpreceiver.Config)
	config.Protocols.HTTP.GetOrInsertDefault().ServerConfig.NetAddr.Endpoint = address
	settings := receivertest.NewNopSettings(factory.Type())

	traces, _ := consumer.NewTraces(func(_ context.Context, traces ptrace.Traces) error {
		return printLine(new(ptrace.JSONMarshaler).MarshalTraces(traces))
	})
	metrics, _ := consumer.NewMetrics(func(_ context.Context, metrics pmetric.Metrics) error {
		return printLine(new(pmetric.JSONMarshaler).MarshalMetrics(metrics))
	})
	receiver, tracesErr := factory.CreateTraces(ctx, settings, config, traces)
	_, metricsErr := factory.CreateMetrics(ctx, settings, config, metrics) // the same receiver
	if err := errors.Join(tracesErr, metricsErr); err != nil {
		return err
	}
	if err := receiver.Start(ctx, componenttest.NewNopHost()); err != nil {
		return err
	}
	fmt.Println("{}") // it is listening
	_, err := io.Copy(io.Discard, os.Stdin)
	return errors.Join(err, receiver.Shutdown(ctx))
}

func printLine(text []byte, err error) error {
	fmt.Printf("%s\n", text)
	return err
}
