package plugin

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hookkit/cmd/internal/setup/handlers"
)

// Enabled returns the plugin's id in each marketplace from which the settings enable it. Later files override earlier.
func Enabled(settingsFiles []string) []string {
	switches := map[string]json.RawMessage{}
	for _, file := range settingsFiles {
		maps.Copy(switches, readJSON[struct{ EnabledPlugins map[string]json.RawMessage }](file).EnabledPlugins)
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(switches)), func(id string) bool {
		return !strings.HasPrefix(id, Name+"@") || string(switches[id]) == "false"
	})
}

// Root returns the folder from which the client whose own folder is configDir runs a plugin.
func Root(configDir, id string) (string, error) {
	type known struct {
		Source          struct{ Source string }
		InstallLocation string
	}
	type installed struct {
		Plugins map[string][]struct{ InstallPath string }
	}
	_, name, _ := strings.Cut(id, "@")
	// A marketplace that is a folder is run in place, and not from the client's copy.
	from := readJSON[map[string]known](filepath.Join(configDir, "plugins", "known_marketplaces.json"))[name]
	if from.Source.Source == "directory" {
		for _, listed := range readJSON[marketplace](filepath.Join(from.InstallLocation, marketplaceFile)).Plugins {
			if listed.Name == Name && listed.Source != "" {
				return filepath.Join(from.InstallLocation, listed.Source), nil
			}
		}
		return "", fmt.Errorf("its marketplace is no longer in %s", from.InstallLocation)
	}
	copies := readJSON[installed](filepath.Join(configDir, "plugins", "installed_plugins.json")).Plugins[id]
	if len(copies) == 0 {
		return "", fmt.Errorf("it is not installed in %s", configDir)
	}
	return copies[0].InstallPath, nil
}

// Handlers returns what a client takes from the plugin in root, with the paths filled in.
func Handlers(root string, client handlers.ClientVersion) (handlers.Settings, error) {
	loaded := readJSON[handlers.Settings](filepath.Join(root, hooksFile))
	if len(loaded.Hooks) == 0 {
		return loaded, fmt.Errorf("%s is missing or damaged", filepath.Join(root, hooksFile))
	}
	if !client.Before(handlers.Current) {
		maps.Copy(loaded.Hooks, readJSON[handlers.Settings](filepath.Join(root, newerHooksFile)).Hooks)
	}
	loaded.Each(func(_ string, _ *handlers.Group, handler *handlers.Handler) {
		handler.Command = strings.ReplaceAll(handler.Command, rootVariable, root)
	})
	return loaded, nil
}
