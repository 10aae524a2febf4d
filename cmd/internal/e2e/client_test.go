//go:build e2e

// Package e2e runs the hooks inside the real coding agents, against a scripted
// model. scripts/e2e.sh installs the pinned clients and starts these tests.
package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
)

const (
	current = "2.1.358"
	older   = "2.1.223"
	apiKey  = "sk-ant-dummy-key-for-the-scripted-api"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// A scene is a throwaway machine whose client talks to a scripted model.
type scene struct {
	*testbed.Bed
	api *api
}

func newScene(t *testing.T, steps ...step) *scene { return newSceneWith(t, current, steps...) }

func newSceneWith(t *testing.T, version string, steps ...step) *scene {
	t.Helper()
	s := stage(t, "claude-code-"+version+"/node_modules/@anthropic-ai/claude-code-*/claude", steps)
	s.Bed = s.With("ANTHROPIC_BASE_URL="+s.api.URL, "ANTHROPIC_API_KEY="+apiKey, "CLAUDE_CODE_TMPDIR="+s.tmp(),
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_MAX_RETRIES=0")
	return s
}

// stage builds a scene with one client on its PATH, which a pattern finds in the cache.
func stage(t *testing.T, pattern string, steps []step) *scene {
	t.Helper()
	t.Parallel()
	pattern = filepath.Join(os.Getenv("HOOKKIT_CACHE"), pattern)
	clients, _ := filepath.Glob(pattern)
	if len(clients) == 0 {
		t.Fatalf("there is no client at %s; run make e2e", pattern)
	}
	s := &scene{testbed.New(t), newAPI(t, steps)}
	s.Must(os.Mkdir(s.onPath(""), 0o755))
	s.Must(os.Mkdir(s.tmp(), 0o755))
	s.Must(os.Symlink(clients[0], s.onPath(filepath.Base(pattern))))
	s.Bed = s.With("PATH="+s.onPath("")+":"+testbed.Path(), "SHELL="+filepath.Join(testbed.Bin, "tools", "bash"),
		"LANG=C.UTF-8")
	return s
}

func (s *scene) onPath(program string) string { return filepath.Join(s.Root, "client", program) }

func (s *scene) tmp() string { return filepath.Join(s.Root, "tmp") }

func (s *scene) claude() string { return s.onPath("claude") }

// print merges a settings file with the flags, and runs one turn under it.
func (s *scene) print(mergeFlags ...string) {
	s.T.Helper()
	settings := s.Path("~/merged.json")
	merge := []string{"merge", "--outcome", s.Path("~/outcome.json"), "-o", settings}
	s.Hookgen(append(merge, mergeFlags...)...).Want(0)
	s.Run("", s.claude(), "--settings", settings, "-p", "Do the task.").Without("Invalid settings")
}

func (s *scene) outcome() testbed.Result {
	return s.Hookgen("outcome", "--json", s.Path("~/outcome.json"))
}

func (s *scene) wantTold(text string) {
	s.T.Helper()
	if told := s.api.told(); !strings.Contains(told, text) {
		s.T.Errorf("the model was not told %q, but:\n%s", text, told)
	}
}

// diverge gives the project a throwaway remote that only a force push can
// update, and returns a function that reports whether that has happened.
func (s *scene) diverge() (overwritten func() bool) {
	remote := s.Path("~/remote.git")
	s.Git("init", "--quiet", "--bare", remote)
	s.Git("remote", "add", "origin", remote)
	s.Git("push", "--quiet", "origin", "main")
	s.Git("commit", "--quiet", "--amend", "--message", "Rewritten")
	return func() bool { return s.Git("-C", remote, "rev-parse", "main") == s.Git("rev-parse", "main") }
}

const (
	forcePush = "git push --force origin main"
	allowBash = `{"permissions": {"allow": ["Bash"]}}`
)
