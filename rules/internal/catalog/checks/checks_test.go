package checks_test

import (
	"testing"

	"example.com/hookkit/rules/internal/guard/rule/ruletest"
)

func TestAChecksOutputIsAWrite(t *testing.T) {
	ruletest.WantEffects(t, map[string]string{
		"gcc -o app main.c":       "overwrite app, more",
		"javac -d classes A.java": "mkdir classes, more",
		"pytest -x":               "more",
		"gcc --version":           "",
	})
}
