package git

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

var discard = rule.Rule{
	ID:       "git.discard",
	Reason:   "This overwrites uncommitted changes, of which git has no copy.",
	Advice:   "Stash them, which cleans the files and keeps a copy",
	Instead:  "git stash push -- src/main.go",
	Programs: "git",
	Command: func(call *rule.Call, cmd *word.Command) rule.Finding {
		in, ok := parse(call, cmd, "checkout restore switch rm checkout-index read-tree", `-f|--force --discard-changes -p|--patch -b= -B= -c= -C= --orphan=
			-s|--source= -S|--staged -W|--worktree --cached -n|--dry-run --reset --pathspec-from-file= --conflict= --prefix=`)
		if !ok || in.Has("-p", "-n", "--prefix") {
			return rule.Finding{}
		}
		if overwritten, discards := in.overwritten(); discards {
			return in.lost(overwritten)
		}
		return rule.Finding{}
	},
	Block: []string{"git checkout .", "git restore src", "git checkout HEAD~1 -- src/main.go", "git switch -f topic", "git rm -f src/main.go"},
	Pass:  []string{"git checkout -b topic", "git checkout -- README.md", "git restore --staged .", "git rm -rf docs", "git rm -r --cached ."},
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
	switch in.git.Subcommand {
	case "restore":
		named.staged = in.Has("-S")
		return named, hasPaths && (in.Has("-W") || !in.Has("-S"))
	case "rm":
		named.staged = true
		return named, hasPaths && in.Has("-f") && !in.Has("--cached")
	case "switch":
		return selection{staged: true}, in.Has("-f", "--discard-changes")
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
	case in.Has("-b", "-B", "--orphan") || len(in.Operands) == 0 || in.DashDash >= 0:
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
			return source.Is("find ls") || source.Name == "git" && word.Listed("diff status ls-files", sh.ParseGit(source).Subcommand)
		})
	}
	if strings.HasPrefix(operand.Text, ".") || strings.HasPrefix(operand.Text, ":") || strings.Contains(operand.Text, "*") {
		return true
	}
	return in.cmd.Remote == nil && machine.Exists(in.call.Places.Facts, word.Under(in.git.Dir, operand).Text)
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
		namedUntracked := change.Untracked && slices.Contains(pathspecs, machine.Relative(dir, repo.Root+"/"+change.Path))
		if change.Unstaged || change.Staged && s.staged || namedUntracked && in.git.Subcommand != "rm" {
			names = append(names, change.Path)
		}
	}
	if len(names) == 0 || s.orBranch && len(pathspecs) == 1 && !strings.HasPrefix(pathspecs[0], ":") && repo.IsCommit(pathspecs[0]) {
		return rule.Finding{}
	}
	return rule.Because("Changed: " + rule.Some(names) + ".")
}

// isCloned reports whether the script has made a repository or a worktree before this command.
func (in invocation) isCloned() bool {
	return slices.ContainsFunc(in.call.Earlier(in.cmd), func(cmd *word.Command) bool {
		return cmd.Name == "git" && word.Listed("clone init worktree", sh.ParseGit(cmd).Subcommand)
	})
}
