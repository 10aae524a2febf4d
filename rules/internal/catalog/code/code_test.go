package code_test

import (
	"testing"

	"example.com/hookkit/rules/internal/guard/rule/ruletest"
)

func TestInlineCodeIsRead(t *testing.T) {
	ruletest.WantEffects(t, map[string]string{
		`python3 -c "import shutil; shutil.rmtree('docs')"`: "delete docs, more",
		`python3 -c "print('rm -r docs')"`:                  "more",
		"sh -c 'rm notes.txt'":                              "delete notes.txt",
		"sed -i s/a/b/ notes.txt":                           "edit notes.txt",
		"sed -n 1p notes.txt":                               "print notes.txt",
		"awk '{print $1}' notes.txt":                        "print notes.txt",
	})
}
