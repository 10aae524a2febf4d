package place

import (
	"strings"

	"example.com/hookkit/hookkit/host/generated"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// These lists are in lower case, and have an underscore for a space.
const (
	windowsTrees = `windows windows.old program_files program_files_(x86) programdata $recycle.bin
		recovery boot efi system_volume_information bootmgr pagefile.sys hiberfil.sys swapfile.sys`
	windowsTemps  = "temp tmp windows/temp"
	windowsCaches = "windows/softwaredistribution/download windows/prefetch"
	profileTemp   = "appdata/local/temp"
	profileCaches = `appdata/local/npm-cache appdata/roaming/npm-cache appdata/local/pip/cache
		appdata/local/yarn/cache appdata/local/pnpm/store appdata/local/pnpm-cache
		appdata/local/uv/cache appdata/local/pypoetry/cache appdata/local/go-build
		appdata/local/nuget/v3-cache appdata/local/nuget/cache appdata/local/node-gyp
		appdata/local/ms-playwright appdata/local/cypress/cache appdata/local/electron/cache
		appdata/local/pub/cache appdata/local/composer appdata/local/crashdumps
		appdata/local/microsoft/windows/inetcache scoop/cache`
)

func asListed(name string) string { return strings.ReplaceAll(strings.ToLower(name), " ", "_") }

// onVolume returns a path as seen from the root of its Windows drive or share, which itself is "".
func (m *Map) onVolume(name string) (relative string, ok bool) {
	volume, rest := word.SplitVolume(name)
	if volume.Root == "" {
		return "", false
	}
	// A Unix machine may have a folder such as /w.
	home, _ := word.SplitVolume(m.Home)
	mayBeUnix := len(volume.Root) == len("/w") && volume.Name != "C:" && home.Name != "C:"
	return strings.TrimPrefix(rest, "/"), !mayBeUnix || !machine.Exists(m.Facts, volume.Root)
}

// zoneOnVolume goes by name, since the command may run where the drive exists and the hook does
// not.
func zoneOnVolume(relative string) Zone {
	listed := asListed(relative)
	top, below, _ := strings.Cut(listed, "/")
	_, inProfile, isInProfile := strings.Cut(below, "/")
	switch {
	case relative == "" || word.Listed(windowsTemps, listed):
		return System
	case top == "users" && isInProfile:
		return zoneInHome(inProfile)
	case top == "users":
		return Home
	case withinAny(windowsTemps, listed), withinAny(windowsCaches, listed):
		return Free
	case word.Listed(windowsTrees, top):
		return System
	case generated.Always(relative):
		return Free
	}
	return Outside
}

// zoneInAppData takes a path as seen from a profile. Its temp folder is like /tmp: only what is in
// it is free.
func zoneInAppData(relative string) (Zone, bool) {
	switch listed := asListed(relative); {
	case listed == profileTemp:
		return System, true
	case machine.Within(profileTemp, listed), withinAny(profileCaches, listed):
		return Free, true
	default:
		return Dotfile, machine.Within("appdata", listed)
	}
}

// holdsProfile reports whether a path is the root of a drive or a share, its Users, or a profile.
func (m *Map) holdsProfile(name string) bool {
	relative, ok := m.onVolume(name)
	return ok && (relative == "" || zoneOnVolume(relative) == Home)
}

// respell gives a real path on a volume the one spelling that the rules compare: that of the
// project or of home if it lies there, since a drive has several names.
func (m *Map) respell(name string) string {
	if _, ok := m.onVolume(name); !ok {
		return name
	}
	volume, rest := word.SplitVolume(word.UsualCase(name))
	spelled, matched := volume.Root, 0
	for _, root := range []string{m.Home, m.Project} {
		rootVolume, start := word.SplitVolume(root)
		holds := len(start) <= len(rest) && strings.EqualFold(start, rest[:len(start)]) &&
			(len(start) == len(rest) || rest[len(start)] == '/')
		if holds && strings.EqualFold(rootVolume.Name, volume.Name) && len(start) >= matched {
			spelled, matched = root, len(start)
		}
	}
	return spelled + rest[matched:]
}

// ShowFor is [Map.Show] for a message about a command, with drives and shares spelled as it spells
// them.
func (m *Map) ShowFor(cmd *word.Command, name string) string {
	shown := m.Show(name)
	volume, _ := word.SplitVolume(shown)
	if volume.Root == "" {
		return shown
	}
	if cmd.Backslashes || strings.Contains(strings.ToUpper(cmd.Source), strings.ToUpper(volume.Name)) {
		return word.NativePath(shown)
	}
	return shown
}
