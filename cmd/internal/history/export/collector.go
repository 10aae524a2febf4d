package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlplog/otlploghttp"
	"go.opentelemetry.io/otel/log"
	sdklog "go.opentelemetry.io/otel/sdk/log"
	"go.opentelemetry.io/otel/sdk/resource"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/history/store"
	"example.com/hookkit/cmd/internal/run/outcome"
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
	answer   *transport
}

// FromEnvironment reads the OTEL_* variables, and sends nothing. Each error is about one of them.
func FromEnvironment(ctx context.Context) (*Collector, error) {
	endpoint, err := findEndpoint()
	client, answer, clientErr := newClient()
	if err = errors.Join(err, checkProtocol(), clientErr); err != nil {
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
	exporter, err := otlploghttp.New(ctx, otlploghttp.WithEndpointURL(endpoint), noRetry,
		otlploghttp.WithHTTPClient(client))
	pending := new(batch)
	provider := sdklog.NewLoggerProvider(sdklog.WithResource(origin), sdklog.WithProcessor(pending))
	if err = errors.Join(err, ignored); err != nil {
		return nil, fmt.Errorf("the OTEL_* variables: %w", err)
	}
	return &Collector{endpoint, exporter, provider.Logger(serviceName), pending, answer}, nil
}

// send makes one request of the events.
func (c *Collector) send(ctx context.Context, events []store.Event) error {
	c.batch.records, c.answer.status, c.answer.retryAfter = nil, 0, time.Time{}
	for _, event := range events {
		c.logger.Emit(ctx, logRecord(event))
	}
	return c.exporter.Export(ctx, c.batch.records)
}

// rejectedIn reports whether the collector took a request with objections, and how many of its
// records it rejected. The SDK keeps this error's type to itself.
func rejectedIn(err error) (rejected int, isPartial bool) {
	text := fmt.Sprint(err)
	if !strings.HasPrefix(text, "OTLP partial success") {
		return 0, false
	}
	_, _ = fmt.Sscanf(text[strings.LastIndex(text, "(")+1:], "%d", &rejected)
	return rejected, true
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

const (
	generalPrefix = "OTEL_EXPORTER_OTLP_"
	logsPrefix    = generalPrefix + "LOGS_"
	protocol      = "http/protobuf"
)

// setting returns the variable that decides an exporter's option: the one for logs, or else the general one.
func setting(option string) (name, value string) {
	if value := os.Getenv(logsPrefix + option); value != "" {
		return logsPrefix + option, value
	}
	return generalPrefix + option, os.Getenv(generalPrefix + option)
}

// checkProtocol refuses what the SDK would ignore.
func checkProtocol() error {
	name, value := setting("PROTOCOL")
	if value == "" || strings.EqualFold(value, protocol) {
		return nil
	}
	return fmt.Errorf("%s is %q, and export speaks only %s: set %sPROTOCOL=%s, and %sENDPOINT to the collector's "+
		"HTTP address, as in http://localhost:4318/v1/logs", name, value, protocol, logsPrefix, protocol, logsPrefix)
}

// findEndpoint returns the URL that logs go to. The SDK would take localhost for one that is missing or
// malformed, but history goes only where somebody has asked. No error quotes a value, which may hold a password.
func findEndpoint() (string, error) {
	name, value := setting("ENDPOINT")
	if value == "" {
		return "", errors.New("no collector is named: set " + name + ", as in http://localhost:4318")
	}
	given, err := url.Parse(value)
	if err != nil || given.Hostname() == "" || given.Scheme != "http" && given.Scheme != "https" {
		return "", errors.New(name + " is not an http or https URL such as http://localhost:4318")
	}
	if given.User != nil || given.RawQuery != "" {
		const advice = "use " + generalPrefix + "HEADERS"
		return "", errors.New(name + " has a user or a query, which would not be sent: " + advice)
	}
	endpoint := &url.URL{
		Scheme: given.Scheme, Host: strings.ToLower(given.Host), Path: given.Path, RawPath: given.RawPath,
	}
	if !strings.HasPrefix(name, logsPrefix) {
		return strings.TrimSuffix(endpoint.String(), "/") + "/v1/logs", nil
	}
	if endpoint.Path == "" {
		endpoint.Path = "/"
	}
	return endpoint.String(), nil
}

// logRecord describes an event. session.id and prompt.id are named as in Claude Code's own telemetry.
func logRecord(event store.Event) log.Record {
	r := event.Record
	summary := []string{string(r.Kind), r.Status, r.Rule, cmp.Or(r.Command, r.Reason)}
	severity := severityOf(r)

	var record log.Record
	record.SetEventName("hookkit." + string(r.Kind))
	record.SetTimestamp(r.Time)
	record.SetSeverity(severity)
	record.SetSeverityText(severity.String())
	record.SetBody(attribute.StringValue(strings.Join(slices.DeleteFunc(summary, isEmpty), " ")))
	for _, field := range []struct{ key, value string }{
		{"log.record.uid", string(event.ID)}, {"session.id", r.SessionID}, {"prompt.id", r.PromptID},
		{"hookkit.kind", string(r.Kind)}, {"hookkit.instance", r.Instance}, {"hookkit.run", r.Run},
		{"hookkit.cwd", r.CWD}, {"hookkit.tool", r.Tool}, {"hookkit.command", r.Command}, {"hookkit.rule", r.Rule},
		{"hookkit.status", r.Status}, {"hookkit.reason", r.Reason}, {"hookkit.request_id", r.RequestID},
	} {
		if field.value != "" {
			record.AddAttributes(attribute.String(field.key, field.value))
		}
	}
	return record
}

func isEmpty(text string) bool { return text == "" }

func severityOf(r journal.Record) log.Severity {
	unfinished := r.Kind == journal.Outcome && r.Status != string(outcome.Completed)
	if unfinished || slices.Contains([]journal.Kind{journal.Block, journal.Ask, journal.Warn, journal.Deny}, r.Kind) {
		return log.SeverityWarn
	}
	return log.SeverityInfo
}
