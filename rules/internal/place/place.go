// Package place finds which files a word names, and whose they are.
//
// A [Map] resolves a word to targets, and puts each in a [Zone]. It learns about this computer only
// through [machine.Facts], and judges a path on a remote side by its name alone.
package place

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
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
}

// NewMap returns the map for an agent that starts in dir.
func NewMap(facts machine.Facts, dir string) *Map {
	m := &Map{Facts: facts, Dir: machine.RealPath(facts, dir)}
	if home := machine.Home(facts); path.IsAbs(home) {
		m.Home = machine.RealPath(facts, home)
	}
	m.Dir = m.respell(m.Dir)
	tooWide := func(dir string) bool {
		return dir == "/" || machine.Within(dir, m.Home) || m.holdsProfile(dir)
	}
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

func (m *Map) tempRoots() []string {
	if m.temps == nil {
		m.temps = strings.Fields(systemTemps)
		dir := machine.Getenv(m.Facts, "TMPDIR")
		if temp := machine.Getenv(m.Facts, "TEMP"); word.IsWindowsPath(temp) {
			dir = temp
		}
		if dir = word.InnerPath(dir); path.IsAbs(dir) {
			dir = m.respell(machine.RealPath(m.Facts, dir))
			if dir != "/" && dir != m.Home && !word.Listed(systemTrees, dir[1:]) && !m.holdsProfile(dir) {
				m.temps = append(m.temps, dir)
			}
		}
	}
	return m.temps
}

// IsTempRoot reports whether a real path is a temp folder itself.
func (m *Map) IsTempRoot(name string) bool { return slices.Contains(m.tempRoots(), name) }

// inTemp lets home keep its protection inside a temp folder, but not the other way round.
func (m *Map) inTemp(name string) bool {
	if isInMacTemp(name) && !machine.Within(m.Home, name) {
		return true
	}
	return slices.ContainsFunc(m.tempRoots(), func(temp string) bool {
		isHomes := machine.Within(m.Home, name) && !machine.Within(m.Home, temp)
		return machine.Within(temp, name) && !isHomes
	})
}

// IsTemp reports whether a real path is a temp folder or lies in one, outside home and the project.
func (m *Map) IsTemp(name string) bool {
	return m.inTemp(name) && (m.IsTempRoot(name) || m.Zone(name) == Free)
}

// cacheVariables move a toolchain's cache.
const cacheVariables = `XDG_CACHE_HOME GOCACHE GOMODCACHE npm_config_cache NPM_CONFIG_CACHE
	YARN_CACHE_FOLDER PIP_CACHE_DIR UV_CACHE_DIR CARGO_TARGET_DIR CCACHE_DIR`

// ScratchFolders returns those in which everything is [Free], with ~ for home: the caches, the temp
// folders and the writable ones. To be portable, it leaves out what this machine's variables name.
func (m *Map) ScratchFolders(portable bool) (folders []string) {
	for cache := range strings.FieldsSeq(homeCaches) {
		folders = append(folders, "~/"+cache)
	}
	others := []string{"/tmp", "/var/tmp"}
	if !portable {
		for name := range strings.FieldsSeq(cacheVariables + " TMPDIR") {
			others = append(others, machine.GetPath(m.Facts, name))
		}
		for name, below := range map[string]string{"GOPATH": "/pkg", "CARGO_HOME": "/registry"} {
			if root, _, _ := strings.Cut(machine.GetPath(m.Facts, name), ":"); root != "" {
				others = append(others, root+below)
			}
		}
	}
	for _, dir := range others {
		// Home and the project keep their protection inside a temp folder.
		target := machine.RealPath(m.Facts, dir)
		if path.IsAbs(dir) && !machine.Within(target, m.Home) && !machine.Within(target, m.Project) {
			folders = append(folders, path.Clean(dir))
		}
	}
	for _, text := range m.Writable {
		pattern := m.Pattern(text)
		matches := []string{pattern.Base}
		if glob := strings.TrimSuffix("/"+pattern.Glob, "/**"); len(glob) > 1 {
			matches, _ = m.glob(escapeGlob(pattern.Base) + glob) // the sandbox takes no pattern
		}
		for _, dir := range matches {
			if dir != "" && !machine.Within(m.Project, dir) {
				folders = append(folders, m.Show(dir))
			}
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}
