package arbiter

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/host/generated"
	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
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
	if w.Wild() && place.AimsAtSecret(w.Text) && e.Kind > effect.Look {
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

// picksPlainSettings reports whether a search of a .env file selects some lines, and none with a secret.
func (x *Examination) picksPlainSettings(e effect.Effect, name string) bool {
	u := x.Exact.Use(e.Command)
	if e.Kind != effect.Print || e.Option != "" || !secret.IsEnvFile(name) || !u.Is("grep rg") || u.Has("-v") {
		return false
	}
	rows, isKnown := x.Exact.SecretRows(e.Command, name)
	printed, understood := u.Sift(rows)
	return isKnown && understood && len(printed) > 0 && !slices.ContainsFunc(printed, tool.Row.HoldsSecret)
}

// file checks one path, and for a recursive read all that lies below it.
func (x *Examination) file(name string, e effect.Effect) error {
	places := x.places
	resolved := machine.RealPath(places.Facts, name)
	isSecret := x.Exact.IsSecretFile(resolved) || secret.IsFile(name, places.Home)
	isSibling := x.inWorkMode && places.OtherCheckout(resolved) != ""
	switch held := x.heldReads.Covering(resolved); {
	case !isSibling && !x.mayRead(resolved):
		x.outside = resolved
		const readable = "the project, its additional directories and the temp folders"
		return fmt.Errorf("%s lies outside %s", places.Show(resolved), readable)
	case held != "":
		return fmt.Errorf("%s falls under the rule %s", places.Show(resolved), held)
	case isSecret && e.Kind > effect.Look && !x.picksPlainSettings(e, resolved):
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
	if x.Exact.IsSecretFile(name) || x.heldReads.Covering(name) != "" {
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
		case entry.IsDir() && (entry.Name() == ".git" || generated.Always(entry.Name())):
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
	for _, w := range globsOf(use) {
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

// dependencyFolders hold what package managers fetched. Each stops below the folder that has the manager's credentials.
const dependencyFolders = `~/go/pkg/mod $GOMODCACHE $GOPATH/pkg/mod $GOROOT ~/sdk/go1* /usr/local/go /usr/lib/go*
	/usr/share/go* ~/.cargo/registry ~/.cargo/git/checkouts $CARGO_HOME/registry $CARGO_HOME/git/checkouts
	~/.rustup/toolchains $RUSTUP_HOME/toolchains /**/lib*/{python,pypy}*/{site,dist}-packages /usr/lib/python3*
	/usr/local/lib/python3* ~/.pyenv/versions ~/.local/share/uv/python $UV_CACHE_DIR $PIP_CACHE_DIR
	~/.cache/{uv,pip,pnpm,yarn,deno} ~/Library/Caches/{uv,pip,pnpm,Yarn,deno} $XDG_CACHE_HOME/{uv,pip,pnpm,yarn,deno}
	~/.npm/{_cacache,_npx} ~/.pnpm-store ~/.local/share/pnpm/store ~/Library/pnpm/store ~/.bun/install/cache
	~/.yarn/berry/cache ~/.nvm/versions/node/*/lib /usr/lib/node_modules /usr/local/lib/node_modules
	/opt/homebrew/{Cellar,include,lib} ~/.m2/repository ~/.gradle/caches $GRADLE_USER_HOME/caches ~/.ivy2/cache
	~/.gem/ruby ~/.local/share/gem/ruby $GEM_HOME/gems ~/.rbenv/versions ~/.rvm/gems /var/lib/gems /usr/lib/ruby
	~/.local/share/mise/installs ~/.asdf/installs ~/.nuget/packages $NUGET_PACKAGES ~/.pub-cache/{hosted,git}
	$PUB_CACHE/{hosted,git} ~/.hex/packages /nix/store /usr/include /usr/local/include`

// machineFacts tell what kind of machine this is, and nothing about its users.
const machineFacts = "/etc/os-release /usr/lib/os-release /proc/cpuinfo /proc/meminfo /proc/loadavg /proc/version"

// mayRead reports whether a real path lies where the agent may read whatever is no secret.
func (x *Examination) mayRead(name string) bool {
	isOpened := func(glob string) bool { return x.places.Pattern(glob).Covers(name) }
	return x.isWorkingPath(name) || x.places.IsTemp(name) || x.allowedReads.Covering(name) != "" ||
		slices.ContainsFunc(x.Policy.Readable, isOpened) || x.isClientsFolder(name) ||
		word.Listed(machineFacts, name) || x.isDependency(name)
}

// isClientsFolder reports whether a real path lies among this project's transcripts, memory and saved tool results.
func (x *Examination) isClientsFolder(name string) bool {
	facts := x.places.Facts
	projects := machine.RealPath(facts, path.Join(scope.ConfigDir(facts), "projects"))
	roots := []string{x.places.Project, machine.GetPath(facts, "CLAUDE_PROJECT_DIR")}
	return slices.ContainsFunc(roots, func(dir string) bool {
		return dir != "" && machine.Within(path.Join(projects, strings.Map(inSlug, dir)), name)
	})
}

// inSlug maps a character of a path to the one in the name of the client's folder for that path.
func inSlug(r rune) rune {
	if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
		return r
	}
	return '-'
}

// isDependency reports whether a real path lies in a cache of dependencies or in a toolchain.
func (x *Examination) isDependency(name string) bool {
	if x.dependencies == nil {
		for glob := range strings.FieldsSeq(dependencyFolders) {
			// A variable or a link can lead anywhere.
			pattern := x.dependencyPattern(glob)
			if pattern.Base != "" && (pattern.Glob != "" || !machine.Within(pattern.Base, x.places.Home)) {
				x.dependencies = append(x.dependencies, pattern)
			}
		}
	}
	return slices.ContainsFunc(x.dependencies, func(pattern place.Pattern) bool { return pattern.Covers(name) })
}

func (x *Examination) dependencyPattern(glob string) place.Pattern {
	if glob[0] != '$' {
		return x.places.Pattern(glob)
	}
	variable, _, _ := strings.Cut(glob, "/")
	if dir := machine.Getenv(x.places.Facts, variable[1:]); path.IsAbs(dir) {
		return x.places.PatternAt(dir, glob[len(variable):])
	}
	return place.Pattern{}
}

// elsewhere objects to a command that runs neither here nor, using none of its variables, in a running container.
func elsewhere(cmd *word.Command) error {
	isVariable := func(hole *word.Hole) bool { return hole.Kind != word.Number && len(hole.From) == 0 }
	switch {
	case cmd.Remote == nil:
		return nil
	case !cmd.Remote.Running:
		return errors.New("it runs on another machine")
	case slices.ContainsFunc(word.Join("", append([]word.Word{cmd.Stdin}, cmd.Args...)...).Holes, isVariable):
		return errors.New("it could show the container's environment")
	}
	return nil
}

// readInContainer judges a read by the path alone, since a container's files cannot be listed from here.
func readInContainer(e effect.Effect) error {
	name := path.Clean(e.Command.Path(e.File).Text)
	isLog := path.Ext(name) == ".log" && !strings.Contains(path.Dir(name), "*")
	switch {
	case !e.File.Known():
		return fmt.Errorf("the path %s is unknown", e.File)
	case e.Kind == effect.Look:
		return nil
	case isContainerSecret(name), e.File.Wild() && !isLog:
		return fmt.Errorf("%s could be a secret of the container", e.File)
	case e.Recursive && maySearchSecrets(e.Walk):
		return fmt.Errorf("the files below %s in the container cannot be checked for secrets", e.File)
	}
	return nil
}

func isContainerSecret(name string) bool {
	return secret.IsFile(name, path.Dir(name)) || secret.IsDir(name) || path.Base(name) == "environ" ||
		strings.Contains(strings.ToLower(name), "secret")
}

// maySearchSecrets reports whether a walk goes into folders, with no filter that leaves out the usual secrets.
func maySearchSecrets(walk *effect.Walk) bool {
	if walk == nil || walk.Skips == nil {
		return true
	}
	samples := []string{".env", ".env.local", "environ", "token", "id_rsa", "tls.key", "key.pem", "credentials.json"}
	isRead := func(name string) bool { return !walk.Skips(name, false) }
	return !walk.Skips("app", true) && slices.ContainsFunc(samples, isRead)
}

// globsOf returns the operands and values that the shell would expand.
func globsOf(u *tool.Use) []word.Word {
	words := slices.Clone(u.Operands)
	for _, option := range slices.Concat(u.Global.Options, u.Options) {
		words = append(words, option.Value)
	}
	if u.TakesText() {
		words = slices.Clone(u.Args)
	}
	return slices.DeleteFunc(words, func(w word.Word) bool { return !w.Wild() })
}
