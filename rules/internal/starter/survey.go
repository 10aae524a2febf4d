package starter

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"example.com/hookkit/hookkit/userfile"
	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/word"
)

// A project is what was found in a repository.
type project struct {
	facts machine.Facts
	root  string
	// files are relative to root, and branches are globs.
	files, branches []string
}

func survey(facts machine.Facts, root string) *project {
	p := &project{facts: facts, root: root}
	// Git does not list an ignored .env, and there may be no git.
	entries, _ := facts.ReadDir(root)
	for _, entry := range entries {
		if !entry.IsDir() {
			p.files = append(p.files, entry.Name())
		}
	}
	if repo := gitrepo.Find(facts, root); repo != nil {
		listed, _ := repo.Files(root, true)
		p.files = append(p.files, slices.DeleteFunc(listed, isAtRootOrBorrowed)...)
		p.branches = lastingBranches(repo)
	}
	if len(p.branches) == 0 {
		p.branches = []string{"main"}
	}
	return p
}

func isAtRootOrBorrowed(file string) bool {
	const borrowed = "node_modules vendor third_party testdata fixtures examples"
	isBorrowed := func(dir string) bool { return word.Listed(borrowed, dir) }
	return path.Dir(file) == "." || slices.ContainsFunc(strings.Split(path.Dir(file), "/"), isBorrowed)
}

// lastingBranches returns globs for the default branch, and for those whose names say that others build on them.
func lastingBranches(repo *gitrepo.Repo) (globs []string) {
	local, _ := repo.Branches()
	remote, _ := repo.RemoteBranches()
	for _, branch := range slices.Concat(local, remote, []string{repo.Branch()}) {
		folder, _, inFolder := strings.Cut(branch, "/")
		version, isRelease := strings.CutPrefix(branch, "release-")
		switch {
		case word.Listed("main master trunk develop production staging stable release", branch):
			globs = append(globs, branch)
		case inFolder && word.Listed("release releases stable", folder):
			globs = append(globs, folder+"/**")
		case isRelease && strings.IndexAny(strings.TrimPrefix(version, "v"), "0123456789") == 0:
			globs = append(globs, "release-*")
		}
	}
	if name := repo.DefaultBranch("origin"); name != "" {
		globs = append(globs, asGlob(name))
	} else if len(globs) == 0 && repo.Branch() != "" {
		globs = append(globs, asGlob(repo.Branch()))
	}
	slices.Sort(globs)
	return slices.Compact(globs)
}

// asGlob puts a wildcard for each character that a glob or a policy would not take as itself.
func asGlob(name string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || r == unicode.ReplacementChar || strings.ContainsRune(`{}[]*\`, r) {
			return '?'
		}
		return r
	}, name)
}

// find returns the first file that fits a glob, or "".
func (p *project) find(glob string) string {
	for _, file := range p.files {
		if doublestar.MatchUnvalidated(glob, file) {
			return file
		}
	}
	return ""
}

func (p *project) read(file string) string {
	data, _ := p.facts.ReadFile(p.root + "/" + file)
	return string(userfile.UTF8(data))
}

func (p *project) secrets() []string {
	isOrdinary := func(file string) bool { return !secret.IsFile(p.root+"/"+file, machine.Home(p.facts)) }
	return slices.DeleteFunc(slices.Clone(p.files), isOrdinary)
}
