package tool

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/machine"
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
func (u *Use) isOnlyAlias() bool {
	mayBeOwn := strings.Contains(u.Verb, "-") || word.Listed(rareGitCommands, u.Verb)
	if u.Name != "git" || !u.Wraps || u.form != &undescribedTool || mayBeOwn || u.RealGitDir() == "" {
		return false
	}
	facts := u.Script.Places.Facts
	isHidden := slices.ContainsFunc(strings.Split(machine.Getenv(facts, "PATH"), ":"), func(dir string) bool {
		return machine.Exists(facts, u.Path(word.Literal(cmp.Or(dir, "."))).Text+"/git-"+u.Verb)
	})
	return !isHidden
}

// runsAlias follows an alias from -c, from an earlier git config in the script, or from the configuration.
func runsAlias(u *Use, p sh.Process) {
	name, _, _ := strings.Cut(u.Verb, " ")
	isDescribed := u.form != &undescribedTool && name != "lfs"
	if isDescribed || name == "" || word.Listed(plainGitCommands, name) {
		return
	}
	alias, isAlias := u.GitSetting("alias." + name)
	if !isAlias {
		alias = u.configuredAlias(p, name)
	}
	switch {
	case alias.Text == "":
	case strings.HasPrefix(alias.Text, "!"):
		// A shell alias starts at the top of the worktree.
		if root := u.worktreeRoot(u.RealGitDir()); root != "" {
			p = p.In(word.Literal(root))
		} else {
			p = p.In(u.GitDir())
		}
		source := word.Join(" ", alias.Tail(1), word.Literal(`"$@"`))
		p.WithZsh(false).Shell(source, append([]Word{u.Program}, u.Rest...)...)
	case strings.ContainsAny(alias.Text, `'"\`):
		// Git splits it as a shell would, and expands nothing.
		const special = "$`;|&()<>#"
		words := strings.Map(func(r rune) rune {
			if strings.ContainsRune(special, r) {
				return '_'
			}
			return r
		}, strings.ReplaceAll(alias.String(), "\n", " "))
		p.In(u.GitDir()).Shell(p.Text("git "+words+` "$@"`), append([]Word{u.Program}, u.Rest...)...)
	default:
		p.In(u.GitDir()).Launch(slices.Concat([]Word{u.Program}, alias.Fields(" \t\n"), u.Rest)...)
	}
}

func (u *Use) configuredAlias(p sh.Process, name string) Word {
	s := u.Script
	if u.Remote != nil || strings.Contains(name, word.HoleMark) {
		return Word{}
	}
	for _, earlier := range slices.Backward(s.Earlier(u.Command)) {
		i := slices.IndexFunc(earlier.Args, func(arg Word) bool { return arg.Text == "alias."+name })
		if earlier.Name == "git" && i >= 0 && i+1 < len(earlier.Args) {
			return earlier.Args[i+1]
		}
	}
	dir := cmp.Or(u.RealGitDir(), s.Places.Dir)
	if s.aliases[dir] == nil {
		if s.aliases == nil {
			s.aliases = map[string]map[string]string{}
		}
		s.aliases[dir] = gitrepo.Aliases(s.Places.Facts, dir)
	}
	return p.Text(s.aliases[dir][strings.ToLower(name)])
}
