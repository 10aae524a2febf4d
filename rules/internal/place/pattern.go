package place

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// A Pattern is a glob from a policy or a setting. Its fixed start is a real
// path, so that neither links nor special characters in the project's name matter.
type Pattern struct {
	Base, Glob string
}

// Pattern reads a glob that is absolute, or starts at ~, at {project}, or else in the project.
func (m *Map) Pattern(text string) Pattern {
	anchor, text := "", word.InnerPath(text)
	if rest, ok := strings.CutPrefix(text, "~"); ok && (rest == "" || rest[0] == '/') {
		anchor, text = m.Home, rest
	} else if rest, ok := strings.CutPrefix(text, "{project}"); ok {
		anchor, text = m.Project, rest
	} else if !path.IsAbs(text) {
		anchor, text = m.Project, "/"+text
	} else {
		anchor = "/"
	}
	return m.PatternAt(anchor, text)
}

// PatternAt reads a glob that continues the path anchor, which is taken literally.
func (m *Map) PatternAt(anchor, text string) Pattern {
	if anchor == "" {
		return Pattern{}
	}
	fixed, glob := text, ""
	if wild := strings.IndexAny(text, "*?[{"); wild >= 0 {
		cut := strings.LastIndexByte(text[:wild], '/')
		if cut < 0 {
			// As in {project}-*/**, the wildcard continues the anchor's own name.
			return Pattern{path.Dir(anchor), escapeGlob(path.Base(anchor)) + text}
		}
		fixed, glob = text[:cut], text[cut+1:]
	} else if strings.HasSuffix(text, "/") {
		glob = "**"
	}
	return Pattern{m.respell(machine.RealPath(m.Facts, anchor+fixed)), glob}
}

func escapeGlob(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`).Replace(name)
}

// Matches reports whether a real path fits the pattern.
func (p Pattern) Matches(name string) bool {
	if p.Glob == "" || name == p.Base {
		return name == p.Base && (p.Glob == "" || p.Glob == "**")
	}
	return machine.Within(p.Base, name) && doublestar.MatchUnvalidated(p.Glob, machine.Relative(p.Base, name))
}

// Covers reports whether a real path, or a folder above it, fits the pattern.
func (p Pattern) Covers(name string) bool {
	for ; machine.Within(p.Base, name); name = path.Dir(name) {
		if p.Matches(name) {
			return true
		} else if name == "/" {
			break
		}
	}
	return false
}
