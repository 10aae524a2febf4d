// Package readonly decides whether a command only reads, and only what an agent may read.
//
// Its knowledge is a list of what is safe. Anything that is not on it, be it a
// program, a subcommand, an option or a word whose value is unknown, is an objection.
package readonly

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// A Checker examines the commands of one call.
type Checker struct {
	Call *rule.Call
	// Readable reports whether a real path lies where the agent may read.
	Readable func(name string) bool
	// Withheld returns the user's rule against reading a real path, or "".
	Withheld func(name string) string
}

// An operandKind is what a tool does with its operands.
type operandKind uint8

const (
	none     operandKind = iota // it takes no operand
	words                       // they are names or patterns, not files
	anything                    // they are only printed or computed with, and no option does harm
	listed                      // it looks at these paths, but not inside files
	measured                    // it reads these files, and prints a count or a checksum
	shown                       // it prints from these files
)

// A form is one read-only way to run a tool.
type form struct {
	names string
	// verbs lists the subcommands, separated by commas; "a|b c" gives a choice.
	verbs string
	// options is the grammar of the safe options, and global that of those before the verb.
	options, global string
	operands        operandKind

	most     int    // the most operands, if there is a limit
	needs    string // one of these options must be given
	files    string // options whose value is a file that it reads
	dirs     string // options whose value is a folder that it works in
	patterns string // options whose value may start with a dash
	// script lists the options that replace a first operand that is a program
	// or a pattern. "-" means that there is none.
	script string

	numeric    bool // it takes options such as -20
	singleDash bool
	wraps      bool // it runs the command in its operands, which is checked by itself
	// check covers what the fields cannot say. With one, a wrapper's or a script's operands are its to judge.
	check func(*Checker, *word.Command, word.Args) error
}

func tables() [][]form {
	return [][]form{builtinForms, textForms, searchForms, systemForms, gitForms, forgeForms, containerForms, packageForms}
}

// Command returns nil when cmd itself is read-only. Its redirects and the commands that it runs are checked apart.
func (c *Checker) Command(cmd *word.Command) error {
	dir, name := path.Split(cmd.Program.Text)
	if name != cmd.Name || dir != "" && !word.Listed("/bin/ /usr/bin/ /usr/local/bin/ /sbin/ /usr/sbin/ /opt/homebrew/bin/", dir) {
		return fmt.Errorf("%s is not a known program", cmd.Program)
	}
	if cmd.Remote != nil {
		return errors.New("it runs on another machine")
	}
	if asksForHelp(cmd) {
		return nil
	}
	if cmd.Is("fd fdfind") && cmd.Wraps {
		return c.fdExec(cmd)
	}
	if check := ownSyntax(cmd.Name); check != nil {
		return check(c, cmd)
	}
	objection := fmt.Errorf("%s is not known to be read-only", describe(cmd))
	for _, table := range tables() {
		for i := range table {
			f := &table[i]
			if !cmd.Is(f.names) {
				continue
			}
			if args, ok := f.parse(cmd); ok {
				if objection = c.form(f, cmd, args); objection == nil {
					return nil
				}
			}
		}
	}
	return objection
}

// ownSyntax returns the check for a tool whose command line no option grammar describes.
func ownSyntax(name string) func(*Checker, *word.Command) error {
	switch name {
	case "find":
		return (*Checker).find
	case "test", "[", "[[":
		return (*Checker).test
	case "aws", "gcloud", "az":
		return (*Checker).cloud
	}
	return nil
}

// IsWrapper reports whether a command does nothing but run others.
func IsWrapper(cmd *word.Command) bool {
	return cmd.Is("find fd fdfind") || slices.ContainsFunc(builtinForms, func(f form) bool { return f.wraps && cmd.Is(f.names) })
}

func describe(cmd *word.Command) string {
	if first := cmd.Parse("").Operand(0); first != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz-") == "" {
		return cmd.Name + " " + first
	}
	return cmd.Name
}

// parse reports false when the command has another verb. The global options come first in the result.
func (f *form) parse(cmd *word.Command) (word.Args, bool) {
	grammar := getopt.Grammar{Options: f.options, SingleDash: f.singleDash, InOrder: f.wraps || f.operands == anything}
	words := cmd.Args
	if cmd.Name == "tar" && len(words) > 0 && !strings.HasPrefix(words[0].Text, "-") {
		words = append([]word.Word{word.Literal("-" + words[0].Text)}, words[1:]...)
	}
	if f.verbs == "" {
		return getopt.Parse(grammar, words), true
	}
	leading := getopt.Grammar{Options: f.global, SingleDash: f.singleDash, InOrder: true}
	start := getopt.Parse(leading, words)
nextVerb:
	for verb := range strings.SplitSeq(f.verbs, ",") {
		args := start
		for choices := range strings.FieldsSeq(verb) {
			if !slices.Contains(strings.Split(choices, "|"), args.Operand(0)) {
				continue nextVerb
			}
			rest := args.After(1)
			if strings.HasSuffix(verb, choices) {
				if cmd.Name != "git" {
					grammar.Options += " " + f.global
				}
				parsed := getopt.Parse(grammar, rest)
				parsed.Options = slices.Concat(args.Options, parsed.Options)
				return parsed, true
			}
			parsed := getopt.Parse(leading, rest)
			if parsed.DashDash >= 0 {
				continue nextVerb // "git stash -- list" stashes a file named list
			}
			args.Options, args.Operands = slices.Concat(args.Options, parsed.Options), parsed.Operands
		}
	}
	return word.Args{}, false
}

func (c *Checker) form(f *form, cmd *word.Command, args word.Args) error {
	if f.operands == anything {
		return cmp.Or(c.globs(cmd, cmd.Args), c.custom(f, cmd, args))
	}
	if err := c.options(f, cmd, args); err != nil {
		return err
	}
	if f.wraps {
		if !cmd.Wraps {
			return fmt.Errorf("%s runs no command that can be checked", cmd.Name)
		}
		return c.custom(f, cmd, args)
	}
	operands := args.Operands
	for i, operand := range operands {
		// After "--" nothing is an option.
		if err := c.notAnOption(cmd, operand); err != nil && (args.DashDash < 0 || i < args.DashDash || operand.Splits) {
			return err
		}
	}
	if f.script != "" && !args.Has(strings.Fields(f.script)...) {
		operands = args.After(1)
	}
	several := slices.ContainsFunc(operands, func(w word.Word) bool { return w.Wild() || w.Splits })
	if f.operands == none && len(operands) > 0 || f.most > 0 && (len(operands) > f.most || several) {
		return fmt.Errorf("%s with these operands is not known to be read-only", describe(cmd))
	}
	if f.operands == listed && len(operands) == 0 {
		operands = []word.Word{word.Literal(".")}
	}
	if f.operands >= listed {
		if err := c.paths(cmd, operands, reading{kind: f.operands}); err != nil {
			return err
		}
	}
	return cmp.Or(c.globs(cmd, args.Operands), c.custom(f, cmd, args))
}

func (c *Checker) custom(f *form, cmd *word.Command, args word.Args) error {
	if f.check == nil {
		return nil
	}
	return f.check(c, cmd, args)
}

func (c *Checker) options(f *form, cmd *word.Command, args word.Args) error {
	for _, option := range args.Options {
		isNumber := f.numeric && strings.Trim(option.Name, "-0123456789") == ""
		value := option.Value
		// If the tool takes the value only when it is attached, it reads the next word as an option.
		looksLikeOption := len(value.Text) > 1 && value.Text[0] == '-' && strings.Trim(value.Text, "-0123456789") != "" &&
			!option.Is(strings.Fields(f.patterns)...) && slices.ContainsFunc(cmd.Args, func(arg word.Word) bool { return arg.Text == value.Text })
		switch {
		case !option.Known && !isNumber:
			return fmt.Errorf("the option %s of %s is not known to be read-only", strings.ReplaceAll(option.Name, word.HoleMark, "…"), describe(cmd))
		case option.HasValue && !word.Listed("true false", value.Text) && f.isFlag(option):
			// To npm the value is an operand, as in "run --json=build", and to a Go tool 0 turns the flag off.
			return fmt.Errorf("the option %s of %s takes no value", option.Name, describe(cmd))
		case looksLikeOption, value.Splits && !isPlainText(value):
			return fmt.Errorf("%s could be an option of %s", value, cmd.Name)
		}
		if err := c.globs(cmd, []word.Word{value}); err != nil {
			return err
		}
	}
	// An unquoted glob as a value spills its other matches into the operands.
	for _, option := range args.Options {
		if option.Value.Wild() && f.operands != listed && slices.ContainsFunc(cmd.Args, func(arg word.Word) bool { return arg.Text == option.Value.Text }) {
			return fmt.Errorf("%s should be quoted", option.Value)
		}
	}
	if f.needs != "" && !args.Has(strings.Fields(f.needs)...) {
		return fmt.Errorf("%s is read-only only with one of: %s", describe(cmd), f.needs)
	}
	return cmp.Or(
		c.paths(cmd, args.Values(strings.Fields(f.files)...), reading{kind: shown}),
		c.paths(cmd, args.Values(strings.Fields(f.dirs)...), reading{kind: listed}))
}

// isFlag reports whether the option takes a value neither before the verb nor after it.
func (f *form) isFlag(option getopt.Option[word.Word]) bool {
	for entry := range strings.FieldsSeq(f.options + " " + f.global) {
		if names := strings.TrimRight(entry, "=?"); names != entry && option.Is(strings.Split(names, "|")...) {
			return false
		}
	}
	return true
}

// notAnOption objects to a word that may turn out to be an option.
func (c *Checker) notAnOption(cmd *word.Command, w word.Word) error {
	if w.Known() || isPlainText(w) || knownLister(w) != nil || !w.Splits && !strings.HasPrefix(w.Text, word.HoleMark) {
		return nil
	}
	return fmt.Errorf("%s is unknown, and could be an option of %s", w, cmd.Name)
}

// isPlainText reports whether each hole in a word is a number, a revision or the like.
func isPlainText(w word.Word) bool {
	return !slices.ContainsFunc(w.Holes, func(hole *word.Hole) bool {
		if hole.Kind != word.Output {
			return hole.Kind != word.Number && hole.Kind != word.ParentPID && hole.Kind != word.Pipe
		}
		source, _ := place.Lister(hole)
		if source == nil || source.Name != "git" {
			return source == nil || !source.Is("whoami pgrep pidof") || source.Parse("").Has("-a", "-l", "-d")
		}
		git := sh.ParseGit(source)
		args := word.ParseArgs("", git.Args)
		isRevision := word.Listed("merge-base describe symbolic-ref rev-parse rev-list", git.Subcommand) && args.DashDash < 0 &&
			!args.Has("--format", "--pretty", "--oneline", "--objects", "--show-cdup", "--git-dir", "--git-common-dir", "--git-path", "--show-toplevel")
		return !isRevision && (git.Subcommand != "branch" || !args.Has("--show-current"))
	})
}
