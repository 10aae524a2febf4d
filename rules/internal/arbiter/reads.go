package arbiter

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// read objects to a read of a secret, of what a rule withholds, or of a place where the agent may not read.
func (x *Examination) read(e effect.Effect) error {
	w := e.File
	isPipe := w.Only() != nil && w.Only().Kind == word.Pipe
	if isPipe || word.Listed("- /dev/null /dev/stdin", w.Text) {
		return nil
	}
	if e.Command.Remote != nil {
		return readInContainer(e)
	}
	if lister := x.Exact.PathLister(w); lister != nil {
		return x.listedBy(lister, e)
	}
	full := e.Command.Path(w)
	if !full.Known() {
		return fmt.Errorf("the path %s is unknown", w)
	}
	isSecret := secret.IsFile(path.Clean(full.Text), x.places.Home) || w.Wild() && secret.MatchedBy(w.Text)
	if isSecret && e.Kind > effect.Look {
		return fmt.Errorf("%s is a secret", w)
	}
	names, complete := x.places.Expand(full)
	if !complete {
		return fmt.Errorf("%s matches too many files", w)
	}
	e.Walk = cmp.Or(e.Walk, &effect.Walk{})
	for _, name := range names {
		if err := x.file(name, e); err != nil {
			return err
		}
	}
	return nil
}

// file checks one path, and for a recursive read all that lies below it.
func (x *Examination) file(name string, e effect.Effect) error {
	places := x.places
	resolved := machine.RealPath(places.Facts, name)
	isSecret := secret.IsFile(resolved, places.Home) || secret.IsFile(name, places.Home)
	isSibling := x.inWorkMode && places.OtherCheckout(resolved) != ""
	switch held := x.heldReads.Covering(resolved); {
	case !isSibling && !x.mayRead(resolved):
		const readable = "the project, its additional directories and the temp folders"
		return fmt.Errorf("%s lies outside %s", places.Show(resolved), readable)
	case held != "":
		return fmt.Errorf("%s falls under the rule %s", places.Show(resolved), held)
	case isSecret && e.Kind > effect.Look:
		return fmt.Errorf("%s is a secret", places.Show(name))
	case !e.Recursive || !machine.IsDir(places.Facts, resolved):
		return nil
	case e.Walk.Tracked:
		return x.tracked(resolved, e.Walk)
	case machine.Within(resolved, places.Home):
		return errors.New("it would search home")
	case !e.Walk.FollowsLinks && !x.isWorkingPath(resolved) && x.isDependency(resolved):
		return nil // dependencies are public, test keys and all
	}
	if repo := x.Exact.Repo(resolved); e.Walk.ObeysIgnore && repo != nil {
		// Git lists nothing in an ignored folder, which these tools do search when it is named.
		if files, err := repo.Files(resolved, true); err == nil && len(files) > 0 {
			return x.names(resolved, files, e)
		}
	}
	return x.tree(resolved, e)
}

// tracked checks the files below dir that git knows.
func (x *Examination) tracked(dir string, walk *effect.Walk) error {
	repo := x.Exact.Repo(dir)
	if repo == nil {
		return errors.New("it is not in a git repository")
	}
	var pathspecs []string
	for _, w := range walk.Pathspecs {
		// A word that is no path is a revision, and then all files count.
		isPath := w.Known() && (strings.ContainsAny(w.Text, "*:") || machine.Exists(x.places.Facts, dir+"/"+w.Text))
		if !isPath {
			pathspecs = nil
			break
		}
		pathspecs = append(pathspecs, w.Text)
	}
	files, err := repo.Files(dir, walk.Untracked, pathspecs...)
	return cmp.Or(err, x.names(dir, files, effect.Effect{Kind: effect.Print, Recursive: true, Walk: &effect.Walk{}}))
}

// names checks files below dir by their names alone.
func (x *Examination) names(dir string, files []string, e effect.Effect) error {
	for _, file := range files {
		if strings.HasSuffix(file, "/") { // a nested repository
			if err := x.tree(path.Join(dir, file), e); err != nil {
				return err
			}
		}
		isHidden := file[0] == '.' || strings.Contains(file, "/.")
		if skips(e.Walk, path.Base(file), isHidden, false) {
			continue
		}
		if err := x.reached(path.Join(dir, file)); err != nil {
			return err
		}
	}
	return nil
}

func skips(walk *effect.Walk, name string, isHidden, isDir bool) bool {
	if walk.SkipsHidden && isHidden {
		return true
	}
	return walk.Skips != nil && walk.Skips(name, isDir)
}

func (x *Examination) reached(name string) error {
	if secret.IsFile(name, x.places.Home) || x.heldReads.Covering(name) != "" {
		return fmt.Errorf("it would also read %s", x.places.Show(name))
	}
	return nil
}

func (x *Examination) tree(dir string, e effect.Effect) error {
	entries, withinBudget := x.places.ReadDir(dir)
	if !withinBudget {
		return errors.New("it would read too many files to check for secrets")
	}
	for _, entry := range entries {
		name := dir + "/" + entry.Name()
		var err error
		switch {
		case skips(e.Walk, entry.Name(), entry.Name()[0] == '.', entry.IsDir()):
		case entry.IsDir() && (entry.Name() == ".git" || place.Generated(entry.Name())):
			// Dependencies are public, test keys and all.
		case entry.IsDir():
			err = x.tree(name, e)
		case entry.Type()&fs.ModeSymlink != 0 && e.Walk.FollowsLinks:
			err = x.file(name, e)
		default:
			err = x.reached(name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// globs objects to a glob that lists what may not be read, or whose match could be taken for an option.
func (x *Examination) globs(use *tool.Use) error {
	for _, w := range use.Globs() {
		if err := x.read(effect.Effect{Kind: effect.Look, Command: use.Command, File: w}); err != nil {
			return err
		}
		names, _ := x.places.Expand(use.Path(w))
		if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, use.Dir.Text+"/-") }) {
			return fmt.Errorf("%s matches a file whose name starts with a dash", w)
		}
	}
	return nil
}

// listedBy checks the paths from a lister, whose own effects have placed them where the agent may read.
func (x *Examination) listedBy(lister *tool.Use, e effect.Effect) error {
	inSameDir := lister.Dir.Known() && lister.Dir.Text == e.Command.Dir.Text
	switch suffix := e.File.Tail(1); {
	case !inSameDir, strings.Contains(suffix.Text, ".."), suffix.Wild():
		return fmt.Errorf("the path %s is unknown", e.File)
	case e.Kind <= effect.Measure:
		return nil
	case suffix.Text != "":
		return fmt.Errorf("%s could be a secret", e.File)
	}
	output := lister.Output()
	all := effect.Effect{Kind: effect.Print, Command: lister.Command, Recursive: true, Walk: output.Walk}
	for _, all.File = range output.Roots {
		// A search is resolved below, to the files under its roots.
		takesRoot := output.Search == nil || e.Recursive && output.Search.MayTakeRoot(all.File.Text)
		if !takesRoot {
			continue
		}
		if err := x.read(all); err != nil {
			return err
		}
	}
	if output.Search == nil {
		return nil
	}
	for _, target := range x.Exact.Resolve(e.Command, e.File, true) {
		if !path.IsAbs(target.Path) {
			return fmt.Errorf("the paths from %s are unknown", lister.Name)
		}
		if err := x.file(target.Path, all); err != nil {
			return err
		}
	}
	return nil
}
