package system_test

import (
	"testing"

	"example.com/hookkit/rules/internal/guard/rule/ruletest"
)

func TestDangersAndTheirNeighbours(t *testing.T) {
	ruletest.WantEffects(t, map[string]string{
		"mkfs.ext4 /dev/sda1":    "disk.format, more",
		"vault kv get secret/db": "secrets.print-value, more",
		"vault kv list secret":   "more",
		"sops -d secrets.yml":    "secrets.print-value, more",
		"sops -d -i secrets.yml": "more",
		"ps aux":                 "",
	})
}
