package git

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/host/generated"
	"example.com/hookkit/rules/internal/catalog/git"
	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// kinds is a set of the ways in which a file can hold work that no commit has.
type kinds uint16

const (
	staged kinds = 1 << iota
	unstaged
	unmerged
	untracked
	ignored
	assumed // an edit under --assume-unchanged
	skipped // an edit under --skip-worktree
	nested  // in another repository, which no stash or commit of this one saves

	tracked = staged | unstaged
	hidden  = assumed | skipped
)

func (k kinds) when(applies bool) kinds {
	if !applies {
		return 0
	}
	return k
}

func kindsOf(c gitrepo.Change) kinds {
	if c.Untracked && c.Folder {
		return nested
	}
	return staged.when(c.Staged) | unstaged.when(c.Unstaged) | unmerged.when(c.Unmerged) | untracked.when(c.Untracked) |
		ignored.when(c.Ignored && !generated.Usually(c.Path)) | assumed.when(c.Assumed) | skipped.when(c.Skipped)
}

// A stake is a file with work in it.
type stake struct {
	path  string // relative to the root
	kinds kinds
	// exposed holds the kinds that the command destroys in this file, and saved those that the script has made safe.
	exposed, saved kinds
	// planned means that the work is not there yet: the script puts it there.
	planned bool
}

type stakes []stake

func (all stakes) names() []string {
	var names []string
	for _, s := range all {
		names = append(names, s.path)
	}
	return slices.Compact(names)
}

// lost returns the files whose work a selection destroys, once the commands before this one have run.
func (in invocation) lost(repo *gitrepo.Repo, dir string, s selection) (stakes, error) {
	work, err := repo.Work(dir, texts(s.pathspecs)...)
	if err != nil {
		return nil, err
	}
	named, _ := in.plainPaths(dir, s.pathspecs)
	var all stakes
	for _, change := range work.Changes {
		found := stake{path: change.Path, kinds: kindsOf(change), exposed: s.loses}
		if in.Verb != "clean" && in.Verb != "worktree" {
			found.exposed &^= nested
		}
		isNamed := slices.Contains(named, repo.Root+"/"+change.Path) && word.Listed("checkout restore", in.Verb)
		found.exposed |= (untracked | skipped).when(isNamed) | skipped.when(in.Has("--ignore-skip-worktree-bits"))
		all = append(all, found)
	}
	switch {
	case in.Verb == "clean":
		err = in.spareUncleaned(repo, dir, all)
	case s.source.Text != "" && s.source.Known():
		all, err = in.exposeToSource(repo, dir, s, all)
	}
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(in.afterEarlier(repo, dir, s, all), func(s stake) bool { return s.kinds&s.exposed == 0 })
	inner, err := in.lostInSubmodules(repo, work.Submodules, s.submodules)
	return append(all, inner...), err
}

// spareUncleaned asks git's own dry run which of the files that it does not track git clean would leave.
func (in invocation) spareUncleaned(repo *gitrepo.Repo, dir string, all stakes) error {
	// A stash, a reset or a setting may take away the rules that keep a file ignored.
	editsRules := func(s stake) bool { return path.Base(s.path) == ".gitignore" && s.kinds&^ignored != 0 }
	_, setsRules := git.Setting(in.Use, "core.excludesFile")
	mayRevertRules := len(in.earlier()) > 0 && slices.ContainsFunc(all, editsRules)
	losesRules := setsRules || mayRevertRules
	var args []string
	for _, option := range in.Options {
		switch {
		case option.Is("-e") && option.Value.Known():
			args = append(args, "--exclude="+option.Value.Text)
		case option.Is("-e"):
			losesRules = losesRules || in.Has("-X")
		case option.Is("-f"):
			args = append(args, "-f") // a second one reaches other repositories
		}
	}
	if in.Has("-d") || len(in.Operands) > 0 {
		args = append(args, "-d")
	}
	if in.Has("-x") || losesRules {
		args = append(args, "-x")
	} else if in.Has("-X") {
		args = append(args, "-X")
	}
	pathspecs := texts(in.Operands)
	if dir != git.RealDir(in.Use) {
		pathspecs = nil
	}
	cleaned, err := repo.Cleaned(dir, slices.Concat(args, []string{"--"}, pathspecs)...)
	reached := newPathSet(cleaned)
	for i, s := range all {
		if s.kinds&(untracked|ignored|nested) != 0 && !reached.overlaps(s.path) {
			all[i].exposed = 0
		}
	}
	return err
}

// exposeToSource marks what a commit's files overwrite although the index does not show it as changed.
func (in invocation) exposeToSource(repo *gitrepo.Repo, dir string, s selection, all stakes) (stakes, error) {
	isOutsideIndex := func(s stake) bool { return s.kinds&(untracked|ignored|skipped) != 0 }
	if s.loses&unstaged == 0 || !slices.ContainsFunc(all, isOutsideIndex) {
		return all, nil
	}
	added, changed, err := repo.Differences(s.source.Text, dir, texts(s.pathspecs)...)
	// An ignored folder may lack the file, and a file may stand where the commit has a folder.
	added = slices.DeleteFunc(added, func(name string) bool {
		for !in.call.Exists(repo.Root+"/"+name) && name != "." {
			if name = path.Dir(name); in.call.IsDir(repo.Root + "/" + name) {
				return true
			}
		}
		return false
	})
	arriving, replaced := newPathSet(added), newPathSet(changed)
	for i, s := range all {
		all[i].exposed |= (untracked | ignored).when(arriving.overlaps(s.path))
		all[i].exposed |= skipped.when(replaced.overlaps(s.path))
	}
	return all, err
}

// A pathSet holds relative paths as true, and the folders above them as false.
type pathSet map[string]bool

func newPathSet(names []string) pathSet {
	set := pathSet{}
	for _, name := range names {
		for dir := path.Dir(name); dir != "." && dir != "/" && !set[dir]; dir = path.Dir(dir) {
			set[dir] = false
		}
		set[name] = true
	}
	return set
}

// overlaps reports whether a path is one of the set, holds one or lies in one.
func (set pathSet) overlaps(name string) bool {
	_, found := set[name]
	for ; !found && name != "."; found = set[name] {
		name = path.Dir(name)
	}
	return found
}

func (in invocation) lostInSubmodules(repo *gitrepo.Repo, submodules []*gitrepo.Repo, f fate) (stakes, error) {
	if len(submodules) == 0 || f == spared {
		return nil, nil
	}
	if f == configured {
		if recurses, err := in.recurses(repo); !recurses {
			return nil, err
		}
	}
	loses := tracked | assumed | (unmerged | skipped | untracked | ignored | nested).when(f == removed)
	var lost stakes
	for submodules = slices.Clone(submodules); len(submodules) > 0; submodules = submodules[1:] {
		inner := submodules[0]
		work, err := inner.Work(inner.Root)
		if err != nil {
			return nil, err
		}
		for _, change := range work.Changes {
			if kindsOf(change)&loses != 0 {
				lost = append(lost, stake{path: machine.Relative(repo.Root, inner.Root+"/"+change.Path), kinds: nested})
			}
		}
		if in.Verb != "submodule" || f == removed || git.SubmoduleArgs(in.Use).Has("--recursive") {
			submodules = append(submodules, work.Submodules...)
		}
	}
	return lost, nil
}

func (in invocation) recurses(repo *gitrepo.Repo) (bool, error) {
	isTrue := func(value string) bool { return !word.Listed("false no off 0", strings.ToLower(value)) }
	for _, option := range slices.Backward(in.Options) {
		if option.Is("--recurse-submodules --no-recurse-submodules") {
			return option.Is("--recurse-submodules") && isTrue(option.Value.Text), nil
		}
	}
	if value, isSet := git.Setting(in.Use, "submodule.recurse"); isSet {
		return isTrue(value.Text), nil
	}
	return repo.IsOn("submodule.recurse")
}
