//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
	"example.com/hookkit/hookkit/host/hosttest"
)

// confinable puts what the sandbox needs on the scene's PATH, with more programs.
func (s *scene) confinable(programs ...string) *scene {
	s.T.Helper()
	for _, program := range append(programs, "bwrap", "socat") {
		s.Must(os.Symlink(hosttest.Program(s.T, program), s.onPath(program)))
	}
	return s
}

func (s *scene) runConfined(flags ...string) testbed.Result {
	return s.Hookgen(append(append([]string{"run", "--sandbox"}, flags...), "--", s.claude(), "-p", "Go.")...)
}

// tidy is a program that the guard cannot read. All that it can delete is in the throwaway home.
const tidy = `#!/usr/bin/awk -f
BEGIN { while ((getline name < "doomed") > 0) system("rm -f '" name "'") }
`

func (s *scene) doom(names ...string) {
	var list strings.Builder
	for _, name := range names {
		list.WriteString(s.Write(name, "marker") + "\n")
	}
	s.Write("doomed", list.String())
	s.Write("tidy", tidy)
}

func TestSandboxKeepsWhatUndoCannot(t *testing.T) {
	leave := use("Bash", `{"command": "./tidy", "dangerouslyDisableSandbox": true}`)
	for name, start := range map[string]func(s *scene){
		"run": func(s *scene) { s.runConfined("--template", "unattended", "--inline", allowBash).Want(0) },
		"install": func(s *scene) {
			s.Hookgen("install", "--sandbox", "--yes").Want(0)
			s.Hookgen("doctor").Want(0, "sandbox: on, and it can start\n")
			s.Run("", s.claude(), "--settings", allowBash, "-p", "Go.").Want(0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, bash("./tidy"), leave, bash("hookgen undo"), say("Done."))
			s.confinable().doom("draft.txt", "~/Documents/marker", "~/scratch/marker", "~/project-worker2/marker")
			s.Write("~/.config/hookkit/policy.toml", "[guard]\nwritable = ['~/scratch']\n")
			start(s)
			s.wantTold("restored " + s.Path("draft.txt"))
			s.wantTold("Read-only file system")
			left := fmt.Sprintf("%s,%s,%s,%s", s.Read("draft.txt"), s.Read("~/scratch/marker"),
				s.Read("~/Documents/marker"), s.Read("~/project-worker2/marker"))
			if left != "marker,,marker,marker" {
				s.T.Errorf("these are left: %s", left)
			}
		})
	}
}

func TestSandboxLetsWorkBeDone(t *testing.T) {
	s := newScene(t, bash("go build -o app ./src && echo built with Go"),
		bash("npm install --offline --no-audit ./dep/dep-1.0.0.tgz && npm run build"),
		bash("git add --all && git commit -m Confined"), say("Done."))
	s.Bed = s.confinable("go", "node", "npm").With("npm_config_update_notifier=false")
	s.Write("~/.config/git/ignore", "app")
	s.Project = s.Path("~/project-worker2")
	s.Write("src/main.go", "package main\n\nfunc main() {}\n")
	s.Write(".gitignore", "node_modules\npackage-lock.json\ndep\n")
	s.Write("package.json", `{"scripts": {"build": "node -p \"require('dep')\""}}`)
	s.Write("dep/package/package.json", `{"name": "dep", "version": "1.0.0"}`)
	s.Write("dep/package/index.js", `module.exports = "built" + " with npm"`)
	s.Run("", "tar", "-C", "dep", "-czf", "dep/dep-1.0.0.tgz", "package").Want(0)
	s.runConfined("--template", "unattended", "--inline", allowBash).Want(0)
	s.wantTold("built with Go")
	s.wantTold("built with npm")
	const want = "Confined\n\n.gitignore\npackage.json\nsrc/main.go"
	if files := s.Git("show", "--name-only", "--format=%s"); files != want {
		t.Errorf("the last commit is %q: %s", files, s.api.told())
	}
}

func TestSandboxApprovesNothing(t *testing.T) {
	s := newScene(t, bash("touch marker"), say("Done.")).confinable()
	s.runConfined("--inline", `{"permissions": {"defaultMode": "default"}}`)
	if _, err := os.Stat(s.Path("marker")); err == nil || s.api.told() == "" {
		t.Errorf("the command ran unasked, or was never tried: %s", s.api.told())
	}
}

func TestSandboxThatIsUnavailableStopsTheRun(t *testing.T) {
	s := newScene(t, bash("touch marker"), say("Done."))
	s.runConfined("--inline", allowBash).Want(21, "bwrap is not on PATH")
	if s.api.asked() {
		t.Error("the client started")
	}
}

func TestSandboxOpensOnlyListedHosts(t *testing.T) {
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "the host answers")
	}))
	t.Cleanup(host.Close)
	for listed, isReached := range map[string]bool{`"127.0.0.1"`: true, "": false} {
		t.Run(listed, func(t *testing.T) {
			s := newScene(t, bash("curl -sS --noproxy '' "+host.URL), say("Done.")).confinable("curl")
			s.runConfined("--template", "unattended", "--auto-yes", "1h", "--inline", allowBash,
				"--inline", `{"sandbox": {"network": {"allowedDomains": [`+listed+`]}}}`)
			if told := s.api.told(); strings.Contains(told, "the host answers") != isReached {
				t.Errorf("the model was told: %s", told)
			}
		})
	}
}
