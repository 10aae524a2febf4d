package rules

import (
	"slices"

	"example.com/hookkit/rules/internal/word"
)

// DenyEntries returns the permissions.deny entries that back up the process
// rules, less those of a rule that the policy does not let block.
func (p *Policy) DenyEntries() []string {
	var entries []string
	add := func(entry string, ids ...string) {
		isWeakened := slices.ContainsFunc(ids, func(id string) bool { return p.action(id, Block) != Block })
		if !isWeakened && !p.isExceptedEntry(entry, ids) {
			entries = append(entries, entry)
		}
	}
	add("Bash(pkill:*)", "process.kill-by-name")
	add("Bash(killall:*)", "process.kill-by-name")
	add("Bash(kill -9:*)", "process.kill-all", "process.kill-by-lookup", "process.kill-agent")
	return entries
}

// meetsDenyEntry follows the client, whose deny rules see through some wrappers but not into nested scripts.
func (p *Policy) meetsDenyEntry(commands []*word.Command) bool {
	entries := p.DenyEntries()
	return slices.ContainsFunc(commands, func(cmd *word.Command) bool {
		for outer := cmd.Parent; outer != nil; outer = outer.Parent {
			if !outer.Is("sudo env command timeout nice nohup setsid exec xargs function") {
				return false
			}
		}
		entry := "Bash(" + cmd.Name + ":*)"
		if cmd.Name == "kill" && len(cmd.Args) > 0 {
			entry = "Bash(kill " + cmd.Args[0].Text + ":*)"
		}
		return slices.Contains(entries, entry)
	})
}
