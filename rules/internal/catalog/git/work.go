package git

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// A losslessVerb is a git command that can change a repository without losing anything.
type losslessVerb struct {
	verbs string
	// options are the only ones that it may have, and holds judges the rest of the line.
	options string
	holds   func(localGit) bool
}

var losslessVerbs = []losslessVerb{
	{"add stage", "-A|--all -u|--update -v|--verbose -N|--intent-to-add", localGit.adds},
	{
		"commit", `-m|--message= -F|--file= -a|--all -s|--signoff -v|--verbose -o|--only --allow-empty --no-edit
			--author= --date= --fixup= --trailer= --amend --reset-author`, localGit.commits,
	},
	{"branch", "-t|--track --no-track", localGit.makesRef},
	{"tag", "-a|--annotate -m|--message=", localGit.makesRef},
	{"checkout", "-b= -t|--track --no-track", localGit.switches},
	{"switch", "-c|--create= -t|--track --no-track", localGit.switches},
	{"mv", "-k -v|--verbose", localGit.hasKnownOperands},
	{"rm", "--cached", localGit.removesFiles},
	{"stash", "-m|--message= -u|--include-untracked -k|--keep-index", localGit.stashes},
	{"reset restore", "-S|--staged", localGit.unstages},
	{
		"merge", "-m|--message= --ff --no-ff --ff-only --no-edit --no-commit --squash --stat --no-stat --continue",
		localGit.sparesIgnored,
	},
	{"cherry-pick", "-x -s|--signoff --ff --no-edit --no-commit --continue", localGit.sparesIgnored},
	{"fetch", "--all -t|--tags --no-tags -v|--verbose --unshallow", localGit.fetches},
	{"pull", "--ff-only -v|--verbose --stat --no-stat --no-rebase", localGit.fastForwards},
}

// A localGit is a git command as its losslessVerb reads it.
type localGit struct {
	word.Args
	use  *tool.Use
	repo *gitrepo.Repo
	dir  string
}

// claimLocalGit notes a change to the repository that loses nothing. The answer may
// take a run of git, so it is only sought in the exact reading, which is the arbiter's.
func claimLocalGit(u *tool.Use) {
	i := slices.IndexFunc(losslessVerbs, func(v losslessVerb) bool { return word.Listed(v.verbs, u.Verb) })
	if i < 0 || !u.Script.Exact {
		return
	}
	verb := losslessVerbs[i]
	g := localGit{Args: getopt.Parse(getopt.Grammar{Options: verb.options + " -q|--quiet"}, u.Rest), use: u}
	isOdd := func(o getopt.Option[word.Word]) bool { return !o.Understood || o.Value.Splits || o.Value.Wild() }
	if g.dir = RealDir(u); worktreeRoot(u, g.dir) == "" ||
		slices.ContainsFunc(slices.Concat(u.Global.Options, g.Options), isOdd) {
		return
	}
	if g.repo = u.Script.Repo(g.dir); verb.holds(g) {
		u.List.Work, u.List.Repository = effect.LocalGit, Dir(u)
	}
}

func (g localGit) hasKnownOperands() bool { return word.Join("", g.Operands...).Known() }

func (g localGit) adds() bool {
	return g.takesNoSecret(g.Operands, !g.Has("-u"), func(gitrepo.Change) bool { return true })
}

func (g localGit) commits() bool {
	g.use.Add(effect.Load, g.Values("-F")...)
	takesEdits := g.Has("-a") || len(g.Operands) > 0
	isTaken := func(c gitrepo.Change) bool { return c.Staged || takesEdits }
	return g.takesNoSecret(g.Operands, false, isTaken) && (!g.Has("--amend") || g.amendsUnpushed())
}

// amendsUnpushed reports whether the line has just made the commit, or no remote has it.
func (g localGit) amendsUnpushed() bool {
	for _, cmd := range slices.Backward(g.use.Script.Earlier(g.use.Command)) {
		switch use := g.use.Script.Use(cmd); {
		case !use.Is("git") || use.Effects().Repository.Text == "":
		case use.Verb == "commit" && slices.Contains(g.use.Succeeded, cmd) && RealDir(use) == g.dir:
			return true
		case !word.Listed("add stage commit rm mv", use.Verb):
			return false // it may move HEAD, or push it
		}
	}
	pushed, err := g.repo.IsPushed()
	return err == nil && !pushed
}

// fastForwards looks at the upstream as it was last fetched, which is all that is known.
func (g localGit) fastForwards() bool {
	upstream := g
	upstream.Operands = []word.Word{word.Literal("@{upstream}")}
	if len(g.Operands) > 1 {
		upstream.Operands[0] = word.Join("/", g.Operands[:2]...)
	}
	return g.Has("--ff-only") && g.fetches() && upstream.sparesIgnored()
}

// removesFiles wants each file by its name. Without --force, git keeps one that has changes.
func (g localGit) removesFiles() bool {
	return !slices.ContainsFunc(g.Operands, func(file word.Word) bool {
		return !file.Exact() || strings.ContainsAny(file.Text, "*?[:") ||
			!g.Has("--cached") && g.use.Script.IsDir(word.Under(word.Literal(g.dir), file).Text)
	})
}

// popsOwnStash reports whether the line has just put all edits aside, and done no more to the repository.
// Any other stash may be another worktree's, and undo does not bring one back.
func (g localGit) popsOwnStash() bool {
	script := g.use.Script
	var changers []*tool.Use
	for _, cmd := range script.Earlier(g.use.Command) {
		if use := script.Use(cmd); use.Is("git") && script.Possible(cmd) && use.Effects().Repository.Text != "" {
			changers = append(changers, use)
		}
	}
	if len(changers) != 1 || changers[0].Verb != "stash" || RealDir(changers[0]) != g.dir {
		return false
	}
	push := changers[0]
	changes, err := g.repo.Changes(g.dir, false)
	return err == nil && len(changes) > 0 && (len(push.Operands) == 0 || push.Fits("push .", push.Operands))
}

func (g localGit) stashes() bool {
	if len(g.Operands) == 1 && g.Operand(0) == "pop" && g.DashDash < 0 {
		return g.popsOwnStash()
	}
	pushes := len(g.Operands) == 0 || g.DashDash == 0 || word.Listed("push save", g.Operand(0))
	return pushes && g.hasKnownOperands() && g.takesNoSecret(nil, g.Has("-u"), func(c gitrepo.Change) bool {
		return c.Untracked
	})
}

// takesNoSecret looks at the names in the pathspecs, and at the changed files that they select.
func (g localGit) takesNoSecret(specs []word.Word, untracked bool, takes func(gitrepo.Change) bool) bool {
	isSecret := g.use.Script.IsSecretFile
	var pathspecs []string
	for _, spec := range specs {
		if g.isListed(spec) {
			continue
		}
		if !spec.Known() || isSecret(path.Join(g.dir, spec.Text)) {
			return false
		}
		pathspecs = append(pathspecs, spec.Text)
	}
	if g.use.Global.Has("--literal-pathspecs") || slices.ContainsFunc(specs, word.Word.Wild) ||
		slices.ContainsFunc(specs, g.isListed) {
		pathspecs = nil // git's reading of them may differ from the command's
	}
	changes, err := g.repo.Changes(g.dir, untracked, pathspecs...)
	return err == nil && (!untracked || !g.followsNewIgnores()) &&
		!slices.ContainsFunc(changes, func(c gitrepo.Change) bool {
			return takes(c) && isSecret(path.Join(g.repo.Root, c.Path))
		})
}

func (g localGit) isListed(spec word.Word) bool { return g.use.Script.PathLister(spec) != nil }

// followsNewIgnores reports whether an earlier command may bring to light a file that is ignored now.
func (g localGit) followsNewIgnores() bool {
	return slices.ContainsFunc(g.use.Script.Earlier(g.use.Command), func(cmd *word.Command) bool {
		named := word.Join(" ", cmd.Named()...).Text
		return g.use.Script.Use(cmd).Verb != "add" && strings.Contains(named, ".gitignore")
	})
}

func (g localGit) makesRef() bool { return len(g.Operands) > 0 && g.hasKnownOperands() }

// sparesIgnored looks for a file that a named commit tracks and this one does not. If it is ignored, git overwrites it.
func (g localGit) sparesIgnored() bool {
	return g.hasKnownOperands() && !slices.ContainsFunc(g.Operands, func(operand word.Word) bool {
		commit := operand.Text
		if commit == "-" {
			commit = "@{-1}"
		}
		if !g.repo.IsCommit(commit) {
			if commit = "origin/" + commit; !g.repo.IsCommit(commit) {
				return false
			}
		}
		added, _, err := g.repo.Differences(commit, g.repo.Root)
		return err != nil || slices.ContainsFunc(added, func(name string) bool {
			return g.use.Script.Exists(path.Join(g.repo.Root, name))
		})
	})
}

func (g localGit) switches() bool {
	makesBranch := g.Has("-b -c")
	switch {
	case g.DashDash >= 0 || len(g.Operands) > 1:
		return false
	case len(g.Operands) == 0:
		return makesBranch
	case !g.Operands[0].Exact() || g.repo.Branch() == "": // a detached HEAD may be all that holds some commits
		return false
	case !g.sparesIgnored():
		return false
	case makesBranch || g.use.Verb == "switch" || g.Operand(0) == "-" || g.repo.IsCommit(g.Operand(0)):
		return true
	}
	// To checkout, a word that is no commit is a path, whose edits it discards, or else a remote's branch.
	files, err := g.repo.Files(g.dir, true, g.Operand(0))
	return err == nil && len(files) == 0
}

// unstages holds when no commit is named, and all that is staged is in the files too.
func (g localGit) unstages() bool {
	namesCommit := len(g.Operands) > 0 && g.DashDash != 0 && g.Operand(0) != "HEAD" &&
		(g.repo.IsCommit(g.Operand(0)) || !g.use.Script.Exists(path.Join(g.dir, g.Operand(0))))
	restoresFiles := g.use.Verb == "restore" && !g.Has("-S")
	movesBranch := g.use.Verb == "reset" && namesCommit
	if !g.hasKnownOperands() || restoresFiles || movesBranch {
		return false
	}
	changes, err := g.repo.Changes(g.dir, false)
	return err == nil && !slices.ContainsFunc(changes, func(c gitrepo.Change) bool {
		isGone := !g.use.Script.Exists(path.Join(g.repo.Root, c.Path))
		return c.Unmerged || c.Staged && (c.Unstaged || isGone)
	})
}

// fetches wants a remote's name, and refspecs that neither force nor write a local ref.
func (g localGit) fetches() bool {
	isAddress := strings.ContainsAny(g.Operand(0), "/.~")
	return g.hasKnownOperands() && !isAddress && !strings.ContainsAny(word.Join("", g.Operands...).Text, ":+*?[")
}
