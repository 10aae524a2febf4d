package rescue

import (
	"strings"

	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules"
)

// Describe returns a call's [Record.Command]: its shell source, or else the tool and its files.
func Describe(tool hookkit.Tool, verdict rules.Verdict) string {
	if source := tool.Source(); source != "" {
		return source
	}
	if tool.Path != "" {
		return tool.Name + " " + tool.Path
	}
	// A patch names its files only in its text, which the verdict has read.
	words := []string{tool.Name}
	for _, path := range verdict.Changes {
		words = append(words, snapshot.Relative(verdict.Worktree, path))
	}
	return strings.Join(words, " ")
}
