// Package permission reads the user's Claude Code permission rules, and matches them as the client does.
package permission

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"syscall"

	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/userfile"
	"example.com/hookkit/rules/internal/machine"
)

// A Rule is one entry, such as Bash(go test *) or Read(./secrets/**).
type Rule struct {
	Text    string
	tool    string
	content string
	// roots are the folders that a path starting with one slash may be relative to.
	roots []string
}

// Rules is a list of entries.
type Rules []Rule

// A Set is all the rules in force.
type Set struct {
	Allow Rules
	// Hold joins the ask and the deny rules: either leaves a request to a person.
	Hold Rules
	Dirs []string // additional directories
}

// Parse reads entries from a source whose paths start at one of roots.
func Parse(texts []string, roots ...string) Rules {
	rules := make(Rules, 0, len(texts))
	for _, text := range texts {
		tool, content, _ := strings.Cut(strings.TrimSpace(text), "(")
		if content = strings.TrimSuffix(content, ")"); strings.Contains(content, `\`) {
			content = strings.NewReplacer(`\(`, "(", `\)`, ")", `\\`, `\`).Replace(content)
		}
		rules = append(rules, Rule{text, tool, content, roots})
	}
	return rules
}

// Load reads the managed, user, project and local settings. The client looks in
// the folder where it started, which may lie below the project's root.
func Load(facts machine.Facts, project, started string) (Set, error) {
	files := hookkit.SettingsFiles(project)
	if started != project {
		below := hookkit.SettingsFiles(started)
		files = append(files, below[len(below)-2:]...)
	}
	var set Set
	managedOnly := false
	for _, file := range files {
		data, err := facts.ReadFile(file.Path)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || err == nil && strings.TrimSpace(string(data)) == "" {
			continue
		} else if err != nil {
			return set, err
		}
		text := string(userfile.UTF8(data))
		lists, ok := permissionLists(text)
		if !ok {
			return set, fmt.Errorf("%s is not valid settings", file.Path)
		}
		roots := []string{path.Dir(path.Dir(file.Path))}
		if file.Scope == "user" || file.Scope == "managed" {
			roots = []string{path.Dir(file.Path), started}
		}
		set.Hold = append(set.Hold, Parse(append(lists["ask"], lists["deny"]...), roots...)...)
		if file.Scope == "managed" || !managedOnly {
			set.Allow, set.Dirs = append(set.Allow, Parse(lists["allow"], roots[0])...), append(set.Dirs, lists["additionalDirectories"]...)
		}
		managedOnly = managedOnly || file.Scope == "managed" && gjson.Get(text, "allowManagedPermissionRulesOnly").Bool()
	}
	return set, nil
}

// permissionLists keeps the last of duplicate keys, as the client does.
func permissionLists(text string) (lists map[string][]string, ok bool) {
	root := gjson.Parse(text)
	if !root.IsObject() || !gjson.Valid(text) {
		return nil, false
	}
	ok = true
	root.ForEach(func(key, permissions gjson.Result) bool {
		if key.Str != "permissions" {
			return true
		}
		lists, ok = map[string][]string{}, permissions.IsObject()
		permissions.ForEach(func(name, list gjson.Result) bool {
			if name.Str == "allow" || name.Str == "ask" || name.Str == "deny" || name.Str == "additionalDirectories" {
				lists[name.Str], ok = nil, ok && list.IsArray()
				for _, item := range list.Array() {
					lists[name.Str] = append(lists[name.Str], item.Str)
				}
			}
			return true
		})
		return true
	})
	return lists, ok
}
