package rescue

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/state"
)

func TestANamedFileGoesWithTheInnermostWorktree(t *testing.T) {
	own := t.TempDir()
	inner, loose := filepath.Join(own, "lib"), filepath.Join(t.TempDir(), "c")
	a, b := filepath.Join(own, "a"), filepath.Join(inner, "b")
	call := Call{Checkpoints: []string{inner}, Changes: []string{a, b, loose}}
	call.Worktree = own
	want := []snapshot.Scope{
		{Root: own, Named: []string{a, loose}}, {Root: inner, Named: []string{b}, Whole: true},
	}
	if got := call.scopes(t.Context()); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestWhatIsUnsavedIsToldOncePerSessionAndReason(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	a, worktree := archive.Archive{Dir: state.Dir(t.TempDir())}, t.TempDir()
	for _, c := range []struct {
		session, file string
		reason        snapshot.Reason
		isTold        bool
	}{
		{"one", "server.log", snapshot.TooLarge, false},
		{"one", "disk.img", snapshot.TooLarge, true},
		{"one", "other.img", snapshot.TooLarge, false},
		{"one", "key", snapshot.Unreadable, true},
		{"two", "disk.img", snapshot.TooLarge, true},
	} {
		path := filepath.Join(worktree, c.file)
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		var call Call
		call.Worktree, call.Agent.Session = worktree, c.session
		warning := Rescue{Unsaved: map[string]string{path: c.reason.String()}}.Warning(a, call)
		if strings.Contains(warning, c.file) != c.isTold {
			t.Errorf("%+v: the warning is %q", c, warning)
		}
	}
}
