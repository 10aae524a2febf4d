package loss

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
)

// A Scope gathers where a call may write. It never runs git, and looks at no file for a call that only reads.
type Scope struct {
	paths []string
	// doubt is the first reason why the call may write beyond paths.
	doubt error
	// runsProgram means that a command may heed the script's variables.
	runsProgram bool
}

// Doubt notes a reason why the call may change any file.
func (s *Scope) Doubt(reason error) {
	if s.doubt == nil {
		s.doubt = reason
	}
}

// AddCommand notes one reading of a command. For a remote one, the command that starts it answers.
func (s *Scope) AddCommand(use *tool.Use, effects effect.List) {
	if s.doubt != nil || use.Remote != nil || use.Program.Text == "" {
		return
	}
	s.runsProgram = true
	if use.MayWriteMore(effects) {
		s.doubt = fmt.Errorf("not all that %s writes is known", use.Source)
	}
}

// AddTarget notes a file that an effect writes.
func (s *Scope) AddTarget(places *place.Map, e effect.Effect, t place.Target) {
	if t.Remote || t.Zone == place.Device {
		return
	}
	if t.Zone == place.Unknown {
		s.Doubt(fmt.Errorf("where %s writes is not known", e.Command.Source))
		return
	}
	name := t.Path
	known, _, isPartial := strings.Cut(name, place.Unnamed)
	if isPartial = isPartial && !machine.Exists(places.Facts, name); isPartial {
		name = path.Dir(known + "x")
	}
	reachesBelow := isPartial || e.Recursive || t.Extent != place.Itself
	switch {
	case e.Kind == effect.MakeDir && machine.IsDir(places.Facts, name):
	case places.Checkout(name) != "":
		s.paths = append(s.paths, name)
	case t.Zone == place.Free:
	case reachesBelow && machine.Within(name, Worktree(places)):
		s.Doubt(fmt.Errorf("%s writes in a folder that holds the worktree", e.Command.Source))
	case rewrites(e.Kind) && isFile(places.Facts, name):
		s.paths = append(s.paths, name)
	}
}

func rewrites(kind effect.Kind) bool {
	return kind == effect.Edit || effect.Overwrite <= kind && kind <= effect.Wipe
}

func isFile(facts machine.Facts, name string) bool {
	info, err := facts.Lstat(name)
	return err == nil && info.Mode().IsRegular()
}

// Paths returns the files and folders that the call is known to write, sorted.
func (s *Scope) Paths() []string {
	slices.Sort(s.paths)
	s.paths = slices.Compact(s.paths)
	return s.paths
}

// Checkpoints returns the agent's checkouts in which the call may change any file, and why.
func (s *Scope) Checkpoints(script *tool.Script) (roots []string, reason string) {
	if i := slices.IndexFunc(script.Gaps, func(gap string) bool { return gap != sh.FunctionGap }); i >= 0 {
		s.Doubt(errors.New("it has " + script.Gaps[i] + ", which is not followed"))
	}
	if s.runsProgram {
		s.Doubt(script.CheckVariables())
	}
	if s.doubt == nil {
		return nil, ""
	}
	places := script.Places
	own := Worktree(places)
	if own == "" {
		return nil, ""
	}
	roots = []string{own}
	// Only an agent that has entered another worktree has two checkouts.
	if own != places.Project && runsIn(script, places.Project) {
		roots = append(roots, places.Project)
	}
	return roots, s.doubt.Error()
}

// runsIn reports whether a command stands in a checkout, or changes its repository from elsewhere.
func runsIn(script *tool.Script, root string) bool {
	isInside := func(t place.Target) bool { return script.Places.Checkout(t.Path) == root }
	return slices.ContainsFunc(script.Commands, func(cmd *tool.Command) bool {
		if cmd.Remote != nil || !script.Possible(cmd) {
			return false
		}
		return slices.ContainsFunc(script.Resolve(cmd, cmd.Dir, true), isInside) ||
			slices.ContainsFunc(script.Resolve(cmd, script.Use(cmd).Effects().Repository, true), isInside)
	})
}

// Worktree returns the root of the checkout that the agent works in, or "" when it has no project.
func Worktree(places *place.Map) string {
	if places.Project == "" || places.IsTempRoot(places.Project) {
		return ""
	}
	if places.Dir != places.Project {
		if entered := places.Checkout(places.Dir); entered != "" {
			return entered
		}
	}
	return places.Project
}
