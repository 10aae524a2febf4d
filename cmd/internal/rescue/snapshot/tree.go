// Package snapshot records how the files of a worktree stand, and keeps what git could not bring back.
//
// A tree lists only what differs from a commit. A file counts as safe in git only when
// git's own index proves it, so whatever goes wrong with git, more is kept and never less.
package snapshot

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/cmd/internal/rescue/blob"
)

// A Kind is what an entry says about its path.
type Kind byte

// The kinds, by the letters that stand for them in a stored tree.
const (
	Stored     Kind = 'f' // a file or a link whose content is in the store
	InGit      Kind = 'g' // one whose content is that of the commit
	Staged     Kind = 'i' // the index's version of a file that has changed again since
	Filtered   Kind = 'c' // marks a file that is clean, and stored all the same since git has it only filtered
	Folder     Kind = 'd' // listed when it is empty, or its mode is not the root's
	Absent     Kind = 'a' // the commit has it, and the worktree does not
	LeftOut    Kind = 'x' // a file or a folder that was over a limit, or could not be read
	Foreign    Kind = 'y' // a folder of dependencies or of a build, or another worktree
	Repository Kind = 'r' // a worktree's root: ID is its commit, and Mode that of its usual file
	Scope      Kind = 's' // the tree tells all about this path and what lies below it
	Part       Kind = 'p' // stands for the entries that are stored under its ID
)

// Root is the path of the worktree itself.
const Root = "."

// An Entry is one line of a tree.
type Entry struct {
	// Path is relative to the worktree, with slashes, or absolute for a file outside it.
	Path    string
	Kind    Kind
	Mode    fs.FileMode
	ID      blob.ID
	Size    int64
	ModTime int64 // in Unix nanoseconds
	// Stamp changes whenever the file does. It is 0 when the file was too young to tell.
	Stamp uint64
	// GitDir holds a Repository's objects.
	GitDir string
	// From is the Repository of a file that [Tree.Files] found in git.
	From *Entry
}

// IsFile reports whether the entry is a file or a link whose content can be had.
func (e Entry) IsFile() bool { return e.Kind == Stored || e.Kind == InGit || e.Kind == Staged }

// IsLink reports whether its content is the target of a symbolic link.
func (e Entry) IsLink() bool { return e.Mode&fs.ModeSymlink != 0 }

// A Tree is entries in the order of their paths.
type Tree []Entry

func (t Tree) sort() {
	slices.SortFunc(t, func(a, b Entry) int { return cmp.Or(strings.Compare(a.Path, b.Path), int(a.Kind)-int(b.Kind)) })
}

// Of returns the entries of some kinds.
func (t Tree) Of(kinds ...Kind) (entries Tree) {
	for _, e := range t {
		if slices.Contains(kinds, e.Kind) {
			entries = append(entries, e)
		}
	}
	return entries
}

// Uncommitted returns the stored files that git does not count as clean.
func (t Tree) Uncommitted() Tree {
	clean := RegionOf(t.Of(Filtered).Paths()...)
	return slices.DeleteFunc(t.Of(Stored), func(e Entry) bool { return clean[e.Path] })
}

// Paths returns the entries' paths.
func (t Tree) Paths() []string {
	paths := make([]string, len(t))
	for i, e := range t {
		paths[i] = e.Path
	}
	return paths
}

// A Region is a set of paths, each with all that lies below it.
type Region map[string]bool

// RegionOf returns the region that starts at paths.
func RegionOf(paths ...string) Region {
	region := make(Region, len(paths))
	for _, name := range paths {
		region[name] = true
	}
	return region
}

// Holds reports whether a path is one of the region's, or lies below one.
func (r Region) Holds(name string) bool {
	for len(r) > 0 && !r[name] {
		parent := path.Dir(name)
		if parent == name {
			return false
		}
		name = parent
	}
	return len(r) > 0
}

// Within returns the part of the region that lies in another.
func (r Region) Within(other Region) Region {
	common := Region{}
	for _, pair := range [...][2]Region{{r, other}, {other, r}} {
		for name := range pair[0] {
			if pair[1].Holds(name) {
				common[name] = true
			}
		}
	}
	return common
}

// Region returns the paths that the tree tells about.
func (t Tree) Region() Region { return RegionOf(t.Of(Scope).Paths()...) }
