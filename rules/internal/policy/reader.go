package policy

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"example.com/hookkit/hookkit/userfile"
	"example.com/hookkit/rules/internal/word"
)

type reader struct {
	file *File
	text []byte
	// The last position asked for, from which the next is usually near.
	knownOffset, newlinesBefore int
}

func (r *reader) line(offset int) int {
	if offset = min(offset, len(r.text)); offset < r.knownOffset {
		r.knownOffset, r.newlinesBefore = 0, 0
	}
	r.newlinesBefore += bytes.Count(r.text[r.knownOffset:offset], []byte("\n"))
	r.knownOffset = offset
	return r.newlinesBefore + 1
}

func (r *reader) problem(offset int, message string) {
	if len(r.file.Problems) < mostProblems {
		r.file.Problems = append(r.file.Problems, Problem{r.file.Path, r.line(offset), message})
	}
}

func (r *reader) is(n *node, kind unstable.Kind, description string) bool {
	if n.kind != kind {
		r.problem(n.offset, fmt.Sprintf("%s must be %s", n.key, description))
	}
	return n.kind == kind
}

// table returns a table's entries that have one of the keys; with no keys, all.
func (r *reader) table(n *node, keys string) []*node {
	if !r.is(n, unstable.Table, "a table") {
		return nil
	}
	return slices.DeleteFunc(n.children, func(entry *node) bool {
		return keys != "" && !r.isOneOf(entry, "key", entry.key, keys)
	})
}

func (r *reader) isOneOf(n *node, what, name, valid string) bool {
	known := word.Listed(valid, name)
	if !known {
		names := strings.Fields(valid)
		nearest, all := userfile.Nearest(name, names), strings.Join(names, ", ")
		r.problem(n.offset, fmt.Sprintf("unknown %s %q; the nearest is %q (of %s)", what, name, nearest, all))
	}
	return known
}

func (r *reader) string(n *node) string {
	if !r.is(n, unstable.String, "a string in quotes") {
		return ""
	}
	return strings.TrimSpace(asSeen(n.text))
}

func (r *reader) choice(n *node, what, valid string) string {
	if !r.is(n, unstable.String, "a string, one of: "+valid) || !r.isOneOf(n, what, n.text, valid) {
		return ""
	}
	return n.text
}

// list returns the strings about which check has no complaint.
func (r *reader) list(n *node, check func(string) string) []string {
	if !r.is(n, unstable.Array, `a list of strings, such as ["a", "b"]`) {
		return nil
	}
	texts := make([]string, 0, len(n.children))
	for _, item := range n.children {
		if !r.is(item, unstable.String, "a list of strings") {
			continue
		}
		if complaint := cmp.Or(checkSeen(item.text), check(item.text)); complaint != "" {
			r.problem(item.offset, fmt.Sprintf("%s: %q %s", n.key, item.text, complaint))
		} else {
			texts = append(texts, item.text)
		}
	}
	return texts
}
