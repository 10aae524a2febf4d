package doctor

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/setup/install"
	"example.com/hookkit/cmd/internal/setup/jsonedit"
	"example.com/hookkit/cmd/internal/setup/plugin"
	"example.com/hookkit/cmd/internal/setup/sandbox"
	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/hookkit/settings"
	"example.com/hookkit/hookkit/userfile"
)

// A layer is a settings file that the client would load.
type layer struct {
	scope.File
	handlers.Settings
	// repair says how to mend its handlers.
	repair string
}

const (
	reinstall    = "run hookgen install again, or hookgen merge for a --settings file"
	repairPlugin = "write it again with hookgen plugin, " +
		"then run claude plugin marketplace add and claude plugin install"
)

// readScopes leaves the scopes in the order in which they override each other.
func (e *Exam) readScopes() {
	files := scope.Files(scope.OS{}, e.project)
	if e.SettingsFile != "" {
		files = append(files, scope.File{Scope: "--settings", Path: e.SettingsFile})
	}
	managed := slices.IndexFunc(files, func(file scope.File) bool { return file.Scope != "managed" })
	for _, file := range slices.Concat(files[managed:], files[:managed]) {
		data, err := userfile.Read(file.Path, handlers.MaxSettingsBytes)
		isBlank := err == nil && len(bytes.TrimSpace(data)) == 0
		isUnused := isBlank || errors.Is(err, fs.ErrNotExist)
		if isUnused && file.Path != e.SettingsFile {
			continue
		} else if err != nil {
			e.report(Failure, "settings", err.Error(), "make it a readable JSON file")
			continue
		}
		read, loads := handlers.Read(data), true
		for _, problem := range settings.Check(settings.Source{Name: file.Path, Data: data}) {
			if loads = loads && !problem.Fatal; problem.Fatal {
				e.report(Failure, "settings", problem.Error(),
					"mend it there; until then no hook in that file runs")
			} else {
				e.report(Warning, "settings", problem.Error(), "mend it or remove it")
			}
		}
		if loads {
			e.scopes = append(e.scopes, layer{file, read, reinstall + "; that repairs the paths"})
		}
		if file.Scope == "managed" && read.ManagedHooksOnly &&
			!bytes.Contains(data, []byte(handlers.Guard)) {
			e.report(Failure, "settings", file.Path+": allowManagedHooksOnly lets no other hooks run",
				"ask your administrator to register Hookkit there")
		}
	}
}

// readPlugin adds the plugin's handlers as one more scope, if the settings enable it.
func (e *Exam) readPlugin(version handlers.ClientVersion) {
	switches := map[string]gjson.Result{}
	for _, s := range e.scopes {
		maps.Copy(switches, handlers.ReadJSON(s.Path).Get("enabledPlugins").Map())
	}
	for _, id := range slices.Sorted(maps.Keys(switches)) {
		if !strings.HasPrefix(id, plugin.Name+"@") || switches[id].Type == gjson.False {
			continue
		}
		root, loaded, err := plugin.Find(id).Handlers(version)
		if err != nil {
			e.report(Failure, "plugin", id+" is enabled, but does not run: "+err.Error(), repairPlugin)
			continue
		}
		e.report(OK, "plugin", id+" is enabled", "")
		e.scopes = append(e.scopes, layer{scope.File{Path: root}, loaded, repairPlugin})
	}
}

// checkReach finds what works here but not for the others whom a file reaches.
func (e *Exam) checkReach() {
	for _, s := range e.scopes {
		switch {
		case !slices.ContainsFunc(handlers.Programs, s.Registers):
		case s.Scope == "project" && s.HasNewEvents():
			e.report(Warning, "settings",
				s.Path+" names events at which a teammate's older Claude Code stops with a dialog",
				"run hookgen install --scope project, and commit the file")
		case s.Scope == "managed":
			if err := install.CheckOpenToAll(s.Path, &s.Settings); err != nil {
				e.report(Failure, "settings", err.Error(),
					"open it to all users with chmod a+rX, or move the programs")
			}
		}
	}
}

// checkSwitches finds the off switches that are still in force after all overrides.
func (e *Exam) checkSwitches() {
	off := map[string]string{}
	for _, name := range client.Claude.OffVariables() {
		if handlers.IsOn(os.Getenv(name)) {
			off[name] = "the environment"
		}
	}
	override := func(name, path string, on bool) {
		if delete(off, name); on {
			off[name] = path
		}
	}
	for _, s := range e.scopes {
		if s.DisableAllHooks != nil {
			override("disableAllHooks", s.Path, *s.DisableAllHooks)
		}
		for _, name := range client.Claude.OffVariables() {
			// The client ignores these variables in a project's settings.
			if value, set := s.Env[name]; set && s.Scope != "project" && s.Scope != "local" {
				override(name, s.Path, handlers.IsOn(string(value)))
			}
		}
	}
	for _, name := range append([]string{"disableAllHooks"}, client.Claude.OffVariables()...) {
		if off[name] != "" {
			e.report(Failure, "settings", name+" in "+off[name]+" turns every hook off", "remove it there")
		}
	}
}

func (e *Exam) checkSandbox() {
	var inForce handlers.Sandbox
	var excluded []string
	for _, s := range e.scopes { // a later scope overrides the keys that it has
		_ = json.Unmarshal(jsonedit.Compact(s.Sandbox), &inForce)
		excluded = append(excluded, s.Sandbox.Excluded...)
	}
	const fix = "install bubblewrap and socat, and let users make namespaces; on Windows, use WSL 2"
	isOn, err := inForce.Enabled != nil && *inForce.Enabled, sandbox.Check()
	switch {
	case !isOn && err != nil:
		e.report(OK, "sandbox", "off, and "+err.Error(), "")
	case !isOn:
		e.report(OK, "sandbox", "off, but it can start; hookgen install --sandbox turns it on", "")
	case err != nil:
		e.report(Failure, "sandbox", "on, but "+err.Error(), fix)
	case inForce.MayLeave == nil || *inForce.MayLeave || excluded != nil:
		e.report(Warning, "sandbox", "on, and it can start, but commands can leave it",
			"set allowUnsandboxedCommands to false, and remove any excludedCommands")
	default:
		e.report(OK, "sandbox", "on, and it can start", "")
	}
}

func (e *Exam) checkClient(version handlers.ClientVersion) {
	name := "Claude Code " + version.String()
	hasNewEvents := slices.ContainsFunc(e.scopes, func(s layer) bool { return s.HasNewEvents() })
	switch older := version.Before(handlers.Current); {
	case version == nil:
		e.report(Warning, "client", "no claude on PATH told its version",
			"put Claude Code on PATH, or pass --client-version")
	case older && hasNewEvents:
		e.report(Failure, "client",
			name+" stops at a dialog, because the settings name events that it lacks",
			reinstall)
	case older:
		e.report(Warning, "client", name+" may run a command when the guard fails to start, "+
			"and skills' inline commands go unguarded",
			"upgrade to "+handlers.Current.String()+" or later")
	case !hasNewEvents:
		e.report(Warning, "client",
			name+" can guard skills' inline commands, but no hook is registered for them",
			reinstall+", in any scope but project")
	default:
		e.report(OK, "client", name, "")
	}
}
