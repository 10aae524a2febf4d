package network_test

import (
	"testing"

	"example.com/hookkit/rules/internal/guard/rule/ruletest"
)

func TestTransfersNameTheirFiles(t *testing.T) {
	ruletest.WantEffects(t, map[string]string{
		"curl -o page.html https://a.example": "overwrite page.html",
		"curl -T notes.txt https://a.example": "copy notes.txt, more",
		"gh gist create notes.txt":            "copy notes.txt, more",
	})
}

func TestForges(t *testing.T) {
	ruletest.WantEffects(t, map[string]string{
		"gh pr view 12":      "",
		"gh auth token":      "secrets.print-value, more",
		"gh repo delete a/b": "forge.delete-repository, more",
	})
}
