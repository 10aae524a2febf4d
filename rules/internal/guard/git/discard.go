package git

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// The rules here pass a discard that loses nothing, or only the agent's own changes to files that it names.

var resetHard = rule.Rule{
	Text: rule.Text{
		ID:      "git.reset-hard",
		Reason:  "This hard reset throws away uncommitted changes, other agents' too.",
		Advice:  "Stash the changes, or move the branch in a way that stops rather than lose one",
		Instead: "git reset --keep HEAD~1",
		Block: []string{
			"git reset --hard", "git -C src reset origin/main --hard", "git reset --har", "git stash; git reset --hard",
		},
		Pass: []string{
			"git reset --soft HEAD~1", "git reset HEAD src/main.go", "git reset -- --hard",
			"git stash && git reset --hard", "git diff --quiet HEAD && git reset --hard origin/main",
		},
	},
	Program: "git",
	Command: func(call *rule.Call, u *tool.Use) rule.Finding { return judgeReset(call, u, "--hard") },
}

var resetMerge = rule.Rule{
	Text: rule.Text{
		ID:      "git.reset-merge",
		Reason:  "reset --merge throws away staged changes.",
		Advice:  "To give up a merge, say so",
		Instead: "git merge --abort",
		Block:   []string{"git reset --merge ORIG_HEAD"},
		Pass:    []string{"git reset --mixed HEAD~1", "git stash && git reset --merge"},
	},
	Program: "git",
	Command: func(call *rule.Call, u *tool.Use) rule.Finding { return judgeReset(call, u, "--merge") },
}

func judgeReset(call *rule.Call, u *tool.Use, mode string) rule.Finding {
	if !u.Has(mode) {
		return rule.Finding{}
	}
	return judge(call, u, "reset", discards)
}

var clean = rule.Rule{
	Text: rule.Text{
		ID:      "git.clean",
		Reason:  "This git clean deletes untracked files, of which git has no copy.",
		Advice:  "List them, then remove the ones you mean with rm, which can be undone",
		Instead: "git clean -nd",
		Block: []string{
			"git clean -fd", "git clean -Xdf", "git -c clean.requireForce=false clean -d", "git stash && git clean -f",
		},
		Pass: []string{"git clean -nf", "git clean -d -e -f", "git clean -fdx build", "git stash -u && git clean -fd"},
	},
	Program: "git",
	Command: func(call *rule.Call, u *tool.Use) rule.Finding { return judge(call, u, "clean", discards) },
}

var discard = rule.Rule{
	Text: rule.Text{
		ID:      "git.discard",
		Reason:  "This overwrites uncommitted changes, of which git has no copy.",
		Advice:  "Stash them, which cleans the files and keeps a copy",
		Instead: "git stash push -- src/main.go",
		Block: []string{
			"git checkout .", "git restore src", "git checkout HEAD~1 -- src/main.go",
			"git switch -f topic", "git rm -f src/main.go",
		},
		Pass: []string{
			"git checkout -b topic", "git checkout -- README.md", "git restore --staged .",
			"git rm -rf docs", "git rm -r --cached .", "git commit -am 'Save work' && git checkout -f topic",
		},
	},
	Program: "git",
	Command: func(call *rule.Call, u *tool.Use) rule.Finding {
		return judge(call, u, "checkout restore switch rm checkout-index read-tree submodule", discards)
	},
}

func uncheckable() rule.Finding { return rule.Because("The repository cannot be checked from here.") }

func unknown(err error) rule.Finding {
	return rule.Because("What would be lost is unknown: " + err.Error() + ".")
}

func discards(in invocation) rule.Finding {
	s := in.selection()
	s.pathspecs = in.innerPaths(s.pathspecs)
	if s.loses == 0 || in.Has("-p --prefix") || in.isInNewCheckout() {
		return rule.Finding{}
	}
	repo, dir := in.repo()
	if repo == nil {
		return uncheckable()
	}
	if !machine.IsDir(in.call.Places.Facts, dir) {
		// The script makes the folder, and git finds the repository above it.
		dir, s.pathspecs = repo.Root, nil
	}
	if s.orBranch && !strings.HasPrefix(in.Operand(0), ":") && in.Operands[0].Known() && repo.IsCommit(in.Operand(0)) {
		if s = fromCommit(in.Operands, nil); !in.Has("-f") {
			return rule.Finding{}
		}
	}
	lost, err := in.lost(repo, dir, s)
	if err != nil {
		return unknown(err)
	}
	if len(lost) == 0 || in.rescuesOwn(repo, dir, s, lost) {
		return rule.Finding{}
	}
	finding := rule.Because("Changed: " + rule.Some(lost.names()) + ".")
	if in.Verb != "reset" && in.Verb != "clean" {
		finding.Instead = stashOf(s, lost)
	}
	return finding
}

// stashOf returns the arguments with which git stashes what a selection loses, or none if it cannot.
func stashOf(s selection, lost stakes) []word.Word {
	command := "stash push"
	for _, stake := range lost {
		if stake.planned || stake.kinds&^(tracked|untracked) != 0 {
			return nil
		}
		if stake.kinds&untracked != 0 {
			command = "stash push -u"
		}
	}
	if len(s.pathspecs) > 0 {
		command += " --"
	}
	return append(word.Literal(command).Fields(" "), s.pathspecs...)
}

// rescuesOwn asks for copies of the lost files, if the command names each and their changes are the agent's own.
func (in invocation) rescuesOwn(repo *gitrepo.Repo, dir string, s selection, lost stakes) bool {
	named, _ := in.plainPaths(dir, s.pathspecs)
	isFolder := func(name string) bool { return machine.IsDir(in.call.Places.Facts, name) }
	var files []string
	for _, stake := range lost {
		file := repo.Root + "/" + stake.path
		// A rescue keeps only the project's files, and of a build's output only what git sees as edited.
		isOutput := place.BuildOutput(stake.path) && stake.kinds&tracked == 0
		canBeCopied := !isOutput && !place.Generated(stake.path) && in.call.Places.Checkout(file) != "" &&
			machine.Exists(in.call.Places.Facts, file)
		if !slices.Contains(named, file) || stake.planned || !canBeCopied {
			return false
		}
		files = append(files, file)
	}
	if slices.ContainsFunc(named, isFolder) || !in.call.Owns(repo.Root, files) {
		return false
	}
	for _, file := range files {
		deletion := effect.Effect{Kind: effect.Delete, Command: in.Command, File: word.Literal(file)}
		in.call.Discarded = append(in.call.Discarded, deletion)
	}
	return true
}
