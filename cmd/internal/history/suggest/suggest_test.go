package suggest

import "testing"

func TestCoveringKeepsTheCommonWords(t *testing.T) {
	for _, c := range []struct{ a, b, want string }{
		{"Bash(make test)", "Bash(make test)", "Bash(make test)"},
		{"Bash(npm run lint)", "Bash(npm run build)", "Bash(npm run *)"},
		{"Bash(go test *)", "Bash(go test -v)", "Bash(go test *)"},
	} {
		if got := covering(c.a, c.b); got != c.want {
			t.Errorf("%s and %s: got %s, want %s", c.a, c.b, got, c.want)
		}
	}
}

func TestNoSecretOrControlCharacterIsSuggested(t *testing.T) {
	for text, want := range map[string]bool{"make test": true, "mysql -phunter2": false, "echo \x1b[2J": false} {
		if isFitToKeep(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}
