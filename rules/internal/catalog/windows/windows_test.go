package windows_test

import (
	"testing"

	"example.com/hookkit/rules/internal/guard/rule/ruletest"
)

func TestCmdletsAndBuiltins(t *testing.T) {
	ruletest.WantEffects(t, map[string]string{
		"pwsh -c 'Remove-Item notes.txt'":         "delete notes.txt",
		"pwsh -c 'Remove-Item notes.txt -WhatIf'": "more",
		"pwsh -c 'Get-Content notes.txt'":         "print notes.txt",
		"pwsh -c 'Set-Content notes.txt a'":       "overwrite notes.txt",
		"cmd.exe /c 'del notes.txt'":              "delete notes.txt, more",
	})
}
