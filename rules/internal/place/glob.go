package place

import (
	"io/fs"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// maxVisited bounds the directory entries that one verdict may look at.
const maxVisited = 100_000

// ReadDir lists a directory while the budget for entries lasts.
func (m *Map) ReadDir(dir string) (entries []fs.DirEntry, withinBudget bool) {
	const costOfOpening = 4
	if m.visited > maxVisited {
		return nil, false
	}
	entries, _ = m.Facts.ReadDir(dir)
	m.visited += costOfOpening + len(entries)
	return entries, true
}

// glob expands an absolute pattern as a shell would. A name ** matches at any depth.
func (m *Map) glob(pattern string) (matches []string, complete bool) {
	const mostMatches = 5000
	if strings.HasSuffix(pattern, "/**") {
		pattern += "/*"
	}
	_, ignoresCase := m.onVolume(pattern)
	matches = []string{""}
	for part := range strings.SplitSeq(pattern[1:], "/") {
		var next []string
		for ; len(matches) > 0; matches = matches[1:] {
			dir := matches[0]
			if !strings.ContainsAny(part, "*?[") {
				next = append(next, dir+"/"+strings.ReplaceAll(part, `\`, ""))
				continue
			}
			entries, ok := m.ReadDir(dir + "/")
			if !ok || len(next) > mostMatches {
				return nil, false
			}
			recursive := part == "**" || part == "***" // three stars follow links
			if recursive {
				next = append(next, dir)
			}
			for _, entry := range entries {
				isFollowed := part == "***" && entry.Type()&fs.ModeSymlink != 0
				switch {
				case entry.Name()[0] == '.' && part[0] != '.':
				case recursive:
					if entry.IsDir() || isFollowed {
						matches = append(matches, dir+"/"+entry.Name())
					}
				case MatchName(part, entry.Name()),
					ignoresCase && MatchName(strings.ToLower(part), strings.ToLower(entry.Name())):
					next = append(next, dir+"/"+entry.Name())
				}
			}
		}
		matches = next
	}
	existing := matches[:0]
	for _, match := range matches {
		if machine.Exists(m.Facts, match) {
			existing = append(existing, match)
		}
	}
	return existing, true
}

// MatchName matches a shell pattern. One that Go cannot read matches
// everything, which errs towards protecting more.
func MatchName(pattern, name string) bool {
	matched, err := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
	isUnreadable := err != nil && strings.Contains(pattern, "]") || strings.Contains(pattern, "[[:")
	return matched || isUnreadable
}

// Expand returns the paths that an absolute word without holes stands for, and whether those are
// all.
func (m *Map) Expand(w word.Word) (names []string, complete bool) {
	if w.Wild() {
		if names, complete = m.glob(w.Pattern()); len(names) > 0 || !complete {
			return names, complete
		}
	}
	return []string{w.Text}, true
}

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
	return machine.Within(p.Base, name) &&
		doublestar.MatchUnvalidated(p.Glob, machine.Relative(p.Base, name))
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
