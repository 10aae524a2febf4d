// Package session follows each Claude Code instance from its events to its status.
//
// Hooks only append events to the instance's log, so none waits for another.
// Every reader gets the status by folding the log with [State.Apply].
// Events are ordered by their [Tick], so setting the clock changes no status.
package session

import (
	"hash/fnv"
	"os"
	"strconv"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/history/redact"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/process"
	"example.com/hookkit/hookkit"
)

// A Kind is a hook event's name, or one of the things that Hookkit itself does.
type Kind = hookkit.EventName

// What Hookkit itself does.
const (
	Blocked   Kind = "Blocked"
	Approved  Kind = "Approved"
	Abstained Kind = "Abstained"
	Settled   Kind = "Settled"
	Launched  Kind = "Launched"
	Closed    Kind = "Closed"
)

// An Event is one line of an instance's log.
type Event struct {
	Kind Kind      `json:"kind"`
	Time time.Time `json:"time"`
	Tick Tick      `json:"tick,omitzero"`
	// Report holds the payload's common fields, and the status that it gives by itself.
	Report   outcome.Outcome `json:"report"`
	Client   process.ID      `json:"client,omitzero"`
	Subagent bool            `json:"subagent,omitempty"`
	TmuxPane string          `json:"tmux_pane,omitempty"`
	// Detail is the source, the reason or the notification type.
	Detail string `json:"detail,omitempty"`
	// Key is equal for two deliveries of one tool event, and Subject for a request and its tool's end.
	Key     string `json:"key,omitempty"`
	Subject string `json:"subject,omitempty"`
	// Call names a tool call from its beginning to its end.
	Call string `json:"call,omitempty"`
	// Task is the first line of a prompt.
	Task string `json:"task,omitempty"`
	// Request is set on an abstention that a person can answer.
	Request *Request `json:"request,omitempty"`
	// Run is whole on Launched; on other events it has only the ID.
	Run Run `json:"run,omitzero"`
	// Succeeds means that the process which had the name was dead by then.
	Succeeds bool `json:"succeeds,omitempty"`
}

// started is when this hook began, which orders events better than when they are written.
var started, startedUptime = time.Now(), uptime()

// NewEvent describes the payload that this hook was started for.
func NewEvent(kind Kind, payload *hookkit.Event) Event {
	event := Event{
		Kind: kind, Time: started.UTC(), Report: outcome.Of(payload, started), Subagent: payload.AgentID != "",
		Detail: payload.Source + payload.NotificationType, Tick: tickAt(startedUptime),
		TmuxPane: os.Getenv("TMUX_PANE"), Task: firstLine(payload.Prompt),
	}
	if payload.Name == hookkit.SessionEnd || payload.Name == hookkit.Interrupt {
		event.Detail = payload.Reason
	}
	if payload.Name == hookkit.Notification {
		event.Report.Message = redact.Text(payload.Message, longestText)
	}
	if tool := payload.Tool; tool.Name != "" {
		// The answers are added to a question's input, so its name alone must do.
		event.Subject = digest(payload.PromptID, payload.AgentID, tool.Name, tool.Command, tool.Path, tool.URL)
		if strings.HasPrefix(tool.Name, "mcp__") {
			event.Subject = digest(event.Subject, tool.Input) // such calls run side by side
		}
		event.Key = string(kind) + event.Subject + tool.UseID
		event.Call = callID(tool)
	}
	return event
}

// ClientPID returns the pid of the Claude Code that started this hook or tool, or 0.
func ClientPID() int {
	pid, _ := strconv.Atoi(os.Getenv("CLAUDE_PID"))
	return pid
}

// Attended reports whether a person could answer a dialog of that client.
func Attended() bool {
	return os.Getenv("CLAUDE_CODE_SESSION_ATTENDED") != "0" && os.Getenv("CLAUDE_CODE_ENTRYPOINT") != "sdk-cli"
}

func digest(parts ...string) string {
	hash := fnv.New64a()
	for _, part := range parts {
		const enough = 4096
		_, _ = hash.Write([]byte(part[:min(len(part), enough)] + "\x00"))
	}
	return strconv.FormatUint(hash.Sum64(), 36)
}
