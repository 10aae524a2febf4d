package place

import (
	"path"
	"strings"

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

const (
	systemTrees = `bin boot dev etc lib lib32 lib64 libx32 media mnt nix opt private proc root run sbin snap srv sys
		usr var home Users Applications Library System Volumes`
	systemTemps  = "/tmp /var/tmp /dev/shm /private/tmp /private/var/tmp /var/folders /private/var/folders"
	systemCaches = "/var/cache /var/lib/apt/lists /Library/Caches"
	homeCaches   = `.cache .npm .pnpm-store .yarn/cache .yarn/berry/cache .bun/install/cache .node-gyp
		.local/share/pnpm/store .gradle/caches .gradle/daemon .gradle/wrapper .m2/repository .ivy2/cache
		.cargo/registry .cargo/git .rustup/downloads .rustup/tmp go/pkg .nuget/packages .composer/cache .pub-cache
		.ccache .cocoapods/repos .terraform.d/plugin-cache .kube/cache .kube/http-cache .conda/pkgs .android/cache
		.android/build-cache .nvm/.cache .pip/cache .expo/cache Library/Caches Library/pnpm/store
		Library/Developer/Xcode/DerivedData Library/Developer/CoreSimulator/Caches`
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
	cache := machine.GetPath(m.Facts, "XDG_CACHE_HOME")
	if path.IsAbs(cache) && machine.Within(cache, name) && !machine.Within(cache, m.Home) {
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
