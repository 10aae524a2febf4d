package tool

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/word"
)

// GitDir returns the directory that git works in, after -C and --work-tree.
func (u *Use) GitDir() Word {
	dir := u.Dir
	for _, step := range u.Global.Values("-C --work-tree") {
		dir = word.Under(dir, u.Inner(step))
	}
	return dir
}

// RealGitDir returns the real path of [Use.GitDir]. It is empty unless that leads to git's repository on this machine.
func (u *Use) RealGitDir() string {
	dir := u.GitDir()
	if u.RelocatesGit() || u.Remote != nil || !dir.Exact() || !path.IsAbs(dir.Text) {
		return ""
	}
	return machine.RealPath(u.Script.Places.Facts, dir.Text)
}

// RelocatesGit reports whether git is told where its repository or its worktree is.
func (u *Use) RelocatesGit() bool {
	return u.Global.Has("--git-dir --work-tree") || u.Exported("GIT_DIR").Text != "" ||
		u.Exported("GIT_WORK_TREE").Text != ""
}

// SubmoduleArgs returns what follows the action of git submodule.
func (u *Use) SubmoduleArgs() Parsed { return word.ParseArgs(gitSubmoduleOptions, u.After(1)) }

// NewCheckout returns the folder that git clone, init or worktree add makes a checkout of.
func (u *Use) NewCheckout() (dir Word, ok bool) {
	switch {
	case u.Verb == "init":
		dir = orHere(u.Operands)[0]
	case len(u.Operands) > 1 && u.AddsWorktree(), len(u.Operands) > 1 && u.Verb == "clone":
		dir = u.Operands[1]
	case u.Verb == "clone" && len(u.Operands) == 1:
		source := strings.TrimSuffix(strings.TrimRight(u.Operand(0), "/"), "/.git")
		name := strings.TrimSuffix(source[strings.LastIndexAny(source, "/:")+1:], ".git")
		if dir = word.Literal(name); strings.Contains(name, word.HoleMark) {
			return Word{}, false
		}
	}
	return word.Under(u.GitDir(), u.Inner(dir)), dir.Text != "" && !u.IsInert()
}

// GitSetting returns the value that git's -c gives a setting.
func (u *Use) GitSetting(name string) (value Word, ok bool) {
	for _, setting := range u.Global.Values("-c") {
		if key, _, found := strings.Cut(setting.Text, "="); found && strings.EqualFold(key, name) {
			value, ok = setting.Tail(len(key)+1), true
		}
	}
	return value, ok
}

// AddsWorktree reports whether the command makes a linked worktree.
func (u *Use) AddsWorktree() bool {
	return u.Name == "git" && u.Verb == "worktree" && u.Operand(0) == "add"
}

// SparesGitFiles reports whether git rm or git restore changes only the index.
func (u *Use) SparesGitFiles() bool { return u.Has("--cached --staged") && !u.Has("--worktree") }

// worktreeRoot returns the top of the worktree that holds a real path outside .git, or "".
func (u *Use) worktreeRoot(dir string) string {
	if dir == "" {
		return ""
	}
	if repo := u.Script.Repo(dir); repo != nil && !machine.Within(repo.Root+"/.git", dir) {
		return repo.Root
	}
	return ""
}

// worksInGitDir moves a subcommand's effects to where -C leads. Any that walks the history takes --output.
func worksInGitDir(u *Use) error {
	u.add(effect.Overwrite, u.Values("--output")...)
	u.claimLocalGit()
	if u.Global.Has("-C --work-tree") {
		there := *u.Command
		there.Dir = u.GitDir()
		for i := range u.list.Files {
			u.list.Files[i].Command = &there
		}
		u.add(effect.Look, there.Dir)
	}
	return nil
}

// addPathspecs notes the file in each pathspec, REVISION:FILE or RANGE:FILE. A revision counts as a file of its name.
func (u *Use) addPathspecs(kind effect.Kind, specs []Word) (doubt error) {
	for _, spec := range specs {
		name := spec.Tail(strings.LastIndexAny(spec.Text, ":)") + 1)
		if strings.HasPrefix(spec.Text, ":/") {
			name = spec.Tail(len(":/"))
		}
		isExcluded := strings.HasPrefix(spec.Text, ":!") || strings.HasPrefix(spec.Text, ":^") ||
			strings.HasPrefix(spec.Text, ":(exclude")
		switch {
		case isExcluded, !name.Known() && u.Script.isPlain(name):
			continue
		case strings.HasPrefix(spec.Text, "-"): // "stash list" drops "--" and hands the rest to log
			doubt = errors.New("git could take the operand for an option")
		case kind > effect.Look && secret.MatchedBy(name.Text):
			doubt = errors.New(name.String() + " is a secret")
		}
		showsFile := word.Listed("show cat-file", u.Verb) && strings.Contains(spec.Text, ":")
		if showsFile && !u.Has("-t -e") {
			u.add(effect.Print, name)
		} else {
			u.add(kind, name)
		}
	}
	return doubt
}

func looksAtPathspecs(u *Use) error { return u.addPathspecs(effect.Look, u.Operands) }

func readsHistory(u *Use) error {
	return u.addPathspecs(effect.Measure, append(u.Values("-L"), u.paths()...))
}

// diffs covers the implied --no-index: with a path outside the worktree, git compares folders, ignored files too.
func diffs(u *Use) error {
	if len(u.Operands) == 0 {
		return nil
	}
	dir := u.RealGitDir()
	root := u.worktreeRoot(dir)
	isOutside := func(operand Word) bool {
		if lister := u.Script.PathLister(operand); lister != nil {
			return lister.Name != "git"
		}
		if path.IsAbs(operand.Text) {
			return !machine.Within(root, path.Clean(operand.Text))
		}
		return !machine.Within(root, path.Join(dir, operand.Text))
	}
	if u.Has("--no-index") || root == "" || slices.ContainsFunc(u.Operands, isOutside) {
		read := effect.Effect{Kind: effect.Load, Recursive: true}
		isSure := dir != "" || u.Has("--no-index")
		if isSure && len(u.Operands) == 2 && !u.Has("--quiet --stat --numstat --shortstat --name-only --name-status") {
			read.Kind = effect.Print
		}
		u.addLike(read, u.Operands...)
	}
	return readsHistory(u)
}

func grepsTracked(u *Use) error {
	read := effect.Effect{Kind: effect.Print, Recursive: true}
	if u.Has("-q -c -l -L") {
		read.Kind = effect.Load
	}
	if u.Has("--no-index") {
		u.addLike(read, orHere(u.paths())...)
	} else {
		read.Walk = &effect.Walk{Tracked: true, Untracked: u.Has("--untracked"), Pathspecs: u.paths()}
		u.addLike(read, here)
	}
	return u.addPathspecs(effect.Measure, u.paths())
}

func showsReflog(u *Use) error {
	mayChange := word.Listed("expire delete drop write", u.Operand(0)) || !word.Join("", u.Operands...).Known()
	return cmp.Or(readsHistory(u), doubtIf(mayChange, "this changes the reflog"))
}

func namesKnownRemote(u *Use) error {
	remotes := u.Operands
	if u.Verb == "ls-remote" {
		remotes = remotes[:min(1, len(remotes))]
	}
	mayBeURL := strings.ContainsAny(word.Join("", remotes...).Text, ":/"+word.HoleMark)
	return doubtIf(mayBeURL, "it contacts an arbitrary URL")
}

func changesRepository(u *Use) error {
	u.list.Repository = u.GitDir()
	return nil
}

// changesIf notes a change to the repository when a condition holds, which is then a doubt too.
func (u *Use) changesIf(changes bool) error {
	if !changes {
		return nil
	}
	return cmp.Or(changesRepository(u), u.notUnderstood())
}

func changesUnlessListing(u *Use) error {
	return u.changesIf(len(u.Operands) > 0 && !word.Listed("list show status get-url summary", u.Operand(0)))
}

func listsOrMakesRefs(u *Use) error {
	showsLines := u.Has("-n") && strings.Trim(u.Text("-n"), "0123456789") == "" // to git tag, -n-1 is no -n
	lists := showsLines || u.Has("-l --contains --no-contains --merged --no-merged --points-at")
	return u.changesIf(len(u.Operands) > 0 && !lists)
}

func configuresGit(u *Use) error {
	leading := word.ParseLeading("--type= --default= -f|--file=", u.Rest) // a later option is a value
	gets := leading.Has("--get --get-all --get-regexp -l --list") || word.Listed("get list", u.Operand(0))
	sets := len(leading.Operands) > 1 || u.Has("--unset --unset-all")
	if sets && !gets {
		u.add(effect.Edit, u.Values("-f")...)
		return u.changesIf(true)
	}
	isOneKey := strings.Contains(leading.Operand(0), ".") && !leading.Operands[0].Wild()
	maybeSecret := func(key Word) bool { return secret.IsVariable(key.Text) || !key.Known() }
	return cmp.Or(doubtIf(!gets && !isOneKey, "this changes git's configuration"),
		doubtIf(slices.ContainsFunc(u.Operands, maybeSecret), "the setting may hold a secret"))
}

func appliesPatch(u *Use) error {
	return u.changesIf(u.Has("--apply") || !u.Has("--check --stat --numstat"))
}

func cleans(u *Use) error { return cmp.Or(changesRepository(u), looksAtPathspecs(u)) }

func editsPathspecs(u *Use) error {
	specs := u.Operands
	switch {
	case u.SparesGitFiles(), u.Has("-b -B"):
		specs = nil
	case u.Verb == "checkout" && u.DashDash >= 0:
		specs = u.After(u.DashDash)
	case u.Verb == "checkout" && u.Operand(0) != "." && !strings.Contains(u.Operand(0), ".claude/"):
		specs = u.After(1) // the first is most likely a branch
	}
	u.addLike(effect.Effect{Kind: effect.Edit, Recursive: true}, specs...)
	return changesRepository(u)
}

func makesRepository(u *Use) error {
	dirs := u.After(1)
	if u.Verb == "init" {
		dirs = u.Operands
	}
	u.add(effect.Create, dirs[:min(1, len(dirs))]...)
	return nil
}

func managesWorktrees(u *Use) error {
	if u.AddsWorktree() {
		return cmp.Or(makesRepository(u), changesRepository(u))
	}
	return changesUnlessListing(u)
}

func fillsOutputFolder(u *Use) error {
	if dir, ok := u.Last("-o"); ok {
		u.fills(dir)
	}
	return nil
}

func writesBundle(u *Use) error {
	u.add(effect.Overwrite, u.Operands[:min(1, len(u.Operands))]...)
	return nil
}

// CleansForReal reports whether git clean has the force that it needs.
func (u *Use) CleansForReal() bool {
	required, isSet := u.GitSetting("clean.requireForce")
	needsNoForce := isSet && required.Text != "true"
	return needsNoForce || u.Has("-f")
}

func prunesNow(u *Use) bool {
	limits := u.Values("--prune")
	for name := range strings.FieldsSeq("gc.pruneExpire gc.reflogExpire gc.reflogExpireUnreachable") {
		limit, _ := u.GitSetting(name)
		limits = append(limits, limit)
	}
	return slices.ContainsFunc(limits, func(limit Word) bool { return word.Listed("now all 0", limit.Text) })
}

func avoidsHooks(u *Use) bool {
	_, areMoved := u.GitSetting("core.hooksPath")
	return areMoved || u.Has("--no-verify")
}

func runsInSubmodules(u *Use, p sh.Process) {
	if u.Operand(0) != "foreach" {
		return
	}
	p = p.In(unknownWord("each submodule"))
	if argv := word.ParseLeading("", u.After(1)).Operands; len(argv) == 1 {
		p.Shell(argv[0])
	} else {
		p.Launch(argv...)
	}
}

func runsAfterCommits(u *Use, p sh.Process) {
	for _, source := range u.Values("--exec") {
		p.In(u.GitDir()).Shell(source)
	}
}

func runsBisection(u *Use, p sh.Process) { p.In(u.GitDir()).Launch(u.Rest...) }

func findsTopLevel(u *Use, p sh.Process) (Word, bool) {
	if u.Verb != "rev-parse" || len(u.Rest) != 1 || !u.Has("--show-toplevel") || u.Global.Has("-c --config-env") {
		return Word{}, false
	}
	dir := u.RealGitDir()
	root := u.worktreeRoot(dir)
	if root != "" && !machine.IsDir(u.Script.Places.Facts, dir) {
		return asLine(p.Likely(word.Literal(root))), true // the script may make it as a repository of its own
	}
	return asLine(word.Literal(root)), root != ""
}

func printsRevisions(u *Use) Output {
	areRevisions := word.Listed("merge-base describe symbolic-ref rev-parse rev-list", u.Verb) && u.DashDash < 0 &&
		!u.Has("--format --oneline --objects --show-cdup --git-dir --git-common-dir --git-path --show-toplevel")
	areHashes := u.Verb == "log" && word.Listed("%H %h", strings.TrimPrefix(u.Text("--format"), "format:")) &&
		u.hasOnly("--format -n --max-count --grep --author --since --reverse --all --no-merges --diff-filter "+
			"-S -1 -2 -3 -5")
	return outputIf(areRevisions || areHashes || u.Has("--show-current"), IDs)
}

func printsSomeFiles(u *Use) Output {
	return Output{Kind: Paths, Some: true, Roots: []Word{u.GitDir()}}
}

// trackedFiles describes a list of some tracked files, with nothing else on a line if arePaths.
func (u *Use) trackedFiles(arePaths bool) Output {
	list := printsSomeFiles(u)
	if arePaths && !u.Has("--format --pretty --line-prefix") {
		list.Walk = &effect.Walk{Tracked: true}
	}
	return list
}

func printsChangedFiles(u *Use) Output {
	return u.trackedFiles(u.Verb == "diff" && u.Has("--name-only"))
}

func printsMatchingFiles(u *Use) Output { return u.trackedFiles(u.Has("-l")) }

func printsIndex(u *Use) Output {
	list := u.trackedFiles(!u.Has("-s -u -t -v --eol"))
	list.Some = slices.ContainsFunc(u.Rest, func(arg Word) bool { return arg.Text != "-z" })
	switch {
	case list.Walk == nil:
	case u.Has("-i"), u.Has("-o") && !u.Has("--exclude-standard"):
		list.Walk = &effect.Walk{Pathspecs: u.Operands}
	default:
		list.Walk.Untracked, list.Walk.Pathspecs = u.Has("-o"), u.Operands
	}
	return list
}
