package policy

import (
	"fmt"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/userfile"
)

// CheckIDs adds a problem for each action, exception or lock that names no rule.
func (s *Stack) CheckIDs(builtIn []string) {
	ids := slices.Clip(builtIn)
	for _, layer := range s.Layers {
		for _, own := range layer.Rules {
			if slices.Contains(builtIn, own.ID) {
				message := "the id " + own.ID + " belongs to a built-in rule"
				layer.Problems = append(layer.Problems, Problem{Path: layer.Path, Message: message})
			}
			ids = append(ids, own.ID)
		}
		layer.checkLocks(ids)
	}
	for _, layer := range s.Layers {
		entries := slices.Clip(layer.Actions)
		for _, role := range layer.Roles {
			entries = append(entries, role.Actions...)
		}
		for _, e := range layer.Exceptions {
			entries = append(entries, ActionEntry{Pattern: e.Rule, Line: e.Line})
		}
		for _, entry := range entries {
			if len(layer.Problems) < mostProblems && !slices.ContainsFunc(ids, entry.covers) {
				nearest := nearestID(entry.Pattern, ids)
				message := fmt.Sprintf("unknown rule %q; the nearest is %q", entry.Pattern, nearest)
				layer.Problems = append(layer.Problems, Problem{layer.Path, entry.Line, message})
			}
		}
	}
}

func nearestID(pattern string, ids []string) string {
	var candidates []string
	for _, id := range ids {
		pack, _, _ := strings.Cut(id, ".")
		candidates = append(candidates, id, pack+".*")
	}
	return userfile.Nearest(pattern, candidates)
}
