package fs

import (
	"testing"

	"example.com/hookkit/rules/internal/guard/rule/ruletest"
	"example.com/hookkit/rules/internal/machine/machinetest"
)

func TestEachZoneHasItsRule(t *testing.T) {
	for line, want := range map[string]string{
		"rm -rf /usr":                  "fs.system",
		"rm -rf ~/Documents":           "fs.home",
		"echo x > ~/.zshrc":            "fs.dotfile",
		"rm -rf .git":                  "fs.git-dir",
		"rm -rf ../project":            "fs.project-root",
		"rm -rf /data/uploads":         "fs.outside-project",
		"ssh box rm /srv/app/app.db":   "fs.system",
		"ssh box rm /srv/app/old.conf": "",
		"echo x >> ~/.zshrc":           "",
		"mv ~/Desktop/todo.txt docs/":  "",
		"rm -rf build /tmp/scratch":    "",
	} {
		call := ruletest.Call(t, machinetest.New(), line)
		if got := ruletest.Objection(Rules, call); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
