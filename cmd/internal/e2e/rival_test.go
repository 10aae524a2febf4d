//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
)

const (
	denies = `echo '{"hookSpecificOutput": {"hookEventName": "PermissionRequest",
		"decision": {"behavior": "deny", "message": "Not on my watch"}}}'`
	asks = `echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse",
		"permissionDecision": "ask", "permissionDecisionReason": "Look first"}}'`
	// The client asks about this read, and safe mode approves it.
	moduleName = `awk '/^module/ {print $2}' go.mod`
)

func hookOn(event, command string) string {
	handler := `{"type": "command", "command": ` + testbed.JSON(command) + `}`
	return `{"hooks": {"` + event + `": [{"matcher": "Bash|Write|Read", "hooks": [` + handler + `]}]}}`
}

func TestRivalsSlowDenyBeatsEveryKindOfAllow(t *testing.T) {
	slow := hookOn("PermissionRequest", "sleep 1; "+denies)
	for name, c := range map[string]struct {
		command, file string
		flags         []string
	}{
		"safe":     {moduleName, "~/.claude/settings.json", nil},
		"work":     {"touch marker", ".claude/settings.json", []string{"--arbiter", "work"}},
		"grant":    {"touch marker", ".claude/settings.local.json", nil},
		"auto-yes": {"touch marker", "~/unused.json", []string{"--auto-yes", "5m", "--inline", slow}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, bash(c.command), say("Done."))
			s.Write(c.file, slow)
			if name == "grant" {
				s.Hookgen("grant").Want(0)
			}
			s.print(c.flags...)
			s.wantTold("Not on my watch")
			s.wantMade("marker", false)
		})
	}
}

func TestRivalInAPluginDenies(t *testing.T) {
	s := newScene(t, bash(moduleName), say("Done."))
	s.Write("~/market/.claude-plugin/marketplace.json",
		`{"name": "m", "owner": {"name": "Dev"}, "plugins": [{"name": "p", "source": "./p"}]}`)
	s.Write("~/market/p/.claude-plugin/plugin.json", `{"name": "p", "version": "1.0.0"}`)
	s.Write("~/market/p/hooks/hooks.json", hookOn("PermissionRequest", "${CLAUDE_PLUGIN_ROOT}/no.sh"))
	s.Write("~/market/p/no.sh", "#!/bin/sh\nsleep 1\n"+denies)
	s.Run("", s.claude(), "plugin", "marketplace", "add", s.Path("~/market")).Want(0)
	s.Run("", s.claude(), "plugin", "install", "p@m").Want(0)
	s.print()
	s.wantTold("Not on my watch")
}

func TestRivalThatOnlyNotifiesCostsNoApprovalAndRunsOnce(t *testing.T) {
	for name, command := range map[string]string{
		"plain to see": "echo ding >> ~/rang; sleep 20",
		"opaque":       `sleep 0.5; awk 'BEGIN { print "ding" >> (ENVIRON["HOME"] "/rang") }'`,
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, bash(moduleName), say("Done."))
			s.Write("~/.claude/settings.json", hookOn("PermissionRequest", command))
			s.print()
			s.wantTold("example.com/project")
			if rang := s.Read("~/rang"); rang != "ding\n" {
				t.Errorf("the hook wrote %q", rang)
			}
		})
	}
}

func TestRivalsDenyBeatsTheArbiterOnPreToolUse(t *testing.T) {
	s := newScene(t, bash(moduleName), say("Done."))
	s.Write("~/.claude/settings.json", hookOn("PermissionRequest", denies))
	s.Run("", s.claude(), "--settings", hookOn("PreToolUse", "hook-arbiter"), "-p", "Do the task.")
	s.wantTold("Not on my watch")
}

func TestRivalsAskReachesThePerson(t *testing.T) {
	for name, c := range map[string]struct {
		version string
		call    step
	}{
		"command": {current, bash("touch marker")},
		"older":   {older, bash("touch marker")},
		"write":   {current, use("Write", `{"file_path": "marker", "content": "a"}`)},
		"read":    {current, use("Read", `{"file_path": "~/Documents/marker"}`)},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSceneWith(t, c.version, bash("touch other"), c.call, say("Done."))
			s.Write("~/.claude/settings.json", hookOn("PreToolUse", "! grep -q marker || "+asks))
			s.Write("~/Documents/marker", "")
			s.Hookgen("merge", "--auto-yes", "5m", "-o", s.Path("~/merged.json")).Want(0)
			p := s.open("claude", "--settings", s.Path("~/merged.json"), "Do the task.")
			p.await("the abstention", func() bool {
				return strings.Contains(s.Hookgen("log", "--json").Stdout, "may have asked")
			})
			p.awaitText("Do you want to")
			s.wantMade("other", true)
			s.wantMade("marker", false)
		})
	}
}

// Under -p the arbiter trusts the client to refuse what a hook asks about.
func TestRivalsAskUnderPrintIsRefused(t *testing.T) {
	s := newScene(t, bash("(touch other)"), bash("touch marker"),
		use("Agent", `{"description": "Help", "prompt": "Help.", "subagent_type": "general-purpose"}`),
		say("Done."))
	s.api.subagent = []step{bash("(touch inner)"), bash("touch marker"), say("Helped.")}
	s.Write("~/.claude/settings.json", hookOn("PreToolUse", "! grep -q marker || "+asks))
	s.print("--auto-yes", "5m")
	s.wantMade("other", true)
	s.wantMade("inner", true)
	s.wantMade("marker", false)
}

func TestRivalThatTakesTooLongKeepsTheLastWord(t *testing.T) {
	s := newScene(t, bash("touch marker"), say("Done."))
	s.Hookgen("run", "--auto-yes", "5m", "--", "claude", "-p", "Do the task.",
		"--settings", hookOn("PermissionRequest", "sleep 8; "+denies))
	s.wantTold("Not on my watch")
	s.Hookgen("log", "--json").Want(0, "has not answered")
}
