package git

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/host/generated"
	"example.com/hookkit/rules/internal/catalog/git"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// The rules here pass a discard that loses nothing, or only the agent's own changes.

var resetHard = rule.Rule{
	Text: rule.Text{
		ID:      "git.reset-hard",
		Reason:  "This hard reset throws away uncommitted changes, other agents' too.",
		Advice:  "Stash the changes, or move the branch in a way that stops rather than lose one",
		Instead: "git reset --keep HEAD~1",
		Remedies: []tool.Remedy{
			{When: "reset *", Drop: "--hard", From: "reset", To: "reset --keep"},
			{Run: "TOOL stash push", Advice: "Stash the changes, which keeps a copy"},
		},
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
		ID:       "git.reset-merge",
		Reason:   "reset --merge throws away staged changes.",
		Advice:   "To give up a merge, say so",
		Instead:  "git merge --abort",
		Remedies: []tool.Remedy{{Run: "TOOL merge --abort"}},
		Block:    []string{"git reset --merge ORIG_HEAD"},
		Pass:     []string{"git reset --mixed HEAD~1", "git stash && git reset --merge"},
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
		ID:       "git.clean",
		Reason:   "This git clean deletes untracked files, of which git has no copy.",
		Advice:   "List them, then remove the ones you mean with rm, which can be undone",
		Instead:  "git clean -nd",
		Remedies: []tool.Remedy{{Drop: "-f -q", From: "clean", To: "clean -n"}},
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
	if !in.call.IsDir(dir) {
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
	if len(lost) == 0 || in.rescuesOwn(repo, lost) {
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

// rescuesOwn asks for copies of the lost files, if all their changes are the agent's own.
func (in invocation) rescuesOwn(repo *gitrepo.Repo, lost stakes) bool {
	var files []string
	for _, stake := range lost {
		file := path.Join(repo.Root, stake.path)
		// A rescue keeps only the project's files, and of a build's output only what git sees as edited.
		isOutput := generated.Usually(stake.path) && stake.kinds&tracked == 0
		canBeCopied := !isOutput && !generated.Always(stake.path) && in.call.Places.Checkout(file) != ""
		if stake.planned || !canBeCopied {
			return false
		}
		files = append(files, file)
	}
	if !in.call.Owns(repo.Root, files) {
		return false
	}
	for _, file := range files {
		deletion := effect.Effect{Kind: effect.Delete, Command: in.Command, File: word.Literal(file)}
		deletion.Recursive = true
		in.call.Discarded = append(in.call.Discarded, deletion)
	}
	return true
}

// A selection is what a command overwrites or deletes.
type selection struct {
	pathspecs []word.Word // none means all
	loses     kinds       // none for a command that discards nothing
	// source is the commit that the files come from. It is empty for the index.
	source     word.Word
	submodules fate
	// orBranch means that the one operand switches branches instead, if it names one.
	orBranch bool
}

// A fate is what happens to the submodules in a selection.
type fate uint8

const (
	spared     fate = iota
	configured      // they are overwritten with --recurse-submodules or submodule.recurse
	overwritten
	removed
)

func fromIndex(pathspecs []word.Word) selection {
	return selection{pathspecs: pathspecs, loses: unstaged | assumed, submodules: configured}
}

// fromCommit selects from the first of some commits, or from HEAD.
func fromCommit(commits, pathspecs []word.Word) selection {
	s := fromIndex(pathspecs)
	if s.loses, s.source = s.loses|staged, word.Literal("HEAD"); len(commits) > 0 {
		s.source = commits[0]
	}
	if s.source.Text == "-" {
		s.source = word.Literal("@{-1}")
	}
	return s
}

func (s selection) when(discards bool) selection {
	if !discards {
		return selection{}
	}
	return s
}

func (in invocation) selection() selection {
	hasPaths := len(in.Operands) > 0 || in.Has("--pathspec-from-file")
	switch in.Verb {
	case "reset":
		s := fromCommit(in.Operands, nil)
		s.loses |= unmerged
		return s
	case "clean":
		return selection{pathspecs: in.Operands, loses: untracked | ignored | nested}.when(git.CleansForReal(in.Use))
	case "restore":
		s := fromIndex(in.Operands)
		if in.Has("-S") {
			s = fromCommit(nil, in.Operands)
		}
		if source, ok := in.Last("-s"); ok {
			s.source = source
		}
		return s.when(hasPaths && !git.SparesFiles(in.Use))
	case "rm":
		s := selection{pathspecs: in.Operands, loses: tracked | assumed, submodules: removed}
		return s.when(hasPaths && in.Has("-f") && !git.SparesFiles(in.Use))
	case "switch":
		return fromCommit(in.Operands, nil).when(in.Has("-f --discard-changes"))
	case "checkout-index":
		return selection{pathspecs: in.Operands, loses: unstaged | assumed}.when(in.Has("-f"))
	case "read-tree":
		return fromCommit(in.Operands, nil).when(in.Has("--reset") && in.Has("-u"))
	case "submodule":
		args := git.SubmoduleArgs(in.Use)
		s := selection{pathspecs: args.Operands, loses: nested, submodules: overwritten}
		if in.Operand(0) == "deinit" {
			s.submodules = removed
		}
		return s.when(word.Listed("deinit update", in.Operand(0)) && args.Has("-f"))
	}
	return in.checkedOut()
}

func (in invocation) checkedOut() selection {
	switch {
	case in.DashDash == 0 && len(in.Operands) > 0:
		return fromIndex(in.Operands)
	case in.DashDash > 0 && in.DashDash < len(in.Operands):
		return fromCommit(in.Operands, in.After(in.DashDash))
	case in.Has("--pathspec-from-file") && len(in.Operands) == 0:
		return fromIndex(nil)
	case in.Has("--pathspec-from-file"):
		return fromCommit(in.Operands, nil)
	case in.Has("-b -B --orphan") || len(in.Operands) == 0 || in.DashDash >= 0:
		return fromCommit(in.Operands, nil).when(in.Has("-f"))
	case in.looksLikePath(in.Operands[0]):
		s := fromIndex(in.Operands)
		s.orBranch = len(in.Operands) == 1
		return s
	case len(in.Operands) > 1:
		return fromCommit(in.Operands, in.After(1))
	}
	return fromCommit(in.Operands, nil).when(in.Has("-f"))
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
	return in.Remote == nil && in.call.Exists(word.Under(git.Dir(in.Use), in.Inner(operand)).Text)
}

// innerPaths reads pathspecs as git does on Windows, where the command is written for it.
func (in invocation) innerPaths(pathspecs []word.Word) (inner []word.Word) {
	for _, pathspec := range pathspecs {
		inner = append(inner, in.Inner(pathspec))
	}
	return inner
}

// texts returns pathspecs for git. If one is unknown it returns none, which selects all.
func texts(pathspecs []word.Word) []string {
	var known []string
	for _, pathspec := range pathspecs {
		if !pathspec.Known() {
			return nil
		}
		known = append(known, pathspec.Text)
	}
	return known
}

// plainPaths returns the real paths that pathspecs name from dir. It fails for a pattern or an unknown word.
func (in invocation) plainPaths(dir string, pathspecs []word.Word) (paths []string, ok bool) {
	for _, pathspec := range pathspecs {
		name := word.Under(word.Literal(dir), pathspec).Text
		isPattern := strings.ContainsAny(pathspec.Text, "*?[\\") && !in.call.Exists(name)
		if !pathspec.Known() || isPattern || strings.HasPrefix(pathspec.Text, ":") {
			return nil, false
		}
		paths = append(paths, machine.RealPath(in.call.Places.Facts, name))
	}
	return paths, true
}
