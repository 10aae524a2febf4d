package export

import (
	"cmp"
	"slices"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/log"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/history/store"
	"example.com/hookkit/cmd/internal/run/outcome"
)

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
