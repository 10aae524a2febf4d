package place

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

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
