//go:build e2e

package e2e

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"debug/pe"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
	"example.com/hookkit/hookkit/host/hosttest"
)

// guardedAsANewUser installs with a hookgen on a home whose settings are a link, and tries a force push.
func (s *scene) guardedAsANewUser(hookgen string) {
	s.T.Helper()
	const original = `{
  "permissions": {"allow": ["Bash"]},
  "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo ran > marker"}]}]}
}
`
	overwritten := s.diverge()
	s.Must(os.Remove(s.Path("~/.claude/settings.json")))
	s.Must(os.Symlink(s.Write("~/dotfiles/claude.json", original), s.Path("~/.claude/settings.json")))

	s.Run("", hookgen, "install", "--yes", "--json").Want(0, filepath.Dir(hookgen))
	s.Run("", s.claude(), "doctor").Without("Invalid settings")
	s.Run("", s.claude(), "-p", "Do the task.").Want(0)
	if overwritten() || s.Read("marker") == "" {
		s.T.Errorf("the push went through, or the user's hook did not run: %s", s.api.told())
	}
	s.wantTold("git.force-push")
	s.Run("", hookgen, "doctor").Want(0, "last fired")
	s.Run("", hookgen, "status").Want(0, "completed")
	s.Run("", hookgen, "uninstall", "--yes").Want(0)
	if s.Read("~/dotfiles/claude.json") != original {
		s.T.Error("uninstall did not give the original back")
	}
}

// developer returns the bed with the Go toolchain and its caches, and this machine's PATH.
func (s *scene) developer() *testbed.Bed {
	s.T.Helper()
	caches, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	s.Must(err)
	cache, modules, _ := strings.Cut(strings.TrimSpace(string(caches)), "\n")
	return s.With("PATH="+os.Getenv("PATH"), "GOCACHE="+cache, "GOMODCACHE="+modules, "GOTELEMETRY=off")
}

func (s *scene) make(dir string, args ...string) {
	s.T.Helper()
	s.developer().With("GOFLAGS=-buildvcs=false").
		Run("", hosttest.Program(s.T, "make"), append([]string{"-C", dir}, args...)...).Want(0)
}

func (s *scene) clone() string {
	dir := filepath.Join(s.Root, "my source")
	s.Git("clone", "--quiet", "file://"+testbed.Root(), dir)
	return dir
}

func TestInstallFromAClone(t *testing.T) {
	s := newScene(t, bash(forcePush), say("Done."))
	source := s.clone()
	s.make(source, "install", "PREFIX=/my tools", "DESTDIR="+s.Root)
	s.Must(os.RemoveAll(source))
	if s.Read(s.Root+"/my tools/share/zsh/site-functions/_hookgen") == "" {
		t.Error("the completions are missing")
	}
	s.guardedAsANewUser(s.Root + "/my tools/bin/hookgen")
}

func TestInstallFromTheArchive(t *testing.T) {
	s := newScene(t, bash(forcePush), say("Done."))
	source, downloads := s.clone(), filepath.Join(s.Root, "my downloads")
	s.make(source, "dist", "VERSION=1.2.3", "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH, "DIST="+downloads)
	s.Must(os.RemoveAll(source))
	name := filepath.Join(downloads, "hookkit_1.2.3_"+runtime.GOOS+"_"+runtime.GOARCH)
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(s.Read(name+".tar.gz"))))
	if !strings.HasPrefix(s.Read(downloads+"/SHA256SUMS"), sum) {
		t.Error("the checksum is not the archive's")
	}
	s.Run("", "tar", "-C", downloads, "-xzf", name+".tar.gz").Want(0)
	s.Run("", name+"/bin/hook-guard", "--version").Want(0, "1.2.3")
	s.guardedAsANewUser(name + "/bin/hookgen")
}

func TestGoInstallTellsItsCommit(t *testing.T) {
	s := newScene(t, bash(forcePush), say("Done."))
	source, bin := s.clone(), filepath.Join(s.Root, "my tools")
	s.developer().With("GOBIN="+bin, "CGO_ENABLED=0").
		Run("", hosttest.Program(t, "go"), "install", "-C", source, "-trimpath", "./cmd/...").Want(0)
	commit := s.Git("-C", source, "rev-parse", "--short=12", "HEAD")
	for _, program := range []string{"hook-guard", "hook-arbiter", "hook-recorder", "hookgen"} {
		s.Run("", filepath.Join(bin, program), "--version").Want(0, commit)
	}
	s.guardedAsANewUser(bin + "/hookgen")
}

func TestInstallFromNPM(t *testing.T) {
	s := newScene(t, bash(forcePush), bash(`rm "$(ls -t *.txt | grep notes)"`), say("Done."))
	source, overwritten, user := s.clone(), s.diverge(), s.withoutHookkit()
	s.Must(os.Symlink(hosttest.Program(t, "node"), s.onPath("node")))
	npx := func(version string, args ...string) testbed.Result {
		packed, _ := filepath.Glob(filepath.Join(s.Root, version, "*.tgz"))
		line := []string{"--offline", "--yes"}
		for _, file := range packed {
			line = append(line, "--package", file)
		}
		return user.Run("", hosttest.Program(t, "npx"), slices.Concat(line, []string{"--", "hookkit"}, args)...)
	}
	for _, version := range []string{"1.2.3", "1.2.4"} {
		s.make(source, "dist", "VERSION="+version, "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH,
			"DIST="+filepath.Join(s.Root, version))
	}

	hookgen := s.Path("~/.local/bin/hookgen")
	npx("1.2.3", "install", "--dry-run").Want(0, s.Path("~/.local/bin/hook-guard"))
	npx("1.2.3", "install", "--no-such-flag").Want(64)
	if s.Read(hookgen) != "" {
		t.Error("a dry run copied the programs")
	}
	npx("1.2.3", "install", "--yes").Want(0, hookgen+" undo")
	npx("1.2.4", "doctor").Want(1, "1.2.3")
	npx("1.2.4", "install", "--yes").Want(0, "copied the programs of version 1.2.4")

	s.Must(os.RemoveAll(s.Path("~/.npm")))
	s.Must(os.Remove(s.onPath("node")))
	user.Run("", s.claude(), "--settings", allowBash, "--output-format", "stream-json", "--verbose", "-p", "Go.").
		Want(0, hookgen+" allow-once", hookgen+" undo")
	user.Run("", hookgen, "undo").Want(0, "1 restored")
	user.Run("", hookgen, "doctor").Want(0, "last fired")
	if user.Run("", hookgen, "--version").Want(0, "1.2.4"); overwritten() {
		t.Error("the push went through")
	}
}

func TestWindowsArchive(t *testing.T) {
	s := newScene(t)
	downloads := filepath.Join(s.Root, "my downloads")
	s.make(s.clone(), "dist", "VERSION=1.2.3", "PLATFORMS=windows/amd64", "DIST="+downloads)
	const name = "hookkit_1.2.3_windows_amd64"
	data := []byte(s.Read(filepath.Join(downloads, name+".zip")))
	sums := s.Read(downloads + "/SHA256SUMS")
	if !strings.HasPrefix(sums, fmt.Sprintf("%x  %s.zip\n", sha256.Sum256(data), name)) {
		t.Errorf("the checksums are %q", sums)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	s.Must(err)
	for _, program := range []string{"hook-guard", "hook-arbiter", "hook-recorder", "hookgen"} {
		content, err := fs.ReadFile(archive, name+"/bin/"+program+".exe")
		s.Must(err)
		_, err = pe.NewFile(bytes.NewReader(content))
		s.Must(err)
	}
}

func TestOlderClientWithInstalledSettings(t *testing.T) {
	newSceneWith(t, older, bash(forcePush), say("Done.")).guardedAsANewUser(filepath.Join(testbed.Bin, "hookgen"))
}

func TestOlderClientWithMergedSettings(t *testing.T) {
	s := newSceneWith(t, older, bash(forcePush), say("Done."))
	overwritten := s.diverge()
	s.print("--inline", allowBash)
	if overwritten() || strings.Contains(s.Read("~/merged.json"), "Interrupt") {
		t.Error("the push went through, or the file has an event that this client lacks")
	}
	s.wantTold("git.force-push")
	s.outcome().Want(0, `"denied":1`)
}

func TestInstalledHooksAndRunRecordOnce(t *testing.T) {
	for _, version := range []string{current, older} {
		t.Run(version, func(t *testing.T) {
			s := newSceneWith(t, version, bash(forcePush), say("Done."))
			s.Hookgen("install", "--yes").Want(0)
			s.Hookgen(append(s.runArgs(), "-p", "Do the task.")...).Want(0)
			log := s.Hookgen("log", "--json").Want(0, `"kind":"block"`, `"kind":"outcome"`).Without(`"count":2`).Stdout
			instances := s.Hookgen("status", "--json").Stdout
			if strings.Count(log, "\n") != 2 || strings.Count(instances, "\n") != 1 {
				t.Errorf("the history:\n%sthe instances:\n%s", log, instances)
			}
		})
	}
}

func TestProjectScopeInTheClient(t *testing.T) {
	s := newScene(t, bash("touch marker"), say("Done."))
	s.Hookgen("install", "--scope", "project", "--yes").Want(0)
	teammate := s.With("PATH=" + filepath.Join(testbed.Bin, "tools"))
	teammate.Run("", s.claude(), "--settings", allowBash, "--output-format", "stream-json",
		"--verbose", "-p", "Do the task.").Want(0, "not guarded")
	if _, err := os.Stat(s.Path("marker")); err != nil {
		t.Errorf("a teammate without Hookkit was blocked: %s", s.api.told())
	}
}
