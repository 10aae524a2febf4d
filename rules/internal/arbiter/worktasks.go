package arbiter

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

const (
	// outwardVerbs say, in a name or on a command line, that something leaves the project or is installed.
	outwardVerbs   = "push publish deploy release upload install uninstall reinstall"
	outwardOptions = "--push --publish --deploy --upload --record --scan"
	// outwardPrograms exist to reach other machines or the system.
	outwardPrograms = `curl wget http https xh ssh scp sftp ftp nc ncat socat telnet mail sendmail sudo doas su
		gh glab aws gcloud gsutil az kubectl rclone vercel netlify wrangler firebase fly flyctl heroku surge gh-pages
		serverless sls ansible ansible-playbook codecov coveralls chromatic apt apt-get dnf yum apk brew crontab`
	packageManagers = "npm pnpm yarn bun pip pip3 uv poetry pipenv pdm cargo go gem bundle composer"
)

func nameParts(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
}

func soundsOutward(name string) bool {
	return slices.ContainsFunc(nameParts(name), func(part string) bool { return word.Listed(outwardVerbs, part) })
}

func isCheckName(name string) bool {
	// In build:release the last word is a profile.
	return tool.StartsAsCheck(name) && !soundsOutward(strings.Replace(name, "build:release", "build", 1))
}

// namesChecks objects to a launcher that starts neither a command, which is judged by itself, nor checks.
func (x *Examination) namesChecks(use *tool.Use, work effect.Work) error {
	tasks := use.Tasks()
	if work != effect.Launch || use.Wraps {
		return nil
	}
	isDefault := use.Is("make") && (len(tasks) == 0 || slices.Equal(tasks, []string{"all"}))
	if isDefault && x.onlyBuilds(use) {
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
		return e.Kind.Writes() && e.Kind > effect.Create && slices.ContainsFunc(x.Likely.Targets(e), isSecret)
	})
}

func reachesOut(use *tool.Use) bool {
	effects := use.Effects()
	switch {
	case len(effects.Harms) > 0, localRequests(effects) != nil:
		return true
	case effects.Incomplete == nil, effects.Work == effect.Check, use.TakesText():
		return false
	case use.Is(outwardPrograms), use.Name != "install" && soundsOutward(use.Name):
		return true
	case use.Is("yarn bundle") && len(use.Args) == 0: // alone, they install
		return true
	}
	// An option's value may stand before the verb, and a script's name may say what it does.
	return slices.ContainsFunc(use.Args, func(arg word.Word) bool {
		installs := use.Is(packageManagers) && word.Listed("i ci add get sync update upgrade link dlx", arg.Text)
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
