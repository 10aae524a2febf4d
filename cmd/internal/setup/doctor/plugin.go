package doctor

import (
	"fmt"
	"path/filepath"
	"slices"

	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/setup/plugin"
	"example.com/hookkit/hookkit"
)

const (
	pluginScope  = "plugin"
	repairPlugin = "write it again with hookgen plugin, " +
		"then run claude plugin marketplace add and claude plugin install"
)

// readPlugin adds the plugin's handlers as one more scope, if the settings enable it.
func (e *Exam) readPlugin(version handlers.ClientVersion) {
	var files []string
	for _, s := range e.scopes {
		files = append(files, s.Path)
	}
	all := hookkit.SettingsFiles("")
	user := all[slices.IndexFunc(all, func(file hookkit.SettingsFile) bool { return file.Scope == "user" })]
	for _, id := range plugin.Enabled(files) {
		var loaded handlers.Settings
		root, err := plugin.Root(filepath.Dir(user.Path), id)
		if err == nil {
			loaded, err = plugin.Handlers(root, version)
		}
		if err != nil {
			e.report(Failure, "plugin", fmt.Sprintf("%s is enabled, but does not run: %v", id, err), repairPlugin)
			continue
		}
		e.report(OK, "plugin", id+" is enabled", "")
		e.scopes = append(e.scopes, scope{hookkit.SettingsFile{Scope: pluginScope, Path: root}, loaded})
	}
}

// repair says how to mend a handler of the scope.
func (s scope) repair() string {
	if s.Scope == pluginScope {
		return repairPlugin
	}
	return repair
}
