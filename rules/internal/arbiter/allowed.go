package arbiter

import (
	"path"
	"slices"

	"example.com/hookkit/rules/internal/arbiter/permission"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// allowedBy returns the user's rule for a command, or for the program that it only launches, or "".
func (x *Examination) allowedBy(cmd *word.Command) string {
	rule := x.ownRule(cmd)
	if rule == "" && cmd.Wraps && len(x.Permissions.Allow) > 0 && x.Exact.Use(cmd).Effects().Work == effect.Launch {
		return x.ruleForChildren(cmd, x.allowedBy)
	}
	return rule
}

// ownRule returns the rule that names a command, which may be the project's own copy of the program, or "".
func (x *Examination) ownRule(cmd *word.Command) string {
	if x.Planning || cmd.Remote != nil || x.isBeyondPowerShellRules(cmd) {
		return ""
	}
	rule := x.Permissions.Allow.Approving(x.shell, cmd)
	if rule != "" || !x.Exact.Use(cmd).IsInstalledInProject() {
		return rule
	}
	bare := *cmd
	bare.Program = word.Literal(path.Base(cmd.Program.Text))
	return x.Permissions.Allow.Approving(x.shell, &bare)
}

// isBeyondPowerShellRules reports whether the client asks although a rule names the command:
// about an argument that it cannot see, and about a cmdlet that writes a file.
func (x *Examination) isBeyondPowerShellRules(cmd *word.Command) bool {
	if x.shell != permission.PowerShell || x.Permissions.Allow.ForTool(x.Tool, false) != "" {
		return false
	}
	use := x.Exact.Use(cmd)
	isUnknown := func(w word.Word) bool { return !w.Known() }
	writes := func(e effect.Effect) bool { return e.Kind.Writes() }
	isWritingCmdlet := use.IsCmdlet() && slices.ContainsFunc(use.Effects().Files, writes)
	return isWritingCmdlet || slices.ContainsFunc(cmd.Args, isUnknown)
}

// ruleForChildren returns a rule when each command that parent runs has one. A task's recipe is no launch of a program.
func (x *Examination) ruleForChildren(parent *word.Command, ruleFor func(*word.Command) string) (rule string) {
	for _, cmd := range x.Exact.Search() {
		if cmd.Parent != parent {
			continue
		}
		if rule = ruleFor(cmd); rule == "" || cmd.Origin != parent.Origin {
			return ""
		}
	}
	return rule
}

// outputAllowedBy is allowedBy, and also looks through a wrapper such as timeout.
func (x *Examination) outputAllowedBy(cmd *word.Command) string {
	if x.Exact.Use(cmd).OnlyWraps() {
		return x.ruleForChildren(cmd, x.outputAllowedBy)
	}
	return x.allowedBy(cmd)
}

// savesAllowedOutput reports whether a redirect leads from a command that the user allows to a file in a temp folder.
func (x *Examination) savesAllowedOutput(cmd *word.Command, file word.Word) bool {
	full := cmd.Path(file)
	if !full.Exact() || x.outputAllowedBy(cmd) == "" {
		return false
	}
	name := machine.RealPath(x.places.Facts, full.Text)
	return x.places.IsTemp(name) && !x.places.IsTempRoot(name)
}

// isSavedOutput reports whether an effect is that of such a redirect, and not one of the command's arguments.
func (x *Examination) isSavedOutput(e effect.Effect) bool {
	cmd := e.Command
	isTarget := func(redirect word.Redirect) bool { return redirect.Access != word.Read && redirect.File.Equal(e.File) }
	isOpened := e.Kind == effect.Append || e.Kind == effect.Overwrite || e.Kind == effect.Empty
	return isOpened && slices.ContainsFunc(cmd.Redirects, isTarget) && x.savesAllowedOutput(cmd, e.File)
}
