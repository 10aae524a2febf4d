package export

import (
	"strings"
	"testing"
)

func TestFindEndpoint(t *testing.T) {
	for _, c := range []struct{ general, logs, want, refusal string }{
		{general: "http://Otel.invalid:4318", want: "http://otel.invalid:4318/v1/logs"},
		{general: "https://otel.invalid/a%2Fb/", want: "https://otel.invalid/a%2Fb/v1/logs"},
		{general: "http://other.invalid", logs: "http://otel.invalid/in", want: "http://otel.invalid/in"},
		{logs: "http://otel.invalid", want: "http://otel.invalid/"},
		{refusal: "set OTEL_EXPORTER_OTLP_ENDPOINT"},
		{general: "otel.invalid:4318", refusal: "OTEL_EXPORTER_OTLP_ENDPOINT is not"},
		{general: "http://otel.invalid", logs: "http://%", refusal: "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT is not"},
		{general: "http://me:hunter2@otel.invalid", refusal: "HEADERS"},
		{general: "http://otel.invalid?key=hunter2", refusal: "HEADERS"},
	} {
		t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", c.general)
		t.Setenv("OTEL_EXPORTER_OTLP_LOGS_ENDPOINT", c.logs)
		got, err := findEndpoint()
		isBadRefusal := err != nil &&
			(!strings.Contains(err.Error(), c.refusal) || strings.Contains(err.Error(), "hunter2"))
		if got != c.want || isBadRefusal {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}
