package patch

import (
	"slices"
	"strings"
)

// Apply returns what hunks make of a text, or false if one of them finds no place in it.
func Apply(text string, hunks []Hunk) (string, bool) {
	var done, rest, appended []string
	for line := range strings.Lines(text) {
		rest = append(rest, strings.TrimRight(line, "\r\n"))
	}
	for _, hunk := range hunks {
		if hunk.After != "" {
			at := seek(rest, []string{hunk.After}, false)
			if at < 0 {
				return "", false
			}
			done, rest = append(done, rest[:at+1]...), rest[at+1:]
		}
		if len(hunk.Old) == 0 {
			appended = append(appended, hunk.New...)
			continue
		}
		at := seek(rest, hunk.Old, hunk.AtEnd)
		if at < 0 && hunk.Old[len(hunk.Old)-1] == "" {
			// A blank line that only parts two hunks.
			hunk.Old, hunk.New = withoutBlankEnd(hunk.Old), withoutBlankEnd(hunk.New)
			at = seek(rest, hunk.Old, hunk.AtEnd)
		}
		if at < 0 {
			return "", false
		}
		done, rest = append(append(done, rest[:at]...), hunk.New...), rest[at+len(hunk.Old):]
	}
	return strings.Join(slices.Concat(done, rest, appended, []string{""}), "\n"), true
}

func withoutBlankEnd(lines []string) []string {
	if last := len(lines) - 1; last >= 0 && lines[last] == "" {
		return lines[:last]
	}
	return lines
}

// seek returns where some lines stand, or -1. As in the clients, a closer match wins over an earlier one.
func seek(lines, wanted []string, atEnd bool) int {
	last := len(lines) - len(wanted)
	for _, same := range []func(a, b string) bool{
		func(a, b string) bool { return a == b },
		func(a, b string) bool { return strings.TrimRight(a, " \t") == strings.TrimRight(b, " \t") },
		func(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) },
	} {
		if atEnd && last >= 0 && slices.EqualFunc(lines[last:], wanted, same) {
			return last
		}
		for at := range last + 1 {
			if slices.EqualFunc(lines[at:at+len(wanted)], wanted, same) {
				return at
			}
		}
	}
	return -1
}
