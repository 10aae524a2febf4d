package place

import (
	"path"
	"strings"

	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// Found returns the files that a find command acts on.
func (m *Map) Found(cmd *word.Command) []Target {
	return resolver{Map: m, remote: cmd.Remote}.found(cmd, false)
}

func (r resolver) found(cmd *word.Command, narrowed bool) []Target {
	find := sh.ParseFind(cmd.Args)
	search := newSearch(find)
	if search.takesOnlyLitter() {
		return []Target{{Path: unnamed, Zone: Free}}
	}
	r.follow = find.FollowsLinks
	var targets []Target
	for _, w := range find.Roots {
		for _, root := range r.resolve(cmd.Path(w)) {
			switch takesAll := search.takesAll(w.Text); {
			case takesAll && !narrowed:
				targets = append(targets, r.inside(root, Contents)...)
			case takesAll || root.Remote || !r.isWorthWalking(root):
				root.Vague = false
				targets = append(targets, r.inside(root, Some)...)
			default:
				targets = append(targets, r.walk(search, root, w.Text, narrowed)...)
			}
		}
	}
	return targets
}

// isWorthWalking reports whether the verdict depends on which files below root match.
func (r resolver) isWorthWalking(root Target) bool {
	return root.Zone == InProject || root.Zone == GitData || machine.Within(r.Project, root.Path) || r.isTempRoot(root.Path) && root.Zone != System
}

func (r resolver) walk(s *search, root Target, spelled string, narrowed bool) []Target {
	var targets []Target
	var visit func(file entry) bool
	visit = func(file entry) bool {
		result := s.test(file)
		if result.acted != no {
			target := Target{Path: file.real, Zone: r.Zone(file.real), Possible: narrowed || result.acted == maybe}
			if target.Zone == OtherWorktree && !file.kind.IsDir() && machine.Within(r.Project, file.real) {
				// A sweep of the project also reaches worktrees inside it. Rescue covers those files.
				target.Zone = InProject
			}
			// A guess must not turn into a block.
			if target.Zone == InProject || !target.Possible && file.depth > 0 {
				targets = append(targets, target)
			}
			if file.depth > 0 && !target.Possible {
				return true
			}
		}
		if !file.kind.IsDir() || result.pruned || file.depth >= s.maxDepth || Generated(path.Base(file.real)) {
			return true
		}
		children, ok := r.ReadDir(file.real)
		for _, child := range children {
			name := "/" + child.Name()
			ok = ok && visit(entry{strings.TrimSuffix(file.spelled, "/") + name, file.real + name, child.Type(), file.depth + 1, r.Facts})
		}
		return ok
	}
	info, err := r.Facts.Lstat(root.Path)
	if err == nil && !visit(entry{spelled, root.Path, info.Mode().Type(), 0, r.Facts}) {
		targets = append(targets, r.inside(root, Some)...)
	}
	return targets
}
