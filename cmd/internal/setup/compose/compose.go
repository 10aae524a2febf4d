// Package compose builds the one settings file that holds Hookkit's hooks and the user's settings.
package compose

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/run/answer"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/hookkit"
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
	Prompting   answer.Prompting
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
	if err := template.SetArbiterMode(request.ArbiterMode); err != nil {
		return result, err
	}
	if request.RecordCalls && len(template.Hooks["PostToolUse"]) > 0 {
		template.Hooks["PreToolUse"] = append(template.Hooks["PreToolUse"], handlers.Group{
			Hooks: slices.Clone(template.Hooks["PostToolUse"][0].Hooks),
		})
	}
	if err := template.SetPrompting(request.Prompting); err != nil {
		return result, err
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
	users, err := handlers.Parse(merged)
	if err != nil {
		return result, err
	}
	handlers.Remove(users, func(_ string, handler handlers.Handler) bool { return handler.Program() != "" })

	options := rules.Options{PolicyFile: request.Policy, Role: request.Role, Instance: request.Instance}
	policy := consent.Load(state.Find(request.StateDir), options)
	if err := policy.Err(); err != nil && hasHooks {
		return result, err
	}
	if err := policy.RoleErr(); err != nil {
		result.Warnings = append(result.Warnings, err.Error()+"; the guard will block all writes")
	}
	template.KeepDenyEntries(policy.DenyEntries())
	own := handlers.Decode[handlers.Settings](users)
	if err := template.Bind(request.arguments(own.Permissions, template.Permissions.Deny)); err != nil {
		return result, err
	}
	if !request.AutoUntil.IsZero() {
		// Claude Code's own auto mode, which is its default, answers before the arbiter is asked.
		template.Permissions.DefaultMode = "default"
	}
	if hasHooks {
		result.Warnings = append(result.Warnings, template.FitTo(request.Client()))
		hasArbiter := template.Registers(handlers.Arbiter)
		result.Warnings = append(result.Warnings, clashes(policy.Project(), own, hasArbiter)...)
	}
	result.Warnings = slices.DeleteFunc(result.Warnings, func(warning string) bool { return warning == "" })
	ours, err := json.Marshal(template)
	if err != nil {
		return result, err
	}
	result.JSON, _, err = settings.Merge(
		settings.Source{Name: "the template", Data: ours},
		settings.Source{Name: "the sources", Data: users.Pack()},
	)
	return result, err
}

// fits refuses a flag that the template would silently ignore.
func (r Request) fits(template *handlers.Settings) error {
	switch {
	case r.Outcome+r.Run != "" && !template.Registers(handlers.Recorder):
		return fmt.Errorf("the template %s has no recorder, so nothing would write the outcome", r.Template)
	case !r.AutoUntil.IsZero() && !template.Registers(handlers.Arbiter):
		return fmt.Errorf("the template %s has no arbiter, so --auto-yes would approve nothing", r.Template)
	}
	return nil
}

func refuseSwitches(sources []settings.Source) error {
	for _, source := range sources {
		decoded := handlers.Read(source.Data)
		if path := decoded.HooksOffAt(); path != "" {
			return fmt.Errorf("%s: %s: this turns every hook off, the guard included; remove it", source.Name, path)
		}
	}
	return nil
}

// clashes warns of each scope whose off switch the template's pins defeat, and
// then of each hook that would race the arbiter. A warning may be empty.
func clashes(project string, sources handlers.Settings, hasArbiter bool) []string {
	var warnings []string
	rivals := []string{sources.RivalWarning("a source")}
	for _, file := range hookkit.SettingsFiles(project) {
		scope := handlers.Read(handlers.ReadFile(file.Path))
		rivals = append(rivals, scope.RivalWarning(file.Path))
		switch path := scope.HooksOffAt(); {
		case path == "":
		case file.Scope == "managed":
			warnings = append(warnings,
				file.Path+": "+path+" turns every hook off, and managed settings outrank the merged file")
		case path == "disableAllHooks" || file.Scope == "user":
			warnings = append(warnings,
				file.Path+": "+path+" is overridden, so the hooks that it had disabled will run again")
		}
	}
	if hasArbiter {
		return append(warnings, rivals...)
	}
	return warnings
}
