// Package registration reads a client's Setup on this machine: where its hooks lie, what to write there, and what
// keeps them from running. It changes nothing. Claude Code's own settings are the business of package handlers.
package registration

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/hookkit"
)

// A Site is a client as seen from a project.
type Site struct {
	Client  *client.Client
	Project string // empty outside any
}

// Found returns the clients that have a program on PATH, or a folder of their own.
func Found() []*client.Client {
	return slices.DeleteFunc(client.All(), func(c *client.Client) bool {
		_, err := os.Stat(Site{Client: c}.path("{home}"))
		return err != nil && !slices.ContainsFunc(c.Setup.Programs, func(program string) bool {
			_, err := exec.LookPath(program)
			return err == nil
		})
	})
}

// path resolves one of the Setup's paths. It is empty where there is no such place.
func (s Site) path(pattern string) string {
	place, rest, _ := strings.Cut(pattern, "/")
	folder := s.Project
	if home := s.Client.Setup.Home; place == "{home}" {
		if folder = os.Getenv(home.Variable); folder != "" {
			folder = filepath.Join(folder, home.Below)
		} else if user, err := os.UserHomeDir(); err == nil {
			folder = filepath.Join(user, home.Default, home.Below)
		}
	}
	if folder == "" || pattern == "" {
		return ""
	}
	path, _ := filepath.Abs(filepath.Join(folder, rest))
	return path
}

// File returns the file that holds a scope's hooks.
func (s Site) File(scope string) (hookkit.SettingsFile, error) {
	file := hookkit.SettingsFile{Scope: scope}
	switch scope {
	case "user":
		if file.Path = s.path(s.Client.Setup.UserFile); file.Path == "" {
			return file, errors.New("HOME is not set")
		}
	case "project":
		if file.Path = s.path(s.Client.Setup.ProjectFile); file.Path == "" {
			return file, errors.New("home and the root directory are no project; go to one, or use --scope user")
		}
	default:
		return file, fmt.Errorf("for %s, --scope is user or project, not %q", s.Client.Title, scope)
	}
	return file, nil
}
