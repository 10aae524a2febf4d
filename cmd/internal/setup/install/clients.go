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
	"example.com/hookkit/cmd/internal/setup/registration"
	"example.com/hookkit/cmd/internal/shell"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/scope"
)

// ClientRemoval is Removal for a client other than Claude Code.
func ClientRemoval(dir state.Dir, site registration.Site, file hookkit.SettingsFile) (*Change, error) {
	c, err := removal(dir, file, site.Check, func(c *Change, last receipt) ([]byte, error) {
		if site.Client.Setup.Form == client.Script {
			if entries, _ := site.PluginEntries(c.Before); len(entries) == 0 {
				return c.Before, nil
			}
			return nil, nil
		}
		original, _ := handlers.Parse(last.Original)
		var isSpent bool
		after, err := edit(c.Before, func(root *hujson.Value) {
			if removeEntries(site, root, original, func(_, _ string) bool { return true }) {
				isSpent = dropScaffold(root, original)
			}
		})
		if isSpent && last.Original == nil && json.Valid(after) {
			return nil, err
		}
		return after, err
	})
	if err == nil && site.Client.Setup.HookTrust.File != "" && precedesOthers(site, c.Before) {
		c.Warnings = append(c.Warnings, "your later hooks move up, so trust them again in "+site.Client.Title)
	}
	return c, err
}

func precedesOthers(site registration.Site, data []byte) bool {
	root, _ := handlers.Parse(data)
	return slices.ContainsFunc(site.Entries(root), func(entry registration.Entry) bool {
		return root.Find(fmt.Sprintf("/hooks/%s/%d", entry.Event, entry.Group+1)) != nil
	})
}

// removeEntries also drops the events that this empties, unless the original had them. It reports whether none is left.
func removeEntries(site registration.Site, root, original *hujson.Value, remove func(event, program string) bool) bool {
	return handlers.RemoveMembers(root.Find("/hooks"), func(event string, list *hujson.Value) bool {
		removeHandler := func(node *hujson.Value) bool {
			program := registration.HandlerAt(node).Program()
			return program != "" && remove(event, program)
		}
		emptied := handlers.RemoveItems(list, func(item *hujson.Value) bool {
			if site.Client.Setup.Form == client.Grouped {
				return handlers.RemoveItems(item.Find("/hooks"), removeHandler)
			}
			return removeHandler(item)
		})
		return emptied && original.Find("/hooks/"+event) == nil
	})
}

// dropScaffold removes the members that only held the hooks, and reports whether nothing else is left.
func dropScaffold(root, original *hujson.Value) bool {
	return handlers.RemoveMembers(root, func(name string, _ *hujson.Value) bool {
		return (name == "hooks" || name == "version") && original.Find("/"+name) == nil
	})
}

// ClientAddition is Addition for a client other than Claude Code. Of the template, it takes only the guard and
// the recorder: an arbiter's allow would mean more there than it does in Claude Code.
func ClientAddition(
	dir state.Dir, site registration.Site, file hookkit.SettingsFile, template *handlers.Settings,
) (*Change, error) {
	c, err := ClientRemoval(dir, site, file)
	if err != nil || !template.Registers(handlers.Guard) {
		return c, err
	}
	paths, err := programPaths(file, template)
	if err != nil {
		return nil, err
	}
	c.Warnings, c.receipt = nil, c.newReceipt()
	if site.Client.Setup.Form == client.Script {
		if len(bytes.TrimSpace(c.After)) > 0 {
			return nil, fmt.Errorf("%s is not Hookkit's; give it another name", file.Path)
		}
		c.Added = plugin(site, c.Before, paths, isUnattended(template))
		if c.After = c.Added; bytes.Contains(c.Before, []byte("\r\n")) {
			c.After = bytes.ReplaceAll(c.Added, []byte("\n"), []byte("\r\n"))
		}
	} else {
		place := func(root *hujson.Value) { placeEntries(site, root, paths, isUnattended(template)) }
		c.Added, _ = edit(nil, place)
		c.After, err = edit(c.Before, place)
	}
	if file.Scope == scope.Project && shell.Local().IsWindows() {
		c.Warnings = append(c.Warnings, "a project's handlers may need sh, which Windows lacks")
	}
	for _, obstacle := range site.Obstacles(file, c.After) {
		c.Steps = append(c.Steps, obstacle.Message+": "+obstacle.Fix)
	}
	c.receipt.Installed = c.After
	return c, err
}

// programPaths gives a project bare names, which each teammate's PATH resolves.
func programPaths(file hookkit.SettingsFile, template *handlers.Settings) (paths map[string]string, err error) {
	paths = map[string]string{}
	for _, program := range []string{handlers.Guard, handlers.Recorder} {
		if !template.Registers(program) {
			continue
		}
		if paths[program] = program; file.Scope != scope.Project {
			if paths[program], err = handlers.Locate(shell.Local(), program); err != nil {
				return nil, err
			}
		}
	}
	return paths, nil
}

// plugin keeps the flags that the user has added to the present one.
func plugin(site registration.Site, present []byte, paths map[string]string, unattended bool) []byte {
	commands := map[string][]string{}
	for program, path := range paths {
		commands[program] = []string{path, "--client", site.Client.Name}
	}
	entries, _ := site.PluginEntries(present)
	for _, entry := range entries {
		if program := entry.Handler.Program(); paths[program] != "" {
			flags := slices.DeleteFunc(without("--client", entry.Handler.Args), isUnattendedFlag)
			commands[program] = append(commands[program], flags...)
		}
	}
	if unattended {
		commands[handlers.Guard] = append(commands[handlers.Guard], unattendedFlag)
	}
	return []byte(site.Plugin(commands))
}

// placeEntries renews a handler where it stands, and otherwise appends, since a client may tie trust to the position.
func placeEntries(site registration.Site, root *hujson.Value, paths map[string]string, unattended bool) {
	setup, l := site.Client.Setup, layoutOf(root)
	programAt := map[string]string{setup.GuardEvent: handlers.Guard}
	events := []string{setup.GuardEvent}
	if paths[handlers.Recorder] != "" {
		events = append(events, setup.RecorderEvents...)
		for _, event := range setup.RecorderEvents {
			programAt[event] = handlers.Recorder
		}
	}
	removeEntries(site, root, &hujson.Value{Value: &hujson.Object{}}, func(event, program string) bool {
		return programAt[event] != program
	})
	if setup.Versioned && root.Find("/version") == nil {
		l.member(root, "version", hujson.Int(1), 1)
	}
	handlerFor := func(program, flags string) json.RawMessage {
		if flags = strings.ReplaceAll(flags, " "+unattendedFlag, ""); unattended && program == handlers.Guard {
			flags += " " + unattendedFlag
		}
		return site.Handler(program, paths[program], flags)
	}
	for _, entry := range site.Entries(root) {
		depth := 3
		if setup.Form == client.Grouped {
			depth = 5
		}
		handler := handlerFor(entry.Handler.Program(), site.UserFlags(entry))
		if !sameMeaning(handler, handlers.Decode[json.RawMessage](entry.Node)) {
			entry.Node.Value = render(l, handler, depth).Value
		}
		events = slices.DeleteFunc(events, func(event string) bool { return event == entry.Event })
	}
	for _, event := range events {
		item := handlerFor(programAt[event], "")
		if setup.Form == client.Grouped {
			item = slices.Concat([]byte(`{"hooks": [`), item, []byte(`]}`))
		}
		add(l, l.member(l.member(root, "hooks", &hujson.Object{}, 1), event, &hujson.Array{}, 2), item, 3)
	}
}
