// Package whoami finds the Claude Code session that started this process.
package whoami

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"example.com/hookkit/cmd/internal/run/process"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/hookkit"
)

// A Caller is the Claude Code session that started this process.
type Caller struct {
	SessionID  string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	PID        int    `json:"pid,omitempty"`
	// Resolution is how it was found: environment, process, start_time or most_recent.
	Resolution string `json:"resolution"`
}

// Find tries the sure ways first, and then guesses.
func Find(dir state.Dir) (Caller, bool) {
	all := transcripts()
	caller, client := identify(dir)
	if caller.SessionID != "" {
		i := slices.IndexFunc(all, func(t transcriptFile) bool { return t.sessionID() == caller.SessionID })
		if i >= 0 {
			caller.Transcript = all[i].path
		}
		return caller, true
	}
	cwd, _ := os.Getwd()
	project := cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), cwd)
	// Transcripts of this project, when there are any, are better guesses than the others.
	own := slices.DeleteFunc(slices.Clone(all), func(t transcriptFile) bool { return !t.isOf(project) })
	for _, candidates := range [][]transcriptFile{own, all} {
		if nearest, ok := nearestStart(candidates, client.StartTime()); ok {
			return Caller{nearest.sessionID(), nearest.path, client.PID, "start_time"}, true
		}
	}
	if all = append(own, all...); len(all) > 0 {
		return Caller{all[0].sessionID(), all[0].path, client.PID, "most_recent"}, true
	}
	return Caller{}, false
}

// identify finds the client's process, and its session where that is certain.
// An MCP server's variables are stale after /clear, and its CLAUDE_PID, if
// any, is that of an outer client; so the nearest client above it decides.
func identify(dir state.Dir) (Caller, process.ID) {
	fromEnv := Caller{
		SessionID: os.Getenv("CLAUDE_CODE_SESSION_ID"), PID: session.ClientPID(), Resolution: "environment",
	}
	client := process.Identify(fromEnv.PID)
	for _, ancestor := range process.Ancestors(os.Getppid()) {
		if ancestor.PID == fromEnv.PID && fromEnv.SessionID != "" {
			break
		}
		if file := session.ReadClientFile(hookkit.ConfigDir(), ancestor.ID); file.SessionID != "" {
			return Caller{SessionID: file.SessionID, PID: ancestor.PID, Resolution: "process"}, ancestor.ID
		}
		if strings.HasPrefix(ancestor.Name, "claude") {
			client = ancestor.ID
			break
		}
	}
	if fromEnv.SessionID != "" && fromEnv.PID == client.PID && client.PID != 0 {
		return fromEnv, client
	}
	if file := session.ReadClientFile(hookkit.ConfigDir(), client); file.SessionID != "" {
		return Caller{SessionID: file.SessionID, PID: client.PID, Resolution: "process"}, client
	}
	states, _ := session.All(dir)
	i := slices.IndexFunc(states, func(s session.State) bool { return client.PID != 0 && s.Client == client })
	if i >= 0 {
		return Caller{SessionID: states[i].Outcome.SessionID, PID: client.PID, Resolution: "process"}, client
	}
	return fromEnv, client
}
