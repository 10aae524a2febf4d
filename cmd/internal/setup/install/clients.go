package install

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/setup/jsonedit"
	"example.com/hookkit/cmd/internal/setup/locate"
	"example.com/hookkit/cmd/internal/shell"
	"example.com/hookkit/hookkit/scope"
)

const unattendedFlag = "--unattended"

func isUnattendedFlag(arg string) bool { return arg == unattendedFlag }

func without(flag string, args []string) []string {
	args = slices.DeleteFunc(args, func(arg string) bool { return strings.HasPrefix(arg, flag+"=") })
	if i := slices.Index(args, flag); i >= 0 {
		return slices.Delete(args, i, min(i+2, len(args)))
	}
	return args
}

// addToClient serves the clients other than Claude Code. Of the template, it takes only the guard
// and the recorder: an arbiter's allow would mean more there than it does in Claude Code.
func (s Site) addToClient(c *Change, template *handlers.Settings) error {
	paths, err := programPaths(c.File, template)
	if err != nil {
		return err
	}
	unattended := template.Passes(unattendedFlag)
	if s.Client.Setup.Form == client.Script {
		if len(bytes.TrimSpace(c.After)) > 0 {
			return fmt.Errorf("%s is not Hookkit's; give it another name", c.File.Path)
		}
		c.Added = s.renewedPlugin(c.Before, paths, unattended)
		if c.After = c.Added; bytes.Contains(c.Before, []byte("\r\n")) {
			c.After = bytes.ReplaceAll(c.Added, []byte("\n"), []byte("\r\n"))
		}
	} else {
		place := func(root *hujson.Value) { s.placeEntries(root, paths, unattended) }
		c.Added, _ = jsonedit.Edit(nil, place)
		c.After, err = jsonedit.Edit(c.Before, place)
	}
	if c.File.Scope == scope.Project && shell.Local().IsWindows() {
		c.warn("a project's handlers may need sh, which Windows lacks")
	}
	for _, obstacle := range s.Obstacles(c.File, c.After) {
		c.Steps = append(c.Steps, obstacle.Message+": "+obstacle.Fix)
	}
	c.receipt.Installed = c.After
	return err
}

// programPaths gives a project bare names, which each teammate's PATH resolves.
func programPaths(file scope.File, template *handlers.Settings) (map[string]string, error) {
	var err error
	paths := map[string]string{}
	for _, program := range []string{handlers.Guard, handlers.Recorder} {
		if !template.Registers(program) {
			continue
		}
		if paths[program] = program; file.Scope != scope.Project {
			if paths[program], err = locate.Lasting(program); err != nil {
				return nil, err
			}
		}
	}
	return paths, nil
}

// renewedPlugin keeps the flags that the user has added to the present one.
func (s Site) renewedPlugin(present []byte, paths map[string]string, unattended bool) []byte {
	commands := map[string][]string{}
	for program, path := range paths {
		commands[program] = []string{path, "--client", s.Client.Name}
	}
	entries, _ := s.PluginEntries(present)
	for _, entry := range entries {
		if program := entry.Handler.Program(); paths[program] != "" {
			flags := slices.DeleteFunc(without("--client", entry.Handler.Args), isUnattendedFlag)
			commands[program] = append(commands[program], flags...)
		}
	}
	if unattended {
		commands[handlers.Guard] = append(commands[handlers.Guard], unattendedFlag)
	}
	return []byte(s.plugin(commands))
}

// placeEntries renews a handler where it stands, and otherwise appends, since a client may tie
// trust to the position.
func (s Site) placeEntries(root *hujson.Value, paths map[string]string, unattended bool) {
	setup := s.Client.Setup
	programAt := map[string]string{setup.GuardEvent: handlers.Guard}
	events := []string{setup.GuardEvent}
	if paths[handlers.Recorder] != "" {
		events = append(events, setup.RecorderEvents...)
		for _, event := range setup.RecorderEvents {
			programAt[event] = handlers.Recorder
		}
	}
	s.removeEntries(root, &hujson.Value{}, func(event, program string) bool {
		return programAt[event] != program
	})
	if setup.Versioned && root.Find("/version") == nil {
		jsonedit.Overlay(root, []byte(`{"version": 1}`))
	}
	handlerFor := func(program, flags string) json.RawMessage {
		flags = strings.ReplaceAll(flags, " "+unattendedFlag, "")
		if unattended && program == handlers.Guard {
			flags += " " + unattendedFlag
		}
		return s.handlerJSON(program, paths[program], flags)
	}
	for _, entry := range s.Entries(root) {
		depth := 3
		if setup.Form == client.Grouped {
			depth = 5
		}
		jsonedit.Replace(root, entry.Node, handlerFor(entry.Handler.Program(), s.userFlags(entry)), depth)
		events = slices.DeleteFunc(events, func(event string) bool { return event == entry.Event })
	}
	for _, event := range events {
		item := handlerFor(programAt[event], "")
		if setup.Form == client.Grouped {
			item = slices.Concat([]byte(`{"hooks": [`), item, []byte(`]}`))
		}
		jsonedit.Overlay(root, fmt.Appendf(nil, `{"hooks": {%q: [%s]}}`, event, item))
	}
}
