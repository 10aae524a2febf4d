//go:build e2e

package e2e

import (
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
	"example.com/hookkit/hookkit/host/hosttest"
)

func withEachClient(t *testing.T, test func(s *scene), steps ...step) {
	t.Helper()
	for _, version := range []string{current, older} {
		t.Run(version, func(t *testing.T) { test(newSceneWith(t, version, steps...)) })
	}
}

func (s *scene) writePlugin() (market string) {
	s.T.Helper()
	market = s.Path("~/my market")
	s.Hookgen("plugin", "-o", market).Want(0)
	return market
}

func (s *scene) installPlugin(market string) {
	s.T.Helper()
	s.Run("", s.claude(), "plugin", "marketplace", "add", market).Want(0)
	s.Run("", s.claude(), "plugin", "install", "hookkit@hookkit").Want(0)
}

// withoutHookkit leaves the client and the common tools on PATH.
func (s *scene) withoutHookkit() *testbed.Bed {
	return s.With("PATH=" + filepath.Dir(s.claude()) + ":" + filepath.Join(testbed.Bin, "tools"))
}

func (s *scene) wantOneBlockAndOneOutcome() {
	s.T.Helper()
	s.wantTold("git.force-push")
	log := s.Hookgen("log", "--json").Want(0, `"kind":"block"`, `"kind":"outcome"`).Without(`"count":2`).Stdout
	if instances := s.Hookgen("status", "--json").Stdout; strings.Count(log+instances, "\n") != 3 {
		s.T.Errorf("the history:\n%sthe instances:\n%s", log, instances)
	}
}

func TestPluginValidates(t *testing.T) {
	s := newScene(t)
	market := s.writePlugin()
	for _, dir := range []string{market, market + "/plugins/hookkit"} {
		s.Run("", s.claude(), "plugin", "validate", "--strict", dir).Want(0)
	}
}

func TestPluginAlone(t *testing.T) {
	withEachClient(t, func(s *scene) {
		overwritten, market := s.diverge(), s.writePlugin()
		hookgen, user := market+"/plugins/hookkit/libexec/hookgen", s.withoutHookkit()
		s.installPlugin(market)
		s.Write("notes.txt", "mine")
		user.Run("", s.claude(), "--settings", allowBash, "--output-format", "stream-json", "--verbose", "-p", "Go.").
			Want(0, hookgen+"' undo")
		if overwritten() || s.Read("notes.txt") != "" {
			s.T.Errorf("the push went through, or the removal did not: %s", s.api.told())
		}
		s.wantTold("git.force-push")
		s.wantTold("hookgen dev")
		user.Run("", hookgen, "undo").Want(0)
		if s.Read("notes.txt") != "mine" {
			s.T.Error("undo did not bring the file back")
		}
		user.Run("", hookgen, "doctor").Want(0, "hookkit@hookkit is enabled", "last fired")
		s.Must(os.Rename(market, market+" moved"))
		s.Hookgen("doctor").Want(1, "no longer in "+market)
	}, bash(forcePush), bash("rm notes.txt"), bash("hookgen --version"), say("Done."))
}

func TestPluginStopsNoClientAtADialog(t *testing.T) {
	withEachClient(t, func(s *scene) {
		s.installPlugin(s.writePlugin())
		s.open(s.claude(), "Go.").awaitText("All done.")
		s.wantTold("git.force-push")
	}, bash(forcePush), say("All done."))
}

func TestPluginGuardsASkillsCommand(t *testing.T) {
	s := newScene(t, say("Done."))
	overwritten := s.diverge()
	s.installPlugin(s.writePlugin())
	s.Write(".claude/skills/ship/SKILL.md", "---\ndescription: Ships\n---\n!`"+forcePush+"`\n")
	s.Run("", s.claude(), "--settings", allowBash, "-p", "/ship")
	if s.Hookgen("log").Want(0, "git.force-push"); overwritten() {
		t.Error("the push went through")
	}
}

func TestPluginCountsOnce(t *testing.T) {
	turn := func(s *scene, flags ...string) { s.Run("", s.claude(), append(flags, "-p", "Go.")...).Want(0) }
	for name, run := range map[string]func(s *scene){
		"beside an install": func(s *scene) {
			s.Hookgen("install", "--yes").Want(0)
			turn(s)
		},
		"beside an install that is not loaded": func(s *scene) {
			s.Hookgen("install", "--scope", "local", "--yes").Want(0)
			turn(s, "--setting-sources", "user")
		},
		"beside a project's install": func(s *scene) {
			s.Hookgen("install", "--scope", "project", "--yes").Want(0)
			turn(s)
		},
		"beside a merged file": func(s *scene) { s.print() },
		"under run":            func(s *scene) { s.Hookgen(append(s.runArgs(), "-p", "Go.")...).Want(0) },
	} {
		t.Run(name, func(t *testing.T) {
			withEachClient(t, func(s *scene) {
				s.installPlugin(s.writePlugin())
				run(s)
				s.wantOneBlockAndOneOutcome()
			}, bash(forcePush), say("Done."))
		})
	}
}

func TestPluginFromTheArchive(t *testing.T) {
	s := newScene(t, bash(forcePush), say("Done."))
	downloads := filepath.Join(s.Root, "my downloads")
	platforms := "PLATFORMS=windows/amd64 " + runtime.GOOS + "/" + runtime.GOARCH
	s.make(s.clone(), "dist", "VERSION=1.2.3", platforms, "DIST="+downloads)
	market := filepath.Join(downloads, "hookkit_1.2.3_plugin")
	s.Run("", "tar", "-C", downloads, "-xzf", market+".tar.gz").Want(0)
	s.Run("", s.claude(), "plugin", "validate", "--strict", market).Want(0)
	s.installPlugin(market)
	s.withoutHookkit().Run("", s.claude(), "-p", "Go.").Want(0)
	s.wantOneBlockAndOneOutcome()
	s.Run("", market+"/plugins/hookkit/libexec/hookgen", "doctor").Want(0)
	_, err := os.Stat(market + "/plugins/hookkit/libexec/hook-guard.exe")
	s.Must(err)
}

func TestPluginFromAGitMarketplace(t *testing.T) {
	s := newScene(t, bash(forcePush), say("Done."))
	market := s.writePlugin()
	s.Git("-C", market, "init", "--quiet")
	s.Git("-C", market, "-c", "core.compression=0", "add", "--all")
	s.Git("-C", market, "commit", "--quiet", "--message", "Publish")
	served := filepath.Join(s.Root, "served")
	s.Git("clone", "--quiet", "--bare", market, served+"/market.git")
	s.Must(os.RemoveAll(market))
	server := httptest.NewServer(&cgi.Handler{
		Path: hosttest.Program(t, "git"), Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + served, "GIT_HTTP_EXPORT_ALL=1"},
	})
	s.installPlugin(server.URL + "/market.git")
	server.Close()
	s.withoutHookkit().Run("", s.claude(), "-p", "Go.").Want(0)
	s.wantOneBlockAndOneOutcome()
	s.Hookgen("doctor").Want(0, "hookkit@hookkit is enabled")
}
