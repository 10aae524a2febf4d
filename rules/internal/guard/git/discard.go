package git

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

const overwritingVerbs = "checkout restore switch rm checkout-index read-tree"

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
			"git rm -rf docs", "git rm -r --cached .",
		},
	},
	Program: "git",
	Command: func(call *rule.Call, u *tool.Use) rule.Finding { return judge(call, u, overwritingVerbs, discards) },
}

func discards(in invocation) rule.Finding {
	if overwritten, discards := in.overwritten(); discards && !in.Has("-p --prefix") {
		return in.lost(overwritten)
	}
	return rule.Finding{}
}

// A selection is the files that a command overwrites. No pathspec means all.
type selection struct {
	pathspecs []word.Word
	staged    bool // the index is overwritten too
	// orBranch means that the one operand switches branches instead, if it names one.
	orBranch bool
}

func (in invocation) overwritten() (selection, bool) {
	named := selection{pathspecs: in.Operands}
	hasPaths := len(in.Operands) > 0 || in.Has("--pathspec-from-file")
	switch in.Verb {
	case "restore":
		named.staged = in.Has("-S")
		return named, hasPaths && !in.SparesGitFiles()
	case "rm":
		named.staged = true
		return named, hasPaths && in.Has("-f") && !in.SparesGitFiles()
	case "switch":
		return selection{staged: true}, in.Has("-f --discard-changes")
	case "checkout-index":
		return named, in.Has("-f")
	case "read-tree":
		return selection{staged: true}, in.Has("--reset") && in.Has("-u")
	}
	switch {
	case in.DashDash >= 0 && in.DashDash < len(in.Operands):
		return selection{pathspecs: in.After(in.DashDash), staged: in.DashDash > 0}, true
	case in.Has("--pathspec-from-file"):
		return selection{staged: len(in.Operands) > 0}, true
	case in.Has("-b -B --orphan") || len(in.Operands) == 0 || in.DashDash >= 0:
		return selection{staged: true}, in.Has("-f")
	case in.looksLikePath(in.Operands[0]):
		named.orBranch = len(in.Operands) == 1 && !in.Has("-f")
		return named, true
	case len(in.Operands) > 1:
		return selection{pathspecs: in.After(1), staged: true}, true
	}
	return selection{staged: true}, in.Has("-f")
}

// looksLikePath spares a run of git for the everyday `git checkout BRANCH`.
func (in invocation) looksLikePath(operand word.Word) bool {
	if hole := operand.Only(); hole != nil {
		return slices.ContainsFunc(word.Upstream(operand), func(source *word.Command) bool {
			return in.call.Use(source).Output().Kind == tool.Paths
		})
	}
	if strings.IndexAny(operand.Text, ".:") == 0 || strings.Contains(operand.Text, "*") {
		return true
	}
	return in.Remote == nil && machine.Exists(in.call.Places.Facts, word.Under(in.GitDir(), operand).Text)
}

// lost matches unless git proves that the selection holds no uncommitted change.
func (in invocation) lost(s selection) rule.Finding {
	repo, dir := in.repo()
	if dir != "" && !machine.Exists(in.call.Places.Facts, dir) && in.isCloned() {
		return rule.Finding{}
	}
	if repo == nil {
		return rule.Because("The repository cannot be checked from here.")
	}
	var pathspecs []string
	for _, word := range s.pathspecs {
		if !word.Known() {
			pathspecs = nil
			break
		}
		pathspecs = append(pathspecs, word.Text)
	}
	changes, err := repo.Changes(dir, s.staged && pathspecs != nil, pathspecs...)
	if err != nil {
		return rule.Because("What would be lost is unknown: " + err.Error() + ".")
	}
	var names []string
	for _, change := range changes {
		isNamed := slices.Contains(pathspecs, machine.Relative(dir, repo.Root+"/"+change.Path))
		losesStaged, losesUntracked := change.Staged && s.staged, change.Untracked && isNamed && in.Verb != "rm"
		if change.Unstaged || losesStaged || losesUntracked {
			names = append(names, change.Path)
		}
	}
	if len(names) == 0 {
		return rule.Finding{}
	}
	if s.orBranch && len(pathspecs) == 1 && !strings.HasPrefix(pathspecs[0], ":") && repo.IsCommit(pathspecs[0]) {
		return rule.Finding{}
	}
	return rule.Because("Changed: " + rule.Some(names) + ".")
}

// isCloned reports whether the script has made a repository or a worktree before this command.
func (in invocation) isCloned() bool {
	return slices.ContainsFunc(in.earlier(), func(earlier invocation) bool {
		return word.Listed("clone init", earlier.Verb) || earlier.AddsWorktree()
	})
}
