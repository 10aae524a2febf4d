package tool

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

// An alias cannot hide one of git's own commands. These have no description, and are too common to ask git about.
const plainGitCommands = `add commit fetch pull push init clone merge rebase stash tag remote submodule worktree notes bisect
	cherry-pick revert apply am help version fsck hash-object write-tree commit-tree update-index sparse-checkout`

// runsAlias follows an alias from -c, from an earlier git config in the script, or from the configuration.
func runsAlias(u *Use, p sh.Process) {
	name, _, _ := strings.Cut(u.Verb, " ")
	if u.form != &undescribedTool && name != "lfs" || name == "" || word.Listed(plainGitCommands, name) {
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
		p.WithZsh(false).Shell(word.Join(" ", alias.Tail(1), word.Literal(`"$@"`)), append([]Word{u.Program}, u.Rest...)...)
	case strings.ContainsAny(alias.Text, `'"`):
		// Git splits it as a shell would, and expands nothing.
		const special = "$`;|&()<>"
		words := strings.Map(func(r rune) rune {
			if strings.ContainsRune(special, r) {
				return '_'
			}
			return r
		}, alias.String())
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
