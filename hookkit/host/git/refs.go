package git

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// Refs lie in files of their own and in packed-refs, which are read here, or in reftable's binary
// tables, for which git is asked. With reftable, the HEAD file holds only this decoy.
const reftableHead = "ref: refs/heads/.invalid"

func (r *Repo) usesReftable() bool { return r.firstLine(r.GitDir()+"/HEAD") == reftableHead }

// A Head is what a worktree has checked out.
type Head struct {
	// Ref is a full name such as "refs/heads/main", or "" when HEAD is detached.
	Ref string
	// ID is "" before a branch's first commit.
	ID string
}

// Head returns what is checked out.
func (r *Repo) Head() (Head, error) {
	head := Head{Ref: r.Target("HEAD")}
	if r.usesReftable() {
		id, err := r.host.Git(r.Root, "rev-parse", "--verify", "--quiet", "HEAD")
		if head.ID = strings.TrimSpace(id); IsNo(err) {
			return head, nil
		}
		return head, err
	}
	const longestChain = 5 // git's own limit on symbolic refs
	name := "HEAD"
	for range longestChain {
		content := r.firstLine(r.fileOf(name))
		if isID(content) {
			head.ID = content
			return head, nil
		}
		target, isSymbolic := strings.CutPrefix(content, "ref: ")
		if !isSymbolic {
			break
		}
		name = target
	}
	if name == "HEAD" {
		return head, fmt.Errorf("%s names no branch or commit", r.fileOf(name))
	}
	packed, err := r.packedRefs()
	head.ID = packed[name]
	return head, err
}

// Branch returns the short name of the branch that is checked out, or "".
func (r *Repo) Branch() string {
	if branch, ok := strings.CutPrefix(r.Target("HEAD"), "refs/heads/"); ok {
		return branch
	}
	return ""
}

// Target returns the full name to which a symbolic ref points, or "".
func (r *Repo) Target(name string) string {
	content := r.firstLine(r.fileOf(name))
	if target, ok := strings.CutPrefix(content, "ref: "); ok && content != reftableHead {
		return target
	}
	if !r.usesReftable() {
		return ""
	}
	target, _ := r.host.Git(r.Root, "symbolic-ref", "--quiet", "--end-of-options", name)
	return strings.TrimSpace(target)
}

// Refs returns the id of each ref below refs/ by its full name, but for symbolic refs.
func (r *Repo) Refs() (map[string]string, error) {
	if r.usesReftable() {
		const format = "--format=%(if)%(symref)%(then)%(else)%(objectname) %(refname)%(end)"
		listing, err := r.host.Git(r.Root, "for-each-ref", format)
		return parseRefs(listing), err
	}
	// The loose ones come first: git packs a ref before it removes the file, so none is missed.
	loose := map[string]string{}
	err := r.readLoose(r.CommonDir(), "refs", loose)
	if r.GitDir() != r.CommonDir() {
		err = errors.Join(err, r.readLoose(r.GitDir(), "refs", loose))
	}
	refs, packedErr := r.packedRefs()
	for name, content := range loose {
		if delete(refs, name); isID(content) {
			refs[name] = content
		}
	}
	return refs, errors.Join(err, packedErr)
}

// fileOf returns where a loose ref lies. Each worktree has its own HEAD and a few other refs.
func (r *Repo) fileOf(name string) string {
	rest, isBelowRefs := strings.CutPrefix(name, "refs/")
	kind, _, _ := strings.Cut(rest, "/")
	if !isBelowRefs || kind == "bisect" || kind == "worktree" || kind == "rewritten" {
		return r.GitDir() + "/" + name
	}
	return r.CommonDir() + "/" + name
}

func (r *Repo) readLoose(gitDir, folder string, contents map[string]string) error {
	entries, err := r.host.ReadDir(gitDir + "/" + folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		name := folder + "/" + entry.Name()
		switch file := gitDir + "/" + name; {
		case strings.HasPrefix(entry.Name(), "."), strings.HasSuffix(name, ".lock"):
		case entry.IsDir():
			err = errors.Join(err, r.readLoose(gitDir, name, contents))
		case file == r.fileOf(name):
			if content := r.firstLine(file); content != "" {
				contents[name] = content
			}
		}
	}
	return err
}

func (r *Repo) packedRefs() (map[string]string, error) {
	data, err := r.host.ReadFile(r.CommonDir() + "/packed-refs")
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return parseRefs(string(data)), err
}

// parseRefs reads lines of an id and a name, and skips all others.
func parseRefs(listing string) map[string]string {
	refs := map[string]string{}
	for line := range strings.Lines(listing) {
		if id, name, ok := strings.Cut(strings.TrimRight(line, "\r\n"), " "); ok && isID(id) {
			refs[name] = id
		}
	}
	return refs
}

func isID(text string) bool {
	const sha1, sha256 = 40, 64
	hasLength := len(text) == sha1 || len(text) == sha256
	return hasLength && strings.Trim(text, "0123456789abcdef") == ""
}

// A Stash is one entry of git stash list.
type Stash struct{ ID, Message string }

// Stashes returns the stash's entries, so that stash@{n} is at index n.
func (r *Repo) Stashes() ([]Stash, error) {
	var stashes []Stash
	if r.usesReftable() {
		listing, err := r.host.Git(r.Root,
			"log", "--walk-reflogs", "--format=%H %gs", "--ignore-missing", "refs/stash", "--")
		for line := range strings.Lines(listing) {
			id, message, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
			stashes = append(stashes, Stash{id, message})
		}
		return stashes, err
	}
	log, err := r.host.ReadFile(r.CommonDir() + "/logs/refs/stash")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for line := range strings.Lines(string(log)) {
		// A line holds the old id, the new id, the author and the time, then a tab and the message.
		about, message, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if fields := strings.Fields(about); len(fields) > 1 {
			stashes = append(stashes, Stash{fields[1], message})
		}
	}
	slices.Reverse(stashes)
	return stashes, err
}
