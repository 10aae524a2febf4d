// Package gitrepo answers questions about a git repository. It reads git's own
// files where it can, since that is ten times cheaper than running git.
package gitrepo

import (
	"path"
	"strings"

	"example.com/hookkit/rules/internal/machine"
)

// A Repo is one worktree of a repository.
type Repo struct {
	Root  string
	facts machine.Facts

	gitDir, commonDir string
	safeEnv           []string
	filters           []string
	filtersOff        bool
}

// Find returns the worktree that holds the real path dir, or nil.
func Find(facts machine.Facts, dir string) *Repo {
	for ; path.IsAbs(dir); dir = path.Dir(dir) {
		if machine.Exists(facts, path.Join(dir, ".git")) {
			return &Repo{Root: dir, facts: facts}
		}
		if dir == "/" {
			break
		}
	}
	return nil
}

func (r *Repo) line(file string) string {
	data, _ := r.facts.ReadFile(file)
	first, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSpace(first)
}

func (r *Repo) resolve(dir, name string) string {
	if name = machine.Inner(name); !path.IsAbs(name) {
		name = dir + "/" + name
	}
	return machine.RealPath(r.facts, name)
}

// GitDir returns the directory that holds this worktree's HEAD.
func (r *Repo) GitDir() string {
	if r.gitDir == "" {
		r.gitDir = path.Join(r.Root, ".git")
		if linked, ok := strings.CutPrefix(r.line(r.gitDir), "gitdir: "); ok {
			r.gitDir = r.resolve(r.Root, linked)
		}
	}
	return r.gitDir
}

// CommonDir returns the directory that all worktrees of the repository share.
func (r *Repo) CommonDir() string {
	if r.commonDir == "" {
		r.commonDir = r.GitDir()
		if common := r.line(r.commonDir + "/commondir"); common != "" {
			r.commonDir = r.resolve(r.commonDir, common)
		}
	}
	return r.commonDir
}

// Branch returns the branch that is checked out, or "".
func (r *Repo) Branch() string {
	branch, ok := strings.CutPrefix(r.line(r.GitDir()+"/HEAD"), "ref: refs/heads/")
	if !ok {
		return ""
	}
	if branch == ".invalid" {
		// The reftable format keeps refs in binary files.
		name, _ := r.git(r.Root, "branch", "--show-current")
		return strings.TrimSpace(name)
	}
	return branch
}

// OtherWorktrees returns the repository's other worktrees.
func (r *Repo) OtherWorktrees() []*Repo {
	var others []*Repo
	add := func(gitPath string) {
		root := path.Dir(gitPath)
		if path.Base(gitPath) == ".git" && root != r.Root && machine.Exists(r.facts, gitPath) {
			others = append(others, &Repo{Root: root, facts: r.facts})
		}
	}
	add(r.CommonDir())
	entries, _ := r.facts.ReadDir(r.CommonDir() + "/worktrees")
	for _, entry := range entries {
		dir := r.CommonDir() + "/worktrees/" + entry.Name()
		if link := r.line(dir + "/gitdir"); link != "" {
			add(r.resolve(dir, link))
		}
	}
	return others
}

// DefaultBranch returns the branch that a remote's HEAD named at the last clone or set-head, or "".
func (r *Repo) DefaultBranch(remote string) string {
	dir := "refs/remotes/" + remote + "/"
	branch, _ := strings.CutPrefix(r.line(r.CommonDir()+"/"+dir+"HEAD"), "ref: "+dir)
	return branch
}

// StashBranch returns the branch on which stash@{n} was made, or "".
func (r *Repo) StashBranch(n int) string {
	log, _ := r.facts.ReadFile(r.CommonDir() + "/logs/refs/stash")
	entries := strings.Split(strings.TrimSpace(string(log)), "\n")
	if n < 0 || n >= len(entries) {
		return ""
	}
	// The message is "WIP on BRANCH: …" or "On BRANCH: …".
	_, message, _ := strings.Cut(entries[len(entries)-1-n], "\t")
	branch, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(message, "WIP on "), "On "), ":")
	return branch
}
