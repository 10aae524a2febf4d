// Package arbiter decides whether a call can run without a dialog.
//
// It relies only on complete effects, on the user's own rules and, in work mode, on the kind of work
// that a description claims. It never approves what those rules, read as the client reads them, would hold.
package arbiter

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/rules/internal/arbiter/permission"
	"example.com/hookkit/rules/internal/catalog/shell"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/policy"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// A Request is one call that waits for permission.
type Request struct {
	// Likely is the call as the guard reads it, and Exact has a hole for every guess.
	Likely, Exact *tool.Script
	// Tool is the call as the client sent it, which the user's rules are about.
	Tool        hookkit.Tool
	Permissions permission.Set
	Policy      *policy.Settings
	// Planning means that nothing may change, whatever the user has allowed.
	Planning bool
	// Waived means that a person has let this very call through.
	Waived bool
	// ConcernsHooks reports whether a write may change a file that registers hooks with a client, or switches them.
	ConcernsHooks func(effect.Effect, place.Target) bool
}

// An Examination answers questions about a request.
type Examination struct {
	Request
	places                  *place.Map
	shell                   permission.Shell
	heldReads, allowedReads permission.PathRules
	dependencies            []place.Pattern // resolved when a read first leaves the project
	inWorkMode              bool
	// judged is the part that was looked at last, and so the one that an objection is about.
	judged *word.Command
	// outside is the path whose read was refused for where it lies.
	outside string
	// These count what a rescue would have to keep.
	keptFiles int
	keptBytes int64
}

// Examine starts on a request.
func Examine(r Request) *Examination {
	places := r.Exact.Places
	return &Examination{
		Request: r, places: places, shell: permission.ShellOf(r.Tool),
		heldReads:    r.Permissions.Hold.Paths(places, permission.ReadTools),
		allowedReads: r.Permissions.Allow.Paths(places, permission.ReadTools),
	}
}

// Safe returns why the call is safe, or why it is not.
func (x *Examination) Safe() (reason string, err error) {
	script := x.Exact
	if script.Call.Source == "" {
		return x.safeTool()
	}
	if len(script.Gaps) > 0 {
		return "", fmt.Errorf("it has %s, which is not followed", script.Gaps[0])
	}
	if err := x.variables(); err != nil {
		return "", err
	}
	reason = "every part is read-only"
	// covers holds the commands whose rule also covers what they run:
	// Bash(uv run pytest *) does, and Bash(xargs *) does not.
	covers := map[*word.Command]bool{}
	for _, cmd := range script.Commands {
		if !script.Possible(cmd) {
			continue
		}
		x.judged = cmd
		use := script.Use(cmd)
		if err := x.redirects(cmd); err != nil && !x.redirectsAreWork(use) {
			return "", err
		}
		if covers[cmd] = covers[cmd.Parent]; covers[cmd] {
			continue
		}
		objection := x.needsNoRule(use)
		if objection == nil {
			covers[cmd] = use.Relays() && x.allowedBy(cmd) != "" && x.staysInWorkingDirectories(cmd) == nil
			if covers[cmd] {
				reason = "every part is read-only or allowed, as by " + x.allowedBy(cmd)
			}
			continue
		}
		allowedBy := x.allowedBy(cmd)
		if allowedBy == "" {
			return "", objection
		}
		if err := x.staysInWorkingDirectories(cmd); err != nil {
			return "", err
		}
		// What a launcher starts is judged by itself, unless the rule names the launcher.
		covers[cmd] = !use.OnlyWraps() && x.ownRule(cmd) != ""
		reason = "every part is read-only or allowed, as by " + allowedBy
	}
	return reason, nil
}

func (x *Examination) safeTool() (reason string, err error) {
	err = fmt.Errorf("this use of %s is not known to be read-only", x.Tool.Name)
	for _, cmd := range x.Exact.Commands {
		if err = x.needsNoRule(x.Exact.Use(cmd)); err != nil {
			break
		}
	}
	if err == nil {
		return "it only reads, where the agent may read", nil
	}
	allowedBy := cmp.Or(x.Permissions.Allow.ForTool(x.Tool, false), x.allowedEdits())
	if allowedBy == "" || x.Planning {
		return "", err
	}
	return "allowed by " + allowedBy, nil
}

// allowedEdits returns an Edit rule when one covers each file of the call. None allows a move or a delete.
func (x *Examination) allowedEdits() (rule string) {
	allowed := x.Permissions.Allow.Paths(x.places, permission.AllowedEditTools)
	for _, file := range x.Exact.Call.Files {
		rule = allowed.Covering(x.toolPath(file.Path))
		if rule == "" || !file.Kind.Writes() || file.Kind >= effect.Move {
			return ""
		}
	}
	return rule
}

func (x *Examination) toolPath(name string) string {
	return machine.RealPath(x.places.Facts, word.Under(word.Literal(x.places.Dir), word.Literal(name)).Text)
}

const harmlessStreams = "/dev/null /dev/stdout /dev/stderr"

// redirects objects to a redirect that writes, or that reads what it may not. A rule of the user's covers only
// a write to a temp file.
func (x *Examination) redirects(cmd *word.Command) error {
	for _, redirect := range cmd.Redirects {
		writes := redirect.Access != word.Read && !word.Listed(harmlessStreams, redirect.File.Text)
		if writes && !x.savesAllowedOutput(cmd, redirect.File) {
			return fmt.Errorf("it writes to %s", redirect.File)
		}
		if redirect.Access == word.Read {
			if err := x.read(effect.Effect{Kind: effect.Load, Command: cmd, File: redirect.File}); err != nil {
				return err
			}
		}
	}
	return nil
}

// readOnly returns nil when a command itself only reads, and only what the agent may read.
func (x *Examination) readOnly(use *tool.Use) error {
	effects := use.Effects()
	switch {
	case effects.Incomplete != nil:
		return effects.Incomplete
	case elsewhere(use.Command) != nil:
		return elsewhere(use.Command)
	case len(effects.Harms) > 0 || effects.Repository.Text != "":
		return errors.New(use.Name + " changes more than files")
	case slices.ContainsFunc(effects.Requests, func(r effect.Request) bool { return !r.Forge }):
		return errors.New(use.Name + " makes a request")
	}
	for _, e := range effects.Files {
		switch {
		case e.Kind <= effect.Print:
			if err := x.read(e); err != nil {
				return err
			}
		case e.Kind == effect.Copy:
			return fmt.Errorf("%s copies %s", use.Name, e.File)
		case word.Listed(harmlessStreams, e.File.Text), x.isSavedOutput(e):
		case e.Option != "":
			return fmt.Errorf("the option %s of %s writes %s", e.Option, use.Name, e.File)
		default:
			return fmt.Errorf("%s changes %s", cmp.Or(use.Name, x.Tool.Name), e.File)
		}
	}
	return x.globs(use)
}

// staysInWorkingDirectories is the check that the client keeps up under an allow rule. To it, a temp folder is outside.
func (x *Examination) staysInWorkingDirectories(cmd *word.Command) error {
	if err := x.read(effect.Effect{Kind: effect.Look, Command: cmd, File: cmd.Dir}); err != nil {
		return err
	}
	isOutside := func(t place.Target) bool { return t.Remote || !x.isWorkingPath(t.Path) }
	for _, use := range x.Exact.Uses(cmd) {
		for _, e := range use.Effects().Files {
			if word.Listed(harmlessStreams, e.File.Text) || x.isSavedOutput(e) {
				continue
			}
			if slices.ContainsFunc(x.Exact.Targets(e), isOutside) {
				return fmt.Errorf("%s lies outside the working directories, where no allow rule reaches", e.File)
			}
		}
	}
	return nil
}

func (x *Examination) isWorkingPath(name string) bool {
	return machine.Within(x.places.Project, name) || x.places.Checkout(name) != "" ||
		slices.ContainsFunc(x.Permissions.Dirs, func(dir string) bool {
			return dir != "" && machine.Within(x.places.Pattern(dir).Base, name)
		})
}

// variables objects to a variable that changes what runs, or that may hold a secret.
func (x *Examination) variables() error {
	for _, set := range x.Exact.Assignments {
		if err := x.variable(set); err != nil {
			return err
		}
	}
	if i := slices.IndexFunc(x.Exact.Inherited, secret.IsVariable); i >= 0 {
		return fmt.Errorf("$%s may hold a secret", x.Exact.Inherited[i])
	}
	return nil
}

func (x *Examination) variable(set interp.Assignment) error {
	if x.tunesWork(set) {
		return nil
	}
	return shell.CheckVariable(set)
}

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
