package session

import (
	"cmp"
	"slices"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/hookkit"
)

// trackCall keeps the tool calls that have begun and not ended. Only a run that watches for stalls records beginnings.
func (s *State) trackCall(e Event) {
	switch e.Kind {
	case hookkit.PreToolUse:
		// The guard runs beside the recorder, and may be the first.
		if !slices.Contains(s.Calls, string(Blocked)+e.Subject+e.Call) {
			s.OpenCalls = remember(s.OpenCalls, e.Call)
		}
	case Blocked, hookkit.PostToolUse, hookkit.PostToolUseFailure, hookkit.PermissionDenied:
		s.OpenCalls = forget(s.OpenCalls, e.Call)
	case hookkit.Stop, hookkit.StopFailure, hookkit.Interrupt, hookkit.SessionStart:
		if !e.Subagent && e.Report.Status != outcome.Background && e.Detail != "compact" {
			s.OpenCalls = nil
		}
	}
}

// callID is empty for a subagent, which shows its life by its own calls.
func callID(tool hookkit.Tool) string {
	if tool.Name == "Agent" || tool.Name == "Task" {
		return ""
	}
	return cmp.Or(tool.UseID, tool.Name)
}
