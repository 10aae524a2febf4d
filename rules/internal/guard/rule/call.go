package rule

import (
	"fmt"
	"slices"
	"strings"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/policy"
	"example.com/hookkit/rules/internal/word"
)

// A Call is one tool call, as rules see it.
type Call struct {
	Tool   hookkit.Tool
	Script *sh.Script
	Places *place.Map
	Policy *policy.Settings
	Own    func() OwnFiles

	fence []place.Pattern
	work  int
	repos []*gitrepo.Repo
	made  []string
}

// OwnFiles are the real paths of Hookkit's files, and of Claude Code's settings.
type OwnFiles struct {
	Hookkit, Settings []string
}

// Fence returns the paths that the role may write.
func (c *Call) Fence() []place.Pattern {
	for _, glob := range c.Policy.RoleWrite[len(c.fence):] {
		c.fence = append(c.fence, c.Places.Pattern(glob))
	}
	return c.fence
}

// Repo returns the worktree that holds a real path, or nil.
func (c *Call) Repo(name string) *gitrepo.Repo {
	c.Spend(50)
	found := gitrepo.Find(c.Places.Facts, name)
	if found == nil {
		return nil
	}
	// One value for each worktree, so that git is asked each question once.
	if i := slices.IndexFunc(c.repos, func(known *gitrepo.Repo) bool { return known.Root == found.Root }); i >= 0 {
		return c.repos[i]
	}
	c.repos = append(c.repos, found)
	return found
}

// Possible reports whether cmd can run where it was placed. One that follows a
// failed cd cannot, if the directory exists.
func (c *Call) Possible(cmd *word.Command) bool {
	return !slices.ContainsFunc(cmd.FailedCDs, func(dir string) bool {
		if cmd.Remote != nil {
			return dir == "/" || dir == "/tmp"
		}
		return machine.IsDir(c.Places.Facts, dir)
	})
}

// Spend counts work, in steps of about half a microsecond.
func (c *Call) Spend(steps int) { c.work += steps }

// Exhausted reports whether judging the call has taken too much work to go on.
func (c *Call) Exhausted() bool { return c.work > 1_000_000 }

// Commands returns the whole script, for a rule that searches it.
func (c *Call) Commands() []*word.Command {
	c.Spend(len(c.Script.Commands))
	return c.Script.Commands
}

// Earlier returns the commands that stand before cmd in the script.
func (c *Call) Earlier(cmd *word.Command) []*word.Command {
	return c.Commands()[:max(0, slices.Index(c.Script.Commands, cmd))]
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
	makes := e.Kind == effect.Create || e.Kind == effect.Overwrite || e.Kind == effect.Replace && e.Command.Name != "mv"
	if !makes || t.Remote || t.Zone == place.Unknown || len(c.made) >= mostNoted {
		return
	}
	c.made = append(c.made, t.Path)
	if e.Command.Name == "ln" && e.Other.Known() && e.Command.Parse("-s|--symbolic").Has("-s") && !machine.Exists(c.Places.Facts, t.Path) {
		c.Places.Facts = machine.WithLink(c.Places.Facts, t.Path, e.Other.Text)
	}
}

// Made reports whether the target does not exist yet, and the script itself makes it.
func (c *Call) Made(t place.Target) bool {
	return !t.Remote && !strings.Contains(t.Path, "…") && slices.ContainsFunc(c.made, func(made string) bool {
		return machine.Within(made, t.Path) && !machine.Exists(c.Places.Facts, made)
	})
}
