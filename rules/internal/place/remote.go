package place

import (
	"path"
	"strings"

	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// remoteTarget judges by name alone: local facts say nothing about a remote side.
func (r Resolver) remoteTarget(name string, extent Extent) Target {
	target := Target{Path: name, Extent: extent, Remote: true, Zone: zoneByName(word.RemoteHome, name)}
	if r.remote.Mounts != nil {
		return r.mounted(target)
	}
	if relative := machine.Relative(word.RemoteHome, name); target.Zone != Device && isRemoteScratch(relative) {
		target.Zone = Free
	}
	return target
}

// isRemoteScratch reports whether a path looks like an application's build output or temp folder.
func isRemoteScratch(name string) bool {
	if withinAny("/usr /bin /sbin /lib /etc /boot /var/lib", name) {
		return false
	}
	_, belowTop, _ := strings.Cut(strings.TrimPrefix(name, "/"), "/")
	if !path.IsAbs(name) && name != "bin" {
		belowTop = name
	}
	return BuildOutput(belowTop) || hasPart(belowTop, "tmp temp", ".pid .lock .sock .tmp")
}

// mounted judges a path in a throwaway container, where only the mounts matter.
func (r Resolver) mounted(target Target) Target {
	inside := ""
	for point := range r.remote.Mounts {
		overlaps := machine.Within(point, target.Path) || machine.Within(target.Path, point)
		// The name breaks a tie, since a map has no order.
		isDeeper := len(point) > len(inside) || len(point) == len(inside) && point < inside
		if overlaps && isDeeper {
			inside = point
		}
	}
	source := r.remote.Mounts[inside]
	switch {
	case inside == "" && target.Zone != Device && target.Path != "/":
		target.Zone = Free
	case inside == "":
	case path.IsAbs(source.Text) && source.Known():
		below := ""
		if machine.Within(inside, target.Path) {
			below = machine.Relative(inside, target.Path)
		}
		return Resolver{Map: r.Map}.target(source.Text+"/"+below, target.Extent)
	case !isRemoteScratch(target.Path):
		target.Zone = Outside
	default:
		target.Zone = Free
	}
	return target
}
