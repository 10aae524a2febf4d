package hookkit

// An EventName is the hook_event_name of a payload. The set is open.
type EventName string

// The events that Hookkit's own hooks act on.
const (
	PreToolUse           EventName = "PreToolUse"
	PreSkillShellCommand EventName = "PreSkillShellCommand"
	PermissionRequest    EventName = "PermissionRequest"
	PermissionDenied     EventName = "PermissionDenied"
	PostToolUse          EventName = "PostToolUse"
	PostToolUseFailure   EventName = "PostToolUseFailure"
	Notification         EventName = "Notification"
	UserPromptSubmit     EventName = "UserPromptSubmit"
	SessionStart         EventName = "SessionStart"
	SessionEnd           EventName = "SessionEnd"
	Stop                 EventName = "Stop"
	StopFailure          EventName = "StopFailure"
	Interrupt            EventName = "Interrupt"
)

// An Event is one hook payload. A field is zero when the payload lacks it or
// holds a value of another type there.
type Event struct {
	Name           EventName
	SessionID      string
	PromptID       string
	TranscriptPath string
	CWD            string
	PermissionMode string
	AgentID        string // set only inside a subagent

	Tool Tool // tool and permission events

	Prompt           string // UserPromptSubmit
	Source           string // SessionStart
	Reason           string // SessionEnd, Interrupt, PermissionDenied
	NotificationType string // Notification
	Message          string // Notification

	LastAssistantMessage string // Stop, StopFailure
	StopHookActive       bool   // Stop: a hook has already made this turn continue
	BackgroundTasks      int    // Stop: tasks that have not finished
	ScheduledWakeUps     int    // Stop
	Error                string // StopFailure, PostToolUseFailure
	ErrorDetails         string // StopFailure

	Raw string // the whole payload, for fields that are not listed here
}

// A Tool is the tool call that an event is about.
type Tool struct {
	Name           string
	UseID          string // absent from PermissionRequest
	Command        string // Bash, Monitor, PowerShell
	Description    string
	Path           string // file_path, notebook_path or path
	URL            string
	OutsideSandbox bool   // dangerouslyDisableSandbox
	Input          string // all of tool_input, as JSON
}

// Source returns the source that the call would run in any shell, PowerShell
// included, or "" when the tool runs none.
func (t Tool) Source() string {
	if t.Name == "PowerShell" {
		return t.Command
	}
	return t.ShellCommand()
}

// ShellCommand returns the Bash source that the call would run, or "" when the
// tool runs none.
func (t Tool) ShellCommand() string {
	if t.Name == "Bash" || t.Name == "Monitor" {
		return t.Command
	}
	return ""
}
