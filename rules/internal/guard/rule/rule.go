// Package rule defines the guard's rules that look at more than a command line, and what they can see.
package rule

import (
	"fmt"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/policy"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// Text is a rule's id, its words and its examples.
type Text = tool.Rule

// A Rule is one reason to stop a call. It also matches when a tool's description names it as a danger.
type Rule struct {
	Text
	// Command is asked about each reading of a command of Program, or of any when that is empty.
	Program string
	Command func(*Call, *tool.Use) Finding
	// File is asked about each file that a call changes.
	File func(*Call, effect.Effect, place.Target) Finding
	// Read is asked about each file that a call prints or copies, before the name is resolved.
	Read func(*Call, effect.Effect) Finding
}

// A Finding is a rule's answer. The zero value means that it has no objection.
type Finding struct {
	Matched bool
	// Detail is a sentence about this case, such as which files are at risk.
	Detail string
	// File is the argument that it is about. The guard sets it for the findings of File and Read.
	File tool.Word
	// Instead may hold the arguments of a better command for the same program.
	Instead []tool.Word
}

// About returns the finding with its file.
func (f Finding) About(file tool.Word) Finding {
	f.File = file
	return f
}

// When returns a finding with no detail.
func When(matched bool) Finding { return Finding{Matched: matched} }

// Because returns a match.
func Because(detail string) Finding { return Finding{Matched: true, Detail: detail} }

// A Call is one tool call, as rules see it.
type Call struct {
	*tool.Script
	Policy  *policy.Settings
	Own     func() OwnFiles
	Clients []scope.Protection
	// StateDir is Hookkit's state folder, or "".
	StateDir string
	// Sessions is nil when no other agent is known, and no change is this agent's own.
	Sessions Sessions
	// Unattended keeps the agent to its own worktree.
	Unattended bool

	// Discarded holds the files that a rule lets go only if a copy is kept.
	Discarded []effect.Effect
	// Removed holds the roots of the worktrees that the call removes.
	Removed []string

	fence []place.Pattern
	made  []string
	links bool
}

// Sessions knows the agents on this machine, as rules.Sessions describes.
type Sessions interface {
	Others(worktree string) []string
	OwnsChanges(worktree string, files []string) bool
}

// Others names the other live agents in a worktree.
func (c *Call) Others(worktree string) []string {
	if c.Sessions == nil {
		return nil
	}
	return c.Sessions.Others(machine.Native(worktree))
}

// Owns reports whether the agent's own calls made all the changes to some files.
func (c *Call) Owns(worktree string, files []string) bool {
	return c.Sessions != nil && c.Sessions.OwnsChanges(machine.Native(worktree), machine.NativeAll(files))
}

// OwnFiles are the real paths of Hookkit's files, of Claude Code's settings, and of the clients' files.
type OwnFiles struct {
	Hookkit, Settings []string
	Clients           []ClientFile
}

// A ClientFile is one of the paths that a client protects.
type ClientFile struct {
	*scope.ProtectedFile
	// Path is as the client spells it, and Names are what it stands for on this machine.
	Path  string
	Names []string
	// InAnyProject is the path below a project, for a project's file.
	InAnyProject string
}

// Fence returns the paths that the role may write.
func (c *Call) Fence() []place.Pattern {
	for _, glob := range c.Policy.RoleWrite[len(c.fence):] {
		c.fence = append(c.fence, c.Places.Pattern(glob))
	}
	return c.fence
}

// Some lists the first few names and counts the rest.
func Some(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// Note records an effect that has been judged, for what the script does later.
func (c *Call) Note(e effect.Effect, t place.Target) {
	const mostNoted = 256
	arrives := e.Kind == effect.Replace && (e.Arrival != effect.Moved || c.movesMade(e))
	creates := e.Kind >= effect.Touch && e.Kind <= effect.Append
	makes := arrives || creates || e.Kind == effect.Overwrite || e.Kind == effect.Empty ||
		e.Kind == effect.Wipe
	if !makes || t.Remote || t.Zone == place.Unknown || len(c.made) >= mostNoted {
		return
	}
	c.made = append(c.made, t.Path)
	if e.Arrival < effect.HardLinked || !e.Other.Known() || c.Exists(t.Path) {
		return
	}
	if e.Arrival == effect.HardLinked {
		e.Other = e.Command.Path(e.Other)
	}
	c.Places.Facts, c.links = machine.WithLink(c.Places.Facts, t.Path, e.Other.Text), true
}

// movesMade reports whether a move brings only what the script itself has made.
func (c *Call) movesMade(e effect.Effect) bool {
	sources := c.Resolve(e.Command, e.Other, false)
	return len(sources) > 0 && !slices.ContainsFunc(sources, func(t place.Target) bool {
		return !c.Made(t)
	})
}

// MakesLinks reports whether the script has made a link so far, so that a name may not be what it seems.
func (c *Call) MakesLinks() bool { return c.links }

// Made reports whether the target does not exist yet, and the script itself makes it.
func (c *Call) Made(t place.Target) bool {
	isNamed := !strings.Contains(t.Path, place.Unnamed)
	return !t.Remote && isNamed && slices.ContainsFunc(c.made, func(made string) bool {
		return machine.Within(made, t.Path) && !c.Exists(made)
	})
}

// IsTested reports whether the script asks if a file exists, as one that only creates it does.
func (c *Call) IsTested(file word.Word) bool {
	return slices.ContainsFunc(c.Search(), func(cmd *word.Command) bool {
		isFile := func(arg word.Word) bool { return arg.Text == file.Text || cmd.Inner(arg).Text == file.Text }
		return cmd.Is("test [ [[ test-path") && slices.ContainsFunc(cmd.Args, isFile)
	})
}
