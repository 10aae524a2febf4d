package arbiter

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/host/generated"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/loss"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// write objects to a change that is not in a temp folder and that undo could not take back.
func (x *Examination) write(e effect.Effect) error {
	if word.Listed(harmlessStreams, e.File.Text) {
		return nil
	}
	if e.Arrival == effect.Symlinked || e.Arrival == effect.HardLinked {
		return fmt.Errorf("the link %s could lead a later write elsewhere", e.File)
	}
	targets := x.Exact.Targets(e)
	isKnown := e.Command.Path(e.File).Known() || x.Exact.PathLister(e.File) != nil || x.isNumberedTemp(e)
	if len(targets) == 0 || !isKnown {
		return fmt.Errorf("the path %s is unknown", e.File)
	}
	for _, target := range targets {
		if target.Remote || target.Zone == place.Unknown || !path.IsAbs(target.Path) {
			return fmt.Errorf("%s is not a known path on this machine", e.File)
		}
		if err := x.ordinary(target.Path); err != nil {
			return err
		}
		if err := x.undoable(e, target); err != nil {
			return err
		}
	}
	return x.arrivals(e)
}

// isNumberedTemp reports whether output goes to a file such as /tmp/test-$$.log.
func (x *Examination) isNumberedTemp(e effect.Effect) bool {
	dir, _ := path.Split(e.File.Text)
	isKnown := path.IsAbs(dir) && !strings.Contains(dir, word.HoleMark)
	isTemp := isKnown && x.places.IsTemp(machine.RealPath(x.places.Facts, dir))
	return isTemp && e.Kind <= effect.Overwrite && word.LacksOnlyNumbers(e.File)
}

// redirectsAreWork reports whether work mode accepts all of a command's redirects.
func (x *Examination) redirectsAreWork(use *tool.Use) bool {
	return x.inWorkMode && !slices.ContainsFunc(use.Redirects, func(redirect word.Redirect) bool {
		e := effect.Effect{Kind: effect.Overwrite, Command: use.Command, File: redirect.File}
		switch redirect.Access {
		case word.Read:
			e.Kind = effect.Load
		case word.Append:
			e.Kind = effect.Append
		default:
		}
		return x.access(e) != nil
	})
}

// access objects to an effect that work mode does not accept.
func (x *Examination) access(e effect.Effect) error {
	if e.Kind.Writes() {
		return x.write(e)
	}
	return x.read(e)
}

func (x *Examination) undoable(e effect.Effect, target place.Target) error {
	name := target.Path
	isRedirect := slices.ContainsFunc(e.Command.Redirects, func(r word.Redirect) bool { return r.File.Equal(e.File) })
	truncates := x.Exact.Call.Source != "" && (e.Kind == effect.Overwrite || e.Kind == effect.Empty)
	effects := x.Exact.Use(e.Command).Effects()
	readsIt := func(other effect.Effect) bool { return !other.Kind.Writes() && other.File.Equal(e.File) }
	editsInPlace := !isRedirect && slices.ContainsFunc(effects.Files, readsIt) // as sort -o does
	switch {
	case e.Kind <= effect.Create && target.Extent == place.Itself:
		return nil
	case e.Kind == effect.Permissions && (!e.Command.Is("chmod") || machine.IsDir(x.places.Facts, name)):
		return fmt.Errorf("undo does not restore owners or a folder's mode, as of %s", x.places.Show(name))
	case effects.Work != effect.NoWork && !isRedirect && x.inWorktree(name):
		return nil // what a check makes or formats, and what git moves, is under the checkpoint before it
	case x.places.IsTempRoot(name), x.inWorktree(name) && target.Zone == place.Free:
		return fmt.Errorf("no rescue covers %s", x.places.Show(name))
	case truncates && !editsInPlace && !writesOwnText(e.Command) && x.isTracked(name):
		return fmt.Errorf("it replaces the tracked file %s with a program's output", x.places.Show(name))
	}
	return x.below(name, func(name string, info fs.FileInfo) error {
		if !x.inWorktree(name) || info.IsDir() {
			return nil
		}
		x.keptFiles, x.keptBytes = x.keptFiles+1, x.keptBytes+info.Size()
		// A rescue of more may run out of time or room, and so get the approved call blocked.
		const mostFiles, mostBytes = 2000, 64 << 20
		if x.keptFiles > mostFiles || x.keptBytes > mostBytes {
			return fmt.Errorf("%s is too much to rest on a rescue", e.File)
		}
		inCheckout := machine.Relative(x.places.Checkout(name), name)
		isOutput := !loss.AlwaysKept(x.Exact.Call, e) && generated.Usually(inCheckout)
		if isOutput && (name != target.Path || !x.isTracked(name)) {
			return fmt.Errorf("no rescue covers %s, which looks like a build's output", x.places.Show(name))
		}
		return nil
	})
}

// writesOwnText reports whether a command prints what the agent wrote. Any other output that
// lands on a source file is more likely a slip than an edit: the file is emptied even if the program fails.
func writesOwnText(cmd *word.Command) bool {
	hasDocument := strings.Trim(cmd.Stdin.Text, word.HoleMark+"\n") != ""
	copiesInput := cmd.Is("tee") || cmd.Is("cat") && len(cmd.Args) == 0
	return cmd.Is("echo printf") || hasDocument && copiesInput
}

func (x *Examination) isTracked(name string) bool {
	if !x.inWorktree(name) || !machine.Exists(x.places.Facts, name) {
		return false
	}
	repo := x.Exact.Repo(path.Dir(name))
	if repo == nil {
		return false
	}
	files, _ := repo.Files(path.Dir(name), false)
	return slices.Contains(files, path.Base(name))
}

// arrivals objects to a copied or moved folder that would bring in what may not be written by name.
func (x *Examination) arrivals(e effect.Effect) error {
	if e.Kind == effect.Move || e.Other.Text == "" {
		return nil
	}
	for _, source := range x.Exact.Resolve(e.Command, e.Other, true) {
		if !machine.IsDir(x.places.Facts, source.Path) {
			continue
		}
		if err := x.below(source.Path, func(string, fs.FileInfo) error { return nil }); err != nil {
			return err
		}
	}
	return nil
}

// below visits a path and all that it holds, each of which must be ordinary and lead nowhere else.
func (x *Examination) below(name string, visit func(name string, info fs.FileInfo) error) error {
	info, err := x.places.Facts.Lstat(name)
	if err != nil {
		return nil //nolint:nilerr // nothing is there to lose
	}
	if info.Mode()&^fs.ModeDir&^fs.ModeSymlink&fs.ModeType != 0 {
		return fmt.Errorf("%s is not a regular file", x.places.Show(name))
	}
	if err := x.ordinary(machine.RealPath(x.places.Facts, name)); err != nil {
		return err
	}
	if err := visit(name, info); err != nil || !info.IsDir() {
		return err
	}
	entries, withinBudget := x.places.ReadDir(name)
	if !withinBudget {
		return fmt.Errorf("%s holds too many files to check", x.places.Show(name))
	}
	for _, entry := range entries {
		if err := x.below(path.Join(name, entry.Name()), visit); err != nil {
			return err
		}
	}
	return nil
}
