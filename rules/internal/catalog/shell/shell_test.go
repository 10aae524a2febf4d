package shell_test

import (
	"testing"

	"example.com/hookkit/rules/internal/guard/rule/ruletest"
)

func TestAWrapperHidesNothing(t *testing.T) {
	ruletest.WantEffects(t, map[string]string{
		"timeout 5 rm notes.txt":         "delete notes.txt",
		"env A=1 nice -n 5 rm notes.txt": "delete notes.txt",
		"echo notes.txt | xargs rm":      "delete notes.txt",
		"sudo -u root rm notes.txt":      "delete notes.txt, more",
		"command -v rm":                  "",
		"echo rm notes.txt":              "",
	})
}
