// Package session follows each Claude Code instance from its events to its status.
//
// Hooks only append events to the instance's log, so none waits for another.
// Each event is written once: the status is what [State.Apply] makes of them, and the history what
// [Segment.Replay] does.
// Events are ordered by their [Tick], so setting the clock changes no status.
package session

import (
	"cmp"
	"encoding/json"
	"hash/fnv"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/host/proc"
	"example.com/hookkit/hookkit/secret"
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
	// Foreseen is a call that will act outside this machine if it runs.
	Foreseen Kind = "Foreseen"
	// Noted is only for the history, and changes no status.
	Noted Kind = "Noted"
)

// An Event is one line of an instance's log.
type Event struct {
	Kind Kind `json:"kind"`
	// Time and Tick are when its hook began, and Written when it went into the log.
	Time    time.Time `json:"time"`
	Tick    Tick      `json:"tick,omitzero"`
	Written time.Time `json:"written"`
	// Report holds the payload's common fields, and the status that it gives by itself.
	Report   outcome.Outcome `json:"report"`
	Client   proc.ID         `json:"client,omitzero"`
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
	// Entry is what the history shows of it, less what the other fields tell.
	Entry  *journal.Record `json:"entry,omitempty"`
	Action *Action         `json:"action,omitempty"`
	// Result is what a run leaves for the report as it closes.
	Result json.RawMessage `json:"result,omitempty"`

	serial int // its place in the log, from 1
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
		event.Report.Message = secret.Redact(payload.Message, longestText)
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

// A Tick is a reading of the machine's monotonic clock, which nobody sets back.
// It is zero in older logs, and on a system that has no such clock.
type Tick struct {
	// Boot tells one start of the machine from another, since the clock restarts with it.
	Boot   string        `json:"boot"`
	Uptime time.Duration `json:"uptime"`
}

func tickAt(uptime time.Duration) Tick {
	const enough = 8
	boot := bootID()
	if len(boot) < enough || uptime == 0 {
		return Tick{}
	}
	return Tick{Boot: boot[:enough], Uptime: uptime}
}

// follows reports whether the event came after a moment that the log already holds.
func (e Event) follows(tick Tick, wall time.Time) bool {
	if e.Tick.Boot == "" || tick.Boot == "" {
		return e.Time.After(wall)
	}
	return e.Tick.Boot != tick.Boot || e.Tick.Uptime > tick.Uptime
}

// inOrder sorts events by when their hooks began. None moves past a run's
// start or end, or past a reboot: there, the order of writing is the true one.
func inOrder(written []*Event) []*Event {
	ordered := slices.Clone(written)
	isFixed := func(e *Event) bool { return e.Kind == Launched || e.Kind == Closed }
	for events := ordered; len(events) > 0; {
		first, end := events[0], 1
		for end < len(events) && !isFixed(first) && !isFixed(events[end]) && events[end].Tick.Boot == first.Tick.Boot {
			end++
		}
		slices.SortStableFunc(events[:end], func(a, b *Event) int {
			if a.Tick.Boot == "" {
				return a.Time.Compare(b.Time)
			}
			return cmp.Compare(a.Tick.Uptime, b.Tick.Uptime)
		})
		events = events[end:]
	}
	return ordered
}
