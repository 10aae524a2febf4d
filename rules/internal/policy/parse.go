package policy

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"example.com/hookkit/hookkit/toml"
	"example.com/hookkit/hookkit/userfile"
	"example.com/hookkit/rules/internal/word"
)

const (
	formatVersion = "1"
	actions       = "off warn ask block"
	mostProblems  = 50 // that are reported for one file
)

// Parse reads a policy. Rule ids are checked later, once all layers are known.
func Parse(path string, data []byte) *File {
	r := reader{file: &File{Path: path, lines: map[string]int{}}, text: userfile.UTF8(data)}
	root, problems, err := toml.Parse(r.text)
	if err != nil {
		return Unreadable(path, err.Error())
	}
	for _, problem := range problems {
		r.problem(problem.Offset, problem.Message)
		r.file.Unparsable = r.file.Unparsable || problem.Syntax
	}
	if version := root.Child("version"); version != nil && version.Text != formatVersion {
		const message = "this is format version %s, and this Hookkit knows only version %s: upgrade Hookkit"
		r.problem(version.Offset, fmt.Sprintf(message, version.Text, formatVersion))
	}
	for _, entry := range r.table(root, "version locked guard arbiter roles") {
		switch entry.Key {
		case keyLocked:
			r.file.lines[keyLocked] = r.line(entry.Offset)
			r.file.Locked = r.list(cleaned(entry), checkNotEmpty)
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

func (r *reader) actions(n *toml.Node, prefix string) (entries []ActionEntry) {
	for _, entry := range r.table(n, "") {
		if entry.Kind == toml.Table {
			// Without quotes, git.force-push is a dotted key.
			entries = append(entries, r.actions(entry, prefix+entry.Key+".")...)
		} else if action := r.choice(entry, "action", actions); action != "" {
			entries = append(entries, ActionEntry{prefix + entry.Key, action, r.line(entry.Offset)})
		}
	}
	return entries
}

func (r *reader) guard(n *toml.Node) {
	const keys = "rules rule except writable protected_branches never_push uncommitted rescue_size rescue_age"
	for _, entry := range r.table(n, keys) {
		r.file.lines["guard."+entry.Key] = r.line(entry.Offset)
		switch entry.Key {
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
			if r.is(entry, toml.Array, "written [[guard.rule]]") {
				for _, item := range entry.Children {
					r.ownRule(item)
				}
			}
		case "except":
			if r.is(entry, toml.Array, "written [[guard.except]]") {
				for _, item := range entry.Children {
					r.exception(item)
				}
			}
		}
	}
}

func (r *reader) ownRule(n *toml.Node) {
	own := OwnRule{Action: "block", Line: r.line(n.Offset)}
	texts := map[string]*string{"id": &own.ID, "reason": &own.Reason, "instead": &own.Instead}
	checkExample := checkNotEmpty
	if n.Child("tool") != nil {
		checkExample = checkCall
	}
	for _, entry := range r.table(n, "id reason instead action examples "+patternKeys) {
		switch entry.Key {
		case "action":
			if action := r.choice(entry, "action", actions); action != "" {
				own.Action = action
			}
		case "examples":
			for _, examples := range r.table(entry, "block pass") {
				if commands := r.list(cleaned(examples), checkExample); examples.Key == "block" {
					own.Block = commands
				} else {
					own.Pass = commands
				}
			}
		case "id", "reason", "instead":
			*texts[entry.Key] = r.string(entry)
		default:
			r.patternPart(&own.Pattern, entry)
		}
	}
	pack, name, _ := strings.Cut(own.ID, ".")
	switch complaint := own.check(); {
	case pack == "" || name == "" || strings.ContainsAny(own.ID, "* \t\n"):
		const message = `a rule needs an id of the form pack.name, such as "team.no-publish", not %q`
		r.problem(n.Offset, fmt.Sprintf(message, own.ID))
	case complaint != "":
		r.problem(n.Offset, "rule "+own.ID+" "+complaint)
	case slices.ContainsFunc(r.file.Rules, func(other OwnRule) bool { return other.ID == own.ID }):
		r.problem(n.Offset, fmt.Sprintf("rule %s is defined twice", own.ID))
	default:
		r.file.Rules = append(r.file.Rules, own)
	}
}

func (r *reader) arbiter(n *toml.Node) {
	for _, entry := range r.table(n, "mode allow readable deny_patterns") {
		r.file.lines["arbiter."+entry.Key] = r.line(entry.Offset)
		switch {
		case entry.Key == "mode" && entry.Text == "auto":
			r.problem(entry.Offset, `mode is "safe", "work" or "off"; only hookgen grant approves more, and it expires`)
		case entry.Key == "mode":
			r.file.ArbiterMode = r.choice(entry, "mode", "safe work off")
		case entry.Key == "allow":
			r.file.Allow = r.list(entry, checkPermission)
		case entry.Key == "readable":
			r.file.Readable = r.list(entry, checkGlob)
		default:
			r.file.DenyPatterns = r.list(entry, checkRegexp)
		}
	}
}

func (r *reader) role(n *toml.Node) {
	role := Role{Name: n.Key}
	for _, entry := range r.table(n, "write rules never_push") {
		switch entry.Key {
		case "write":
			r.file.lines["roles."+role.Name+".write"] = r.line(entry.Offset)
			role.Write = r.list(entry, checkRoleGlob)
		case "rules":
			role.Actions = r.actions(entry, "")
		case "never_push":
			role.NeverPush = r.list(cleaned(entry), checkGlob)
		}
	}
	r.file.Roles = append(r.file.Roles, role)
}

// A Retention is how much of the rescues and checkpoints is kept. In a [File], zero means that the key is absent.
type Retention struct {
	Bytes int64
	Age   time.Duration
}

const (
	defaultBytes = 4 << 30
	day          = 24 * time.Hour
	defaultAge   = 7 * day
)

// LastCopyAge is longer than the default age. A shorter one that a person has chosen holds for all.
func (r Retention) LastCopyAge() time.Duration {
	if r.Age < defaultAge {
		return r.Age
	}
	return max(r.Age, 30*day)
}

// under returns the retention with a later layer laid over it. Keeping less is loosening.
func (r Retention) under(later Retention, mayLoosen bool) Retention {
	if mayLoosen {
		return Retention{cmp.Or(later.Bytes, r.Bytes), cmp.Or(later.Age, r.Age)}
	}
	return Retention{max(later.Bytes, r.Bytes), max(later.Age, r.Age)}
}

func (r *reader) size(n *toml.Node) int64 {
	bytes := parseSize(asSeen(n.Text))
	if n.Kind == toml.Integer {
		bytes, _ = strconv.ParseInt(n.Text, 0, 64)
	} else if !r.is(n, toml.String, `a size in quotes, such as "1GiB", or a number of bytes`) {
		return 0
	}
	if bytes <= 0 {
		const want = `a size above zero, such as "1GiB": a number of bytes, or of KB, MB, GB, KiB, MiB or GiB`
		r.problem(n.Offset, fmt.Sprintf("%s: %q is not %s", n.Key, n.Text, want))
	}
	return max(bytes, 0)
}

// parseSize returns 0 for text that is no size.
func parseSize(text string) int64 {
	units := map[string]float64{"": 1, "KB": 1e3, "MB": 1e6, "GB": 1e9, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30}
	text = strings.TrimSpace(text)
	unit := strings.TrimLeft(text, "0123456789.")
	number, err := strconv.ParseFloat(strings.TrimSuffix(text, unit), 64)
	bytes := number * units[strings.TrimSpace(unit)]
	if err != nil || bytes >= math.MaxInt64 {
		return 0
	}
	return int64(bytes)
}

func (r *reader) age(n *toml.Node) time.Duration {
	if !r.is(n, toml.String, `a duration in quotes, such as "7d"`) {
		return 0
	}
	text := r.string(n)
	age, _ := time.ParseDuration(text)
	if count, isDays := strings.CutSuffix(text, "d"); isDays {
		if days, err := strconv.ParseUint(count, 10, 16); err == nil {
			age = time.Duration(days) * day
		}
	}
	if age <= 0 {
		r.problem(n.Offset, fmt.Sprintf("%s: %q is not a duration above zero, such as 30m, 8h or 7d", n.Key, n.Text))
	}
	return max(age, 0)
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
	if len(r.file.Problems) < mostProblems {
		r.file.Problems = append(r.file.Problems, Problem{r.file.Path, r.line(offset), message})
	}
}

func (r *reader) is(n *toml.Node, kind toml.Kind, description string) bool {
	if n.Kind != kind {
		r.problem(n.Offset, fmt.Sprintf("%s must be %s", n.Key, description))
	}
	return n.Kind == kind
}

// table returns a table's entries that have one of the keys; with no keys, all.
func (r *reader) table(n *toml.Node, keys string) []*toml.Node {
	if !r.is(n, toml.Table, "a table") {
		return nil
	}
	return slices.DeleteFunc(n.Children, func(entry *toml.Node) bool {
		return keys != "" && !r.isOneOf(entry, "key", entry.Key, keys)
	})
}

func (r *reader) isOneOf(n *toml.Node, what, name, valid string) bool {
	known := word.Listed(valid, name)
	if !known {
		names := strings.Fields(valid)
		nearest, all := userfile.Nearest(name, names), strings.Join(names, ", ")
		r.problem(n.Offset, fmt.Sprintf("unknown %s %q; the nearest is %q (of %s)", what, name, nearest, all))
	}
	return known
}

func (r *reader) string(n *toml.Node) string {
	if !r.is(n, toml.String, "a string in quotes") {
		return ""
	}
	return strings.TrimSpace(asSeen(n.Text))
}

func (r *reader) choice(n *toml.Node, what, valid string) string {
	if !r.is(n, toml.String, "a string, one of: "+valid) || !r.isOneOf(n, what, n.Text, valid) {
		return ""
	}
	return n.Text
}

// list returns the strings about which check has no complaint.
func (r *reader) list(n *toml.Node, check func(string) string) []string {
	if !r.is(n, toml.Array, `a list of strings, such as ["a", "b"]`) {
		return nil
	}
	texts := make([]string, 0, len(n.Children))
	for _, item := range n.Children {
		if !r.is(item, toml.String, "a list of strings") {
			continue
		}
		if complaint := cmp.Or(checkSeen(item.Text), check(item.Text)); complaint != "" {
			r.problem(item.Offset, fmt.Sprintf("%s: %q %s", n.Key, item.Text, complaint))
		} else {
			texts = append(texts, item.Text)
		}
	}
	return texts
}

// A check returns its complaint about a text, or "".

func checkNotEmpty(text string) string {
	if strings.TrimSpace(text) == "" {
		return "is empty"
	}
	return ""
}

func checkSeen(text string) string {
	if seen := asSeen(text); seen != text {
		const message = "holds a special space or an invisible character; write %q, or a wildcard in its place"
		return fmt.Sprintf(message, seen)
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
			const known = "the only one is {project}, and {instance} in a role's write"
			return fmt.Sprintf("has the unknown placeholder {%s}; %s", name, known)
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
	isWellNamed := tool != "" && !strings.Contains(tool, " ") && (tool[0] < 'a' || strings.HasPrefix(tool, "mcp__"))
	isClosed := len(content) > 1 && strings.HasSuffix(content, ")")
	if !isWellNamed || hasContent && !isClosed {
		return `is not a permission rule such as "Bash(go test *)"`
	}
	return ""
}

// asSeen returns pasted text as it looks: with a plain space for any other, and without invisible characters.
func asSeen(text string) string {
	var previous rune
	return strings.Map(func(c rune) rune {
		// Persian and emoji are spelled with joiners.
		isSpelling := previous > unicode.MaxASCII && unicode.In(c, unicode.Join_Control, unicode.Variation_Selector)
		switch {
		case c <= unicode.MaxASCII || isSpelling:
		case unicode.IsSpace(c):
			c = ' '
		case unicode.In(c, unicode.C, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
			return -1
		}
		previous = c
		return c
	}, text)
}

// cleaned takes the items of a list as they look. It is for values in which an unseen character is never meant, and
// which would leave a hole if they were dropped.
func cleaned(list *toml.Node) *toml.Node {
	for _, item := range list.Children {
		item.Text = strings.TrimSpace(asSeen(item.Text))
	}
	return list
}
