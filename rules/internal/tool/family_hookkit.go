package tool

import (
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

// hookkitFamily has Hookkit's own command line.
var hookkitFamily = family{
	tools: []Tool{{
		Names: "hookgen", Inert: "-dry-run -h", Syntax: getopt.SingleDash,
		Opaque: "-template= -scope= -arbiter= -state-dir= -o|-output|-outcome= -yes -json -write " +
			"-instance= -list -all -allow -deny= -text= -request= -on-prompt= -prompt-timeout= " +
			"-notify= -verify= -follow",
		Runs:   runsOperatorCommands,
		Values: []Value{{"-o", effect.Overwrite}}, Queries: usual, HelpAfter: []string{"*"},
		Dangers: []Danger{
			{
				Rule:  "self.command",
				Lines: []string{"trust|allow-once|uninstall", "answer|stop|resume", "suggest -write"},
			},
			{Rule: "self.command", Lines: []string{"grant !-list", "grant *"}},
			{Rule: "self.command", When: mayRemoveHooks},
			{Rule: "self.command", Lines: []string{"install -arbiter"}, When: mayWidenArbiter},
		},
		Blocks: "TOOL install -template none", Allows: "TOOL status --help",
	}},
	rules: []Rule{{
		ID:      "self.command",
		Reason:  "This command is how a person loosens the guard or steers a run, so an agent may not run it.",
		Advice:  "Ask the user to run it. To see why something is blocked",
		Instead: "hookgen explain 'git push --force'",
		Block: []string{
			"hookgen trust --yes", "~/.local/bin/hookgen allow-once 3f9a1c",
			"hookgen grant --for 8h", "hookgen uninstall --yes",
			"hookgen suggest --write --yes", "hookgen suggest --replay -write", "hookgen suggest --write=true",
			"hookgen grant --instance --list", "hookgen grant -instance --list", "hookgen grant now --list",
			"hookgen answer w1 --allow", "hookgen answer w1 --text -h", "hookgen answer w1 -deny --dry-run",
			"hookgen stop --all", "hookgen resume w1",
			"hookgen events --follow --notify 'hookgen answer w1 --allow'",
			"hookgen run --verify 'hookgen trust' -- claude",
		},
		Pass: []string{
			"hookgen log", "hookgen status", "hookgen undo", "hookgen revoke",
			"hookgen trust --help", "hookgen suggest --json",
			"hookgen grant --list --json", "hookgen answer --help", "hookgen log --kind answer", "hookgen status stop",
			"hookgen events --follow --notify 'cat >> told.jsonl'", "hookgen run --verify 'go test ./...' -- claude",
		},
	}},
}

// runsOperatorCommands follows the options that hookgen hands to sh.
func runsOperatorCommands(u *Use, p sh.Process) {
	for _, option := range []string{"-notify", "-verify"} {
		if source, ok := u.Last(option); ok {
			p.Shell(source)
		}
	}
}

func mayRemoveHooks(u *Use) bool {
	installsNothing := u.Operand(0) == "install" && u.Text("-template") == "none"
	return strings.Contains(u.Operand(0), word.HoleMark) || installsNothing
}

func mayWidenArbiter(u *Use) bool { return u.Text("-arbiter") != "safe" }
