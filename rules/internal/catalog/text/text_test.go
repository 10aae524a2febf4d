package text_test

import (
	"testing"

	"example.com/hookkit/rules/internal/guard/rule/ruletest"
)

func TestOnlyWhatShowsContentPrints(t *testing.T) {
	ruletest.WantEffects(t, map[string]string{
		"cat notes.txt":               "print notes.txt",
		"wc -l notes.txt":             "",
		"grep -c a notes.txt":         "",
		"grep a notes.txt":            "print notes.txt",
		"sort -o names.txt notes.txt": "print notes.txt, overwrite names.txt",
		"tee -a notes.txt":            "append notes.txt",
	})
}
