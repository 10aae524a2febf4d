// Package plugin packs Hookkit as a Claude Code plugin in a marketplace of its own, and finds it once it is installed.
// Writing one changes no file but its own, and replaces each whole, since the client runs the plugin from that folder.
package plugin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/state/atomicfile"
	"example.com/hookkit/cmd/internal/version"
	"example.com/hookkit/hookkit/userfile"
)

const (
	// Name is that of the marketplace and of the plugin.
	Name = "hookkit"
	// ID is what claude plugin install takes.
	ID = Name + "@" + Name

	description     = "Blocks what destroys, keeps copies for undo, approves what is safe, and records how runs end"
	marketplaceFile = ".claude-plugin/marketplace.json"
	pluginFolder    = "./plugins/" + Name
	manifestFile    = ".claude-plugin/plugin.json"
)

type author struct {
	Name string `json:"name"`
}

type marketplace struct {
	Name        string    `json:"name"`
	Description string    `json:"description"`
	Owner       author    `json:"owner"`
	Plugins     []listing `json:"plugins"`
}

type listing struct {
	Name   string `json:"name"`
	Source string `json:"source"`
}

type manifest struct {
	Name        string `json:"name"`
	Version     string `json:"version"`
	Description string `json:"description"`
	Author      author `json:"author"`
	// Hooks is loaded as well as hooksFile.
	Hooks string `json:"hooks"`
}

// Write makes or renews the marketplace in dir.
func Write(dir string, builds []Build) error {
	common, newer, err := hooks()
	if err = cmp.Or(err, checkFolder(dir), checkBuilds(builds)); err != nil {
		return err
	}
	// This goes first, since it marks the folder as one that a later run may finish.
	market := marketplace{Name, description, author{"Hookkit"}, []listing{{Name, pluginFolder}}}
	if err := writeJSON(filepath.Join(dir, marketplaceFile), market); err != nil {
		return err
	}
	root := filepath.Join(dir, pluginFolder)
	if err := writePrograms(filepath.Join(root, programFolder), builds); err != nil {
		return err
	}
	own := manifest{Name, version.Version, description, author{"Hookkit"}, newerHooksFile}
	return cmp.Or(writeJSON(filepath.Join(root, hooksFile), common),
		writeJSON(filepath.Join(root, newerHooksFile), newer), writeJSON(filepath.Join(root, manifestFile), own))
}

// Hookgen returns the path of hookgen in the marketplace in dir.
func Hookgen(dir string) string { return filepath.Join(dir, pluginFolder, programFolder, hookgen) }

// checkFolder accepts a folder that is missing, empty or a new repository, and a marketplace of this plugin alone.
func checkFolder(dir string) error {
	market := readJSON[marketplace](filepath.Join(dir, marketplaceFile))
	if market.Name == Name && slices.Equal(market.Plugins, []listing{{Name, pluginFolder}}) {
		return nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if entry.Name() != ".git" {
			return fmt.Errorf("%s holds %s, and is not a marketplace of Hookkit alone; name a new or empty folder",
				dir, entry.Name())
		}
	}
	return nil
}

// readJSON returns as much as can be read.
func readJSON[T any](path string) (value T) {
	_ = json.Unmarshal(userfile.UTF8(handlers.ReadFile(path)), &value)
	return value
}

func writeJSON[T any](path string, value T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return writeFile(path, append(data, '\n'), 0o644)
}

// writeFile makes folders that others can read, since a team shares them.
func writeFile(path string, data []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return atomicfile.WriteDurable(path, data, mode)
}
