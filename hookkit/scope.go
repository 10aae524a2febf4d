package hookkit

import (
	"io/fs"
	"os"

	"example.com/hookkit/hookkit/scope"
)

type thisMachine struct{}

func (thisMachine) LookupEnv(name string) (string, bool)       { return os.LookupEnv(name) }
func (thisMachine) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }

// ConfigDir returns Claude Code's own folder: $CLAUDE_CONFIG_DIR, or ~/.claude.
func ConfigDir() string { return scope.ConfigDir(thisMachine{}) }

// A SettingsFile is one place where Claude Code looks for settings.
type SettingsFile struct {
	Scope string // managed, user, project or local
	Path  string
}

// SettingsFiles returns the settings files for a project, whether or not they
// exist. With no project it returns those of the machine and the user.
func SettingsFiles(project string) []SettingsFile {
	var files []SettingsFile
	for _, file := range scope.Files(thisMachine{}, project) {
		files = append(files, SettingsFile(file))
	}
	return files
}
