package arbiter

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/arbiter/permission"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/loss"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/secret"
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
			if err := x.variable(sh.Assignment{Name: name, Value: word.Literal(value), Exported: true}); err != nil {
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
