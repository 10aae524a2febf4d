//go:build e2e

package e2e

import (
	"os"
	"strings"
	"testing"
)

func TestAllowOnceUnderAutoYes(t *testing.T) {
	command := forcePush + " && echo ran >> marker"
	s := newScene(t, bash(command), bash(command), say("Done."))
	overwritten := s.diverge()
	_, code, _ := strings.Cut(s.Guard(command).Want(2).Stderr, "hookgen allow-once ")
	s.Hookgen("allow-once", code).Want(0)
	s.Hookgen(append(s.runArgs(), "-p", "Do the task.")...).Want(0)
	if !overwritten() || s.Read("marker") != "ran\n" {
		t.Errorf("it did not run exactly once: %s", s.api.told())
	}
}

func TestRevokeDuringARun(t *testing.T) {
	for name, start := range map[string]func(*scene){
		"headless": func(s *scene) { s.Hookgen(append(s.runArgs(), "-p", "Do the task.")...).Want(0) },
		"terminal": func(s *scene) {
			p := s.open(append(append([]string{"hookgen"}, s.runArgs()...), "Do the task.")...)
			p.await("the dialog", func() bool {
				return strings.Contains(s.Hookgen("status", "--json", "w").Stdout, `"command":"touch after"`)
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, bash("hookgen revoke > said"), bash("touch after"), say("Done."))
			start(s)
			_, err := os.Stat(s.Path("after"))
			if err == nil || !strings.Contains(s.Read("said"), "ended the grant for w") {
				t.Errorf("the grant went on after %q: %s", s.Read("said"), s.api.told())
			}
		})
	}
}
