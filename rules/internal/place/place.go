// Package place finds which files a word names, and whose they are.
package place

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// A Zone says what a path is to the person whose machine this is.
type Zone uint8

// The zones.
const (
	Unknown       Zone = iota // the path is only known when the command runs
	Free                      // temp folders, caches, and what the policy calls writable
	Device                    // below /dev
	InProject                 // below the project's root
	ProjectRoot               // the root itself, or a folder that holds it
	GitData                   // the project's history
	OtherWorktree             // another agent's checkout, or a folder that holds one
	Home                      // home itself, or a folder that holds it
	Dotfile                   // in home, with a leading dot
	InHome                    // anything else in home
	System                    // the root directory and the system's trees
	Outside                   // the rest of the machine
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

const (
	systemTrees = `bin boot dev etc lib lib32 lib64 libx32 media mnt nix opt private proc root run sbin snap srv sys usr var
		home Users Applications Library System Volumes`
	systemTemps  = "/tmp /var/tmp /dev/shm /private/tmp /private/var/tmp /var/folders /private/var/folders"
	systemCaches = "/var/cache /var/lib/apt/lists /Library/Caches"
	homeCaches   = `.cache .npm .pnpm-store .yarn/cache .yarn/berry/cache .bun/install/cache .node-gyp .local/share/pnpm/store .gradle/caches
		.gradle/daemon .gradle/wrapper .m2/repository .ivy2/cache .cargo/registry .cargo/git .rustup/downloads .rustup/tmp go/pkg .nuget/packages
		.composer/cache .pub-cache .ccache .cocoapods/repos .terraform.d/plugin-cache .kube/cache .kube/http-cache .conda/pkgs .android/cache
		.android/build-cache .nvm/.cache .pip/cache .expo/cache Library/Caches Library/pnpm/store Library/Developer/Xcode/DerivedData
		Library/Developer/CoreSimulator/Caches`
)

// Zone returns the zone of a real path.
func (m *Map) Zone(name string) Zone {
	onVolume, isOnVolume := m.onVolume(name)
	switch {
	case name == "/", isOnVolume && onVolume == "" && name != m.Home:
		return System
	case machine.Within(name, m.Home):
		return Home
	case machine.Within(name, m.Project) && !m.IsTempRoot(m.Project):
		return ProjectRoot
	}
	if zone, ok := m.zoneInRepository(name); ok && (zone != InProject || !m.IsWritable(name)) {
		return zone
	}
	if m.IsWritable(name) || m.inTemp(name) && !m.IsTempRoot(name) {
		return Free
	}
	if cache := machine.GetPath(m.Facts, "XDG_CACHE_HOME"); path.IsAbs(cache) && machine.Within(cache, name) && !machine.Within(cache, m.Home) {
		return Free
	}
	if isOnVolume && !machine.Within(m.Home, name) {
		return zoneOnVolume(onVolume)
	}
	return zoneByName(m.Home, name)
}

func zoneInHome(relative string) Zone {
	if withinAny(homeCaches, relative) || Generated(relative) {
		return Free
	} else if zone, ok := zoneInAppData(relative); ok {
		return zone
	} else if relative[0] == '.' {
		return Dotfile
	}
	return InHome
}

// zoneByName needs no facts, so it also serves a remote side.
func zoneByName(home, name string) Zone {
	top, _, _ := strings.Cut(name[1:], "/")
	switch {
	case name == "/":
		return System
	case machine.Within(name, home):
		return Home
	case machine.Within(home, name):
		return zoneInHome(machine.Relative(home, name))
	case withinAny(systemCaches, name), withinAny(systemTemps, name) && !word.Listed(systemTemps, name):
		return Free
	case top == "dev" && name != "/dev":
		return Device
	case word.Listed(systemTrees, top) || top == "tmp":
		return System
	case Generated(name):
		return Free
	}
	return Outside
}

func withinAny(dirs, name string) bool {
	for dir := range strings.FieldsSeq(dirs) {
		if machine.Within(dir, name) {
			return true
		}
	}
	return false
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
	return slices.ContainsFunc(m.tempRoots(), func(temp string) bool {
		return machine.Within(temp, name) && (!machine.Within(m.Home, name) || machine.Within(m.Home, temp))
	})
}

// IsTemp reports whether a real path is a temp folder or lies in one, outside home and the project.
func (m *Map) IsTemp(name string) bool {
	return m.inTemp(name) && (m.IsTempRoot(name) || m.Zone(name) == Free)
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
