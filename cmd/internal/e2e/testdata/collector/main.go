// Command collector runs the OpenTelemetry Collector's OTLP receiver on the
// address in its argument, and prints each request as a line of OTLP JSON after
// the line "ready". It ends with its stdin.
//
// It is a module of its own so that Hookkit does not depend on the Collector.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/receiver/otlpreceiver"
	metricnoop "go.opentelemetry.io/otel/metric/noop"
	tracenoop "go.opentelemetry.io/otel/trace/noop"
	"go.uber.org/zap"
)

type host struct{}

func (host) GetExtensions() map[component.ID]component.Component { return nil }

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: collector HOST:PORT")
	}
	if err := serve(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func serve(ctx context.Context, address string) error {
	factory := otlpreceiver.NewFactory()
	config := factory.CreateDefaultConfig()
	err := confmap.NewFromStringMap(map[string]any{"protocols::http::endpoint": address}).Unmarshal(config)
	if err != nil {
		return err
	}
	printer, err := consumer.NewLogs(printLogs)
	if err != nil {
		return err
	}
	settings := receiver.Settings{ID: component.NewID(factory.Type()), TelemetrySettings: component.TelemetrySettings{
		Logger: zap.NewNop(), Resource: pcommon.NewResource(),
		MeterProvider: metricnoop.NewMeterProvider(), TracerProvider: tracenoop.NewTracerProvider(),
	}}
	logs, err := factory.CreateLogs(ctx, settings, config, printer)
	if err != nil {
		return err
	}
	if err := logs.Start(ctx, host{}); err != nil {
		return err
	}
	fmt.Println("ready")
	_, _ = io.Copy(io.Discard, os.Stdin)
	return logs.Shutdown(ctx)
}

func printLogs(_ context.Context, logs plog.Logs) error {
	line, err := new(plog.JSONMarshaler).MarshalLogs(logs)
	if err == nil {
		_, err = fmt.Printf("%s\n", line)
	}
	return err
}
