// Package scope knows where Claude Code keeps its settings, on a machine that the caller describes.
package scope

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// The scopes, as Claude Code names them.
const (
	Managed = "managed"
	User    = "user"
	Project = "project"
	Local   = "local"
)

// A File is one place where Claude Code looks for settings.
type File struct{ Scope, Path string }

// A Machine answers as package os does.
type Machine interface {
	LookupEnv(name string) (string, bool)
	ReadDir(path string) ([]fs.DirEntry, error)
}

// OS is the machine that the program runs on.
type OS struct{}

// LookupEnv implements [Machine].
func (OS) LookupEnv(name string) (string, bool) { return os.LookupEnv(name) }

// ReadDir implements [Machine].
func (OS) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }

// ConfigDir returns Claude Code's own folder.
func ConfigDir(m Machine) string { return configOr(m, ".claude") }

// StateFile returns the file in which Claude Code notes the folders that the user trusts.
func StateFile(m Machine) string { return filepath.Join(configOr(m, ""), ".claude.json") }

func configOr(m Machine, inHome string) string {
	config, _ := m.LookupEnv("CLAUDE_CONFIG_DIR")
	home, _ := m.LookupEnv("HOME")
	if runtime.GOOS == "windows" {
		home, _ = m.LookupEnv("USERPROFILE")
	}
	return cmp.Or(config, filepath.Join(cmp.Or(home, "/"), inHome))
}

// Files returns the managed files, the user's, and those in project unless that is empty.
func Files(m Machine, project string) []File {
	managed := "/etc/claude-code"
	switch runtime.GOOS {
	case "darwin":
		managed = "/Library/Application Support/ClaudeCode"
	case "windows":
		managed = `C:\Program Files\ClaudeCode`
	}
	files := []File{{Managed, filepath.Join(managed, "managed-settings.json")}}
	dropIns, _ := m.ReadDir(filepath.Join(managed, "managed-settings.d"))
	for _, entry := range dropIns {
		if strings.HasSuffix(entry.Name(), ".json") {
			files = append(files, File{Managed, filepath.Join(managed, "managed-settings.d", entry.Name())})
		}
	}
	files = append(files, File{User, filepath.Join(ConfigDir(m), "settings.json")})
	if project == "" {
		return files
	}
	return append(files, In(project, Project), In(project, Local))
}

// In returns a folder's file of the scope Project or Local.
func In(dir, scope string) File {
	if scope == Local {
		return File{scope, filepath.Join(dir, ".claude", "settings.local.json")}
	}
	return File{scope, filepath.Join(dir, ".claude", "settings.json")}
}
