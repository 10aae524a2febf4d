// Package loss works out which files a call would destroy that git could not bring back.
package loss

import (
	"fmt"
	"io/fs"
	"path"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// The most that one call's rescue may copy.
const (
	maxFiles = 2000
	maxBytes = 64 << 20
)

// A Plan gathers what a call deletes and overwrites.
type Plan struct {
	candidates []candidate
	// Deleter is the first command that deletes in the project.
	Deleter *word.Command
}

type candidate struct {
	path    string
	deleted bool // as opposed to overwritten
	certain bool
	depth   int // how far below path the loss reaches
}

const anyDepth = 1 << 20

// Add notes an effect that the guard lets through.
func (p *Plan) Add(call *rule.Call, e effect.Effect, t place.Target) {
	if t.Remote || t.Zone == place.Unknown || t.Zone == place.Free || t.Zone == place.Device || place.Generated(call.Places.Show(t.Path)) {
		return
	}
	c := candidate{path: t.Path, certain: !t.Possible, deleted: e.Kind == effect.Delete || e.Kind == effect.Wipe}
	switch {
	case e.Kind < effect.Overwrite, e.Kind == effect.Move && !leavesProject(call, e):
		return
	case e.Kind == effect.Replace && e.Recursive:
		c.depth = anyDepth
	case (c.deleted || e.Kind == effect.Move) && (e.Recursive || t.Extent == place.Some):
		c.depth = anyDepth
	case t.Extent == place.Contents:
		c.depth = 1
	}
	inProject := call.Places.Checkout(t.Path) != ""
	// Outside the project, only a policy lets a delete through, and then only a single file is kept.
	if !inProject {
		c.deleted, c.depth = false, 0
	}
	if c.deleted && p.Deleter == nil {
		p.Deleter = e.Command
	}
	p.candidates = append(p.candidates, c)
}

func leavesProject(call *rule.Call, e effect.Effect) bool {
	destinations := call.Resolve(e.Command, e.Other, true)
	return len(destinations) > 0 && call.Places.Checkout(destinations[0].Path) == ""
}

// A File is one that would be lost.
type File struct {
	Path string
	Size int64
	// Deleted means that it is surely deleted, so the call must not go on without a copy.
	Deleted bool
	// MayBeDeleted means that a delete may reach it.
	MayBeDeleted bool
}

// Files returns the files to rescue: the deleted ones first, and all while they
// fit. The error says that a deleted one does not.
func (p *Plan) Files(call *rule.Call) (kept []File, err error) {
	if len(p.candidates) == 0 {
		return nil, nil
	}
	s := survey{call: call, seen: map[string]int{}}
	s.examine(p.candidates)
	var bytes int64
	for _, deleted := range []bool{true, false} {
		for _, file := range s.files {
			switch {
			case file.Deleted != deleted:
			case len(kept) < maxFiles && bytes+file.Size <= maxBytes:
				kept, bytes = append(kept, file), bytes+file.Size
			case deleted && err == nil:
				err = fmt.Errorf("they are over the rescue limit of 2,000 files or 64 MiB, at %s", call.Places.Show(file.Path))
			}
		}
	}
	return kept, err
}

type survey struct {
	call  *rule.Call
	files []File
	seen  map[string]int
}

func (s *survey) examine(candidates []candidate) {
	var repos []*gitrepo.Repo
	byRepo := map[*gitrepo.Repo][]candidate{}
	repoOfDir := map[string]*gitrepo.Repo{}
	for _, c := range candidates {
		if info, err := s.call.Places.Facts.Lstat(c.path); err != nil || info.IsDir() && c.depth == 0 {
			continue
		}
		dir := path.Dir(c.path)
		if c.path == s.call.Places.Checkout(c.path) {
			dir = c.path
		}
		repo, known := repoOfDir[dir]
		if !known {
			repo = s.call.Repo(dir)
			repoOfDir[dir] = repo
		}
		if byRepo[repo] == nil {
			repos = append(repos, repo)
		}
		byRepo[repo] = append(byRepo[repo], c)
	}
	for _, repo := range repos {
		index := readIndex(repo, byRepo[repo], s.call.Places.Project)
		for _, c := range byRepo[repo] {
			s.walk(index, c, c.path, 0)
		}
	}
}

func (s *survey) walk(index *index, c candidate, name string, depth int) {
	relative := machine.Relative(index.root, name)
	isOutput := place.BuildOutput(relative)
	// Past twice the limit the answer cannot change.
	if index.safe[relative] || place.Generated(relative) || isOutput && !index.isWork(relative) || len(s.files) > 2*maxFiles && !c.mustRescue() || len(s.files) > 4*maxFiles {
		return
	}
	info, err := s.call.Places.Facts.Lstat(name)
	switch {
	case err != nil || info.IsDir() && (depth >= c.depth || relative == ".git"):
	case info.IsDir():
		if marker, err := s.call.Places.Facts.Lstat(name + "/.git"); err == nil && marker.Mode().IsRegular() && name != index.root {
			// A submodule has an index of its own.
			index = readIndex(s.call.Repo(name), nil, name)
		}
		entries, _ := s.call.Places.Facts.ReadDir(name)
		for _, entry := range entries {
			s.walk(index, c, name+"/"+entry.Name(), depth+1)
		}
	case info.Mode().IsRegular() || info.Mode()&fs.ModeSymlink != 0:
		// Untracked files in a folder called build are most likely output that nobody has ignored yet.
		s.add(File{Path: name, Size: info.Size(), Deleted: c.mustRescue() && (!isOutput || index.modified[relative]), MayBeDeleted: c.deleted})
	}
}

func (c candidate) mustRescue() bool { return c.deleted && c.certain }

func (s *survey) add(file File) {
	if i, seen := s.seen[file.Path]; !seen {
		s.seen[file.Path], s.files = len(s.files), append(s.files, file)
	} else if file.Deleted {
		s.files[i] = file
	}
}
