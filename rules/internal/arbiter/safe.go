package arbiter

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"example.com/hookkit/rules/internal/arbiter/permission"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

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
	case len(effects.Requests) > 0 && !use.Is("gh glab"): // a forge's client reads only from its forge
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
