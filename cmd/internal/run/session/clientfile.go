package session

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"runtime"
	"strconv"

	"example.com/hookkit/cmd/internal/run/process"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/userfile"
)

// A ClientFile is what Claude Code keeps about one of its processes.
type ClientFile struct {
	SessionID       string `json:"sessionId"`
	CWD             string `json:"cwd"`
	ProcStart       string `json:"procStart"`
	Status          string `json:"status"`
	StatusUpdatedAt int64  `json:"statusUpdatedAt"`
}

// ReadClientFile returns the zero value when there is no file for this very process.
func ReadClientFile(configDir string, client process.ID) (file ClientFile) {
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
	return cmp.Or(ReadClientFile(beside, s.Client), ReadClientFile(hookkit.ConfigDir(), s.Client))
}
