package rival

import (
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/hookenv"
	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/setup/plugin"
	"example.com/hookkit/cmd/internal/shell"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/scope"
)

// A source is one place from which the client may take hooks.
type source struct {
	name       string
	hooks      gjson.Result
	pluginRoot string
	// unread lists the events on which it may have hooks that cannot be seen.
	unread []string
}

func unreadable(name string) source {
	events := []string{string(hookkit.PreToolUse), string(hookkit.PermissionRequest)}
	return source{name: name, unread: events}
}

// sources returns all that a client with this command line may have loaded.
func (c Call) sources(args []string) (found []source) {
	enabled, loaded := map[string]bool{}, hookenv.ClientSettings(args, c.Project)
	for i, file := range append(loaded, c.doubtfulSettings()...) {
		content := handlers.Parse(file.Data)
		found = append(found, source{name: file.Path, hooks: content.Get("hooks")})
		if file.Scope == hookenv.FlagScope && !content.IsObject() {
			found = append(found, unreadable(file.Path)) // a pipe, or a file that is gone
		}
		for id, on := range content.Get("enabledPlugins").Map() {
			staysOn := enabled[id] && i >= len(loaded)
			enabled[id] = staysOn || on.Type != gjson.False
		}
	}
	if args == nil {
		found = append(found, source{name: hookenv.FlagScope, unread: c.MergedEvents})
	}
	for id, on := range enabled {
		if on {
			found = append(found, installedPlugin(id)...)
		}
	}
	for _, dir := range shell.FlagValues(args, "--plugin-dir") {
		dir = disk.Absolute(c.Project, dir)
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			found = append(found, unreadable(dir))
		}
		found = append(found, pluginAt(dir, dir, gjson.Result{})...)
	}
	return found
}

// doubtfulSettings are the cache of a server's settings, and the main checkout's local ones, which
// a linked worktree uses.
func (c Call) doubtfulSettings() []hookenv.Settings {
	remote := scope.File{Path: filepath.Join(scope.ConfigDir(scope.OS{}), "remote-settings.json")}
	files := []hookenv.Settings{hookenv.ReadSettings(remote)}
	main, folder := filepath.Split(c.Policy.ProjectPolicy().Repository)
	if main = filepath.Clean(main); folder == ".git" && main != c.Project {
		files = append(files, hookenv.ReadSettings(scope.In(main, scope.Local)))
	}
	return files
}

// installedPlugin reads each copy of NAME@MARKET, and its folder in the market, which may run.
func installedPlugin(id string) (found []source) {
	installed := plugin.Find(id)
	for _, root := range append(installed.Copies, installed.Source) {
		if root != "" {
			found = append(found, pluginAt(id, root, installed.Listing)...)
		}
	}
	return found
}

// pluginAt reads the usual file, and the hooks that the manifest or the listing holds or names.
func pluginAt(name, root string, listing gjson.Result) (found []source) {
	manifest := handlers.ReadJSON(root, ".claude-plugin", "plugin.json")
	entries := append(manifest.Get("hooks").Array(), listing.Get("hooks").Array()...)
	for _, hooks := range append(entries, gjson.Parse(`"hooks/hooks.json"`)) {
		if hooks.Type == gjson.String {
			hooks = handlers.ReadJSON(root, hooks.Str)
		}
		if inner := hooks.Get("hooks"); inner.IsObject() {
			hooks = inner
		}
		found = append(found, source{name: "the plugin " + name, hooks: hooks, pluginRoot: root})
	}
	return found
}
