package find

import (
	"path"
	"strings"

	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// Targets returns the files that the expression acts on when cmd runs it. With narrowed, only some of them count.
func (f *Command) Targets(places *place.Map, cmd *word.Command, narrowed bool) []place.Target {
	search := newSearch(f)
	if search.takesOnlyLitter() {
		return place.Litter()
	}
	r := places.Resolver(cmd.Remote, f.FollowsLinks)
	var targets []place.Target
	for _, w := range f.Roots {
		for _, root := range r.Resolve(cmd.Path(w)) {
			switch takesAll := search.takesAll(w.Text); {
			case takesAll && !narrowed:
				targets = append(targets, r.Inside(root, place.Contents))
			case takesAll || root.Remote || !isWorthWalking(places, root):
				root.Vague = false
				targets = append(targets, r.Inside(root, place.Some))
			default:
				targets = append(targets, search.walk(r, root, w.Text, narrowed)...)
			}
		}
	}
	return targets
}

// isWorthWalking reports whether the verdict depends on which files below root match.
func isWorthWalking(places *place.Map, root place.Target) bool {
	isTemp := places.IsTempRoot(root.Path) && root.Zone != place.System
	isProjects := root.Zone == place.InProject || root.Zone == place.GitData
	return isTemp || isProjects || machine.Within(places.Project, root.Path)
}

func (s *search) walk(r place.Resolver, root place.Target, spelled string, narrowed bool) []place.Target {
	var targets []place.Target
	var visit func(file entry) bool
	visit = func(file entry) bool {
		result := s.test(file)
		if result.acted != no {
			isUncertain := narrowed || result.acted == maybe
			target := place.Target{Path: file.real, Zone: r.Zone(file.real), Possible: isUncertain}
			if target.Zone == place.OtherWorktree && !file.kind.IsDir() && machine.Within(r.Project, file.real) {
				// A sweep of the project also reaches worktrees inside it. Rescue covers those files.
				target.Zone = place.InProject
			}
			// A guess must not turn into a block.
			if target.Zone == place.InProject || !target.Possible && file.depth > 0 {
				targets = append(targets, target)
			}
			if file.depth > 0 && !target.Possible {
				return true
			}
		}
		if !file.kind.IsDir() || result.pruned || file.depth >= s.maxDepth || place.Generated(path.Base(file.real)) {
			return true
		}
		children, ok := r.ReadDir(file.real)
		for _, child := range children {
			name := "/" + child.Name()
			spelled := strings.TrimSuffix(file.spelled, "/") + name
			ok = ok && visit(entry{spelled, file.real + name, child.Type(), file.depth + 1, r.Facts})
		}
		return ok
	}
	info, err := r.Facts.Lstat(root.Path)
	if err == nil && !visit(entry{spelled, root.Path, info.Mode().Type(), 0, r.Facts}) {
		targets = append(targets, r.Inside(root, place.Some))
	}
	return targets
}
