// Package policy reads policy files, and lays them over the built-in rules.
package policy

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2/unstable"

	"example.com/hookkit/hookkit/userfile"
	"example.com/hookkit/rules/internal/word"
)

// A File is one policy file, less the entries that have a problem.
type File struct {
	Path string

	Actions           []ActionEntry
	Writable          []string
	ProtectedBranches []string
	NeverPush         []string
	Uncommitted       string
	Retention         Retention
	Rules             []OwnRule
	Exceptions        []Exception

	ArbiterMode  string
	Allow        []string
	Readable     []string
	DenyPatterns []string

	Roles []Role

	Problems []Problem
	// Unparsable means that it could not be read, or is not TOML.
	Unparsable bool
}

// An ActionEntry sets the action of a rule, or of those that a pattern such as k8s.* covers.
type ActionEntry struct {
	Pattern, Action string
	Line            int
}

// An OwnRule is a rule that a policy defines.
type OwnRule struct {
	Pattern
	ID, Reason, Instead, Action string
	Block, Pass                 []string
	Line                        int
}

// A Role is what one kind of agent may do.
type Role struct {
	Name      string
	Write     []string
	Actions   []ActionEntry
	NeverPush []string
}

// A Problem is a mistake in a policy file.
type Problem struct {
	Path    string
	Line    int
	Message string
}

func (p Problem) Error() string {
	if p.Line == 0 {
		return p.Path + ": " + p.Message
	}
	return fmt.Sprintf("%s:%d: %s", p.Path, p.Line, p.Message)
}

const (
	formatVersion = "1"
	actions       = "off warn ask block"
)

// Parse reads a policy. Rule ids are checked later, once all layers are known.
func Parse(path string, data []byte) *File {
	r := reader{file: &File{Path: path}, text: userfile.UTF8(data)}
	if hasTooManyBrackets(r.text) {
		return Unreadable(path, "it has over 20,000 brackets")
	}
	root := r.parse()
	if version := root.child("version"); version != nil && version.text != formatVersion {
		r.problem(version.offset, fmt.Sprintf("this is format version %s, and this Hookkit knows only version %s: upgrade Hookkit", version.text, formatVersion))
	}
	for _, entry := range r.table(root, "version guard arbiter roles") {
		switch entry.key {
		case "guard":
			r.guard(entry)
		case "arbiter":
			r.arbiter(entry)
		case "roles":
			for _, role := range r.table(entry, "") {
				r.role(role)
			}
		}
	}
	return r.file
}

// Unreadable returns a file that holds nothing but the reason.
func Unreadable(path, reason string) *File {
	return &File{Path: path, Unparsable: true, Problems: []Problem{{Path: path, Message: reason}}}
}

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
	const mostProblems = 50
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
		r.problem(n.offset, fmt.Sprintf("unknown %s %q; the nearest is %q (of %s)", what, name, userfile.Nearest(name, names), strings.Join(names, ", ")))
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

func (r *reader) actions(n *node, prefix string) (entries []ActionEntry) {
	for _, entry := range r.table(n, "") {
		if entry.kind == unstable.Table {
			// Without quotes, git.force-push is a dotted key.
			entries = append(entries, r.actions(entry, prefix+entry.key+".")...)
		} else if action := r.choice(entry, "action", actions); action != "" {
			entries = append(entries, ActionEntry{prefix + entry.key, action, r.line(entry.offset)})
		}
	}
	return entries
}

func (r *reader) guard(n *node) {
	const keys = "rules rule except writable protected_branches never_push uncommitted rescue_size rescue_age"
	for _, entry := range r.table(n, keys) {
		switch entry.key {
		case "rules":
			r.file.Actions = r.actions(entry, "")
		case "writable":
			r.file.Writable = r.list(entry, checkGlob)
		case "protected_branches":
			r.file.ProtectedBranches = r.list(cleaned(entry), checkGlob)
		case "never_push":
			r.file.NeverPush = r.list(cleaned(entry), checkGlob)
		case "uncommitted":
			r.file.Uncommitted = r.choice(entry, "value", "rescue block")
		case "rescue_size":
			r.file.Retention.Bytes = r.size(entry)
		case "rescue_age":
			r.file.Retention.Age = r.age(entry)
		case "rule":
			if r.is(entry, unstable.Array, "written [[guard.rule]]") {
				for _, item := range entry.children {
					r.ownRule(item)
				}
			}
		case "except":
			if r.is(entry, unstable.Array, "written [[guard.except]]") {
				for _, item := range entry.children {
					r.exception(item)
				}
			}
		}
	}
}

func (r *reader) ownRule(n *node) {
	own := OwnRule{Action: "block", Line: r.line(n.offset)}
	texts := map[string]*string{"id": &own.ID, "reason": &own.Reason, "instead": &own.Instead}
	checkExample := checkNotEmpty
	if n.child("tool") != nil {
		checkExample = checkCall
	}
	for _, entry := range r.table(n, "id reason instead action examples "+patternKeys) {
		switch entry.key {
		case "action":
			if action := r.choice(entry, "action", actions); action != "" {
				own.Action = action
			}
		case "examples":
			for _, examples := range r.table(entry, "block pass") {
				if commands := r.list(cleaned(examples), checkExample); examples.key == "block" {
					own.Block = commands
				} else {
					own.Pass = commands
				}
			}
		case "id", "reason", "instead":
			*texts[entry.key] = r.string(entry)
		default:
			r.patternPart(&own.Pattern, entry)
		}
	}
	pack, name, _ := strings.Cut(own.ID, ".")
	switch complaint := own.check(); {
	case pack == "" || name == "" || strings.ContainsAny(own.ID, "* \t\n"):
		r.problem(n.offset, fmt.Sprintf(`a rule needs an id of the form pack.name, such as "team.no-publish", not %q`, own.ID))
	case complaint != "":
		r.problem(n.offset, "rule "+own.ID+" "+complaint)
	case slices.ContainsFunc(r.file.Rules, func(other OwnRule) bool { return other.ID == own.ID }):
		r.problem(n.offset, fmt.Sprintf("rule %s is defined twice", own.ID))
	default:
		r.file.Rules = append(r.file.Rules, own)
	}
}

func (r *reader) arbiter(n *node) {
	for _, entry := range r.table(n, "mode allow readable deny_patterns") {
		switch {
		case entry.key == "mode" && entry.text == "auto":
			r.problem(entry.offset, `mode is "safe" or "off"; auto mode comes only from hookgen grant, which expires`)
		case entry.key == "mode":
			r.file.ArbiterMode = r.choice(entry, "mode", "safe work off")
		case entry.key == "allow":
			r.file.Allow = r.list(entry, checkPermission)
		case entry.key == "readable":
			r.file.Readable = r.list(entry, checkGlob)
		default:
			r.file.DenyPatterns = r.list(entry, checkRegexp)
		}
	}
}

func (r *reader) role(n *node) {
	role := Role{Name: n.key}
	for _, entry := range r.table(n, "write rules never_push") {
		switch entry.key {
		case "write":
			role.Write = r.list(entry, checkRoleGlob)
		case "rules":
			role.Actions = r.actions(entry, "")
		case "never_push":
			role.NeverPush = r.list(cleaned(entry), checkGlob)
		}
	}
	r.file.Roles = append(r.file.Roles, role)
}

func checkNotEmpty(text string) string {
	if strings.TrimSpace(text) == "" {
		return "is empty"
	}
	return ""
}

func checkSeen(text string) string {
	if seen := asSeen(text); seen != text {
		return fmt.Sprintf("holds a special space or an invisible character; write %q, or a wildcard in its place", seen)
	}
	return ""
}

func checkRoleGlob(text string) string {
	return checkGlob(strings.ReplaceAll(text, instancePlaceholder, "name"))
}

func checkGlob(text string) string {
	const mostChoices = 8 // matching is exponential in them
	if !doublestar.ValidatePattern(text) || strings.Count(text, "{") > mostChoices {
		return "is not a valid glob: a [ or a { is not closed, or there are over 8 of {"
	}
	for rest := text; strings.Contains(rest, "{"); {
		_, rest, _ = strings.Cut(rest, "{")
		if name, _, _ := strings.Cut(rest, "}"); name != "project" && !strings.Contains(name, ",") {
			return fmt.Sprintf("has the unknown placeholder {%s}; the only one is {project}, and {instance} in a role's write", name)
		}
	}
	return checkNotEmpty(text)
}

func checkRegexp(text string) string {
	if _, err := syntax.Parse(text, syntax.Perl); err != nil {
		return "is not a valid pattern: " + err.Error()
	}
	return checkNotEmpty(text)
}

func checkPermission(text string) string {
	tool, content, hasContent := strings.Cut(text, "(")
	if tool == "" || strings.Contains(tool, " ") || tool[0] >= 'a' && !strings.HasPrefix(tool, "mcp__") || hasContent && (len(content) < 2 || !strings.HasSuffix(content, ")")) {
		return `is not a permission rule such as "Bash(go test *)"`
	}
	return ""
}
