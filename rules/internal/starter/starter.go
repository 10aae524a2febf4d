// Package starter writes a first policy for a project. The policy is valid whatever
// the repository's names hold, and all in it that is not a comment only tightens.
package starter

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/hookkit/rules/internal/machine"
)

// Policy returns the text for the project at root.
func Policy(facts machine.Facts, root string) []byte {
	p := survey(facts, root)
	var page strings.Builder
	page.WriteString(`# Hookkit's policy for this repository, on top of the built-in rules (hookgen rules).
# What is in force here only tightens, so it applies to everyone at once.
# Check an edit with: hookgen test --policy .claude/hookkit.toml
`)
	if secrets := p.secrets(); len(secrets) > 0 {
		const mostShown = 4
		fmt.Fprintf(&page, "\n# The built-in rules already keep secrets such as %s.\n",
			quoted(secrets[:min(len(secrets), mostShown)]...))
	}
	page.WriteString("\n[guard]\n# No rewrite and no remote delete.\n")
	fmt.Fprintf(&page, "protected_branches = [%s]\n", quoted(p.branches...))
	for _, r := range p.risks() {
		fmt.Fprintf(&page, "\n# Found %s.\n[[guard.rule]]\nid = %s\ncommand = %s\naction = \"ask\"\nreason = %s\n",
			quoted(r.file), quoted("project."+r.name()), quoted(r.command+" *"), quoted(r.reason))
	}
	page.WriteString(`
# What follows loosens. Once uncommented it applies after a person runs hookgen trust,
# which is needed again after every edit.
# [arbiter]
# mode = "work"  # approve everyday edits, builds and tests without a dialog
`)
	if checks := p.checks(); len(checks) > 0 {
		for i, command := range checks {
			checks[i] = "Bash(" + command + " *)"
		}
		fmt.Fprintf(&page, "# allow = [%s]  # or only these\n", quoted(slices.Compact(checks)...))
	}
	return []byte(page.String())
}

// quoted keeps any text on one line, for a comment. For printable text it is a TOML value too.
func quoted(texts ...string) string {
	var items []string
	for _, text := range texts {
		items = append(items, strconv.Quote(text))
	}
	return strings.Join(items, ", ")
}
