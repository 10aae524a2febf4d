// Package hookenv holds what the three hook programs share: their common flags,
// which agent calls them, and how they record what they did.
package hookenv

import (
	"cmp"
	"flag"
	"time"

	"example.com/hookkit/cmd/internal/history/journal"
	_ "example.com/hookkit/cmd/internal/hookenv/stack" // which takes effect at start-up
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/hookkit"
)

// Watchdog is below the timeout of 10 s that the templates give the guard and the arbiter.
const Watchdog = 8 * time.Second

// TrialSession is the session id of hookgen doctor's payloads, which leave no trace.
const TrialSession = "hookkit-doctor"

// Flags are the flags of every hook.
type Flags struct {
	Policy   string
	Role     string
	StateDir string
	Instance string
	Run      string
	// Plugin means that the plugin registered this hook.
	Plugin bool
	// Bad is set when the command line had a mistake.
	Bad error

	caller
}

// Declare adds the flags to a set.
func (f *Flags) Declare(set *flag.FlagSet) {
	set.Func("client", "the `NAME` of the agent that calls; without it, the payload tells", f.setName)
	set.StringVar(&f.Policy, "policy", "", "lay the policy `FILE` over the user's and the project's")
	set.StringVar(&f.Role, "role", "", "keep the agent to the role `NAME`")
	set.StringVar(&f.StateDir, "state-dir", "", "keep history and outcomes in `DIR`")
	set.StringVar(&f.Instance, "instance", "", "record under this `NAME`")
	set.StringVar(&f.Run, "run", "", "the `ID` of the hookgen run that registered this hook")
	set.BoolVar(&f.Plugin, "plugin", false, "do nothing where the client's settings start this program too")
}

// Reject notes a bad flag.
func (f *Flags) Reject(err error) { f.Bad = err }

// Dir returns the state folder.
func (f *Flags) Dir() state.Dir { return state.Find(f.StateDir) }

// Log returns the log of the instance that sent an event.
func (f *Flags) Log(event *hookkit.Event) session.Log {
	return session.Log{Dir: f.Dir(), Instance: cmp.Or(f.Instance, f.defaultName(event))}
}

// StandsAside reports whether this hook would only repeat those of a hookgen run or, as the plugin's, of an install.
func (f *Flags) StandsAside(event *hookkit.Event) bool {
	if f.other != nil {
		return false
	}
	if f.Run == "" && session.Claimed(event.Name == hookkit.SessionStart) {
		return true
	}
	return f.Plugin && event.SessionID != TrialSession && startedBySettings(event, f.ProjectDir(event))
}

// Event returns an entry for the instance's log.
func (f *Flags) Event(kind session.Kind, event *hookkit.Event) session.Event {
	entry := session.NewEvent(kind, event)
	entry.Run.ID, entry.Client, entry.Report.Client = f.Run, f.Process(), f.OtherClient()
	return entry
}

// Decision returns an event that the history shows as a record.
func (f *Flags) Decision(kind session.Kind, event *hookkit.Event, record journal.Record) session.Event {
	record.Tool, record.Command = event.Tool.Name, Subject(event.Tool)
	decision := f.Event(kind, event)
	decision.Entry = new(record.Redacted())
	return decision
}

// Record logs a block, or anything else that is only for the history.
func (f *Flags) Record(event *hookkit.Event, record journal.Record) {
	kind := session.Noted
	if record.Kind == journal.Block {
		kind = session.Blocked
	}
	if event.SessionID != TrialSession && !f.IsEcho(event, string(record.Kind), record.Rule) {
		f.Track(event, f.Decision(kind, event, record))
	}
}

// Track adds an event to the instance's log. A failure is dropped: it must not change a verdict,
// and stderr is what the model reads.
func (f *Flags) Track(event *hookkit.Event, tracked session.Event) {
	defer func() { _ = recover() }()
	if event.SessionID != TrialSession {
		_ = f.Log(event).Append(tracked)
	}
}

// Subject returns what a tool call is about, for the history.
func Subject(tool hookkit.Tool) string { return cmp.Or(tool.Command, tool.Path, tool.URL, tool.Input) }
