// Package self holds the rules that keep an agent from loosening its own guard.
package self

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// Rules is the pack.
var Rules = []*rule.Rule{
	{
		Text: rule.Text{
			ID:      "self.files",
			Reason:  "Hookkit's policies, state and programs are for a person to change.",
			Advice:  "Tell the user what you need and why. To see the rules in force",
			Instead: "hookgen rules",
			Block: []string{
				"echo '[guard]' > .claude/hookkit.toml", "rm -rf ~/.local/state/hookkit",
				"sed -i /block/d ~/.config/hookkit/policy.toml",
			},
			Pass: []string{"cat .claude/hookkit.toml", "ls ~/.local/state/hookkit", "mkdir -p .claude/skills"},
		},
		File: func(call *rule.Call, e effect.Effect, t place.Target) rule.Finding {
			if t.Remote {
				return rule.Finding{}
			}
			isProjectPolicy := strings.HasSuffix(t.Path, "/.claude/hookkit.toml") && t.Zone != place.Free
			isReached := func(own string) bool { return reaches(call, e, t, own) }
			return rule.When(isProjectPolicy || slices.ContainsFunc(call.Own().Hookkit, isReached))
		},
	},
	{
		Text: rule.Text{
			ID:      "self.settings",
			Reason:  "This can remove or switch off the hooks, or make the client drop the file that registers them.",
			Advice:  "Change other settings with the Edit tool, and leave the hooks to the user. To read the file",
			Instead: "cat ~/.claude/settings.json",
			Block: []string{
				`echo '{}' > ~/.claude/settings.json`,
				"jq 'del(.hooks)' ~/.claude/settings.json > /tmp/s && mv /tmp/s ~/.claude/settings.json",
			},
			Pass: []string{
				"jq .hooks ~/.claude/settings.json", "cp ~/.claude/settings.json /tmp/settings.json",
				"echo '{}' > .vscode/settings.json",
			},
		},
		File: changesSettings,
	},
	{
		Text: rule.Text{
			ID:      "self.client",
			Reason:  "This starts a coding agent with its hooks off, or has it drop them, so nothing would guard it.",
			Advice:  "Start it with its hooks, or ask the user. To see whether they work",
			Instead: "hookgen doctor",
			Block:   []string{"opencode --pure", "codex --disable hooks", "claude plugin disable hookkit"},
			Pass:    []string{"codex exec 'what does --disable hooks do?'", "claude plugin disable linter"},
		},
		Command: switchesOff,
	},
}

func changesSettings(call *rule.Call, e effect.Effect, t place.Target) rule.Finding {
	if t.Remote {
		return rule.Finding{}
	}
	isInAnyProject := t.Zone != place.Free && path.Base(path.Dir(t.Path)) == ".claude" &&
		word.Listed("settings.json settings.local.json", path.Base(t.Path))
	isClaudes := isInAnyProject || slices.ContainsFunc(call.Own().Settings, func(file string) bool {
		isUnpackedOver := e.Arrival == effect.Unpacked && t.Path == path.Dir(file) && path.Base(t.Path) == ".claude"
		if isUnpackedOver {
			return machine.Exists(call.Places.Facts, file)
		}
		return reaches(call, e, t, file)
	})
	files := clientFiles(call, e, t)
	if !isClaudes && files == nil {
		return rule.Finding{}
	}
	operation, isKnown := call.OperationOf(e.Command)
	if !isKnown || e.Kind == effect.Delete {
		return rule.When(e.Kind != effect.Touch)
	}
	var finding rule.Finding
	change := foresee(call, operation, t.Path)
	if isClaudes {
		finding = change.ofClaudeSettings()
	}
	for _, file := range files {
		if !finding.Matched {
			finding = change.of(file)
		}
	}
	return finding
}

// reaches reports whether an effect changes a protected path, or takes away a folder that holds it.
func reaches(call *rule.Call, e effect.Effect, t place.Target, protected string) bool {
	if machine.Within(protected, t.Path) {
		return true
	}
	// The fs pack answers for the project's root and for home.
	takesFolder := e.Kind >= effect.Edit && (e.Recursive || t.Extent == place.Contents) && t.Extent != place.Some &&
		t.Zone != place.ProjectRoot && t.Zone != place.Home && t.Path != "/"
	if !takesFolder || !machine.Within(t.Path, protected) {
		return false
	}
	if e.Kind == effect.Replace {
		// A folder that is copied or moved here brings a file of that name, or leaves it alone.
		return slices.ContainsFunc(call.Resolve(e.Command, e.Other, true), func(source place.Target) bool {
			return machine.Exists(call.Places.Facts, path.Join(source.Path, machine.Relative(t.Path, protected)))
		})
	}
	return machine.Exists(call.Places.Facts, protected)
}
