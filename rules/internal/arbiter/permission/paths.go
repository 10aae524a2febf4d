package permission

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// The tools whose path rules count: for a read, for an edit that is allowed, and for one that is held.
const (
	ReadTools        = "Read"
	AllowedEditTools = "Edit"
	HeldEditTools    = "Edit Write MultiEdit NotebookEdit"
)

// A PathRule is a Read or an Edit rule with its path resolved.
type PathRule struct {
	Rule
	patterns []place.Pattern
}

// PathRules is a list of them.
type PathRules []PathRule

// Paths returns the rules of the tools in a space-separated list. Their paths are in gitignore's style.
func (rs Rules) Paths(places *place.Map, tools string) PathRules {
	var resolved PathRules
	for _, r := range rs {
		// A bare Edit allows that one tool, and no path.
		if bare := r.content == "" && !r.holds; bare || !word.Listed(tools, r.tool) {
			continue
		}
		rule := PathRule{Rule: r}
		roots, glob := []string{places.Dir}, strings.TrimPrefix(r.content, "./")
		if r.holds {
			roots = append(roots, places.Project)
		}
		anchor := func(glob string) {
			for _, root := range slices.Compact(slices.Clone(roots)) {
				rule.patterns = append(rule.patterns, places.PatternAt(root, path.Clean("/"+glob)))
			}
		}
		switch {
		case r.content == "":
			roots, glob = []string{"/"}, "**"
		case strings.HasPrefix(glob, "//"):
			roots = []string{"/"}
		case strings.HasPrefix(glob, "~/"):
			roots, glob = []string{places.Home}, glob[1:]
		case strings.HasPrefix(glob, "/"):
			roots = r.roots
		case !strings.Contains(strings.TrimSuffix(glob, "/"), "/"):
			glob = "**/" + glob
		case r.holds && !strings.Contains(strings.TrimSuffix(glob, "/**"), "/"):
			// As an ask or deny rule, secrets/** names such a folder at any depth.
			anchor("**/" + glob)
		}
		anchor(glob)
		resolved = append(resolved, rule)
	}
	return resolved
}

// Covering returns a rule that covers a real path, or "".
func (rs PathRules) Covering(name string) string {
	for _, r := range rs {
		for _, pattern := range r.patterns {
			lower := place.Pattern{Base: strings.ToLower(pattern.Base), Glob: strings.ToLower(pattern.Glob)}
			inAnyCase := r.holds && lower.Covers(strings.ToLower(name))
			if covers := inAnyCase || pattern.Covers(name); covers && r.inForce() {
				return r.Text
			}
		}
	}
	return ""
}

// Below returns a rule about a file or folder that exists below dir, or "".
func (rs PathRules) Below(facts machine.Facts, dir string) string {
	for _, r := range rs {
		for _, pattern := range r.patterns {
			// A pattern for any depth is looked for at the top, where such files nearly always are.
			name := path.Join(pattern.Base, strings.TrimPrefix(strings.TrimSuffix(pattern.Glob, "**"), "**/"))
			if machine.Within(dir, name) && machine.Exists(facts, name) {
				return r.Text
			}
		}
	}
	return ""
}
