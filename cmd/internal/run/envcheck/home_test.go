package envcheck

import (
	"os"
	"path/filepath"
	"testing"
)

func TestFolderIsOwnOnlyWithNothingElseInIt(t *testing.T) {
	local := filepath.Join(t.TempDir(), ".local")
	for _, step := range []struct {
		made  string
		isOwn bool
	}{{"state/hookkit", true}, {"share/claude", true}, {"share/other", false}} {
		if err := os.MkdirAll(filepath.Join(local, step.made), 0o700); err != nil {
			t.Fatal(err)
		}
		if (Check{}).holdsOnlyOwn(local, 0) != step.isOwn {
			t.Errorf("after %s: want %v", step.made, step.isOwn)
		}
	}
}
