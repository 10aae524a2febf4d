package plugin

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/hookkit/scope"
)

// An Installation is what Claude Code has noted of a plugin, Hookkit or another.
type Installation struct {
	// Listing is its entry in its marketplace, which lies in Market.
	Listing gjson.Result
	Market  string
	// Source is its folder in the marketplace, if it has one, and Copies are the client's.
	Source string
	Copies []string
	// RunsInPlace is so for a marketplace that is a folder: the client then uses no copy.
	RunsInPlace bool
}

// Find looks up NAME@MARKET.
func Find(id string) (found Installation) {
	name, market, _ := strings.Cut(id, "@")
	dir := filepath.Join(scope.ConfigDir(scope.OS{}), "plugins")
	known := handlers.ReadJSON(dir, "known_marketplaces.json").Get(gjson.Escape(market))
	found.Market = known.Get("installLocation").Str
	found.RunsInPlace = known.Get("source.source").Str == "directory"
	found.Listing = handlers.ReadJSON(found.Market, marketplaceFile).
		Get(fmt.Sprintf("plugins.#(name==%q)", name))
	if folder := found.Listing.Get("source").Str; folder != "" {
		found.Source = filepath.Join(found.Market, folder)
	}
	installed := handlers.ReadJSON(dir, "installed_plugins.json")
	for _, path := range installed.Get("plugins." + gjson.Escape(id) + ".#.installPath").Array() {
		found.Copies = append(found.Copies, path.Str)
	}
	return found
}

// Handlers returns the folder from which a client runs Hookkit's plugin, and what it takes from
// there, with the paths filled in.
func (i Installation) Handlers(client handlers.ClientVersion) (string, handlers.Settings, error) {
	var loaded handlers.Settings
	root := i.Source
	switch {
	case i.RunsInPlace && root == "":
		return "", loaded, fmt.Errorf("its marketplace is no longer in %s", i.Market)
	case !i.RunsInPlace && i.Copies == nil:
		return "", loaded, fmt.Errorf("it is not installed in %s", scope.ConfigDir(scope.OS{}))
	case !i.RunsInPlace:
		root = i.Copies[0]
	}
	path := filepath.Join(root, hooksFile)
	if loaded = handlers.Read(handlers.ReadFile(path)); len(loaded.Hooks) == 0 {
		return "", loaded, fmt.Errorf("%s is missing or damaged", path)
	}
	if !client.Before(handlers.Current) {
		newer := handlers.Read(handlers.ReadFile(filepath.Join(root, newerHooksFile)))
		maps.Copy(loaded.Hooks, newer.Hooks)
	}
	for _, handler := range loaded.Handlers() {
		handler.Command = strings.ReplaceAll(handler.Command, rootVariable, root)
	}
	return root, loaded, nil
}
