package policy

import (
	"testing"

	"github.com/pelletier/go-toml/v2"

	"example.com/hookkit/hookkit/userfile"
)

// FuzzParse checks that what is not TOML is never taken without a word, and that an untrusted file never loosens.
func FuzzParse(f *testing.F) {
	f.Add("[guard]\nrules = { 'git.*' = 'off', a.b = 'ask' }\nwritable = ['~/a']\n" +
		"[arbiter]\nallow = ['Bash']\ndeny_patterns = ['(?i)a']")
	f.Add("[[guard.rule]]\nid = 'a.b'\ncommand = \"x '*' y:*\"\nexamples = { block = ['x'] }\n" +
		"[roles.w]\nwrite = ['{project}/**']\nbroken")
	f.Add("guard.except = [{ rule = 'git', command = 'y | A=1 x -a *' }, { rule = 'git', tool = 'x', input.a.b = 1 }]")
	f.Fuzz(func(t *testing.T, text string) {
		file := Parse("p.toml", []byte(text))
		var decoded struct{}
		if err := toml.Unmarshal(userfile.UTF8([]byte(text)), &decoded); err != nil && len(file.Problems) == 0 {
			t.Fatalf("no problem is reported, though: %v", err)
		}
		stack := Stack{Layers: []Layer{{File: file, Untrusted: true}}, Role: "w"}
		stack.CheckIDs([]string{"git.force-push"})
		all := stack.Settings()
		loosened := len(all.Writable) + len(all.Allow) + len(all.RoleWrite) + len(all.Exceptions)
		if stack.Action("git.force-push", "block") != "block" || loosened > 0 {
			t.Fatal("an untrusted file loosened something")
		}
	})
}
