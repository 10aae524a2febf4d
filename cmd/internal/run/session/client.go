package session

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/host/proc"
	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/hookkit/userfile"
)

// RunVariable holds the private folder of the hookgen run that a process belongs to.
//
// Hooks that are installed fire beside a run's own. So the run's recorder
// claims its client there, and the installed hooks stand aside for that client.
// A nested client inherits the variable but has no claim, and keeps them.
const RunVariable = "HOOKKIT_RUN"

func claimPath() string { return filepath.Join(os.Getenv(RunVariable), "client") }

// claimant falls back on the parent, which is the client for a hook in exec form.
func claimant() string { return strconv.Itoa(cmp.Or(ClientPID(), os.Getppid())) }

// Claim marks this hook's client as one that a run's hooks cover.
func Claim() {
	if os.Getenv(RunVariable) != "" {
		_ = os.Remove(claimPath())
		_ = os.Symlink(claimant(), claimPath())
	}
}

// Claimed reports whether a run's hooks cover this hook's client. With
// starting, so does a run whose first hook has yet to claim anything.
func Claimed(starting bool) bool {
	if os.Getenv(RunVariable) == "" {
		return false
	}
	claim, err := os.Readlink(claimPath())
	if err != nil {
		return starting
	}
	return claim == claimant()
}

// A ClientFile is what Claude Code keeps about one of its processes.
type ClientFile struct {
	SessionID       string `json:"sessionId"`
	CWD             string `json:"cwd"`
	ProcStart       string `json:"procStart"`
	Status          string `json:"status"`
	StatusUpdatedAt int64  `json:"statusUpdatedAt"`
}

// ReadClientFile returns the zero value when there is no file for this very process.
func ReadClientFile(configDir string, client proc.ID) (file ClientFile) {
	data, err := userfile.Read(filepath.Join(configDir, "sessions", strconv.Itoa(client.PID)+".json"), 1<<20)
	if err != nil {
		return file
	}
	if json.Unmarshal(data, &file) != nil {
		return ClientFile{Status: "busy"} // caught in the middle of a write
	}
	// The file outlives SIGKILL, and its pid may be in use again. Only on Linux is the start time spelled as ours.
	if runtime.GOOS == "linux" && file.ProcStart != "" && file.ProcStart != client.Start {
		return ClientFile{}
	}
	return file
}

// ClientFile looks beside the transcript first, since the reader's environment may not be the client's.
func (s *State) ClientFile() ClientFile {
	if s.Client.PID == 0 {
		return ClientFile{}
	}
	beside := filepath.Dir(filepath.Dir(filepath.Dir(s.Outcome.TranscriptPath)))
	return cmp.Or(ReadClientFile(beside, s.Client), ReadClientFile(scope.ConfigDir(scope.OS{}), s.Client))
}

// DefaultName names the Claude Code process behind a payload, such as shop-4711.
func DefaultName(payload *hookkit.Event) string {
	suffix := cmp.Or(payload.SessionID[:min(8, len(payload.SessionID))], "unknown")
	if pid := ClientPID(); pid > 0 {
		suffix = strconv.Itoa(pid)
	}
	// The payload's cwd follows the agent around, so it cannot name anything.
	return Name(cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), "claude"), suffix)
}

// Name makes a readable name of a directory and a suffix.
func Name(dir, suffix string) string {
	const longest = 32
	base := []rune(strings.Join(strings.Fields(strings.Trim(filepath.Base(dir), "./-")), "-"))
	return cmp.Or(string(base[:min(len(base), longest)]), "claude") + "-" + suffix
}
