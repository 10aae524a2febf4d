package install

import (
	"fmt"
	"slices"

	"github.com/tailscale/hujson"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/setup/jsonedit"
	"example.com/hookkit/cmd/internal/shell"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/hookkit/scope"
)

// addToClaude puts the template's handlers and deny entries into the file that the removal left.
func (c *Change) addToClaude(template *handlers.Settings) (err error) {
	present := handlers.Read(c.Before)
	if path := present.HooksOffAt(); path != "" {
		c.warn("%s: %s turns every hook off, these too; remove it", c.File.Path, path)
	}
	if err := c.bind(template, present); err != nil {
		return err
	}
	added := handlers.Settings{Hooks: template.Hooks, Sandbox: template.Sandbox}
	added.Permissions.Deny = template.Permissions.Deny
	if len(added.Hooks) > 0 || added.Sandbox.Enabled != nil {
		add := func(root *hujson.Value) { jsonedit.Overlay(root, jsonedit.Compact(added)) }
		c.Added, _ = jsonedit.Edit(nil, add)
		c.After, err = jsonedit.Edit(c.After, add)
	}
	c.receipt.Installed = c.After
	before, _ := jsonedit.Parse(c.Before)
	if after, _ := jsonedit.Parse(c.After); c.Added != nil && jsonedit.Same(before, after) {
		c.After = c.Before // as after another program has reformatted the file
	}
	result := handlers.Read(c.After)
	if err == nil && template.Registers(handlers.Guard) && !result.Registers(handlers.Guard) {
		return fmt.Errorf(`%s: "hooks" or "PreToolUse" stands twice, `+
			"and Claude Code reads only the last; join them", c.File.Path)
	}
	return err
}

// bind names the programs so that everyone whom the file reaches can start them.
func (c *Change) bind(template *handlers.Settings, present handlers.Settings) error {
	if c.File.Scope == scope.Project {
		if bindByName(template); shell.Local().Sh() == "" {
			c.warn("a project's handlers need Git Bash, which is missing; use --scope local")
		}
		return nil
	}
	err := template.Bind(keptArguments(present, template))
	if err != nil || c.File.Scope != scope.Managed {
		return err
	}
	if err := CheckOpenToAll("", template); err != nil {
		return fmt.Errorf("%w; put all four programs in a folder such as /usr/local/bin, "+
			"and run that hookgen", err)
	}
	if lacks(c.File.Path, allRead) {
		c.warn("%s is private, and a change makes it readable by all users", c.File.Path)
	}
	return nil
}

// bindByName makes handlers that find their program on each teammate's PATH.
func bindByName(template *handlers.Settings) {
	for _, handler := range template.Handlers() {
		handler.AllowWait()
		start := terminal.Quote(append([]string{handler.Command}, handler.Args...)...)
		handler.Command, handler.Args = handlers.IfOnPath(handler.Command, start), nil
	}
}

// keptArguments returns the flags that the user has added to installed handlers, less those that
// are replaced.
func keptArguments(present handlers.Settings, template *handlers.Settings) map[string][]string {
	args := map[string][]string{}
	for _, handler := range present.Handlers() {
		if isInstalled(handler.Event, handler.Program()) {
			args[handler.Program()] = slices.DeleteFunc(slices.Clone(handler.Args), isUnattendedFlag)
		}
	}
	arbiter := handlers.Arbiter
	if template.Passes("--arbiter") {
		args[arbiter] = without("--arbiter", args[arbiter])
	}
	if template.Passes("--on-prompt") {
		args[arbiter] = without("--on-prompt", without("--prompt-timeout", args[arbiter]))
	}
	return args
}

// WithoutOwnHandlers returns Claude Code's settings without any handler of Hookkit.
func WithoutOwnHandlers(data []byte) ([]byte, error) {
	return jsonedit.Edit(data, func(root *hujson.Value) {
		site := Site{Client: &client.Claude}
		site.removeEntries(root, &hujson.Value{}, func(_, _ string) bool { return true })
	})
}
