package secrets

import (
	"testing"

	"example.com/hookkit/rules/internal/guard/rule/ruletest"
	"example.com/hookkit/rules/internal/machine/machinetest"
)

func TestSecretsAreUsedButNotShownMovedOrLost(t *testing.T) {
	for line, want := range map[string]string{
		"cat .env":                    "secrets.print",
		"cat .env | wc -l":            "",
		"cp .env /tmp/.env":           "secrets.copy-out",
		"cp .env env.txt":             "secrets.copy-out",
		"cp .env .env.bak":            "",
		"cp .env ../project-worker2/": "",
		"rm .env":                     "secrets.destroy",
		"echo A=1 >> .env":            "",
		"rm build/.env":               "",
	} {
		call := ruletest.Call(t, machinetest.New(), line)
		if got := ruletest.Objection(Rules, call); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
