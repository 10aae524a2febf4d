package loss

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/host/generated"
	"example.com/hookkit/rules/internal/catalog/shell"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/lang/interp"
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
	if t.Remote || isKernels(t) {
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
		if t.Extent == place.Contents && !e.Recursive && (rewrites(e.Kind) || e.Kind == effect.Delete) {
			s.paths = append(s.paths, filesInBuildFolder(places, name)...)
		}
	case reachesBelow && t.Zone != place.Free && machine.Within(name, Worktree(places)):
		s.Doubt(fmt.Errorf("%s writes in a folder that holds the worktree", e.Command.Source))
	case rootOf(places, name) != "":
		s.paths = append(s.paths, name)
	case rewrites(e.Kind) && isWorthACopy(places.Facts, name, t.Zone):
		s.paths = append(s.paths, name)
	}
}

// filesInBuildFolder returns the files that DIR/* names, where a snapshot may pass over the folder.
func filesInBuildFolder(places *place.Map, dir string) (files []string) {
	if relative := machine.Relative(places.Checkout(dir), dir); !generated.Usually(relative) || generated.Always(relative) {
		return nil
	}
	entries, _ := places.Facts.ReadDir(dir)
	for _, entry := range entries {
		if !entry.IsDir() {
			files = append(files, dir+"/"+entry.Name())
		}
	}
	return files
}

// isKernels reports whether a target is a device or a setting, of which there can be no copy.
func isKernels(t place.Target) bool {
	return t.Zone == place.Device || machine.Within("/proc", t.Path) || machine.Within("/sys", t.Path)
}

// rootOf returns the root of the git worktree that holds a path, unless that is home or above it.
func rootOf(places *place.Map, name string) string {
	if repo := gitrepo.Find(places.Facts, name); repo != nil && !machine.Within(repo.Root, places.Home) {
		return repo.Root
	}
	return ""
}

// isWorthACopy passes over a download or a dump in a temp folder.
func isWorthACopy(facts machine.Facts, name string, zone place.Zone) bool {
	const largestTempFile = 16 << 20
	info, err := facts.Lstat(name)
	return err == nil && info.Mode().IsRegular() && (zone != place.Free || info.Size() <= largestTempFile)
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

// Checkpoints returns the worktrees in which the call may change any file, and why.
func (s *Scope) Checkpoints(script *tool.Script) (roots []string, reason string) {
	if i := slices.IndexFunc(script.Gaps, func(gap string) bool { return gap != interp.FunctionGap }); i >= 0 {
		s.Doubt(errors.New("it has " + script.Gaps[i] + ", which is not followed"))
	}
	if s.runsProgram {
		s.Doubt(shell.CheckVariables(script))
	}
	if s.doubt == nil {
		return nil, ""
	}
	places := script.Places
	roots = []string{Worktree(places), rootOf(places, places.Dir)}
	// The client lets an agent stand outside its project only in a folder that was added.
	isAdded := places.Project != "" && roots[1] == "" && places.Checkout(places.Dir) == ""
	if isAdded && !machine.Within(places.Dir, places.Home) && !places.IsTempRoot(places.Dir) {
		roots[1] = places.Dir
	}
	roots = append(roots, rootsOfCommands(script)...)
	own, seen := roots[0], map[string]bool{"": true}
	return slices.DeleteFunc(roots, func(root string) bool {
		// A submodule or a nested clone is part of the checkpoint of the worktree around it.
		isNested := root != own && places.Checkout(root) != "" && places.Checkout(root) != root
		wasSeen := seen[root]
		seen[root] = true
		return wasSeen || isNested
	}), s.doubt.Error()
}

// rootsOfCommands returns the worktrees that commands stand in, or whose repository they change.
func rootsOfCommands(script *tool.Script) (roots []string) {
	const mostRoots = 8
	seen := map[string]bool{script.Places.Dir: true}
	for _, cmd := range script.Commands {
		if cmd.Remote != nil || !script.Possible(cmd) {
			continue
		}
		repository := script.Use(cmd).Effects().Repository
		for _, dir := range slices.Concat(script.Resolve(cmd, cmd.Dir, true), script.Resolve(cmd, repository, true)) {
			if !seen[dir.Path] && dir.Zone != place.Unknown && len(roots) < mostRoots {
				root := cmp.Or(script.Places.Checkout(dir.Path), rootOf(script.Places, dir.Path))
				seen[dir.Path], roots = true, append(roots, root)
			}
		}
	}
	return roots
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
