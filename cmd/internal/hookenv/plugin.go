package hookenv

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/run/process"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/hookkit/settings"
)

// startedBySettings reports whether the client's settings start this program for the event too. The client runs a
// plugin's handler beside theirs, and theirs may carry flags, so the plugin's gives way. In doubt it does not.
func startedBySettings(event *hookkit.Event, project string) bool {
	program := handlers.Handler{Command: os.Args[0], Args: []string{}}.Program()
	return slices.ContainsFunc(hookSources(project), func(data []byte) bool {
		if !bytes.Contains(data, []byte(program)) {
			return false
		}
		read := handlers.Read(data)
		return read.Starts(program, string(event.Name), event.Tool.Name) && settings.Loads(settings.Source{Data: data})
	})
}

// hookSources returns the settings from which the client takes hooks.
func hookSources(project string) [][]byte {
	args := process.Args(cmp.Or(session.ClientPID(), os.Getppid()))
	chosen, isChosen := lastValue(args, "--setting-sources")
	var managed, others [][]byte
	for _, file := range hookkit.SettingsFiles(project) {
		if file.Scope == scope.Managed {
			managed = append(managed, handlers.ReadFile(file.Path))
		} else if !isChosen || strings.Contains(chosen, file.Scope) {
			others = append(others, handlers.ReadFile(file.Path))
		}
	}
	switch given, _ := lastValue(args, "--settings"); {
	case strings.HasPrefix(strings.TrimSpace(given), "{"):
		others = append(others, []byte(given))
	case filepath.IsAbs(given):
		others = append(others, handlers.ReadFile(given))
	case given != "":
		others = append(others, handlers.ReadFile(filepath.Join(project, given)))
	}
	all := slices.Concat(managed, others)
	if slices.ContainsFunc(all, leavesManagedHooksOnly) {
		return managed
	}
	return all
}

// leavesManagedHooksOnly finds the switches under which a plugin may run while the user's own hooks do not.
func leavesManagedHooksOnly(data []byte) bool {
	switches := gjson.GetManyBytes(data, "allowManagedHooksOnly", "disableAllHooks", "strictPluginOnlyCustomization")
	return slices.ContainsFunc(switches, func(value gjson.Result) bool {
		return value.Bool() || strings.Contains(value.Raw, `"hooks"`)
	})
}

func lastValue(args []string, flag string) (value string, found bool) {
	for i, arg := range args {
		switch name, attached, isAttached := strings.Cut(arg, "="); {
		case arg == "--":
			return value, found
		case name == flag && isAttached:
			value, found = attached, true
		case name == flag && i+1 < len(args):
			value, found = args[i+1], true
		}
	}
	return value, found
}
