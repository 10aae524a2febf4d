package handlers

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/shell"
	templates "example.com/hookkit/settings-templates"
)

// Settings is the part of Claude Code's settings that Hookkit reads and writes.
type Settings struct {
	DisableAllHooks  *bool                      `json:"disableAllHooks,omitempty"`
	ManagedHooksOnly bool                       `json:"allowManagedHooksOnly,omitempty"`
	Env              map[string]json.RawMessage `json:"env,omitempty"`
	Permissions      Permissions                `json:"permissions,omitzero"`
	Hooks            map[string][]Group         `json:"hooks,omitempty"`
}

// Permissions is the permissions object of the settings.
type Permissions struct {
	Allow                 []string `json:"allow,omitempty"`
	Ask                   []string `json:"ask,omitempty"`
	Deny                  []string `json:"deny,omitempty"`
	AdditionalDirectories []string `json:"additionalDirectories,omitempty"`
	DefaultMode           string   `json:"defaultMode,omitempty"`
}

// Template returns a template whose handlers still have bare program names.
func Template(name string) (*Settings, error) {
	data, err := templates.Files.ReadFile(name + ".json")
	if err != nil {
		return nil, fmt.Errorf("there is no template %q; choose default, unattended, guard-only or none", name)
	}
	template := &Settings{}
	return template, json.Unmarshal(data, template)
}

// Each calls visit with every handler, in order of event name.
func (s *Settings) Each(visit func(event string, group *Group, handler *Handler)) {
	for _, event := range slices.Sorted(maps.Keys(s.Hooks)) {
		for g := range s.Hooks[event] {
			group := &s.Hooks[event][g]
			for h := range group.Hooks {
				visit(event, group, &group.Hooks[h])
			}
		}
	}
}

// Registers reports whether the settings start a Hookkit program.
func (s *Settings) Registers(program string) bool {
	found := false
	s.Each(func(_ string, _ *Group, handler *Handler) { found = found || handler.Program() == program })
	return found
}

// Bind gives each handler its program's absolute path and more arguments.
func (s *Settings) Bind(args map[string][]string) (err error) {
	s.Each(func(_ string, _ *Group, handler *Handler) {
		if err == nil {
			handler.Args = append(handler.Args, args[handler.Command]...)
			handler.AllowWait()
			handler.Command, err = Locate(shell.Local(), handler.Command)
		}
	})
	return err
}

// SetArbiterMode gives the arbiter's handler a mode, unless that is empty.
func (s *Settings) SetArbiterMode(mode string) error {
	if mode == "" {
		return nil
	}
	if !s.Registers(Arbiter) {
		return errors.New("the template has no arbiter, so --arbiter would change nothing")
	}
	s.Each(func(_ string, _ *Group, handler *Handler) {
		if handler.Program() == Arbiter {
			handler.Args = append(handler.Args, "--arbiter", mode)
		}
	})
	return nil
}

// KeepDenyEntries drops the deny entries that are not listed.
func (s *Settings) KeepDenyEntries(listed []string) {
	s.Permissions.Deny = slices.DeleteFunc(s.Permissions.Deny, func(entry string) bool {
		return !slices.Contains(listed, entry)
	})
}

// RivalWarning warns of another PermissionRequest hook in these settings, or returns "".
func (s *Settings) RivalWarning(source string) (warning string) {
	s.Each(func(event string, _ *Group, handler *Handler) {
		if event == "PermissionRequest" && handler.Program() == "" {
			warning = source + " has another PermissionRequest hook. " +
				"The first decision wins, so the arbiter's allow can outrun its deny"
		}
	})
	return warning
}

// IsOn reports whether the client reads a variable's value as true.
func IsOn(value string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.Trim(value, `" `)))
}

// HooksOffAt returns the JSON path of a setting that turns hooks off, or "".
func (s *Settings) HooksOffAt() string {
	if s.DisableAllHooks != nil && *s.DisableAllHooks {
		return "disableAllHooks"
	}
	for _, name := range client.Claude.OffVariables() {
		if IsOn(string(s.Env[name])) {
			return "env." + name
		}
	}
	return ""
}
