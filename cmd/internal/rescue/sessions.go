package rescue

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/run/process"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/hookkit"
)

// Sessions answers the guard's questions about whose work is whose, for the agent that makes a call.
type Sessions struct {
	Shelf Shelf
	// Agent is only called when there is a question.
	Agent func() Agent
}

// presumedLive is how long an agent whose process is unknown counts as there after its last sign of life.
const presumedLive = time.Hour

func isLive(client process.ID, lastSeen time.Time) bool {
	if client.PID == 0 {
		return time.Since(lastSeen) < presumedLive
	}
	return !client.Dead()
}

// Others implements rules.Sessions. It knows an agent from the recorder, from its checkpoints, or from Claude Code.
func (s Sessions) Others(worktree string) []string {
	me := s.Agent()
	var names []string
	settled := map[int]bool{me.Client.PID: true}
	add := func(agent Agent) {
		isNew := agent.Client.PID == 0 || !settled[agent.Client.PID]
		if isNew && agent.Instance != "" && agent.Session != me.Session && !slices.Contains(names, agent.Instance) {
			names, settled[agent.Client.PID] = append(names, agent.Instance), true
		}
	}
	ended := map[string]bool{}
	states, _ := session.All(s.Shelf.Dir)
	for _, state := range states {
		last := state.Outcome
		if ended[last.SessionID] = state.Ended || state.Run.Closed; ended[last.SessionID] {
			continue
		}
		if WorktreeOf(last.CWD) == worktree && isLive(state.Client, state.UpdatedAt) {
			add(Agent{Instance: last.Instance, Session: last.SessionID, Client: state.Client})
		}
	}
	records, _ := s.Shelf.Records(worktree)
	asked := map[string]bool{}
	for _, r := range slices.Backward(records) {
		if !asked[r.Agent.Session] && !ended[r.Agent.Session] && isLive(r.Agent.Client, r.Time) {
			add(r.Agent)
		}
		asked[r.Agent.Session] = true
	}
	files, _ := os.ReadDir(filepath.Join(hookkit.ConfigDir(), "sessions"))
	for _, file := range files {
		pid, _ := strconv.Atoi(strings.TrimSuffix(file.Name(), ".json"))
		client := process.Identify(pid)
		about := session.ReadClientFile(hookkit.ConfigDir(), client)
		if WorktreeOf(about.CWD) == worktree && !client.Dead() {
			add(Agent{Instance: session.Name(worktree, strconv.Itoa(pid)), Session: about.SessionID, Client: client})
		}
	}
	return names
}

// WorktreeOf returns the real root of the git worktree that holds a folder, or "".
func WorktreeOf(dir string) string {
	dir, err := filepath.EvalSymlinks(dir)
	for ; err == nil && filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}

// OwnsChanges implements rules.Sessions. A file's changes are the agent's when it was
// clean as this turn began, or when the session first wrote to it.
func (s Sessions) OwnsChanges(worktree string, files []string) bool {
	me := s.Agent()
	records, _ := s.Shelf.Records(worktree)
	owners := make([]ownership, len(files))
	var tree snapshot.Tree
	for i, r := range records {
		if r.Agent.Session != me.Session {
			continue
		}
		if i == 0 || r.Tree != records[i-1].Tree || records[i-1].Agent.Session != me.Session {
			tree, _ = snapshot.Load(s.Shelf.Store(), r.Tree)
		}
		region := tree.Region()
		others := tree.Of(snapshot.Staged, snapshot.LeftOut, snapshot.Foreign)
		unclean := snapshot.RegionOf(append(tree.Uncommitted(), others...).Paths()...)
		for j, file := range files {
			if name := snapshot.Relative(worktree, file); region.Holds(name) {
				owners[j].observe(r.Agent.Prompt, me.Prompt, !unclean.Holds(name), region[name])
			}
		}
	}
	return !slices.ContainsFunc(owners, func(o ownership) bool { return !o.isOwn && !o.cleanThisTurn })
}

// An ownership follows one file through a session's records.
type ownership struct {
	seenThisTurn, cleanThisTurn bool
	// isOwn means that it was clean when the session first wrote to it.
	isOwn bool
	// cleanIn is the turn in which the latest record saw it clean.
	cleanIn *string
}

func (o *ownership) observe(turn, thisTurn string, isClean, isNamed bool) {
	if turn == thisTurn && !o.seenThisTurn {
		o.seenThisTurn, o.cleanThisTurn = true, isClean
	}
	// Between two turns a person may have edited it. Within one, a change is the agent's.
	changedInTurn := !isClean && o.cleanIn != nil && *o.cleanIn == turn
	switch {
	case changedInTurn:
		o.isOwn = true
	case isClean:
		// Whatever the session did before has been committed or taken back.
		o.isOwn = isNamed
	}
	if o.cleanIn = nil; isClean {
		o.cleanIn = &turn
	}
}
