package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"example.com/hookkit/hookkit/userfile"
)

const (
	formatVersion = "1"
	actions       = "off warn ask block"
	mostProblems  = 50 // that are reported for one file
)

// Parse reads a policy. Rule ids are checked later, once all layers are known.
func Parse(path string, data []byte) *File {
	r := reader{file: &File{Path: path, lines: map[string]int{}}, text: userfile.UTF8(data)}
	if hasTooManyBrackets(r.text) {
		return Unreadable(path, "it has over 20,000 brackets")
	}
	root := r.parse()
	if version := root.child("version"); version != nil && version.text != formatVersion {
		const message = "this is format version %s, and this Hookkit knows only version %s: upgrade Hookkit"
		r.problem(version.offset, fmt.Sprintf(message, version.text, formatVersion))
	}
	for _, entry := range r.table(root, "version locked guard arbiter roles") {
		switch entry.key {
		case keyLocked:
			r.file.lines[keyLocked] = r.line(entry.offset)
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
		r.file.lines["guard."+entry.key] = r.line(entry.offset)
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
		const message = `a rule needs an id of the form pack.name, such as "team.no-publish", not %q`
		r.problem(n.offset, fmt.Sprintf(message, own.ID))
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
		r.file.lines["arbiter."+entry.key] = r.line(entry.offset)
		switch {
		case entry.key == "mode" && entry.text == "auto":
			r.problem(entry.offset, `mode is "safe", "work" or "off"; only hookgen grant approves more, and it expires`)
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
			r.file.lines["roles."+role.Name+".write"] = r.line(entry.offset)
			role.Write = r.list(entry, checkRoleGlob)
		case "rules":
			role.Actions = r.actions(entry, "")
		case "never_push":
			role.NeverPush = r.list(cleaned(entry), checkGlob)
		}
	}
	r.file.Roles = append(r.file.Roles, role)
}
