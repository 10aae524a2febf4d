package rescue

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/rescue/store"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/hookkit/host/git"
	"example.com/hookkit/hookkit/host/proc"
	"example.com/hookkit/hookkit/host/spelling"
	"example.com/hookkit/hookkit/scope"
)

// Sessions answers the guard's questions about whose work is whose, for the agent that makes a call.
type Sessions struct {
	Archive archive.Archive
	// Agent is only called when there is a question.
	Agent func() archive.Agent
}

// presumedLive is how long an agent whose process is unknown counts as there after its last sign of life.
const presumedLive = time.Hour

func isLive(client proc.ID, lastSeen time.Time) bool {
	if client.PID == 0 {
		return time.Since(lastSeen) < presumedLive
	}
	return !client.Dead()
}

// Others implements rules.Sessions. It knows an agent from the recorder, from its
// checkpoints, or from Claude Code.
func (s Sessions) Others(worktree string) []string {
	me := s.Agent()
	var names []string
	settled := map[int]bool{me.Client.PID: true}
	add := func(agent archive.Agent) {
		isNew := agent.Client.PID == 0 || !settled[agent.Client.PID]
		isOther := agent.Instance != "" && agent.Session != me.Session
		if isNew && isOther && !slices.Contains(names, agent.Instance) {
			names, settled[agent.Client.PID] = append(names, agent.Instance), true
		}
	}
	ended := map[string]bool{}
	states, _ := session.All(s.Archive.Dir)
	for _, state := range states {
		last := state.Outcome
		if ended[last.SessionID] = state.Ended || state.Run.Closed; ended[last.SessionID] {
			continue
		}
		if WorktreeOf(last.CWD) == worktree && isLive(state.Client, state.UpdatedAt) {
			add(archive.Agent{Instance: last.Instance, Session: last.SessionID, Client: state.Client})
		}
	}
	records, _ := archive.ReadLog(s.Archive.LogPath(worktree), archive.Filter{Marks: []string{}, Last: 2000})
	asked := map[string]bool{}
	for _, r := range slices.Backward(records) {
		if !asked[r.Agent.Session] && !ended[r.Agent.Session] && isLive(r.Agent.Client, r.Before.Time) {
			add(r.Agent)
		}
		asked[r.Agent.Session] = true
	}
	files, _ := os.ReadDir(filepath.Join(scope.ConfigDir(scope.OS{}), "sessions"))
	for _, file := range files {
		pid, _ := strconv.Atoi(strings.TrimSuffix(file.Name(), ".json"))
		client := proc.Identify(pid)
		about := session.ReadClientFile(scope.ConfigDir(scope.OS{}), client)
		if WorktreeOf(about.CWD) == worktree && !client.Dead() {
			name := session.Name(worktree, strconv.Itoa(pid))
			add(archive.Agent{Instance: name, Session: about.SessionID, Client: client})
		}
	}
	return names
}

// WorktreeOf returns the real root of the git worktree that holds a folder, or "".
func WorktreeOf(dir string) string {
	if !filepath.IsAbs(dir) || !disk.Exists(dir) {
		return ""
	}
	if worktree := git.Find(git.Local(context.Background()), spelling.Real(dir)); worktree != nil {
		return worktree.Root
	}
	return ""
}

// OwnsChanges implements rules.Sessions, from what the agent's calls were seen to change.
func (s Sessions) OwnsChanges(worktree string, files []string) bool {
	me, objects := s.Agent(), store.Open(s.Archive.Path(archive.Objects))
	defer objects.Close()
	h := historyOf(s.Archive, &snapshot.Trees{Store: objects}, worktree, me)
	defer h.Git.Close()
	return h.Owns(context.Background(), me, files)
}
