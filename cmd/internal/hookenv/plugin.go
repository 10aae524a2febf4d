package hookenv

import (
	"bytes"
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/shell"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/host/proc"
	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/hookkit/settings"
)

// startedBySettings reports whether the client's settings start this program for the event too. The client runs a
// plugin's handler beside theirs, and theirs may carry flags, so the plugin's gives way. In doubt it does not.
func startedBySettings(event *hookkit.Event, project string) bool {
	program := handlers.Handler{Command: os.Args[0], Args: []string{}}.Program()
	loaded := ClientSettings(proc.Args(cmp.Or(session.ClientPID(), os.Getppid())), project)
	isManagedOnly := slices.ContainsFunc(loaded, leavesManagedHooksOnly)
	return slices.ContainsFunc(loaded, func(file Settings) bool {
		isOff := isManagedOnly && file.Scope != scope.Managed
		if isOff || !bytes.Contains(file.Data, []byte(program)) {
			return false
		}
		read := handlers.Read(file.Data)
		return read.Starts(program, string(event.Name), event.Tool.Name) &&
			settings.Loads(settings.Source{Data: file.Data})
	})
}

// FlagScope is the scope of what the client got on its command line.
const FlagScope = "--settings"

// Settings are a file's text, which is empty when it cannot be read.
type Settings struct {
	scope.File
	Data []byte
}

// ReadSettings reads a file.
func ReadSettings(file scope.File) Settings { return Settings{file, handlers.ReadFile(file.Path)} }

// ClientSettings returns what a client with this command line loads, the highest in rank last.
func ClientSettings(args []string, project string) []Settings {
	chosen, isChosen := shell.LastValue(args, "--setting-sources")
	var managed, others []Settings
	for _, file := range scope.Files(scope.OS{}, project) {
		if file.Scope == scope.Managed {
			managed = append(managed, ReadSettings(file))
		} else if !isChosen || strings.Contains(chosen, file.Scope) {
			others = append(others, ReadSettings(file))
		}
	}
	switch given, _ := shell.LastValue(args, FlagScope); {
	case strings.HasPrefix(strings.TrimSpace(given), "{"):
		others = append(others, Settings{scope.File{Scope: FlagScope, Path: FlagScope}, []byte(given)})
	case given != "":
		others = append(others, ReadSettings(scope.File{Scope: FlagScope, Path: disk.Absolute(project, given)}))
	}
	return append(others, managed...)
}

// leavesManagedHooksOnly finds the switches under which a plugin may run while the user's own hooks do not.
func leavesManagedHooksOnly(file Settings) bool {
	switches := gjson.GetManyBytes(file.Data,
		"allowManagedHooksOnly", "disableAllHooks", "strictPluginOnlyCustomization")
	return slices.ContainsFunc(switches, func(value gjson.Result) bool {
		return value.Bool() || strings.Contains(value.Raw, `"hooks"`)
	})
}
