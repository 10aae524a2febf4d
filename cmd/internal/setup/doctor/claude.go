package doctor

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/setup/install"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/settings"
	"example.com/hookkit/hookkit/userfile"
)

// A scope is a settings file that the client would load.
type scope struct {
	hookkit.SettingsFile
	handlers.Settings
}

// readScopes leaves the scopes in the order in which they override each other.
func (e *Exam) readScopes() {
	files := hookkit.SettingsFiles(e.project)
	if e.SettingsFile != "" {
		files = append(files, hookkit.SettingsFile{Scope: "--settings", Path: e.SettingsFile})
	}
	managed := slices.IndexFunc(files, func(file hookkit.SettingsFile) bool { return file.Scope != "managed" })
	for _, file := range slices.Concat(files[managed:], files[:managed]) {
		data, err := userfile.Read(file.Path, handlers.MaxSettingsBytes)
		isBlank := err == nil && len(bytes.TrimSpace(data)) == 0
		if isUnused := isBlank || errors.Is(err, fs.ErrNotExist); isUnused && file.Path != e.SettingsFile {
			continue
		} else if err != nil {
			e.report(Failure, "settings", err.Error(), "make it a readable JSON file")
			continue
		}
		read, loads := handlers.Read(data), true
		for _, problem := range settings.Check(settings.Source{Name: file.Path, Data: data}) {
			if loads = loads && !problem.Fatal; problem.Fatal {
				e.report(Failure, "settings", problem.Error(), "mend it there; until then no hook in that file runs")
			} else {
				e.report(Warning, "settings", problem.Error(), "mend it or remove it")
			}
		}
		if loads {
			e.scopes = append(e.scopes, scope{file, read})
		}
		if file.Scope == "managed" && read.ManagedHooksOnly && !bytes.Contains(data, []byte(handlers.Guard)) {
			e.report(Failure, "settings", file.Path+": allowManagedHooksOnly lets no other hooks run",
				"ask your administrator to register Hookkit there")
		}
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
			if err := install.CheckReadableByAll(s.Path); err != nil {
				e.report(Failure, "settings", err.Error(), "open it to all users with chmod a+rX")
			}
			if err := install.CheckRunnableByAll(&s.Settings); err != nil {
				e.report(Failure, "settings", err.Error(), "open it to all users with chmod a+rX, or move the programs")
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

func (e *Exam) checkClient(version handlers.ClientVersion) {
	const reinstall = "run hookgen install or hookgen merge again"
	name := "Claude Code " + version.String()
	hasNewEvents := slices.ContainsFunc(e.scopes, func(s scope) bool { return s.HasNewEvents() })
	switch older := version.Before(handlers.Current); {
	case version == nil:
		e.report(Warning, "client", "no claude on PATH told its version",
			"put Claude Code on PATH, or pass --client-version")
	case older && hasNewEvents:
		e.report(Failure, "client", name+" stops at a dialog, because the settings name events that it lacks",
			reinstall)
	case older:
		e.report(Warning, "client",
			name+" may run a command when the guard fails to start, and skills' inline commands go unguarded",
			"upgrade to "+handlers.Current.String()+" or later")
	case !hasNewEvents:
		e.report(Warning, "client", name+" can guard skills' inline commands, but no hook is registered for them",
			reinstall+", in any scope but project")
	default:
		e.report(OK, "client", name, "")
	}
}
