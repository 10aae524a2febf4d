package git_test

import (
	"testing"

	"example.com/hookkit/rules/internal/guard/rule/ruletest"
)

func TestOnlyReadsAreUnderstoodWhole(t *testing.T) {
	ruletest.WantEffects(t, map[string]string{
		"git status --short":      "",
		"git log --oneline -5":    "",
		"git branch":              "",
		"git branch topic":        "more",
		"git commit -m Start":     "more",
		"git -c core.pager=x log": "more",
	})
}
