package session

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/process"
	"example.com/hookkit/cmd/internal/run/transcript"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/userfile"
)

// unconfirmedWait is how long an abstention counts as waiting without the
// client's notification. Another hook may have answered it.
const unconfirmedWait = 20 * time.Second

// A View is how an instance stands at one moment.
type View struct {
	outcome.Outcome
	Request   *Request  `json:"request,omitempty"`
	Blocks    int       `json:"blocks"`
	Approvals int       `json:"approvals"`
	UpdatedAt time.Time `json:"updated_at,omitzero"`
	// Live means that its client or its launcher is still there.
	Live bool `json:"live"`
	// Final means that the status stays until there is a new prompt or run.
	Final bool `json:"final"`
	// Requests are all that need a person. Request is the first of them.
	Requests []Request `json:"requests,omitempty"`
	// PID is the client's, or the launcher's until a hook has named the client.
	PID      int    `json:"pid,omitempty"`
	TmuxPane string `json:"tmux_pane,omitempty"`
}

// Recorded returns the outcome as far as the events alone tell, for the outcome file.
func (s *State) Recorded() outcome.Outcome {
	recorded := s.Outcome
	if s.Run.withholds(recorded.Status) {
		recorded.Status = outcome.Running
	}
	isCertain := func(wait Request) bool { return wait.Confirmed || wait.ID != "" && wait.Headless }
	if i := slices.IndexFunc(s.Waits, isCertain); i >= 0 {
		recorded.Status, recorded.Message = outcome.Waiting, s.Waits[i].Summary()
	}
	return recorded
}

// View adds what no event tells: the time, whether the processes live, and whether the client is busy.
func (s *State) View(now time.Time) View {
	v := s.clientView(now)
	v.PID, v.TmuxPane = cmp.Or(s.Client.PID, s.Run.Launcher.PID), s.TmuxPane
	switch {
	case !s.Run.withholds(v.Status):
	case !s.Run.Launcher.Dead():
		v.Status, v.Final = outcome.Running, false
	case !v.Status.Transient():
		v.Status, v.Message, v.Final = outcome.Interrupted, "hookgen run ended before it had the outcome.", true
	}
	return v
}

func (s *State) clientView(now time.Time) View {
	v := View{Outcome: s.Outcome, Blocks: s.Blocks, Approvals: s.Approvals, UpdatedAt: s.UpdatedAt}
	v.Version, v.Status = outcome.Version, cmp.Or(v.Status, outcome.NotStarted)
	launcherLives := s.Run.open() && !s.Run.Launcher.Dead()
	// With no pid to go by, a client counts as there until its SessionEnd.
	clientLives := s.Outcome.Status != "" && !s.Ended && !s.Run.Closed && !s.Client.Dead() && (s.Client.PID != 0 || launcherLives || s.Run.ID == "")
	v.Live = launcherLives || clientLives && s.Client.PID != 0
	if !clientLives {
		if v.Status.Unfinished() {
			v.Status, v.Message = outcome.Interrupted, diedMessage
		}
		v.Final = !launcherLives
		return v
	}

	client := s.ClientFile()
	if v.Requests = s.openRequests(client, now); len(v.Requests) > 0 {
		v.Status, v.Message, v.Request = outcome.Waiting, v.Requests[0].Summary(), &v.Requests[0]
		return v
	}
	// A Stop is not the last while another Stop hook may make the turn go on.
	if v.Event == string(hookkit.Stop) && client.Status == "busy" && !s.turnHasEnded() {
		v.Status = outcome.Running
	}
	v.Final = !v.Status.Unfinished() && (!launcherLives || !s.Run.Provisional)
	return v
}

// turnHasEnded covers a client that is busy only with its background work.
func (s *State) turnHasEnded() bool {
	return s.Outcome.Status == outcome.Background && (s.Run.Print || transcript.TurnEndedSince(s.Outcome.TranscriptPath, s.Outcome.RecordedAt))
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

// Gone reports whether whoever held the instance's name has died.
func (s *State) Gone(sameRun bool) bool {
	if s.Run.open() && !sameRun {
		return s.Run.Launcher.Dead()
	}
	return s.Client.Dead()
}
