package task

import (
	"slices"
	"strings"
)

// A usageEntry is an argument or a flag that a mise task declares.
type usageEntry struct {
	name, value string
	flags       []string // its spellings; none for an argument
	takesValue  bool
}

// usageVariables returns the usage_NAME=value that mise makes of a task's usage and its arguments.
func usageVariables(usage string, args []string) (env []string) {
	entries := parseUsage(usage)
	next := 0
	for i := 0; i < len(args); i++ {
		flag, value, isJoined := strings.Cut(args[i], "=")
		switch at := slices.IndexFunc(entries, func(e usageEntry) bool { return slices.Contains(e.flags, flag) }); {
		case at >= 0 && isJoined:
			entries[at].value = value
		case at >= 0 && entries[at].takesValue && i+1 < len(args):
			i++
			entries[at].value = args[i]
		case at >= 0:
			entries[at].value = "true"
		default:
			for next < len(entries) && entries[next].flags != nil {
				next++
			}
			if next < len(entries) {
				entries[next].value = args[i]
				next++
			}
		}
	}
	for _, entry := range entries {
		if entry.value != "" {
			env = append(env, "usage_"+strings.ReplaceAll(entry.name, "-", "_")+"="+entry.value)
		}
	}
	return env
}

// parseUsage reads lines such as `arg "<name>" default="shop"` and `flag "-e --env <env>"`.
func parseUsage(usage string) (entries []usageEntry) {
	const mostEntries = 64
	for line := range strings.Lines(usage) {
		words, _ := tokenize(line)
		if words.at(0) != "arg" && words.at(0) != "flag" || len(entries) == mostEntries {
			continue
		}
		var entry usageEntry
		for part := range strings.FieldsSeq(unquoteJust(words.at(1))) {
			if strings.HasPrefix(part, "-") {
				entry.name, entry.flags = strings.TrimLeft(part, "-"), append(entry.flags, part)
			} else if entry.takesValue = true; entry.flags == nil {
				entry.name = strings.Trim(part, "<>[].")
			}
		}
		if i := slices.Index(words, "default"); i >= 0 {
			entry.value = unquoteJust(words.at(i + 2))
		}
		entries = append(entries, entry)
	}
	return entries
}
