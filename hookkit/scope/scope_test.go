package scope

import (
	"io/fs"
	"path/filepath"
	"slices"
	"testing"
)

// environment is a machine with variables and no files.
type environment map[string]string

func (e environment) LookupEnv(name string) (string, bool) {
	value, isSet := e[name]
	return value, isSet
}

func (environment) ReadDir(string) ([]fs.DirEntry, error) { return nil, fs.ErrNotExist }

func TestTheUsersFileFollowsTheConfigDir(t *testing.T) {
	for want, m := range map[string]environment{
		"/home/dev/.claude/settings.json": {"HOME": "/home/dev"},
		"/config/settings.json":           {"HOME": "/home/dev", "CLAUDE_CONFIG_DIR": "/config"},
	} {
		files := Files(m, "")
		isWanted := func(f File) bool { return f.Scope == User && filepath.ToSlash(f.Path) == want }
		if !slices.ContainsFunc(files, isWanted) {
			t.Errorf("%v lacks %s", files, want)
		}
	}
}
