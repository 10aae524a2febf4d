// Package patch reads the "*** Begin Patch" text in which several clients' models change files.
//
// The clients' parsers differ in what they forgive, so this one lists every file that any of them
// would touch. It does no I/O.
package patch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// An Action is what a section does to its file.
type Action uint8

// The actions. Add also overwrites.
const (
	Add Action = iota + 1
	Update
	Delete
)

// A Section is the part of a patch that is about one file.
type Section struct {
	Action Action
	Path   string
	// Content is the text of a file that is added.
	Content string
	// MoveTo and Hunks belong to an update.
	MoveTo string
	Hunks  []Hunk
}

// A Hunk replaces some lines. Old and New both include the unchanged ones around them.
type Hunk struct {
	// After is a line that stands somewhere before them, if one is given.
	After    string
	Old, New []string
	AtEnd    bool
}

// Parse returns the sections of a patch. With an error, it may do more than they say.
func Parse(text string) ([]Section, error) {
	var p parser
	var doubt error
	number := 0
	for line := range strings.Lines(text) {
		if number++; !p.read(strings.TrimRight(line, "\r\n")) && doubt == nil {
			doubt = fmt.Errorf("line %d of the patch is not understood", number)
		}
	}
	if p.close(); len(p.sections) == 0 {
		doubt = cmp.Or(doubt, errors.New("the patch names no file"))
	}
	return p.sections, doubt
}

type parser struct {
	sections []Section
	open     Section
	content  strings.Builder
}

func (p *parser) close() {
	if p.open.Action != 0 {
		p.open.Content = p.content.String()
		p.sections = append(p.sections, p.open)
	}
	p.open = Section{}
	p.content.Reset()
}

// read reports whether it understood a line. The body comes first, since it may quote a header.
func (p *parser) read(line string) bool {
	if added, ok := strings.CutPrefix(line, "+"); ok && p.open.Action == Add {
		p.content.WriteString(added + "\n")
		return true
	}
	if p.open.Action == Update && p.readHunk(line) {
		return true
	}
	line = strings.TrimSpace(strings.TrimPrefix(line, "\uFEFF"))
	marker, name, _ := strings.Cut(line, ":")
	name = strings.TrimSpace(name)
	switch marker {
	case "*** Add File":
		return p.start(Add, name)
	case "*** Update File":
		return p.start(Update, name)
	case "*** Delete File":
		return p.start(Delete, name)
	case "*** Move to":
		if p.open.Action != Update || p.open.MoveTo != "" {
			return false
		}
		p.open.MoveTo = name
		return name != ""
	case "*** Begin Patch", "*** End Patch":
		p.close()
		return true
	}
	// Models wrap a patch in a heredoc, which the clients take off. Between patches, only a marker can mean anything.
	return line == "" || p.open.Action == 0 && !strings.Contains(line, "***")
}

func (p *parser) start(action Action, name string) bool {
	if p.close(); name != "" {
		p.open = Section{Action: action, Path: name}
	}
	return name != ""
}

func (p *parser) readHunk(line string) bool {
	if after, ok := strings.CutPrefix(line, "@@"); ok {
		p.open.Hunks = append(p.open.Hunks, Hunk{After: strings.TrimSpace(after)})
		return true
	}
	if strings.TrimRight(line, " \t") == "*** End of File" {
		p.hunk().AtEnd = true
		return true
	}
	line = cmp.Or(line, " ")
	sign, text := line[0], line[1:]
	if sign == ' ' || sign == '-' {
		p.hunk().Old = append(p.hunk().Old, text)
	}
	if sign == ' ' || sign == '+' {
		p.hunk().New = append(p.hunk().New, text)
	}
	return sign == ' ' || sign == '-' || sign == '+'
}

// hunk returns the one that is being read. The first needs no @@ line.
func (p *parser) hunk() *Hunk {
	if p.open.Hunks == nil {
		p.open.Hunks = []Hunk{{}}
	}
	return &p.open.Hunks[len(p.open.Hunks)-1]
}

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
