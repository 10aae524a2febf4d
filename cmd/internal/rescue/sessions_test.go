package rescue

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/run/process"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/appendlog"
	"example.com/hookkit/cmd/internal/state/jsonline"
)

const worktree = "/work"

func newSessions(t *testing.T, me Agent) Sessions {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("CLAUDE_CONFIG_DIR", t.TempDir())
	return Sessions{Shelf: Shelf{Dir: state.Dir(t.TempDir())}, Agent: func() Agent { return me }}
}

func (s Sessions) record(t *testing.T, r Record, tree snapshot.Tree) {
	t.Helper()
	var err error
	r.Version = Version
	if r.Tree, err = tree.Save(s.Shelf.Store()); err == nil {
		_, err = appendlog.Append(s.Shelf.logPath(worktree), jsonline.Encode(&r))
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestOwnsChanges(t *testing.T) {
	// A step is a session, its turn, what its record covers and how the file f stood.
	type step struct {
		session, turn, scope string
		isDirty              bool
	}
	const clean, dirty = false, true
	for name, c := range map[string]struct {
		steps []step
		want  bool
	}{
		"never seen":                   {nil, false},
		"clean as this turn began":     {[]step{{"me", "now", ".", clean}, {"me", "now", ".", dirty}}, true},
		"dirty as this turn began":     {[]step{{"me", "now", ".", dirty}}, false},
		"clean at the first write":     {[]step{{"me", "old", "f", clean}, {"me", "now", ".", dirty}}, true},
		"dirty at the first write":     {[]step{{"me", "old", "f", dirty}, {"me", "now", "f", dirty}}, false},
		"changed within an older turn": {[]step{{"me", "old", ".", clean}, {"me", "old", ".", dirty}}, true},
		"changed between two turns":    {[]step{{"me", "old", ".", clean}, {"me", "now", ".", dirty}}, false},
		"written by another session":   {[]step{{"other", "now", "f", clean}}, false},
		"only another file was seen":   {[]step{{"me", "now", "g", clean}}, false},
		"committed, then changed by a person": {
			[]step{{"me", "old", "f", clean}, {"me", "old", ".", clean}, {"me", "now", ".", dirty}}, false,
		},
	} {
		s := newSessions(t, Agent{Session: "me", Prompt: "now"})
		for _, step := range c.steps {
			tree := snapshot.Tree{{Path: step.scope, Kind: snapshot.Scope}}
			if step.isDirty {
				tree = append(tree, snapshot.Entry{Path: "f", Kind: snapshot.Stored})
			}
			s.record(t, Record{Agent: Agent{Session: step.session, Prompt: step.turn}}, tree)
		}
		if got := s.OwnsChanges(worktree, []string{filepath.Join(worktree, "f")}); got != c.want {
			t.Errorf("%s: OwnsChanges = %v", name, got)
		}
	}
}

func TestOthers(t *testing.T) {
	own, live := process.Identify(os.Getpid()), process.Identify(os.Getppid())
	s := newSessions(t, Agent{Instance: "me", Session: "me", Client: own})
	now, old := time.Now(), time.Now().Add(-2*presumedLive)
	for _, r := range []Record{
		{Time: now, Agent: Agent{Instance: "me"}},
		{Time: now, Agent: Agent{Instance: "me before /clear", Client: own}},
		{Time: old, Agent: Agent{Instance: "running", Client: live}},
		{Time: now, Agent: Agent{Instance: "dead", Client: process.ID{PID: 1, Start: "another"}}},
		{Time: now, Agent: Agent{Instance: "recent"}},
		{Time: old, Agent: Agent{Instance: "silent"}},
		{Time: now, Command: "hookgen undo"},
	} {
		r.Agent.Session = strings.ReplaceAll(r.Agent.Instance, " ", "-")
		s.record(t, r, nil)
	}
	if got := s.Others(worktree); !slices.Equal(got, []string{"recent", "running"}) {
		t.Errorf("Others = %q", got)
	}
	if got := s.Others("/elsewhere"); got != nil {
		t.Errorf("Others elsewhere = %q", got)
	}
}
