package git

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// An alias cannot hide one of git's own commands. These have no description, and are too common to ask git about.
const plainGitCommands = `add commit fetch pull push init clone merge rebase stash tag remote submodule worktree notes
	bisect cherry-pick revert apply am help version fsck hash-object write-tree commit-tree update-index
	sparse-checkout`

// rareGitCommands are git's other commands with no dash in their names, which no alias hides either.
const rareGitCommands = `archimport archive backfill branch bugreport bundle checkout citool clean config credential
	cvsexportcommit cvsimport cvsserver daemon diagnose difftool gc gui history hook instaweb mailinfo mailsplit
	maintenance mergetool mktag mktree mv p4 pickaxe prune quiltimport reflog refs repack replace replay repo rerere
	reset restore rm shell stage stripspace subtree svn switch var`

// isOnlyAlias reports whether git surely does nothing but run an alias that was followed. Its own commands come first,
// and so does a program git-NAME.
func isOnlyAlias(u *tool.Use) bool {
	mayBeOwn := strings.Contains(u.Verb, "-") || word.Listed(rareGitCommands, u.Verb)
	if !u.Wraps || u.IsDescribed() || mayBeOwn || RealDir(u) == "" {
		return false
	}
	facts := u.Script.Places.Facts
	isHidden := slices.ContainsFunc(strings.Split(machine.Getenv(facts, "PATH"), ":"), func(dir string) bool {
		return machine.Exists(facts, u.Path(word.Literal(cmp.Or(dir, "."))).Text+"/git-"+u.Verb)
	})
	return !isHidden
}

// runsAlias follows an alias from -c, from an earlier git config in the script, or from the configuration.
func runsAlias(u *tool.Use, p interp.Process) {
	name, _, _ := strings.Cut(u.Verb, " ")
	isDescribed := u.IsDescribed() && name != "lfs"
	if isDescribed || name == "" || word.Listed(plainGitCommands, name) {
		return
	}
	alias, isAlias := Setting(u, "alias."+name)
	if !isAlias {
		alias = configuredAlias(u, p, name)
	}
	switch {
	case alias.Text == "":
	case strings.HasPrefix(alias.Text, "!"):
		// A shell alias starts at the top of the worktree.
		if root := worktreeRoot(u, RealDir(u)); root != "" {
			p = p.In(word.Literal(root))
		} else {
			p = p.In(Dir(u))
		}
		source := word.Join(" ", alias.Tail(1), word.Literal(`"$@"`))
		p.WithZsh(false).Shell(source, append([]word.Word{u.Program}, u.Rest...)...)
	case strings.ContainsAny(alias.Text, `'"\`):
		// Git splits it as a shell would, and expands nothing.
		const special = "$`;|&()<>#"
		words := strings.Map(func(r rune) rune {
			if strings.ContainsRune(special, r) {
				return '_'
			}
			return r
		}, strings.ReplaceAll(alias.String(), "\n", " "))
		p.In(Dir(u)).Shell(p.Text("git "+words+` "$@"`), append([]word.Word{u.Program}, u.Rest...)...)
	default:
		p.In(Dir(u)).Launch(slices.Concat([]word.Word{u.Program}, alias.Fields(" \t\n"), u.Rest)...)
	}
}

func configuredAlias(u *tool.Use, p interp.Process, name string) word.Word {
	s := u.Script
	if u.Remote != nil || strings.Contains(name, word.HoleMark) {
		return word.Word{}
	}
	for _, earlier := range slices.Backward(s.Earlier(u.Command)) {
		i := slices.IndexFunc(earlier.Args, func(arg word.Word) bool { return arg.Text == "alias."+name })
		if earlier.Name == "git" && i >= 0 && i+1 < len(earlier.Args) {
			return earlier.Args[i+1]
		}
	}
	dir := cmp.Or(RealDir(u), s.Places.Dir)
	s.Spend(50)
	return p.Text(gitrepo.Setting(s.Places.Facts, dir, "alias."+strings.ToLower(name)))
}
