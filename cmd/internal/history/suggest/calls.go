package suggest

import (
	"strings"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules"
)

// A Call is a tool call of the past, and how often it was made.
type Call struct {
	Event  *hookkit.Event
	Policy *rules.Policy
	Count  int
}

// Event rebuilds a record's request, as far as the record keeps it.
func Event(r journal.Record) *hookkit.Event {
	tool := hookkit.Tool{Name: r.Tool}
	switch {
	case r.Tool == "Bash" || r.Tool == "Monitor" || r.Tool == "PowerShell":
		tool.Command = r.Command
	case r.Tool == "WebFetch":
		tool.URL = r.Command
	case strings.HasPrefix(r.Command, "{"):
		tool.Input = r.Command
	default:
		tool.Path = r.Command
	}
	return &hookkit.Event{Name: hookkit.PreToolUse, PermissionMode: "default", CWD: r.CWD, Tool: tool}
}

func (c Call) decide(options rules.ArbiterOptions) rules.Decision {
	return c.Policy.Arbitrate(c.Event, options)
}

// count adds up the calls that a test holds for.
func count(calls []Call, holds func(Call) bool) (total int) {
	for _, call := range calls {
		if holds(call) {
			total += call.Count
		}
	}
	return total
}

// saved counts the calls that would get through with an addition to their policy.
func saved(calls []Call, addition rules.Addition, getsThrough func(Call) bool) int {
	return count(calls, func(call Call) bool {
		var err error
		call.Policy, err = call.Policy.With(addition)
		return err == nil && getsThrough(call)
	})
}
