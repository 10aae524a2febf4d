package git

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/rules/internal/catalog/files"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// Dir returns the directory that git works in, after -C and --work-tree.
func Dir(u *tool.Use) word.Word {
	dir := u.Dir
	for _, step := range u.Global.Values("-C --work-tree") {
		dir = word.Under(dir, u.Inner(step))
	}
	return dir
}

// RealDir returns the real path of [Dir]. It is empty unless that leads to git's repository on this machine.
func RealDir(u *tool.Use) string {
	dir := Dir(u)
	if IsRelocated(u) || u.Remote != nil || !dir.Exact() || !path.IsAbs(dir.Text) {
		return ""
	}
	return machine.RealPath(u.Script.Places.Facts, dir.Text)
}

// IsRelocated reports whether git is told where its repository or its worktree is.
func IsRelocated(u *tool.Use) bool {
	return u.Global.Has("--git-dir --work-tree") || u.Exported("GIT_DIR").Text != "" ||
		u.Exported("GIT_WORK_TREE").Text != ""
}

// SubmoduleArgs returns what follows the action of git submodule.
func SubmoduleArgs(u *tool.Use) word.Args { return word.ParseArgs(gitSubmoduleOptions, u.After(1)) }

// NewCheckout returns the folder that git clone, init or worktree add makes a checkout of.
func NewCheckout(u *tool.Use) (dir word.Word, ok bool) {
	switch {
	case u.Verb == "init":
		dir = word.OrHere(u.Operands)[0]
	case len(u.Operands) > 1 && AddsWorktree(u), len(u.Operands) > 1 && u.Verb == "clone":
		dir = u.Operands[1]
	case u.Verb == "clone" && len(u.Operands) == 1:
		source := strings.TrimSuffix(strings.TrimRight(u.Operand(0), "/"), "/.git")
		name := strings.TrimSuffix(source[strings.LastIndexAny(source, "/:")+1:], ".git")
		if dir = word.Literal(name); strings.Contains(name, word.HoleMark) {
			return word.Word{}, false
		}
	}
	return word.Under(Dir(u), u.Inner(dir)), dir.Text != "" && !u.IsInert()
}

// Setting returns the value that git's -c gives a setting.
func Setting(u *tool.Use, name string) (value word.Word, ok bool) {
	for _, setting := range u.Global.Values("-c") {
		if key, _, found := strings.Cut(setting.Text, "="); found && strings.EqualFold(key, name) {
			value, ok = setting.Tail(len(key)+1), true
		}
	}
	return value, ok
}

// AddsWorktree reports whether the command makes a linked worktree.
func AddsWorktree(u *tool.Use) bool {
	return u.Name == "git" && u.Verb == "worktree" && u.Operand(0) == "add"
}

// SparesFiles reports whether git rm or git restore changes only the index.
func SparesFiles(u *tool.Use) bool { return u.Has("--cached --staged") && !u.Has("--worktree") }

// worktreeRoot returns the top of the worktree that holds a real path outside .git, or "".
func worktreeRoot(u *tool.Use, dir string) string {
	if dir == "" {
		return ""
	}
	if repo := u.Script.Repo(dir); repo != nil && !machine.Within(repo.Root+"/.git", dir) {
		return repo.Root
	}
	return ""
}

// worksInGitDir moves a subcommand's effects to where -C leads. Any that walks the history takes --output.
func worksInGitDir(u *tool.Use) error {
	u.Add(effect.Overwrite, u.Values("--output")...)
	claimLocalGit(u)
	if u.Global.Has("-C --work-tree") {
		there := *u.Command
		there.Dir = Dir(u)
		for i := range u.List.Files {
			u.List.Files[i].Command = &there
		}
		u.Add(effect.Look, there.Dir)
	}
	return nil
}

// addPathspecs notes the file in each pathspec, REVISION:FILE or RANGE:FILE. A revision counts as a file of its name.
func addPathspecs(u *tool.Use, kind effect.Kind, specs []word.Word) (doubt error) {
	for _, spec := range specs {
		name := spec.Tail(strings.LastIndexAny(spec.Text, ":)") + 1)
		if strings.HasPrefix(spec.Text, ":/") {
			name = spec.Tail(len(":/"))
		}
		isExcluded := strings.HasPrefix(spec.Text, ":!") || strings.HasPrefix(spec.Text, ":^") ||
			strings.HasPrefix(spec.Text, ":(exclude")
		switch {
		case isExcluded, !name.Known() && u.Script.IsPlain(name):
			continue
		case strings.HasPrefix(spec.Text, "-"): // "stash list" drops "--" and hands the rest to log
			doubt = errors.New("git could take the operand for an option")
		case kind > effect.Look && place.AimsAtSecret(name.Text):
			doubt = errors.New(name.String() + " is a secret")
		}
		showsFile := word.Listed("show cat-file", u.Verb) && strings.Contains(spec.Text, ":")
		if showsFile && !u.Has("-t -e") {
			u.Add(effect.Print, name)
		} else {
			u.Add(kind, name)
		}
	}
	return doubt
}

func looksAtPathspecs(u *tool.Use) error { return addPathspecs(u, effect.Look, u.Operands) }

func readsHistory(u *tool.Use) error {
	return addPathspecs(u, effect.Measure, append(u.Values("-L"), u.Paths()...))
}

// diffs covers the implied --no-index: with a path outside the worktree, git compares folders, ignored files too.
func diffs(u *tool.Use) error {
	if len(u.Operands) == 0 {
		return nil
	}
	dir := RealDir(u)
	root := worktreeRoot(u, dir)
	isOutside := func(operand word.Word) bool {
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
		u.AddEffect(read, u.Operands...)
	}
	return readsHistory(u)
}

func grepsTracked(u *tool.Use) error {
	read := effect.Effect{Kind: effect.Print, Recursive: true}
	if u.Has("-q -c -l -L") {
		read.Kind = effect.Load
	}
	if u.Has("--no-index") {
		u.AddEffect(read, word.OrHere(u.Paths())...)
	} else {
		read.Walk = &effect.Walk{Tracked: true, Untracked: u.Has("--untracked"), Pathspecs: u.Paths()}
		u.AddEffect(read, word.Here)
	}
	return addPathspecs(u, effect.Measure, u.Paths())
}

func showsReflog(u *tool.Use) error {
	mayChange := word.Listed("expire delete drop write", u.Operand(0)) || !word.Join("", u.Operands...).Known()
	return cmp.Or(readsHistory(u), tool.DoubtIf(mayChange, "this changes the reflog"))
}

func namesKnownRemote(u *tool.Use) error {
	remotes := u.Operands
	if u.Verb == "ls-remote" {
		remotes = remotes[:min(1, len(remotes))]
	}
	mayBeURL := strings.ContainsAny(word.Join("", remotes...).Text, ":/"+word.HoleMark)
	return cmp.Or(tool.DoubtIf(mayBeURL, "it contacts an arbitrary URL"), showsAddresses(u, true))
}

func listsRemotes(u *tool.Use) error {
	return cmp.Or(changesUnlessListing(u), showsAddresses(u, u.Has("-v")))
}

// showsAddresses objects to a command that prints the remotes' URLs, if one holds a password or a token.
func showsAddresses(u *tool.Use, shows bool) error {
	dir := RealDir(u)
	if !shows || dir == "" {
		return nil
	}
	settings, _ := u.Script.Places.Facts.GitConfig(dir)
	for _, setting := range settings {
		if _, found := (secret.Known{}).Mask(setting.Name + " " + setting.Value); found != nil {
			return errors.New("git's configuration holds a secret")
		}
	}
	return nil
}

func changesRepository(u *tool.Use) error {
	u.List.Repository = Dir(u)
	return nil
}

// changesIf notes a change to the repository when a condition holds, which is then a doubt too.
func changesIf(u *tool.Use, changes bool) error {
	if !changes {
		return nil
	}
	return cmp.Or(changesRepository(u), u.NotUnderstood())
}

func changesUnlessListing(u *tool.Use) error {
	return changesIf(u, len(u.Operands) > 0 && !word.Listed("list show status get-url summary", u.Operand(0)))
}

func listsOrMakesRefs(u *tool.Use) error {
	showsLines := u.Has("-n") && word.IsDigits(u.Text("-n"), "") // to git tag, -n-1 is no -n
	lists := showsLines || u.Has("-l --contains --no-contains --merged --no-merged --points-at")
	return changesIf(u, len(u.Operands) > 0 && !lists)
}

func configuresGit(u *tool.Use) error {
	leading := word.ParseLeading("--type= --default= -f|--file=", u.Rest) // a later option is a value
	gets := leading.Has("--get --get-all --get-regexp -l --list") || word.Listed("get list", u.Operand(0))
	sets := len(leading.Operands) > 1 || u.Has("--unset --unset-all")
	if sets && !gets {
		u.Add(effect.Edit, u.Values("-f")...)
		return changesIf(u, true)
	}
	isOneKey := strings.Contains(leading.Operand(0), ".") && !leading.Operands[0].Wild()
	maybeSecret := func(key word.Word) bool { return secret.IsVariable(key.Text) || !key.Known() }
	return cmp.Or(tool.DoubtIf(!gets && !isOneKey, "this changes git's configuration"),
		showsAddresses(u, !isOneKey || strings.HasSuffix(leading.Operand(0), "url")),
		tool.DoubtIf(slices.ContainsFunc(u.Operands, maybeSecret), "the setting may hold a secret"))
}

func appliesPatch(u *tool.Use) error {
	return changesIf(u, u.Has("--apply") || !u.Has("--check --stat --numstat"))
}

func cleans(u *tool.Use) error { return cmp.Or(changesRepository(u), looksAtPathspecs(u)) }

func editsPathspecs(u *tool.Use) error {
	specs := u.Operands
	switch {
	case SparesFiles(u), u.Has("-b -B"):
		specs = nil
	case u.Verb == "checkout" && u.DashDash >= 0:
		specs = u.After(u.DashDash)
	case u.Verb == "checkout" && u.Operand(0) != "." && !strings.Contains(u.Operand(0), ".claude/"):
		specs = u.After(1) // the first is most likely a branch
	}
	u.AddEffect(effect.Effect{Kind: effect.Edit, Recursive: true}, specs...)
	return changesRepository(u)
}

func makesRepository(u *tool.Use) error {
	dirs := u.After(1)
	if u.Verb == "init" {
		dirs = u.Operands
	}
	u.Add(effect.Create, dirs[:min(1, len(dirs))]...)
	return nil
}

func fillsOutputFolder(u *tool.Use) error {
	files.Fills(u, u.Value("-o"))
	return nil
}

func managesWorktrees(u *tool.Use) error {
	if AddsWorktree(u) {
		return cmp.Or(makesRepository(u), changesRepository(u))
	}
	return changesUnlessListing(u)
}

func writesBundle(u *tool.Use) error {
	u.Add(effect.Overwrite, u.Operands[:min(1, len(u.Operands))]...)
	return nil
}

// CleansForReal reports whether git clean has the force that it needs.
func CleansForReal(u *tool.Use) bool {
	required, isSet := Setting(u, "clean.requireForce")
	needsNoForce := isSet && required.Text != "true"
	return needsNoForce || u.Has("-f")
}

func prunesNow(u *tool.Use) bool {
	limits := u.Values("--prune")
	for name := range strings.FieldsSeq("gc.pruneExpire gc.reflogExpire gc.reflogExpireUnreachable") {
		limit, _ := Setting(u, name)
		limits = append(limits, limit)
	}
	return slices.ContainsFunc(limits, func(limit word.Word) bool { return word.Listed("now all 0", limit.Text) })
}

func avoidsHooks(u *tool.Use) bool {
	_, areMoved := Setting(u, "core.hooksPath")
	return areMoved || u.Has("--no-verify")
}

// onlyAddsToServer reports whether a push runs no hook, reaches no folder on this machine,
// and drops no commit from a remote-tracking branch.
func onlyAddsToServer(u *tool.Use) bool {
	const harmless = "-u --all --tags --follow-tags -o --no-verify -v -q --progress --porcelain"
	mayDrop := func(spec word.Word) bool {
		return u.MayBeOption(spec) || strings.IndexAny(spec.Text, "+:") == 0
	}
	if !u.HasOnly(harmless) || !u.Global.HasOnly("-C") || slices.ContainsFunc(u.Operands, mayDrop) {
		return false
	}
	repo := u.Script.Repo(RealDir(u))
	if repo == nil || u.Script.Exists(repo.CommonDir()+"/hooks/pre-push") {
		return false
	}
	settings, _ := u.Script.Places.Facts.GitConfig(repo.Root)
	remote, isKnown := cmp.Or(u.Operand(0), "origin"), false
	for _, s := range settings {
		isURL := word.MatchAny("remote.*.url remote.*.pushurl", s.Name)
		isFolder := isURL && !isServer(s.Value) || s.Value == "."
		if isFolder || word.MatchAny("core.hookspath hook.* url.* remote.*.push remote.*.mirror", s.Name) {
			return false
		}
		isKnown = isKnown || s.Name == "remote."+remote+".url"
	}
	return isKnown
}

// isServer tells a URL and host:path from a folder, which on Windows starts with one letter.
func isServer(address string) bool {
	scheme, _, found := strings.Cut(address, ":")
	return found && len(scheme) > 1 && scheme != "file" && !strings.Contains(scheme, "/")
}

func runsInSubmodules(u *tool.Use, p interp.Process) {
	if u.Operand(0) != "foreach" {
		return
	}
	p = p.In(word.Some("each submodule"))
	if argv := word.ParseLeading("", u.After(1)).Operands; len(argv) == 1 {
		p.Shell(argv[0])
	} else {
		p.Launch(argv...)
	}
}

func runsAfterCommits(u *tool.Use, p interp.Process) {
	for _, source := range u.Values("--exec") {
		p.In(Dir(u)).Shell(source)
	}
}

func runsBisection(u *tool.Use, p interp.Process) { p.In(Dir(u)).Launch(u.Rest...) }

// deletesStashRef also knows a ref that is set to zeros, and a line of the input.
func deletesStashRef(u *tool.Use) bool {
	const ref = "refs/stash"
	isDeleted := u.Has("-d") || word.Listed("delete rename", strings.TrimPrefix(u.Verb, "refs ")) ||
		len(u.Operands) > 1 && strings.Trim(u.Operand(1), "0") == ""
	isInInput := u.Has("--stdin") && strings.Contains(u.Stdin.Text, "delete "+ref)
	return isInInput || isDeleted && u.Operand(0) == ref
}
