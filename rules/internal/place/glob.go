package place

import (
	"io/fs"
	"path"
	"strings"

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

// Expand returns the paths that an absolute word without holes stands for, and whether those are all.
func (m *Map) Expand(w word.Word) (names []string, complete bool) {
	if w.Wild() {
		if names, complete = m.glob(w.Pattern()); len(names) > 0 || !complete {
			return names, complete
		}
	}
	return []string{w.Text}, true
}
