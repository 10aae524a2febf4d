// Package plugin packs Hookkit as a Claude Code plugin in a marketplace of its own, and finds it
// once it is installed. Writing one changes no file but its own, and replaces each whole, since the
// client runs the plugin from that folder.
package plugin

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/setup/jsonedit"
	"example.com/hookkit/cmd/internal/state/atomicfile"
	"example.com/hookkit/cmd/internal/version"
)

const (
	// Name is that of the marketplace and of the plugin.
	Name = "hookkit"
	// ID is what claude plugin install takes.
	ID = Name + "@" + Name

	description = "Blocks what destroys, keeps copies for undo, approves what is safe, " +
		"and records how runs end"
	listing     = `{"name":"` + Name + `","source":"` + pluginFolder + `"}`
	marketplace = `{"name": "` + Name + `", "description": "` + description + `",
		"owner": {"name": "Hookkit"}, "plugins": [` + listing + `]}`
	// The hooks that the manifest names are loaded as well as hooksFile.
	manifest = `{"name": "` + Name + `", "version": %q, "description": "` + description + `",
		"author": {"name": "Hookkit"}, "hooks": "` + newerHooksFile + `"}`

	marketplaceFile = ".claude-plugin/marketplace.json"
	pluginFolder    = "./plugins/" + Name
	rootVariable    = "${CLAUDE_PLUGIN_ROOT}"
	hooksFile       = "./hooks/hooks.json"
	// An older client drops a whole file for one event that it lacks, so those have their own.
	newerHooksFile = "./hooks/newer-events.json"
)

// Write makes or renews the marketplace in dir.
func Write(dir string, builds []Build) error {
	common, newer, err := hooks()
	if err = cmp.Or(err, checkFolder(dir), checkBuilds(builds)); err != nil {
		return err
	}
	// This goes first, since it marks the folder as one that a later run may finish.
	if err := writeJSON(filepath.Join(dir, marketplaceFile), []byte(marketplace)); err != nil {
		return err
	}
	root := filepath.Join(dir, pluginFolder)
	if err := writePrograms(filepath.Join(root, programFolder), builds); err != nil {
		return err
	}
	own := fmt.Appendf(nil, manifest, version.Version)
	return cmp.Or(writeJSON(filepath.Join(root, hooksFile), jsonedit.Compact(common)),
		writeJSON(filepath.Join(root, newerHooksFile), jsonedit.Compact(newer)),
		writeJSON(filepath.Join(root, ".claude-plugin/plugin.json"), own))
}

// Hookgen returns the path of hookgen in the marketplace in dir.
func Hookgen(dir string) string {
	return filepath.Join(dir, pluginFolder, programFolder, "hookgen")
}

// hooks returns the default template's handlers: those for every client, and those for a current
// one.
func hooks() (common, newer handlers.Settings, err error) {
	template, err := handlers.Template("default")
	if err != nil {
		return common, newer, err
	}
	for _, handler := range template.Handlers() {
		handler.Command = rootVariable + "/" + programFolder + "/" + handler.Command
		handler.Args = append(handler.Args, "--plugin")
	}
	common.Hooks, newer.Hooks = maps.Clone(template.Hooks), template.Hooks
	common.DropNewEvents()
	maps.DeleteFunc(newer.Hooks, func(event string, _ []handlers.Group) bool {
		return common.Hooks[event] != nil
	})
	return common, newer, nil
}

// checkFolder accepts a folder that is missing, empty or a new repository, and a marketplace of
// this plugin alone.
func checkFolder(dir string) error {
	market := handlers.ReadJSON(dir, marketplaceFile)
	if market.Get("name").Str == Name && market.Get("plugins.#.{name,source}").Raw == "["+listing+"]" {
		return nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if entry.Name() != ".git" {
			return fmt.Errorf("%s holds %s, and is not a marketplace of Hookkit alone; "+
				"name a new or empty folder", dir, entry.Name())
		}
	}
	return nil
}

func writeJSON(path string, data []byte) error {
	var text bytes.Buffer
	err := json.Indent(&text, append(data, '\n'), "", "  ")
	return cmp.Or(err, writeFile(path, text.Bytes(), 0o644))
}

// writeFile makes folders that others can read, since a team shares them.
func writeFile(path string, data []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return atomicfile.WriteDurable(path, data, mode)
}
