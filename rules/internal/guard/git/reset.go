package git

import (
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/word"
)

const resetOptions = "--hard --soft --mixed --merge --keep -p|--patch --pathspec-from-file="

var resetHard = rule.Rule{
	ID:       "git.reset-hard",
	Reason:   "A hard reset throws away every uncommitted change, other agents' too.",
	Advice:   "Stash the changes, or move the branch in a way that stops rather than lose one",
	Instead:  "git reset --keep HEAD~1",
	Programs: "git",
	Command: func(call *rule.Call, cmd *word.Command) rule.Finding {
		reset, ok := parse(call, cmd, "reset", resetOptions)
		return rule.When(ok && reset.Has("--hard"))
	},
	Block: []string{"git reset --hard", "git -C src reset origin/main --hard", "git reset --har"},
	Pass:  []string{"git reset --soft HEAD~1", "git reset HEAD src/main.go", "git reset -- --hard"},
}

var clean = rule.Rule{
	ID:       "git.clean",
	Reason:   "git clean deletes untracked files, of which git has no copy.",
	Advice:   "List them, then remove the ones you mean with rm, which can be undone",
	Instead:  "git clean -nd",
	Programs: "git",
	Command: func(call *rule.Call, cmd *word.Command) rule.Finding {
		clean, ok := parse(call, cmd, "clean", "-f|--force -n|--dry-run -e|--exclude= -i|--interactive")
		if !ok || clean.Has("-n") {
			return rule.Finding{}
		}
		required, configured := clean.git.Config("clean.requireForce")
		return rule.When(clean.Has("-f") || configured && required.Text != "true")
	},
	Block: []string{"git clean -fd", "git clean -xdf", "git -c clean.requireForce=false clean -d"},
	Pass:  []string{"git clean -nf", "git clean -d -e -f"},
}

var resetMerge = rule.Rule{
	ID:       "git.reset-merge",
	Reason:   "reset --merge throws away staged changes.",
	Advice:   "To give up a merge, say so",
	Instead:  "git merge --abort",
	Programs: "git",
	Command: func(call *rule.Call, cmd *word.Command) rule.Finding {
		reset, ok := parse(call, cmd, "reset", resetOptions)
		return rule.When(ok && reset.Has("--merge"))
	},
	Block: []string{"git reset --merge ORIG_HEAD"},
	Pass:  []string{"git reset --mixed HEAD~1"},
}
