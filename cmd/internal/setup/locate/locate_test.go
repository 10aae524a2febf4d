package locate

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAReplacedLinkLeavesItsTarget(t *testing.T) {
	dir := t.TempDir()
	link, target := filepath.Join(dir, "hookgen"), filepath.Join(dir, "the plugin's")
	if os.WriteFile(target, []byte("old"), 0o755) != nil || os.Symlink(target, link) != nil {
		t.Fatal("the link cannot be made")
	}
	err := replace(link, []byte("new"))
	fresh, _ := os.ReadFile(link)
	kept, _ := os.ReadFile(target)
	if entries, _ := os.ReadDir(dir); err != nil || string(fresh)+string(kept) != "newold" || len(entries) != 2 {
		t.Errorf("they hold %q and %q among %v: %v", fresh, kept, entries, err)
	}
}
