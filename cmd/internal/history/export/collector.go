package export

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlplog/otlploghttp"
	"go.opentelemetry.io/otel/log"
	sdklog "go.opentelemetry.io/otel/sdk/log"
	"go.opentelemetry.io/otel/sdk/resource"

	"example.com/hookkit/cmd/internal/history/store"
	"example.com/hookkit/cmd/internal/version"
)

const serviceName = "hookkit"

// A Collector is the receiver that the environment names.
type Collector struct {
	// Endpoint is the URL that logs are posted to. It holds no credentials.
	Endpoint string

	exporter *otlploghttp.Exporter
	logger   log.Logger
	batch    *batch
}

// FromEnvironment reads the OTEL_* variables, and sends nothing. Each error is about one of them.
func FromEnvironment(ctx context.Context) (*Collector, error) {
	endpoint, err := findEndpoint()
	if err = errors.Join(err, checkProtocol()); err != nil {
		return nil, err
	}
	// The SDK only reports a bad header or certificate here, and would then send without it.
	var ignored error
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { ignored = errors.Join(ignored, err) }))

	// Later options win, so the variables can rename the service and the host.
	origin, err := resource.New(ctx, resource.WithHost(), resource.WithTelemetrySDK(), resource.WithAttributes(
		attribute.String("service.name", serviceName), attribute.String("service.version", version.Version),
	), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	// What was not accepted stays in the history, so the SDK need not hold on to it and retry.
	noRetry := otlploghttp.WithRetry(otlploghttp.RetryConfig{})
	exporter, err := otlploghttp.New(ctx, otlploghttp.WithEndpointURL(endpoint), noRetry, otlploghttp.WithProxy(route))
	pending := new(batch)
	provider := sdklog.NewLoggerProvider(sdklog.WithResource(origin), sdklog.WithProcessor(pending))
	if err = errors.Join(err, ignored); err != nil {
		return nil, fmt.Errorf("the OTEL_* variables: %w", err)
	}
	return &Collector{endpoint, exporter, provider.Logger(serviceName), pending}, nil
}

// route picks the usual proxy, and is the SDK's one place to refuse a redirect that drops the records.
// The answer of a sign-in page would otherwise count as a delivery.
func route(request *http.Request) (*url.URL, error) {
	if request.Method != http.MethodPost {
		return nil, errors.New("the endpoint redirects here without taking the records")
	}
	return http.ProxyFromEnvironment(request)
}

// send makes one request of the events.
func (c *Collector) send(ctx context.Context, events []store.Event) error {
	c.batch.records = nil
	for _, event := range events {
		c.logger.Emit(ctx, logRecord(event))
	}
	return c.exporter.Export(ctx, c.batch.records)
}

// isPartialSuccess reports whether the collector took a request with objections, after which OTLP forbids sending
// it again. The SDK keeps this error's type to itself.
func isPartialSuccess(err error) bool {
	return err != nil && strings.HasPrefix(err.Error(), "OTLP partial success")
}

func isOnlyAdvice(err error) bool {
	return isPartialSuccess(err) && strings.HasSuffix(err.Error(), "(0 logs rejected)")
}

// A batch is a processor that only gathers. The SDK's own batching drops records and does not say which arrived.
type batch struct{ records []sdklog.Record }

func (b *batch) OnEmit(_ context.Context, record *sdklog.Record) error {
	b.records = append(b.records, record.Clone())
	return nil
}

func (*batch) Enabled(context.Context, sdklog.EnabledParameters) bool { return true }
func (*batch) ForceFlush(context.Context) error                       { return nil }
func (*batch) Shutdown(context.Context) error                         { return nil }
