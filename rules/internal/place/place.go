// Package place finds which files a word names, and whose they are.
//
// A [Map] resolves a word to targets, and puts each in a [Zone]. It learns about this computer only through
// [machine.Facts], and judges a path on a remote side by its name alone.
package place

import (
	"io/fs"
	"path"
	"slices"

	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/machine"
)

// A Map knows the zones of one machine, for an agent in one project.
type Map struct {
	Facts machine.Facts
	// Home, Project and Dir are real paths. Project is empty when there is none.
	Home, Project, Dir string
	// Writable lists the folders, or globs of them, that are as free as a temp folder.
	Writable []string

	writable  []Pattern
	temps     []string
	worktrees *worktrees
	visited   int
	listings  map[string][]fs.DirEntry // of folders on Windows volumes
}

// NewMap returns the map for an agent that starts in dir.
func NewMap(facts machine.Facts, dir string) *Map {
	m := &Map{Facts: facts, Dir: machine.RealPath(facts, dir)}
	if home := machine.Home(facts); path.IsAbs(home) {
		m.Home = machine.RealPath(facts, home)
	}
	m.Dir = m.respell(m.Dir)
	tooWide := func(dir string) bool { return dir == "/" || machine.Within(dir, m.Home) || m.holdsProfile(dir) }
	if repo := gitrepo.Find(facts, m.Dir); repo != nil && !tooWide(repo.Root) {
		m.Project = repo.Root
	} else if !tooWide(m.Dir) {
		m.Project = m.Dir
	}
	return m
}

// IsWritable reports whether the policy calls a real path writable.
func (m *Map) IsWritable(name string) bool {
	for _, text := range m.Writable[len(m.writable):] {
		m.writable = append(m.writable, m.Pattern(text))
	}
	return slices.ContainsFunc(m.writable, func(pattern Pattern) bool { return pattern.Covers(name) })
}

// Show returns a path as a person would write it.
func (m *Map) Show(name string) string {
	switch {
	case machine.Within(m.Project, name) && name != m.Project:
		return machine.Relative(m.Project, name)
	case machine.Within(m.Home, name):
		return "~" + name[len(m.Home):]
	}
	return name
}

// From returns a map of the same project for an agent that stands in dir, with nothing remembered.
func (m *Map) From(facts machine.Facts, dir string) *Map {
	from := &Map{Facts: facts, Home: m.Home, Project: m.Project, Dir: dir}
	if dir != m.Dir {
		from.Dir = from.respell(machine.RealPath(facts, dir))
	}
	return from
}
