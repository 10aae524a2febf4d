package handlers

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/run/answer"
	"example.com/hookkit/cmd/internal/setup/locate"
	"example.com/hookkit/hookkit/settings"
	"example.com/hookkit/hookkit/userfile"
	templates "example.com/hookkit/settings-templates"
)

// Settings is the part of Claude Code's settings that Hookkit reads and writes.
type Settings struct {
	DisableAllHooks  *bool                      `json:"disableAllHooks,omitempty"`
	ManagedHooksOnly bool                       `json:"allowManagedHooksOnly,omitempty"`
	Env              map[string]json.RawMessage `json:"env,omitempty"`
	Permissions      Permissions                `json:"permissions,omitzero"`
	Hooks            map[string][]Group         `json:"hooks,omitempty"`
	Sandbox          Sandbox                    `json:"sandbox,omitzero"`
}

// Sandbox is the sandbox object of the settings.
type Sandbox struct {
	Enabled    *bool    `json:"enabled,omitempty"`
	MustStart  *bool    `json:"failIfUnavailable,omitempty"`
	Approves   *bool    `json:"autoAllowBashIfSandboxed,omitempty"`
	MayLeave   *bool    `json:"allowUnsandboxedCommands,omitempty"`
	Excluded   []string `json:"excludedCommands,omitempty"`
	Filesystem struct {
		AllowWrite []string `json:"allowWrite,omitempty"`
	} `json:"filesystem,omitzero"`
	Network struct {
		AllowLocalBinding *bool `json:"allowLocalBinding,omitempty"`
	} `json:"network,omitzero"`
}

// Permissions is the permissions object of the settings.
type Permissions struct {
	Allow                 []string `json:"allow,omitempty"`
	Ask                   []string `json:"ask,omitempty"`
	Deny                  []string `json:"deny,omitempty"`
	AdditionalDirectories []string `json:"additionalDirectories,omitempty"`
	DefaultMode           string   `json:"defaultMode,omitempty"`
}

// MaxSettingsBytes bounds any settings source.
const MaxSettingsBytes = 16 << 20

// ReadFile returns the text of a file of settings, or nothing if it cannot be read.
func ReadFile(path string) []byte {
	data, _ := userfile.Read(path, MaxSettingsBytes)
	return data
}

// Read returns what settings hold, as far as their types fit.
func Read(data []byte) (read Settings) {
	_ = json.Unmarshal([]byte(Parse(data).Raw), &read)
	return read
}

// ReadJSON returns a file of the client's as the client reads it, or nothing.
func ReadJSON(path ...string) gjson.Result { return Parse(ReadFile(filepath.Join(path...))) }

// Parse is [ReadJSON] for a file's text.
func Parse(data []byte) gjson.Result {
	if len(data) == 0 {
		return gjson.Result{}
	}
	strict, _ := settings.Read(settings.Source{Data: data})
	return gjson.ParseBytes(strict)
}

// Template returns a template whose handlers still have bare program names.
func Template(name string) (*Settings, error) {
	data, err := templates.Files.ReadFile(name + ".json")
	if err != nil {
		return nil, fmt.Errorf("there is no template %q; "+
			"choose default, unattended, guard-only or none", name)
	}
	template := &Settings{}
	return template, json.Unmarshal(data, template)
}

// A Registration is a handler, with where it stands.
type Registration struct {
	*Handler
	Event, Matcher string
}

// Handlers returns them in order of event name.
func (s *Settings) Handlers() (all []Registration) {
	for _, event := range slices.Sorted(maps.Keys(s.Hooks)) {
		for _, group := range s.Hooks[event] {
			for i := range group.Hooks {
				all = append(all, Registration{&group.Hooks[i], event, group.Matcher})
			}
		}
	}
	return all
}

// Registers reports whether the settings start a Hookkit program.
func (s *Settings) Registers(program string) bool {
	startsIt := func(handler Registration) bool { return handler.Program() == program }
	return slices.ContainsFunc(s.Handlers(), startsIt)
}

// Passes reports whether any handler has a flag.
func (s *Settings) Passes(flag string) bool {
	hasIt := func(handler Registration) bool { return slices.Contains(handler.Args, flag) }
	return slices.ContainsFunc(s.Handlers(), hasIt)
}

// Bind gives each handler its program's absolute path and more arguments.
func (s *Settings) Bind(args map[string][]string) (err error) {
	for _, handler := range s.Handlers() {
		handler.Args = append(handler.Args, args[handler.Command]...)
		handler.AllowWait()
		if handler.Command, err = locate.Lasting(handler.Command); err != nil {
			return err
		}
	}
	return nil
}

// SetArbiter gives the arbiter's handler a mode, unless that is empty, and the flags for requests
// that it does not approve.
func (s *Settings) SetArbiter(mode string, prompting answer.Prompting) error {
	args := prompting.Args()
	if mode != "" {
		args = append([]string{"--arbiter", mode}, args...)
	}
	if isAsked := mode != "" || prompting.IsSet(); isAsked && !s.Registers(Arbiter) {
		return errors.New("the template has no arbiter, " +
			"so --arbiter, --on-prompt and --prompt-timeout would change nothing")
	}
	for _, handler := range s.Handlers() {
		if handler.Program() == Arbiter {
			handler.Args = append(handler.Args, args...)
		}
	}
	return nil
}

// KeepDenyEntries drops the deny entries that are not listed.
func (s *Settings) KeepDenyEntries(listed []string) {
	s.Permissions.Deny = slices.DeleteFunc(s.Permissions.Deny, func(entry string) bool {
		return !slices.Contains(listed, entry)
	})
}

// IsOn reports whether the client reads a variable's value as true.
func IsOn(value string) bool {
	value = strings.ToLower(strings.Trim(value, `" `))
	return slices.Contains([]string{"1", "true", "yes", "on"}, value)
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

// Starts reports whether the settings are sure to run a program, and wait for it, on an event about
// a tool or none.
func (s *Settings) Starts(program, event, tool string) bool {
	return slices.ContainsFunc(s.Handlers(), func(handler Registration) bool {
		isUnconditional := handler.If == "" && !handler.Async
		if handler.Event != event || handler.Program() != program || !isUnconditional {
			return false
		}
		selects, _ := Selects(handler.Matcher, tool)
		_, err := exec.LookPath(handler.Executable())
		return selects && err == nil
	})
}
