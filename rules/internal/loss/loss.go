// Package loss works out which files a call would destroy that git could not bring back.
//
// A [Plan] lists the files to copy before the call, and a [Scope] the worktrees that need a checkpoint
// because the call may write anywhere in them. Neither copies anything.
package loss

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/host/generated"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// A Plan gathers what a call deletes and overwrites.
type Plan struct {
	candidates []candidate
	// edited lists the files that are kept whatever git has of them.
	edited []string
	// Deleter is the first command that deletes in the project.
	Deleter *word.Command
	// Everywhere means that whole folders are kept outside the project too.
	Everywhere bool
}

type candidate struct {
	path    string
	command *word.Command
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
func (p *Plan) Add(script *tool.Script, e effect.Effect, t place.Target) {
	if t.Remote || t.Zone == place.Unknown || t.Zone == place.Free || isKernels(t) {
		return
	}
	if AlwaysKept(script.Call, e) {
		p.edited = append(p.edited, t.Path)
	}
	// A file that is named is not exempt for the folder that it lies in.
	isLitter := generated.Always(path.Base(t.Path))
	if generated.Always(script.Places.Show(t.Path)) && (isLitter || !isFile(script.Places.Facts, t.Path)) {
		return
	}
	c := candidate{path: t.Path, command: e.Command, certain: !t.Possible}
	c.deleted = e.Kind == effect.Delete || e.Kind == effect.Wipe
	if t.Possible {
		c.listing = listing(script, e, t)
	}
	switch {
	case e.Kind < effect.Overwrite, e.Kind == effect.Move && !leavesProject(script, e):
		return
	case e.Kind == effect.Replace && e.Recursive:
		c.depth = anyDepth
	case (c.deleted || e.Kind == effect.Move) && (e.Recursive || t.Extent == place.Some):
		c.depth = anyDepth
	case t.Extent == place.Contents:
		c.depth = 1
	}
	inProject := script.Places.Checkout(t.Path) != ""
	// Outside the project, only a policy lets a delete through, and then only a single file is kept.
	if c.deleted = c.deleted && inProject; !inProject && !p.Everywhere {
		c.depth = 0
	}
	if c.deleted && p.Deleter == nil {
		p.Deleter = e.Command
	}
	p.candidates = append(p.candidates, c)
}

func leavesProject(script *tool.Script, e effect.Effect) bool {
	destinations := script.Resolve(e.Command, e.Other, true)
	return len(destinations) > 0 && script.Places.Checkout(destinations[0].Path) == ""
}

// Named returns what exists of the paths that the call itself, and no script, deletes or overwrites.
func (p *Plan) Named(facts machine.Facts) (paths []string) {
	for _, c := range p.candidates {
		if c.certain && c.command.Origin == nil && machine.Exists(facts, c.path) {
			paths = append(paths, c.path)
		}
	}
	return paths
}

// A File is one that would be lost.
type File struct {
	Path string
	// Destroyer is the command that deletes or overwrites it by name, or that a lister can feed it to,
	// so that the call must not go on without a copy. It is nil for any other file.
	Destroyer *word.Command
	// MayBeDeleted means that a delete may reach it.
	MayBeDeleted bool
}

// Files returns the files to rescue, at and below some paths or anywhere. It runs git.
func (p *Plan) Files(script *tool.Script, within ...string) []File {
	s := survey{script: script, seen: map[string]int{}, within: within}
	for _, name := range p.edited {
		if isFile(script.Places.Facts, name) && within == nil {
			s.add(File{Path: name})
		}
	}
	s.examine(p.candidates)
	return s.files
}

type survey struct {
	script *tool.Script
	within []string
	files  []File
	seen   map[string]int
}

func (s *survey) reaches(name string) bool {
	return s.within == nil || slices.ContainsFunc(s.within, func(wanted string) bool {
		return machine.Within(wanted, name) || machine.Within(name, wanted)
	})
}

func (s *survey) examine(candidates []candidate) {
	var repos []*gitrepo.Repo
	byRepo := map[*gitrepo.Repo][]candidate{}
	repoOfDir := map[string]*gitrepo.Repo{}
	for _, c := range candidates {
		info, err := s.script.Places.Facts.Lstat(c.path)
		if err != nil || info.IsDir() && c.depth == 0 || !s.reaches(c.path) {
			continue
		}
		dir := path.Dir(c.path)
		if c.path == s.script.Places.Checkout(c.path) {
			dir = c.path
		}
		repo, known := repoOfDir[dir]
		if !known {
			repo = s.script.Repo(dir)
			repoOfDir[dir] = repo
		}
		if byRepo[repo] == nil {
			repos = append(repos, repo)
		}
		byRepo[repo] = append(byRepo[repo], c)
	}
	for _, repo := range repos {
		index := readIndex(repo, byRepo[repo], s.script.Places.Project)
		for _, c := range byRepo[repo] {
			s.walk(index, c, c.path, 0)
		}
	}
}

func (s *survey) walk(index *index, c candidate, name string, depth int) {
	relative := machine.Relative(index.root, name)
	isOutput := generated.Usually(relative) && !index.isWork(relative)
	// A name such as bin is only believed when git sees no work there.
	isIgnored := isOutput && index.answered
	if index.safe[relative] || isIgnored || !s.reaches(name) {
		return
	}
	info, err := s.script.Places.Facts.Lstat(name)
	if err != nil || generated.Always(relative) && (depth > 0 || info.IsDir()) {
		return
	}
	if !c.mayPrint(index, name, info.IsDir()) {
		c.listing = nil
	}
	switch {
	case info.IsDir() && (depth >= c.depth || relative == ".git"):
	case info.IsDir():
		if isFile(s.script.Places.Facts, name+"/.git") && name != index.root {
			// A submodule has an index of its own.
			index = readIndex(s.script.Repo(name), nil, name)
		}
		entries, _ := s.script.Places.Facts.ReadDir(name)
		for _, entry := range entries {
			s.walk(index, c, name+"/"+entry.Name(), depth+1)
		}
	case info.Mode().IsRegular() || info.Mode()&fs.ModeSymlink != 0:
		file := File{Path: name, MayBeDeleted: c.deleted && !isOutput}
		// Untracked files in a folder called build are most likely output that nobody has ignored yet.
		isWork := !isOutput && (!generated.Usually(relative) || index.modified[relative])
		// What a copy of a whole folder overwrites is not known.
		isDestroyed := (c.certain || c.listing != nil) && (c.deleted || depth == 0)
		if isWork && isDestroyed && (c.deleted || !generated.Byproduct(relative)) {
			file.Destroyer = c.command
		}
		s.add(file)
	}
}

func (s *survey) add(file File) {
	i, seen := s.seen[file.Path]
	if !seen {
		i = len(s.files)
		s.seen[file.Path], s.files = i, append(s.files, File{Path: file.Path})
	}
	known := &s.files[i]
	known.Destroyer = cmp.Or(known.Destroyer, file.Destroyer)
	known.MayBeDeleted = known.MayBeDeleted || file.MayBeDeleted
}

// An index is what git knows of some files, by their paths from root. When git
// fails it is empty, so that every file counts as at risk.
type index struct {
	root string
	// answered is false when git failed, and outsideGit.
	answered, outsideGit bool
	safe                 map[string]bool // tracked and unchanged
	modified             map[string]bool
	// work holds the changed and untracked files, and the folders above them.
	work map[string]bool
}

// readIndex asks about the candidates, or about the whole worktree when there are none or many.
func readIndex(repo *gitrepo.Repo, candidates []candidate, fallbackRoot string) *index {
	const mostPathspecs = 100
	if repo == nil {
		return &index{root: fallbackRoot, outsideGit: true}
	}
	var pathspecs []string
	if len(candidates) <= mostPathspecs {
		for _, c := range candidates {
			pathspecs = append(pathspecs, ":(literal)"+machine.Relative(repo.Root, c.path))
		}
	}
	x := &index{root: repo.Root, modified: map[string]bool{}, work: map[string]bool{}}
	changes, err := repo.Changes(repo.Root, true, pathspecs...)
	if err != nil {
		return x
	}
	x.answered = true
	if x.safe, err = repo.Tracked(pathspecs...); err != nil {
		x.safe = nil
	}
	for _, change := range changes {
		delete(x.safe, change.Path)
		x.modified[change.Path] = !change.Untracked
		for name := change.Path; name != "." && !x.work[name]; name = path.Dir(name) {
			x.work[name] = true
		}
	}
	return x
}

// isWork reports whether git sees uncommitted work at or below a path.
func (x *index) isWork(relative string) bool { return x.work[relative] }

// listing returns how the program that feeds an effect its paths goes through a target, or nil when that is not known.
func listing(script *tool.Script, e effect.Effect, t place.Target) *effect.Walk {
	hole := e.File.Only()
	if hole == nil {
		return nil
	}
	_, output := script.Producer(hole)
	if output.Search != nil && t.Extent == place.Some {
		return nil // find's matches are targets of their own, and this stands for what was not searched
	}
	return output.Walk
}

// mayPrint reports whether a candidate's lister can print a file or folder that git could not bring back.
func (c candidate) mayPrint(x *index, name string, isDir bool) bool {
	walk, relative := c.listing, machine.Relative(x.root, name)
	switch {
	case walk == nil:
		return false
	case name == c.path:
		return true
	case walk.SkipsHidden && path.Base(name)[0] == '.', walk.Skips != nil && walk.Skips(path.Base(name), isDir):
		return false
	case walk.Tracked, walk.ObeysIgnore && !x.outsideGit:
		isLeftOut := walk.Tracked && !walk.Untracked && !isDir && !x.modified[relative]
		if isLeftOut || !x.isWork(relative) {
			return false
		}
	}
	return isDir || selects(walk.Pathspecs, machine.Relative(c.path, name))
}

// selects reports whether git's pathspecs may select a file. One that is unknown or has magic may select any.
func selects(pathspecs []word.Word, file string) bool {
	return len(pathspecs) == 0 || slices.ContainsFunc(pathspecs, func(w word.Word) bool {
		spec := path.Clean(w.Text)
		isOpen := !w.Known() || spec == "." || strings.ContainsAny(spec, ":?[") || path.IsAbs(spec)
		return isOpen || word.MatchText(spec, file) || word.MatchText(spec+"/*", file)
	})
}
