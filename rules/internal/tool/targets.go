package tool

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// Targets returns the files that an effect reaches.
func (s *Script) Targets(e effect.Effect) []place.Target {
	switch e.Reach {
	case effect.Mirror:
		var targets []place.Target
		for _, dir := range s.Resolve(e.Command, e.File, true) {
			targets = append(targets, s.Places.Resolver(e.Command.Remote, false).Inside(dir, place.Contents))
		}
		return targets
	case effect.IntoDir:
		return s.destinations(e)
	default:
		keepsLinks := e.Kind == effect.Delete || e.Kind == effect.Move
		return s.Resolve(e.Command, e.File, !keepsLinks)
	}
}

// Resolve returns what a word names for a command, be it a path, a glob or the output of a
// program that lists files. With follow, a final symbolic link stands for what it points to.
func (s *Script) Resolve(cmd *Command, w Word, follow bool) []place.Target {
	if slices.ContainsFunc(cmd.Path(w).Holes, isComputed) {
		return s.computedTargets(cmd, w, follow)
	}
	if listed, ok := s.listed(w, follow); ok {
		return listed
	}
	return s.Places.Resolve(cmd, w, follow)
}

// inner returns a command's path in the inner form. On Unix, a confused program can leave a file
// that is called C:\name in the current folder, and a shell then means that file.
func (s *Script) inner(cmd *Command, file Word) Word {
	if !cmd.Backslashes && word.IsWindowsPath(file.Text) && machine.Exists(s.Places.Facts, cmd.Dir.Text+"/"+file.Text) {
		if volume, _ := word.SplitVolume(cmd.Dir.Text); volume.Root == "" {
			return word.Join("/", here, file)
		}
	}
	return cmd.Inner(file)
}

func (s *Script) listed(w Word, follow bool) ([]place.Target, bool) {
	if !strings.HasPrefix(w.Text, word.HoleMark) {
		return nil, false
	}
	lister, output := s.Producer(w.Holes[0])
	suffix := w.Tail(1).Text
	switch {
	case output.Kind == CachePath:
		return place.Litter(), true
	case output.Kind != Paths:
		return nil, false
	case !w.Holes[0].NonEmpty && strings.HasPrefix(suffix, "/"):
		return nil, false // with nothing listed, the suffix is a path of its own
	case place.Generated(suffix):
		return place.Litter(), true
	}
	some := output.Some || strings.Trim(suffix, "/*") != ""
	if output.Search != nil {
		return output.Search.Targets(s.Places, lister.Command, some), true
	}
	extent := place.Contents
	if some {
		extent = place.Some
	}
	resolver := s.Places.Resolver(lister.Remote, follow)
	var targets []place.Target
	for _, root := range output.Roots {
		for _, target := range resolver.Resolve(lister.Path(root)) {
			if output.Themselves && target.Extent == place.Itself {
				target.Possible = target.Possible || some
			} else {
				target = resolver.Inside(target, extent)
			}
			targets = append(targets, target)
		}
	}
	return targets, true
}

// destinations returns where the files that an effect's Other names arrive.
func (s *Script) destinations(e effect.Effect) []place.Target {
	var targets []place.Target
	for _, target := range s.Resolve(e.Command, e.File, true) {
		isDir := strings.HasSuffix(e.File.Text, "/") || !target.Remote && machine.IsDir(s.Places.Facts, target.Path)
		if !isDir || target.Zone == place.Unknown {
			targets = append(targets, target)
			continue
		}
		for _, name := range s.arrivingNames(e) {
			targets = append(targets, s.Resolve(e.Command, word.Literal(path.Join(target.Path, name)), true)...)
		}
	}
	return targets
}

func (s *Script) arrivingNames(e effect.Effect) []string {
	base := baseName(e.Other)
	if base.Exact() && base.Text != "." {
		return []string{base.Text}
	}
	names := []string{place.Unnamed}
	for _, source := range s.Resolve(e.Command, e.Other, false) {
		if source.Extent == place.Itself && base.Text != "." {
			names = append(names, path.Base(source.Path))
		} else if source.Extent != place.Some && !source.Remote {
			entries, _ := s.Places.ReadDir(source.Path)
			for _, entry := range entries {
				if base.Text == "." || entry.Name()[0] != '.' {
					names = append(names, entry.Name())
				}
			}
		}
	}
	return names
}
