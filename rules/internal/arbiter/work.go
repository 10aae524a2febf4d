package arbiter

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/rules/internal/arbiter/permission"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/loss"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// Work is [Examination.Safe] for work mode, in which a part may also be everyday work.
func (x *Examination) Work() (reason string, err error) {
	working := *x
	// A service's tool only stands for a command or a write, and may do it anywhere.
	working.inWorkMode = x.Exact.Call.Operation == nil
	if _, err = working.Safe(); err == nil {
		err = working.recipes()
	} else {
		x.judged = working.judged
	}
	if err != nil {
		return "", err
	}
	return "work mode: every part is read-only, allowed, or everyday work in the project", nil
}

// needsNoRule returns nil when the mode approves a command by itself.
func (x *Examination) needsNoRule(use *tool.Use) error {
	err := x.readOnly(use)
	if err == nil || !x.inWorkMode || use.Remote != nil {
		return err
	}
	return x.everyday(use)
}

// everyday returns nil for a check, local git, a request to this machine, and writes that can be undone.
func (x *Examination) everyday(use *tool.Use) error {
	effects := use.Effects()
	if len(effects.Harms) > 0 || effects.Reveals != 0 {
		return errors.New(use.Name + " may destroy or reveal something")
	}
	if err := cmp.Or(x.kindOfWork(use, effects), localRequests(effects)); err != nil {
		return err
	}
	for _, e := range effects.Files {
		if err := x.access(e); err != nil {
			return err
		}
	}
	return x.globs(use)
}

func (x *Examination) kindOfWork(use *tool.Use, effects effect.List) error {
	switch {
	case effects.Work == effect.LocalGit:
		return x.runsInWorktree(use.Command, cmp.Or(effects.Repository.Text, "."))
	case effects.Work != effect.NoWork:
		return cmp.Or(x.runsInWorktree(use.Command, "."), x.namesChecks(use, effects.Work), x.arguments(use))
	case effects.Incomplete == nil && effects.Repository.Text != "":
		return errors.New(use.Name + " changes the repository")
	}
	return effects.Incomplete
}

func localRequests(effects effect.List) error {
	for _, request := range effects.Requests {
		if !request.Loopback || !word.Listed("GET HEAD", request.Method) {
			return fmt.Errorf("the request to %s is not a GET or HEAD to this machine", request.URL)
		}
	}
	return nil
}

// inWorktree reports whether a real path lies in the checkout that the rescue watches over.
func (x *Examination) inWorktree(name string) bool {
	own := x.places.Checkout(name)
	return own != "" && own == loss.Worktree(x.places) && len(x.places.OtherCheckout(name)) < len(own)
}

func (x *Examination) runsInWorktree(cmd *word.Command, dir string) error {
	if !path.IsAbs(dir) {
		dir = cmd.Dir.Text + "/" + dir
	}
	if strings.Contains(dir, word.HoleMark) || cmd.Dir.Wild() {
		return fmt.Errorf("where %s runs is unknown", cmd.Name)
	}
	if dir = machine.RealPath(x.places.Facts, dir); !x.inWorktree(dir) {
		return fmt.Errorf("%s runs in %s, outside this worktree", cmd.Name, x.places.Show(dir))
	}
	return nil
}

// arguments keeps a check to the project. Its options are not all described, so any argument may name a file.
func (x *Examination) arguments(use *tool.Use) error {
	for i, arg := range use.Args {
		option, value, isJoined := strings.Cut(arg.Text, "=")
		if !isJoined && i+1 < len(use.Args) {
			value = use.Args[i+1].Text
		}
		if strings.HasPrefix(option, "--") && picksLiveSystem(strings.ToUpper(option[2:]), value) {
			return fmt.Errorf("%s points %s at a live system", option, use.Name)
		}
		if lister := x.Exact.PathLister(arg); lister != nil {
			for _, root := range lister.Output().Roots {
				if err := x.staysLocal(lister.Dir.Text, root.Text); err != nil {
					return err
				}
			}
			continue
		}
		if !x.onlyLacksIDs(arg) {
			return fmt.Errorf("the argument %s of %s is unknown", arg, use.Name)
		}
		// To make and its like, NAME=value is a variable.
		name, value, sets := strings.Cut(arg.Text, "=")
		if sets && use.Tasks() != nil && !strings.HasPrefix(name, "-") {
			if err := x.variable(interp.Assignment{Name: name, Value: word.Literal(value), Exported: true}); err != nil {
				return err
			}
		}
		texts := []string{strings.ReplaceAll(arg.Text, word.HoleMark, "0")}
		if arg.Wild() {
			texts, _ = x.places.Expand(use.Path(arg))
		}
		for _, text := range texts {
			if err := x.staysLocal(use.Dir.Text, text); err != nil {
				return err
			}
		}
	}
	return nil
}

func (x *Examination) onlyLacksIDs(w word.Word) bool {
	return !slices.ContainsFunc(w.Holes, func(hole *word.Hole) bool {
		_, output := x.Exact.Producer(hole)
		return hole.Kind != word.Number && output.Kind != tool.IDs
	})
}

// staysLocal objects to text that names another host, a secret, or a path beyond the worktree and the temp folders.
func (x *Examination) staysLocal(dir, text string) error {
	if scheme, rest, isURL := strings.Cut(text, "://"); isURL && !strings.Contains(scheme, "sqlite") {
		host, _, _ := strings.Cut(rest, "/")
		host, _, _ = strings.Cut(host[strings.LastIndex(host, "@")+1:], ":")
		if !word.Listed("localhost 127.0.0.1", host) {
			return errors.New("it names a URL that is not on this machine")
		}
		return nil
	}
	for piece := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("=,:@ ", r) }) {
		if len(piece) > 2 && piece[0] == '-' && strings.ContainsRune("/.~", rune(piece[2])) {
			piece = piece[2:] // as in -o../out
		}
		if below, inHome := strings.CutPrefix(piece, "~/"); inHome {
			piece = x.places.Home + "/" + below
		}
		name := word.Under(word.Literal(dir), word.Literal(piece)).Text
		top, _, _ := strings.Cut(strings.TrimLeft(path.Clean(name), "/"), "/")
		// A pattern such as /api/users starts with no folder of this machine.
		isPattern := path.IsAbs(piece) && !machine.Exists(x.places.Facts, "/"+top)
		if isPattern || word.Listed(harmlessStreams, piece) {
			continue
		}
		name = machine.RealPath(x.places.Facts, name)
		if err := x.ordinary(name); err != nil {
			return err
		}
		if !x.inWorktree(name) && x.Exact.Repo(name) != nil {
			return fmt.Errorf("%s belongs to another repository", name)
		}
	}
	return nil
}

// ordinary objects to a real path that work mode must leave alone.
func (x *Examination) ordinary(name string) error {
	switch shown := x.places.Show(name); {
	case !x.inWorktree(name) && !x.places.IsTemp(name):
		return fmt.Errorf("%s lies outside this worktree and the temp folders", shown)
	case secret.IsFile(name, x.places.Home):
		return fmt.Errorf("%s is a secret", shown)
	case x.isProtected(name):
		return fmt.Errorf("%s is protected", shown)
	}
	return nil
}

func (x *Examination) isProtected(name string) bool {
	return permission.Protected(machine.Relative(x.places.Checkout(name), name))
}

// The lists hold patterns of names.
const (
	// steeringVariables choose a program, load code, or turn a commit hook off, whatever their value.
	steeringVariables = `GIT_* LD_* DYLD_* BASH* ZSH* ENV PATH HOME SHELL* IFS CDPATH POSIXLY_CORRECT *_CONFIG_* *PROXY*
		HUSKY* LEFTHOOK* OVERCOMMIT* PRE_COMMIT* SKIP *HOOK* *INSECURE* *TLS* *SSL* PIP_* *SYSTEM* XDG_*
		*CMD* *COMMAND* *RUNNER* *WRAPPER* *EXEC*`
	// settingVariables take a word, a path or an address, and never a program.
	settingVariables = `*_ENV *_ENVIRONMENT *_LOG *_LEVEL *_MODE *_FORMAT *_COLOR *_SEED *DEBUG TEST_* *_TEST_*
		*DATABASE_URL REDIS_URL *BASE_URL DJANGO_SETTINGS_MODULE PYTHONPATH MYPYPATH PYTHONWARNINGS
		QT_QPA_PLATFORM GOCACHE GOTMPDIR GOEXPERIMENT GOWORK CARGO_TARGET_DIR *_CACHE_DIR TMPDIR COVERAGE_FILE
		PYTHONIOENCODING MPLBACKEND TEST TESTS SPEC PKG PKGS FILE FILES FILTER INSTA_UPDATE`
	// flagVariables hold options, of which only plainFlags are harmless.
	flagVariables = "NODE_OPTIONS GOFLAGS RUSTFLAGS RUSTDOCFLAGS CFLAGS CXXFLAGS"
	plainFlags    = `--max-old-space-size=* --experimental-vm-modules --no-warnings -count=* -tags=* -mod=*
		-buildvcs=* -race -trimpath -D -Dwarnings -Awarnings warnings -O? -g -Wall -Wextra -Werror`
)

// tunesWork reports whether work mode accepts a variable: a switch, a number, or a known setting.
func (x *Examination) tunesWork(set interp.Assignment) bool {
	name, value := set.Name, set.Value.Text
	switch {
	case !x.inWorkMode || !set.Value.Known() || name != strings.ToUpper(name):
		return false
	case word.MatchAny(steeringVariables, name), soundsOutward(name), picksLiveSystem(name, value):
		return false
	case strings.ContainsAny(value, ";&|`$<>()'\"\\\n"):
		return false // a recipe may paste it into shell source
	case name == "GOTOOLCHAIN":
		return value == "local" // any other is downloaded
	case word.Listed(flagVariables, name):
		return !slices.ContainsFunc(strings.Fields(value), func(f string) bool { return !word.MatchAny(plainFlags, f) })
	case word.IsDigits(value, ""), word.Listed("true false yes no on off", strings.ToLower(value)):
		return true
	}
	isSetting := word.MatchAny(settingVariables, name) && !strings.Contains(value, " ")
	return isSetting && x.staysLocal(x.places.Dir, value) == nil
}

// picksLiveSystem reports whether a variable or an option names a deployed environment or another host.
// Tests empty the database that they are pointed at.
func picksLiveSystem(name, value string) bool {
	if word.MatchAny("*HOST *HOSTNAME *URL", name) {
		host := value[:strings.IndexAny(value+":", ":/")]
		isOtherHost := strings.Contains(strings.Trim(host, "."), ".") && !word.Listed("127.0.0.1 0.0.0.0", host)
		return isOtherHost && !word.MatchAny("*.db *.sqlite*", host)
	}
	isLive := func(part string) bool { return word.Listed("prod production staging live", part) }
	return word.MatchAny("*ENV *ENVIRONMENT *SETTINGS* DS", name) && slices.ContainsFunc(nameParts(value), isLive)
}

const (
	// outwardVerbs say, in a name or on a command line, that something leaves the project or is installed.
	outwardVerbs   = "push publish deploy release upload install uninstall reinstall"
	outwardOptions = "--push --publish --deploy --upload --record --scan"
)

func nameParts(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
}

func soundsOutward(name string) bool {
	return slices.ContainsFunc(nameParts(name), func(part string) bool { return word.Listed(outwardVerbs, part) })
}

func isCheckName(name string) bool {
	// In build:release the last word is a profile.
	plain := strings.Replace(name, "build:release", "build", 1)
	return tool.NamesCheck(name) && !soundsOutward(plain)
}

// namesChecks objects to a launcher that starts neither a command, which is judged by itself, nor checks.
func (x *Examination) namesChecks(use *tool.Use, work effect.Work) error {
	tasks := use.Tasks()
	if work != effect.Launch || use.Wraps {
		return nil
	}
	if len(tasks) <= 1 && !slices.ContainsFunc(tasks, soundsOutward) && x.onlyBuilds(use) {
		return nil
	}
	if len(tasks) == 0 {
		return errors.New(use.Name + " names no check")
	}
	for _, name := range tasks {
		if !isCheckName(name) {
			return fmt.Errorf("the task %s does not have a check's name", name)
		}
	}
	return nil
}

// onlyBuilds is for a goal whose name tells nothing. It must run a check, and beside that only what is understood.
func (x *Examination) onlyBuilds(runner *tool.Use) (builds bool) {
	for _, cmd := range x.Likely.Commands {
		if !isRunBy(cmd, runner.Source) {
			continue
		}
		effects := x.Likely.Use(cmd).Effects()
		if effects.Incomplete != nil && effects.Work == effect.NoWork {
			return false
		}
		builds = builds || effects.Work == effect.Check
	}
	return builds
}

func isRunBy(cmd *word.Command, source string) bool {
	if cmd.Origin == nil || cmd.Origin.Caller == nil {
		return false
	}
	return cmd.Origin.Caller.Source == source || isRunBy(cmd.Origin.Caller, source)
}

// recipes objects to a task whose commands, as far as they can be read, reach beyond the project.
func (x *Examination) recipes() error {
	if slices.Contains(x.Likely.Gaps, interp.UnreadGap) {
		return errors.New("it has " + interp.UnreadGap)
	}
	edited := map[string]bool{}
	for _, e := range x.effects() {
		if e.Kind == effect.Edit || e.Kind == effect.Replace || e.Kind == effect.Append {
			for _, target := range x.Likely.Targets(e) {
				edited[target.Path] = true
			}
		}
	}
	for _, cmd := range x.Likely.Commands {
		task := taskOf(cmd)
		if task == "" || !x.Likely.Possible(cmd) {
			continue
		}
		if file := cmd.Origin.File; cmd.Origin.Task != "" && !x.inWorktree(file) {
			return fmt.Errorf("the task %s is from %s, outside this worktree", task, x.places.Show(file))
		}
		if edited[cmd.Origin.File] {
			return fmt.Errorf("it changes %s, so the task %s cannot be read yet", x.places.Show(cmd.Origin.File), task)
		}
		for _, use := range x.Likely.Uses(cmd) {
			if x.losesWork(use) {
				return fmt.Errorf("the task %s runs %s, which undo may not take back", task, cmd.Source)
			}
			if reachesOut(use) || x.writesOutside(use) {
				return fmt.Errorf("the task %s runs %s, which reaches beyond the project", task, cmd.Source)
			}
		}
	}
	return nil
}

// taskOf returns the nearest task that leads to a command, or "".
func taskOf(cmd *word.Command) string {
	for ; cmd != nil && cmd.Origin != nil; cmd = cmd.Origin.Caller {
		if cmd.Origin.Task != "" {
			return cmd.Origin.Task
		}
	}
	return ""
}

// losesWork reports whether a recipe's command moves git's refs or discards its files, or replaces a secret.
func (x *Examination) losesWork(use *tool.Use) bool {
	effects := use.Effects()
	if use.Is("git") && effects.Repository.Text != "" && x.runsInWorktree(use.Command, effects.Repository.Text) == nil {
		return !word.Listed("add fetch submodule update-index", use.Verb)
	}
	isSecret := func(t place.Target) bool {
		return secret.IsFile(t.Path, x.places.Home) && machine.Exists(x.places.Facts, t.Path)
	}
	return slices.ContainsFunc(effects.Files, func(e effect.Effect) bool {
		return e.Kind > effect.Create && slices.ContainsFunc(x.Likely.Targets(e), isSecret)
	})
}

func reachesOut(use *tool.Use) bool {
	effects := use.Effects()
	switch {
	case len(effects.Harms) > 0, localRequests(effects) != nil:
		return true
	case effects.Incomplete == nil, effects.Work == effect.Check, use.TakesText():
		return false
	case use.Tool.Is(tool.Outward), use.Name != "install" && soundsOutward(use.Name):
		return true
	case use.Is("yarn bundle") && len(use.Args) == 0: // alone, they install
		return true
	}
	// An option's value may stand before the verb, and a script's name may say what it does.
	return slices.ContainsFunc(use.Args, func(arg word.Word) bool {
		installs := use.Tool.Is(tool.Installs) && word.Listed("i ci add get sync update upgrade link dlx", arg.Text)
		ships := word.Listed(".sh .js .mjs .cjs .ts .py .rb", path.Ext(arg.Text)) && soundsOutward(path.Base(arg.Text))
		verb, _, _ := strings.Cut(arg.Text, ":")
		return installs || word.Listed(outwardVerbs+" apply", verb) || word.Listed(outwardOptions, verb) || ships
	})
}

func (x *Examination) writesOutside(use *tool.Use) bool {
	isOutside := func(t place.Target) bool {
		if t.Remote {
			return use.Remote == nil // a container's own files do not count
		}
		if x.inWorktree(t.Path) {
			return x.isProtected(t.Path)
		}
		return t.Zone != place.Unknown && t.Zone != place.Device && t.Zone != place.Free && !x.places.IsTemp(t.Path)
	}
	return slices.ContainsFunc(use.Effects().Files, func(e effect.Effect) bool {
		return e.Kind.Writes() && slices.ContainsFunc(x.Likely.Targets(e), isOutside)
	})
}
