package files_test

import (
	"testing"

	"example.com/hookkit/rules/internal/guard/rule/ruletest"
)

func TestEachOperandGetsItsEffect(t *testing.T) {
	ruletest.WantEffects(t, map[string]string{
		"rm -r docs notes.txt":    "delete docs, delete notes.txt",
		"mv notes.txt names.txt":  "move notes.txt, replace names.txt",
		"cp notes.txt names.txt":  "copy notes.txt, replace names.txt",
		"truncate -s 0 notes.txt": "wipe notes.txt",
		"mkdir -p a/b":            "mkdir a/b",
		"chmod +x notes.txt":      "chmod notes.txt",
		"rm -- -f":                "delete -f",
	})
}
