package main

import (
	"fmt"
	"strings"

	"example.com/hookkit/rules"
)

func reference(list []rules.Rule) string {
	var page strings.Builder
	page.WriteString(`# Rules

<!-- Generated from the rules by make docs. -->

Each rule blocks unless it says otherwise, and a [policy](policy.md) can change that. ` +
		`The examples are run as tests, on the
[fixtures' machine](tables.md#the-machine). [The guard](guard.md) explains how commands and paths are resolved.
`)
	previous := ""
	for _, r := range list {
		if pack, _, _ := strings.Cut(r.ID, "."); pack != previous {
			fmt.Fprintf(&page, "\n## %s\n", pack)
			previous = pack
		}
		fmt.Fprintf(&page, "\n### %s\n\n%s", r.ID, r.Reason)
		if r.Action != rules.Block {
			fmt.Fprintf(&page, " Its action is `%s`.", r.Action)
		}
		fmt.Fprintf(&page, "\n\n%s\n\n```text\n", alternative(r, "`"))
		for _, row := range details(r)[4:] {
			fmt.Fprintf(&page, "%-8s%s\n", row[0], row[1])
		}
		page.WriteString("```\n")
	}
	return page.String()
}
