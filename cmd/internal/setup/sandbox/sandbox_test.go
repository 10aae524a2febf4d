package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"example.com/hookkit/rules"
)

func TestOnlyTheCachesOfPresentToolchainsAreMade(t *testing.T) {
	home, bin := t.TempDir(), t.TempDir()
	for name, value := range map[string]string{"HOME": home, "PATH": bin, "TMPDIR": filepath.Dir(home)} {
		t.Setenv(name, value)
	}
	if err := os.WriteFile(filepath.Join(bin, "npm"), nil, 0o755); err != nil {
		t.Fatal(err)
	}
	s := Settings(rules.Load(rules.Options{ProjectDir: bin, SkipUserPolicy: true}), false)
	if slices.Contains(s.Filesystem.AllowWrite, filepath.Dir(home)) {
		t.Error("a temp folder that holds home is open")
	}
	s.Filesystem.AllowWrite = []string{"~/.npm", "~/go/pkg", "~/scratch"}
	MakeCaches(s)
	if made, _ := filepath.Glob(home + "/*"); !slices.Equal(made, []string{home + "/.npm"}) {
		t.Errorf("it made %q", made)
	}
}
