package acceptance

import (
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
)

func otherHook(event, matcher, handler string) string {
	return `{"hooks": {"` + event + `": [{"matcher": "` + matcher + `", "hooks": [` + handler + `]}]}}`
}

func runs(command string) string {
	return `{"type": "command", "command": ` + testbed.JSON(command) + `}`
}

// With no client above it the arbiter cannot watch another hook, so it abstains if that may decide.
func TestArbiterTellsWhichHooksMayDecide(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed = bed.With("CLAUDE_PROJECT_DIR=" + bed.Project)
	bed.Write("~/ring.sh", "#!/bin/sh\nm=$(jq -r .tool_name)\nnotify-send \"$m\" &\nexit 0\n")
	bed.Write("ring.sh", "#!/bin/bash\nif command -v afplay >/dev/null; then afplay a.aiff; fi\n")
	bed.Write("~/judge.sh", "#!/bin/sh\nsay hello\ncat ~/verdict.json\n")
	bed.Write("~/judge.py", "#!/usr/bin/env python3\nimport os\nos.system('say a')\nprint(a)\n")
	for handler, approves := range map[string]bool{
		runs("afplay /System/Library/Sounds/Glass.aiff &"):                   true,
		runs(`osascript -e 'display notification "Hi" with title "Claude"'`): true,
		runs(`printf '\a'`): true,
		runs("curl -d waiting https://example.invalid >/dev/null 2>&1"): true,
		runs("python3 ~/judge.py >/dev/null"):                           true,
		runs("~/ring.sh"):                                               true,
		runs("bash ~/ring.sh"):                                          true,
		runs(`"$CLAUDE_PROJECT_DIR"/ring.sh`):                           true,
		runs("hook-recorder"):                                           true,
		`{"type": "command", "command": "say", "args": ["a; b"]}`:       true,
		`{"type": "command", "command": "judge", "async": true}`:        true,
		`{"type": "command", "command": "judge", "if": "Bash(git *)"}`:  true,

		`{"type": "command", "command": "judge", "if": "Bash(ls *)"}`: false,
		`{"type": "command", "command": "say", "onFailure": "block"}`: false,
		`{"type": "http", "url": "http://example.invalid"}`:           false,
		`{"type": "prompt", "prompt": "Is it safe?"}`:                 false,
		runs("say hello; judge"):                                      false,
		runs("judge | cat"):                                           false,
		runs("judge 2>/dev/null"):                                     false,
		runs("judge > /dev/stdout"):                                   false,
		runs("judge >&1"):                                             false,
		runs("judge 2>&1"):                                            false,
		runs(`echo "$(judge)"`):                                       false,
		runs(`echo '{"a": 1}'`):                                       false,
		runs("curl -d @- https://example.invalid"):                    false,
		runs("~/judge.sh"):                                            false,
		runs("~/judge.py"):                                            false,
		runs("bash ~/missing.sh"):                                     false,
		runs(`sh -c "$JUDGE"`):                                        false,
	} {
		bed.Write("~/.claude/settings.json", otherHook("PermissionRequest", "", handler))
		if bed.Approves("ls") != approves {
			t.Errorf("beside %s: want approval %v", handler, approves)
		}
	}
	for matcher, approves := range map[string]bool{
		"Edit|Write": true, "mcp__.*": true, "Bas": true, "*": false, "Edit|Bash": false, "^Ba": false,
		"(?!Edit)": false,
	} {
		bed.Write("~/.claude/settings.json", otherHook("PermissionRequest", matcher, runs("judge")))
		if bed.Approves("ls") != approves {
			t.Errorf("matcher %s: want approval %v", matcher, approves)
		}
	}
}

func TestArbiterAbstainsWhereAHookMayHaveAsked(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write(".claude/settings.local.json", "\uFEFF"+otherHook("PreToolUse", "Bash", runs("judge")))
	wantApprovals(bed, nil, []string{"ls"})
	bed.Hookgen("log", "--json").Want(0, "settings.local.json may have asked")
	ordinary := bed.Event("PermissionRequest", `"tool_name":"Bash"`, `"tool_input":{"command":"ls"}`,
		`"permission_suggestions":[]`)
	if !bed.Run(ordinary, "hook-arbiter").Allowed() {
		t.Error("a request that the client made by itself was not approved")
	}
}

func TestArbiterFindsThePluginsHooks(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write("~/.claude/plugins/installed_plugins.json",
		`{"plugins": {"p@m": [{"installPath": `+testbed.JSON(bed.Path("~/p"))+`}]}}`)
	bed.Write("~/p/.claude-plugin/plugin.json", `{"hooks": "./more.json"}`)
	bed.Write("~/p/more.json", otherHook("PermissionRequest", "", runs("judge")))
	bed.Write("~/.claude/settings.json", `{"enabledPlugins": {"p@m": true}}`)
	wantApprovals(bed, nil, []string{"ls"})
	bed.Write(".claude/settings.json", `{"enabledPlugins": {"p@m": false}}`)
	wantApprovals(bed, []string{"ls"}, nil)
}
