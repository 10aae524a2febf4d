// Package loss works out which files a call would destroy that git could not bring back.
//
// A [Plan] lists the files to copy before the call, and a [Scope] the worktrees that need a checkpoint
// because the call may write anywhere in them. Neither copies anything.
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
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// The most that one call's rescue may copy.
const (
	MaxFiles = 2000
	MaxBytes = 64 << 20
)

// A Plan gathers what a call deletes and overwrites.
type Plan struct {
	candidates []candidate
	// edited lists the files that are kept without asking git, since edits are too frequent to wait for it.
	edited []string
	// Deleter is the first command that deletes in the project.
	Deleter *word.Command
	// Everywhere means that whole folders are kept outside the project too.
	Everywhere bool
}

type candidate struct {
	path    string
	deleted bool // as opposed to overwritten
	certain bool
	depth   int // how far below path the loss reaches
	// listing is how the lister that feeds the command goes through path, if one does.
	listing *effect.Walk
}

const anyDepth = 1 << 20

// AlwaysKept reports whether an effect's file is rescued whatever git has of it.
func AlwaysKept(call tool.Call, e effect.Effect) bool {
	return e.Kind == effect.Edit || call.Source == "" && e.Kind != effect.Delete
}

// Add notes an effect that the guard lets through.
func (p *Plan) Add(call *rule.Call, e effect.Effect, t place.Target) {
	if t.Remote || t.Zone == place.Unknown || t.Zone == place.Free || t.Zone == place.Device {
		return
	}
	if AlwaysKept(call.Call, e) {
		p.edited = append(p.edited, t.Path)
		return
	}
	// A file that is named is not exempt for the folder that it lies in.
	isLitter := place.Generated(path.Base(t.Path))
	if place.Generated(call.Places.Show(t.Path)) && (isLitter || !isFile(call.Places.Facts, t.Path)) {
		return
	}
	c := candidate{path: t.Path, certain: !t.Possible, deleted: e.Kind == effect.Delete || e.Kind == effect.Wipe}
	if t.Possible {
		c.listing = listing(call, e, t)
	}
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
	if c.deleted = c.deleted && inProject; !inProject && !p.Everywhere {
		c.depth = 0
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
	// Deleted means that it is deleted by name, or that a lister can feed it to a delete, so
	// the call must not go on without a copy.
	Deleted bool
	// MayBeDeleted means that a delete may reach it.
	MayBeDeleted bool
}

// Files returns the files to rescue: the deleted ones first, and all while they
// fit. The error says that a deleted one does not.
func (p *Plan) Files(call *rule.Call) (kept []File, err error) {
	if len(p.candidates)+len(p.edited) == 0 {
		return nil, nil
	}
	s := survey{call: call, seen: map[string]int{}}
	for _, name := range p.edited {
		if info, err := call.Places.Facts.Lstat(name); err == nil && info.Mode().IsRegular() {
			s.add(File{Path: name, Size: info.Size()})
		}
	}
	s.examine(p.candidates)
	var bytes int64
	for _, deleted := range []bool{true, false} {
		for _, file := range s.files {
			switch {
			case file.Deleted != deleted:
			case len(kept) < MaxFiles && bytes+file.Size <= MaxBytes:
				kept, bytes = append(kept, file), bytes+file.Size
			case deleted && err == nil:
				shown := call.Places.Show(file.Path)
				err = fmt.Errorf("they are over the rescue limit of 2,000 files or 64 MiB, at %s", shown)
			}
		}
	}
	return kept, err
}

type survey struct {
	call  *rule.Call
	files []File
	seen  map[string]int
	// required counts the files that are Deleted.
	required int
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
	isOutput := place.BuildOutput(relative) && !index.isWork(relative)
	// A name such as bin is only believed when git sees no work there.
	isIgnored := isOutput && index.answered
	if index.safe[relative] || isIgnored || s.required > MaxFiles {
		return
	}
	info, err := s.call.Places.Facts.Lstat(name)
	if err != nil || place.Generated(relative) && (depth > 0 || info.IsDir()) {
		return
	}
	if !c.mayPrint(index, name, info.IsDir()) {
		c.listing = nil
	}
	required := c.deleted && !isOutput && (c.certain || c.listing != nil)
	switch {
	case !required && len(s.files) > 2*MaxFiles: // past twice the limit the answer cannot change
	case info.IsDir() && (depth >= c.depth || relative == ".git"):
	case info.IsDir():
		if isFile(s.call.Places.Facts, name+"/.git") && name != index.root {
			// A submodule has an index of its own.
			index = readIndex(s.call.Repo(name), nil, name)
		}
		entries, _ := s.call.Places.Facts.ReadDir(name)
		for _, entry := range entries {
			s.walk(index, c, name+"/"+entry.Name(), depth+1)
		}
	case info.Mode().IsRegular() || info.Mode()&fs.ModeSymlink != 0:
		// Untracked files in a folder called build are most likely output that nobody has ignored yet.
		required = required && (!place.BuildOutput(relative) || index.modified[relative])
		s.add(File{Path: name, Size: info.Size(), Deleted: required, MayBeDeleted: c.deleted && !isOutput})
	}
}

func (s *survey) add(file File) {
	i, seen := s.seen[file.Path]
	if !seen {
		i = len(s.files)
		s.seen[file.Path], s.files = i, append(s.files, File{Path: file.Path, Size: file.Size})
	}
	known := &s.files[i]
	if file.Deleted && !known.Deleted {
		known.Deleted = true
		s.required++
	}
	known.MayBeDeleted = known.MayBeDeleted || file.MayBeDeleted
}
