package place

import (
	"path"
	"strings"

	"example.com/hookkit/hookkit/host/generated"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// An Extent is how much of a path a command takes.
type Extent uint8

// The extents.
const (
	Itself   Extent = iota
	Contents        // everything in the directory
	Some            // some of what lies below the directory
)

// A Target is a file that a word names.
type Target struct {
	Path   string // real, when it is on this machine; partly invented, when Zone is Unknown
	Extent Extent
	Zone   Zone
	Remote bool
	// Possible means that the word may name it, and may well not.
	Possible bool
	// IfEmpty means that the word names it only when something unknown in it is empty.
	IfEmpty bool
	// Vague means that not even a part of the name is known.
	Vague bool
}

// Unnamed stands for a part of a path that is not known.
const Unnamed = "…"

// Resolve returns what a word names for a command. With follow, a final
// symbolic link stands for what it points to.
func (m *Map) Resolve(cmd *word.Command, w word.Word, follow bool) []Target {
	if w.Text == "" {
		return nil
	}
	if hole := w.Only(); hole != nil && hole.Kind == word.Pipe {
		return nil
	}
	return m.Resolver(cmd.Remote, follow).Resolve(cmd.Path(w))
}

// Litter returns the target that stands for files which only tools make.
func Litter() []Target { return []Target{{Path: Unnamed, Zone: Free}} }

// A Resolver finds files on this machine or on a remote side.
type Resolver struct {
	*Map
	remote *word.Remote
	follow bool
}

// Resolver returns the resolver for a side, which is nil for this machine.
func (m *Map) Resolver(remote *word.Remote, follow bool) Resolver {
	return Resolver{m, remote, follow}
}

// Resolve returns what a word names that is absolute, or starts with a hole.
func (r Resolver) Resolve(w word.Word) []Target {
	if w.Known() {
		return r.known(w.Pattern(), w.Wild(), w.Text)
	}
	var targets []Target
	if emptied, ok := withHolesEmpty(w); ok {
		for _, target := range r.Resolve(emptied) {
			if target.IfEmpty = true; target.Zone != Unknown && r.isReal(target) {
				targets = append(targets, target)
			}
		}
	}
	invented := strings.ReplaceAll(w.Text, word.HoleMark, Unnamed)
	if !path.IsAbs(w.Text) {
		vague := strings.Trim(w.Text, "/*.?[]!^"+word.HoleMark) == ""
		return append(targets, Target{Path: invented, Vague: vague, Remote: r.remote != nil})
	}
	targets = append(targets, r.target(invented, Itself))
	if r.remote == nil {
		matches, _ := r.glob(strings.ReplaceAll(w.Pattern(), word.HoleMark, "*"))
		for _, match := range matches {
			if target := r.target(match, Itself); target.Zone == InProject {
				target.Possible = true
				targets = append(targets, target)
			}
		}
	}
	return targets
}

// withHolesEmpty returns the path that word is when every hole that may be empty is.
func withHolesEmpty(w word.Word) (word.Word, bool) {
	var kept []word.Word
	rest := w
	for _, hole := range w.Holes {
		i := strings.Index(rest.Text, word.HoleMark)
		end := i
		if hole.NonEmpty {
			end++
		}
		kept, rest = append(kept, rest.Slice(0, end)), rest.Tail(i+1)
	}
	emptied := word.Join("", append(kept, rest)...)
	return emptied, len(emptied.Holes) < len(w.Holes) && path.IsAbs(emptied.Text)
}

// isReal reports whether a path that an empty variable leaves behind names anything.
func (r Resolver) isReal(target Target) bool {
	if r.remote != nil {
		isWide := target.Extent == Contents || strings.Count(target.Path, "/") <= 2
		return target.Zone == Home || target.Zone == System && isWide
	}
	return machine.Exists(r.Facts, target.Path) || target.Zone == System && target.Extent == Contents
}

func (r Resolver) known(pattern string, wild bool, text string) []Target {
	if !wild {
		return []Target{r.target(text, Itself)}
	}
	dir, last := path.Split(strings.TrimRight(pattern, "/"))
	if strings.Trim(last, "*") == "" || last == "?*" {
		dirText, _ := path.Split(strings.TrimRight(text, "/"))
		parents := r.known(dir, strings.ContainsAny(dir, "*?["), dirText)
		var targets []Target
		for _, parent := range parents {
			targets = append(targets, r.Inside(parent, Contents))
		}
		return targets
	}
	var matches []string
	complete := true
	if r.remote == nil {
		matches, complete = r.glob(pattern)
	}
	if !complete {
		start := path.Dir(pattern[:strings.IndexAny(pattern, "*?[")] + "x")
		return []Target{r.Inside(r.target(start+"/", Itself), Some)}
	}
	if len(matches) == 0 {
		matches = []string{text}
	}
	targets := make([]Target, len(matches))
	for i, match := range matches {
		targets[i] = r.target(match, Itself)
	}
	return targets
}

// Inside returns the target for all or some of what a directory holds.
func (r Resolver) Inside(dir Target, extent Extent) Target {
	dir.Extent = max(dir.Extent, extent)
	if dir.Zone == Unknown {
		return dir
	}
	member := r.target(path.Join(dir.Path, Unnamed), Itself)
	isTempRoot := member.Zone == Free && dir.Zone == System
	if isTempRoot || extent == Some && dir.Path != "/" {
		dir.Zone = member.Zone
	}
	dir.Possible = dir.Possible || extent == Some
	return dir
}

func (r Resolver) target(name string, extent Extent) Target {
	if r.remote != nil {
		return r.remoteTarget(path.Clean(name), extent)
	}
	dir, base := path.Split(name)
	namesFolder := base == "" || base == "." || base == ".."
	if namesFolder || r.follow && !isStream(path.Clean(name)) {
		name = machine.RealPath(r.Facts, name)
	} else if name = path.Clean(name); !isStream(name) {
		name = machine.Child(r.Facts, machine.RealPath(r.Facts, dir), base)
	}
	name = r.respell(name)
	return Target{Path: name, Extent: extent, Zone: r.Zone(name)}
}

// isStream reports whether a path names a descriptor, which for the hook would be its own.
func isStream(name string) bool {
	return strings.HasPrefix(name, "/dev/std") || strings.HasPrefix(name, "/dev/fd/")
}

// remoteTarget judges by name alone: local facts say nothing about a remote side.
func (r Resolver) remoteTarget(name string, extent Extent) Target {
	target := Target{Path: name, Extent: extent, Remote: true, Zone: zoneByName(word.RemoteHome, name)}
	if r.remote.Mounts != nil {
		return r.mounted(target)
	}
	if target.Zone != Device && isRemoteScratch(machine.Relative(word.RemoteHome, name)) {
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
	return generated.Usually(belowTop) || hasPart(belowTop, "tmp temp", ".pid .lock .sock .tmp")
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
