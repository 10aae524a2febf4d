package readonly

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/word"
)

// A reading is how a tool reads the paths that it is given.
type reading struct {
	kind      operandKind
	recursive bool
	// For a recursive reading:
	followsLinks bool
	skipsHidden  bool
	obeysIgnore  bool
	skips        func(name string, isDir bool) bool
}

// Redirects objects to a redirect that writes, or that reads what it may not.
func (c *Checker) Redirects(cmd *word.Command) error {
	for _, redirect := range cmd.Redirects {
		if redirect.Access == word.Read {
			if err := c.paths(cmd, []word.Word{redirect.File}, reading{kind: shown}); err != nil {
				return err
			}
		} else if !word.Listed("/dev/null /dev/stdout /dev/stderr", redirect.File.Text) {
			return fmt.Errorf("it writes to %s", redirect.File)
		}
	}
	return nil
}

// Tool returns nil when one of Claude Code's own reading tools reads only what it may.
func (c *Checker) Tool() error {
	tool, cmd := c.Call.Tool, &word.Command{Dir: word.Literal(c.Call.Places.Dir)}
	how := reading{kind: shown, recursive: tool.Name == "Grep", obeysIgnore: true}
	if tool.Name != "Read" && tool.Name != "Grep" || strings.HasPrefix(tool.Path, "~") || tool.Name == "Read" && tool.Path == "" {
		return fmt.Errorf("this use of %s is not known to be read-only", tool.Name)
	}
	return c.paths(cmd, []word.Word{word.Literal(cmp.Or(tool.Path, "."))}, how)
}

// Directory objects when a command runs outside the places that the agent may read.
func (c *Checker) Directory(cmd *word.Command) error {
	return c.paths(cmd, []word.Word{cmd.Dir}, reading{kind: listed})
}

func (c *Checker) paths(cmd *word.Command, words []word.Word, how reading) error {
	for _, w := range words {
		if err := c.word(cmd, w, how); err != nil {
			return err
		}
	}
	return nil
}

func (c *Checker) word(cmd *word.Command, w word.Word, how reading) error {
	if hole := w.Only(); hole != nil && hole.Kind == word.Pipe || word.Listed("- /dev/null /dev/stdin", w.Text) || w.Text == "" {
		return nil
	}
	if lister := knownLister(w); lister != nil {
		return c.listedBy(cmd, lister, w, how)
	}
	if !cmd.Path(w).Known() {
		return fmt.Errorf("the path %s is unknown", w)
	}
	if how.kind >= measured && (secret.IsFile(path.Clean(cmd.Path(w).Text), c.Call.Places.Home) || w.Wild() && secret.MatchedBy(w.Text)) {
		return fmt.Errorf("%s is a secret", w)
	}
	names, complete := c.Call.Places.Expand(cmd.Path(w))
	if !complete {
		return fmt.Errorf("%s matches too many files", w)
	}
	for _, name := range names {
		if err := c.file(name, how); err != nil {
			return err
		}
	}
	return nil
}

// file checks one path, and with a recursive reading all that lies below it.
func (c *Checker) file(name string, how reading) error {
	places := c.Call.Places
	resolved := machine.RealPath(places.Facts, name)
	switch {
	case !c.Readable(resolved):
		return fmt.Errorf("%s lies outside the project, its additional directories and the temp folders", places.Show(resolved))
	case c.Withheld(resolved) != "":
		return fmt.Errorf("%s falls under the rule %s", places.Show(resolved), c.Withheld(resolved))
	case how.kind >= measured && (secret.IsFile(resolved, places.Home) || secret.IsFile(name, places.Home)):
		return fmt.Errorf("%s is a secret", places.Show(name))
	case !how.recursive || !machine.IsDir(places.Facts, resolved):
		return nil
	case machine.Within(resolved, places.Home):
		return errors.New("it would search home")
	}
	if repo := c.Call.Repo(resolved); how.obeysIgnore && repo != nil {
		// Git lists nothing in an ignored folder, which these tools do search when it is named.
		if files, err := repo.Files(resolved, true); err == nil && len(files) > 0 {
			return c.names(resolved, files, how)
		}
	}
	return c.tree(resolved, how)
}

// names checks files below dir by their names alone.
func (c *Checker) names(dir string, files []string, how reading) error {
	for _, file := range files {
		if strings.HasSuffix(file, "/") { // a nested repository
			if err := c.tree(path.Join(dir, file), how); err != nil {
				return err
			}
		}
		isHidden := file[0] == '.' || strings.Contains(file, "/.")
		if how.skipsHidden && isHidden || how.skips != nil && how.skips(path.Base(file), false) {
			continue
		}
		if err := c.reached(path.Join(dir, file)); err != nil {
			return err
		}
	}
	return nil
}

func (c *Checker) reached(name string) error {
	if secret.IsFile(name, c.Call.Places.Home) || c.Withheld(name) != "" {
		return fmt.Errorf("it would also read %s", c.Call.Places.Show(name))
	}
	return nil
}

func (c *Checker) tree(dir string, how reading) error {
	entries, withinBudget := c.Call.Places.ReadDir(dir)
	if !withinBudget {
		return errors.New("it would read too many files to check for secrets")
	}
	for _, entry := range entries {
		name := dir + "/" + entry.Name()
		var err error
		switch {
		case how.skipsHidden && entry.Name()[0] == '.', how.skips != nil && how.skips(entry.Name(), entry.IsDir()):
		case entry.IsDir() && (entry.Name() == ".git" || place.Generated(entry.Name())):
			// Dependencies are public, test keys and all.
		case entry.IsDir():
			err = c.tree(name, how)
		case entry.Type()&fs.ModeSymlink != 0 && how.followsLinks:
			err = c.file(name, how)
		default:
			err = c.reached(name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// globs objects to a glob that lists what may not be read, or whose match could be taken for an option.
func (c *Checker) globs(cmd *word.Command, words []word.Word) error {
	for _, w := range words {
		if !w.Wild() {
			continue
		}
		if err := c.word(cmd, w, reading{kind: listed}); err != nil {
			return err
		}
		names, _ := c.Call.Places.Expand(cmd.Path(w))
		if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, cmd.Dir.Text+"/-") }) {
			return fmt.Errorf("%s matches a file whose name starts with a dash", w)
		}
	}
	return nil
}

// knownLister returns the command that prints the paths which a word stands for, or nil.
func knownLister(w word.Word) *word.Command {
	if len(w.Holes) != 1 || !strings.HasPrefix(w.Text, word.HoleMark) || w.Only() == nil && !w.Holes[0].NonEmpty {
		return nil
	}
	lister, _ := place.Lister(w.Holes[0])
	if lister == nil {
		return nil
	}
	var onlyPaths bool
	switch lister.Name {
	case "find":
		find := sh.ParseFind(lister.Args)
		onlyPaths = !find.Has("-printf -ls") && (w.Holes[0].Source == "{}" || !find.Has("-exec"))
	case "git":
		git := sh.ParseGit(lister)
		args := word.ParseArgs("", git.Args)
		onlyPaths = !args.Has("--format", "--pretty", "--line-prefix", "-s", "--stage") && (git.Subcommand == "ls-files" ||
			git.Subcommand == "diff" && args.Has("--name-only") || git.Subcommand == "grep" && args.Has("-l", "--name-only"))
	case "grep":
		onlyPaths = lister.Parse(place.SearchOptions).Has("-l")
	case "rg":
		args := searchArgs(lister)
		onlyPaths = args.Has("-l", "--files") && !args.Has("--json", "-c", "--count-matches", "--stats")
	case "fd", "fdfind":
		onlyPaths = !searchArgs(lister).Has("-l") && (w.Holes[0].Source == "{}" || sh.FdExecStart(lister) == len(lister.Args))
	}
	if !onlyPaths {
		return nil
	}
	return lister
}

// listedBy checks the paths from a lister. The lister's own check has placed them in the project.
func (c *Checker) listedBy(cmd, lister *word.Command, w word.Word, how reading) error {
	switch suffix := w.Tail(1); {
	case !lister.Dir.Known() || lister.Dir.Text != cmd.Dir.Text, strings.Contains(suffix.Text, ".."), suffix.Wild():
		return fmt.Errorf("the path %s is unknown", w)
	case how.kind <= measured:
		return nil
	case suffix.Text != "":
		return fmt.Errorf("%s could be a secret", w)
	}
	whole := reading{kind: shown, recursive: true, followsLinks: true}
	switch lister.Name {
	case "git":
		return c.tracked(lister)
	case "grep":
		return nil // it has just read them all
	case "rg", "fd", "fdfind":
		args := searchArgs(lister)
		if lister.Name == "rg" && !args.Has("--files") {
			return nil
		}
		return c.paths(lister, searchRoots(args, "--files"), ignoring(lister, args))
	}
	for _, target := range c.Call.Places.Resolve(cmd, w, true) {
		if !path.IsAbs(target.Path) {
			return fmt.Errorf("the paths from %s are unknown", lister.Name)
		}
		if err := c.file(target.Path, whole); err != nil {
			return err
		}
	}
	return nil
}
