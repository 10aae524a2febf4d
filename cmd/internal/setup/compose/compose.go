// Package compose builds the one settings file that holds Hookkit's hooks and the user's settings.
package compose

import (
	"fmt"
	"slices"
	"time"

	"github.com/tailscale/hujson"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/run/answer"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/setup/install"
	"example.com/hookkit/cmd/internal/setup/jsonedit"
	"example.com/hookkit/cmd/internal/setup/sandbox"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/hookkit/settings"
	"example.com/hookkit/rules"
)

// A Request says what to build. Its paths are absolute.
type Request struct {
	Template string
	Sources  []Loader
	// Client is asked only when the template needs to know.
	Client func() handlers.ClientVersion

	Policy, Role, ArbiterMode   string
	Outcome, Instance, StateDir string
	// Run is the id of the hookgen run that the file is for, if any.
	Run       string
	AutoUntil time.Time
	// AutoID is the name under which the grant that ends at AutoUntil can be revoked.
	AutoID string
	// RecordCalls also tells the recorder when a tool call begins.
	RecordCalls bool
	// Sandbox turns the client's sandbox on, whatever the sources say.
	Sandbox   bool
	Prompting answer.Prompting
	// SkippedScopes are those that the client is told not to load.
	SkippedScopes []string
}

// A Result is the merged file, with what the user should know about it.
type Result struct {
	JSON     []byte
	Warnings []string
}

// Build merges the template and the sources. Every error is one that the user can mend.
func Build(request Request) (Result, error) {
	var result Result
	template, err := handlers.Template(request.Template)
	if err != nil {
		return result, err
	}
	hasHooks := len(template.Hooks) > 0
	if err := request.fits(template); err != nil {
		return result, err
	}
	if err := template.SetArbiter(request.ArbiterMode, request.Prompting); err != nil {
		return result, err
	}
	if request.RecordCalls && len(template.Hooks["PostToolUse"]) > 0 {
		template.Hooks["PreToolUse"] = append(template.Hooks["PreToolUse"], handlers.Group{
			Hooks: slices.Clone(template.Hooks["PostToolUse"][0].Hooks),
		})
	}
	sources, err := load(request.Sources)
	if err != nil {
		return result, err
	}
	merged, problems, err := settings.Merge(sources...)
	for _, problem := range problems {
		result.Warnings = append(result.Warnings, problem.Error())
	}
	if err != nil {
		return result, err
	}
	if err := refuseSwitches(sources); err != nil {
		return result, err
	}
	users, err := install.WithoutOwnHandlers(merged)
	if err != nil {
		return result, err
	}

	options := rules.Options{
		PolicyFile: request.Policy, Role: request.Role, Instance: request.Instance,
	}
	policy := consent.Load(state.Find(request.StateDir), options)
	if err := policy.Err(); err != nil && hasHooks {
		return result, err
	}
	if err := policy.RoleErr(); err != nil {
		result.Warnings = append(result.Warnings, err.Error()+"; the guard will block all writes")
	}
	template.KeepDenyEntries(policy.DenyEntries())
	own := handlers.Read(users)
	if err := template.Bind(request.arguments(own, template.Permissions.Deny)); err != nil {
		return result, err
	}
	if !request.AutoUntil.IsZero() {
		// Claude Code's own auto mode, which is its default, answers before the arbiter is asked.
		template.Permissions.DefaultMode = "default"
	}
	if hasHooks {
		if warning := template.FitTo(request.Client()); warning != "" {
			result.Warnings = append(result.Warnings, warning)
		}
		result.Warnings = append(result.Warnings, clashes(policy.Project())...)
	}
	result.JSON, _, err = settings.Merge(
		settings.Source{Name: "the template", Data: jsonedit.Compact(template)},
		settings.Source{Name: "the sources", Data: users},
	)
	if err == nil && request.Sandbox {
		confined := handlers.Settings{Sandbox: sandbox.Settings(policy, false)}
		// A run that starts in a subfolder works in all of its worktree.
		if files := &confined.Sandbox.Filesystem; request.Run != "" && policy.Project() != "" {
			files.AllowWrite = append(files.AllowWrite, policy.Project())
		}
		result.JSON, err = jsonedit.Edit(result.JSON, func(root *hujson.Value) {
			jsonedit.Overlay(root, jsonedit.Compact(confined))
		})
	}
	return result, err
}

// fits refuses a flag that the template would silently ignore.
func (r Request) fits(template *handlers.Settings) error {
	switch {
	case r.Outcome+r.Run != "" && !template.Registers(handlers.Recorder):
		return fmt.Errorf("the template %s has no recorder, so nothing would write the outcome",
			r.Template)
	case !r.AutoUntil.IsZero() && !template.Registers(handlers.Arbiter):
		return fmt.Errorf("the template %s has no arbiter, so --auto-yes would approve nothing",
			r.Template)
	}
	return nil
}

func refuseSwitches(sources []settings.Source) error {
	for _, source := range sources {
		decoded := handlers.Read(source.Data)
		if path := decoded.HooksOffAt(); path != "" {
			return fmt.Errorf("%s: %s: this turns every hook off, the guard included; remove it",
				source.Name, path)
		}
	}
	return nil
}

// clashes warns of each scope whose off switch the template's pins defeat.
func clashes(project string) []string {
	var warnings []string
	for _, file := range scope.Files(scope.OS{}, project) {
		read := handlers.Read(handlers.ReadFile(file.Path))
		switch path := read.HooksOffAt(); {
		case path == "":
		case file.Scope == "managed":
			warnings = append(warnings,
				file.Path+": "+path+" turns every hook off, and managed settings outrank the merged file")
		case path == "disableAllHooks" || file.Scope == "user":
			warnings = append(warnings,
				file.Path+": "+path+" is overridden, so the hooks that it had disabled will run again")
		}
	}
	return warnings
}

// arguments returns each program's flags. They are not variables, which a project's env could
// override.
func (r Request) arguments(users handlers.Settings, ownDeny []string) map[string][]string {
	args, permissions := map[string][]string{}, users.Permissions
	add := func(flag, value string, programs ...string) {
		for _, program := range programs {
			if value != "" {
				args[program] = append(args[program], flag, value)
			}
		}
	}
	add("--policy", r.Policy, handlers.Guard, handlers.Arbiter, handlers.Recorder)
	add("--role", r.Role, handlers.Guard, handlers.Arbiter)
	add("--instance", r.Instance, handlers.Programs...)
	add("--state-dir", r.StateDir, handlers.Programs...)
	add("--run", r.Run, handlers.Programs...)
	add("--out", r.Outcome, handlers.Recorder)
	if r.Prompting.Patience() > 0 {
		add("--out", r.Outcome, handlers.Arbiter)
	}
	usersDeny := slices.DeleteFunc(permissions.Deny, func(entry string) bool {
		return slices.Contains(ownDeny, entry)
	})
	addEach := func(flag string, values []string) {
		for _, value := range values {
			add(flag, value, handlers.Arbiter)
		}
	}
	addEach("--allow", permissions.Allow)
	addEach("--ask", permissions.Ask)
	addEach("--add-dir", permissions.AdditionalDirectories)
	addEach("--skip-scope", r.SkippedScopes)
	addEach("--deny", slices.Concat(ownDeny, usersDeny))
	for _, event := range []string{"PreToolUse", "PermissionRequest"} {
		if len(users.Hooks[event]) > 0 {
			add("--other-hook", event, handlers.Arbiter)
		}
	}
	if !r.AutoUntil.IsZero() {
		add("--auto-until", r.AutoUntil.UTC().Format(time.RFC3339), handlers.Arbiter)
		add("--auto-id", r.AutoID, handlers.Arbiter)
	}
	return args
}
