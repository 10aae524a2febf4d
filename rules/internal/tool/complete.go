package tool

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/word"
)

// The checks here decide whether a command's effects are complete. Anything that its
// description does not list is a doubt: a subcommand, an option, or a word that could become one.

const programFolders = "/bin/ /usr/bin/ /usr/local/bin/ /sbin/ /usr/sbin/ /opt/homebrew/bin/"

// doubtIf returns the reason as an error when it applies.
func doubtIf(applies bool, reason string) error {
	if applies {
		return errors.New(reason)
	}
	return nil
}

func (u *Use) notUnderstood() error { return errors.New(u.title() + " is not known to be read-only") }

// checkProgram doubts a program that only has a known tool's name.
func (u *Use) checkProgram() error {
	dir, name := path.Split(u.Program.Text)
	if isWindowsName := u.tool.Syntax == cmdlet || u.Backslashes; isWindowsName && dir == "" {
		name = strings.TrimSuffix(strings.ToLower(name), ".exe")
	}
	if name != u.Name || dir != "" && !word.Listed(programFolders, dir) {
		return errors.New(u.Program.String() + " is not a known program")
	}
	if !word.Listed(u.tool.Names, name) {
		return u.notUnderstood()
	}
	return nil
}

// MayWriteMore reports whether the command may change files that its effects do not name.
func (u *Use) MayWriteMore(effects effect.List) bool {
	switch {
	case u.Name == "function" && u.Wraps:
		return false // its body's commands are listed
	case u.tool.WritesNothing:
		return u.checkProgram() != nil
	}
	isDryRun := u.IsInert() && !u.AsksForHelp()
	return effects.Incomplete != nil || effects.Repository.Text != "" || isDryRun
}

// isQuery reports whether the command surely does nothing but print the tool's version or help.
func (u *Use) isQuery() bool {
	last := len(u.Args) - 1
	switch {
	case last == 0:
		return word.Listed(u.tool.Queries, u.Args[0].Text)
	case last < 0 || u.Args[last].Text != "--help":
		return false
	}
	verbs := u.Args[:last]
	isOdd := func(verb Word) bool {
		return verb.Text == "" || verb.Text[0] == '-' || strings.Trim(verb.Text, "abcdefghijklmnopqrstuvwxyz-") != ""
	}
	return !slices.ContainsFunc(verbs, isOdd) &&
		slices.ContainsFunc(u.tool.HelpAfter, func(pattern string) bool { return u.fits(pattern+" .", verbs) })
}

func (u *Use) checkArguments() error {
	form := u.form
	switch form.Takes {
	case undescribed:
		if !u.isOnlyAlias() {
			return u.notUnderstood()
		}
		return u.checkOptions(u.Global.Options)
	case text, ownSyntax, unlisted:
		return nil
	default:
	}
	if err := cmp.Or(u.checkOptions(u.Global.Options), u.checkOptions(u.Options)); err != nil {
		return err
	}
	if form.Needs != "" && !u.Has(form.Needs) {
		return errors.New(u.title() + " is read-only only with one of: " + form.Needs)
	}
	if form.Takes == command {
		return runsSomething(u)
	}
	return u.checkOperands()
}

func (u *Use) checkOptions(options []getopt.Option[Word]) error {
	for _, option := range options {
		if err := u.checkOption(option); err != nil {
			return err
		}
	}
	return nil
}

func (u *Use) checkOption(option getopt.Option[Word]) error {
	value := option.Value
	// If the tool takes the value only when it is attached, it reads the next word as an option.
	looksLikeOption := option.Detached && strings.HasPrefix(value.Text, "-") &&
		strings.Trim(value.Text, "-0123456789") != "" && !option.Is(u.form.Dashed)
	switch {
	case !option.Understood:
		name := strings.ReplaceAll(option.Name, word.HoleMark, "…")
		return errors.New("the option " + name + " of " + u.title() + " is not known to be read-only")
	case option.Flag && option.HasValue && !word.Listed("true false", value.Text):
		// To npm the value is an operand, as in "run --json=build", and to a Go tool 0 turns the flag off.
		return errors.New("the option " + option.Name + " of " + u.title() + " takes no value")
	case looksLikeOption, value.Splits && !u.Script.isPlain(value):
		return errors.New(value.String() + " could be an option of " + u.Name)
	case option.Detached && value.Wild() && u.form.Effect != effect.Look && u.form.Syntax != cmdlet:
		// The glob's other matches would spill into the operands.
		return errors.New(value.String() + " should be quoted")
	}
	return nil
}

func (u *Use) checkOperands() error {
	for i, operand := range u.Operands {
		if i > 0 && u.form.Syntax&getopt.InOrder != 0 {
			break
		}
		// After "--" nothing is an option.
		isBeforeEnd := u.DashDash < 0 || i < u.DashDash || operand.Splits
		if isBeforeEnd && u.mayBeOption(operand) {
			return errors.New(operand.String() + " is unknown, and could be an option of " + u.Name)
		}
	}
	paths, most := u.paths(), u.form.Most
	several := slices.ContainsFunc(paths, func(w Word) bool {
		isNameWithID := u.form.Takes == names && strings.Contains(w.Text, "/") && u.Script.isPlain(w)
		return w.Wild() || w.Splits && !isNameWithID
	})
	tooMany := most > 0 && (len(paths) > most || several)
	if tooMany || u.form.Takes == nothing && len(paths) > 0 {
		return errors.New(u.title() + " with these operands is not known to be read-only")
	}
	return nil
}

func (u *Use) mayBeOption(w Word) bool {
	if u.IsCmdlet() && u.Backslashes {
		return false // PowerShell never takes a value for a parameter's name
	}
	startsUnknown := w.Splits || strings.HasPrefix(w.Text, word.HoleMark)
	return !w.Known() && startsUnknown && !u.Script.isPlain(w) && u.Script.PathLister(w) == nil
}

// hasOperand reports whether an operand starts with a prefix.
func (u *Use) hasOperand(prefix string) bool {
	return slices.ContainsFunc(u.Operands, func(w Word) bool { return strings.HasPrefix(w.Text, prefix) })
}

// optionsFirst is the check for a tool that reads every word after its first operand as another operand.
func optionsFirst(u *Use) error { return endsWith(u, u.Operands) }

func endsWith(u *Use, operands []Word) error {
	last := u.Args[max(0, len(u.Args)-len(operands)):]
	if slices.EqualFunc(last, operands, func(a, b Word) bool { return a.Text == b.Text }) {
		return nil
	}
	return errors.New("an option after an operand is a file name to " + u.Name + ", which then writes")
}

func noResponseFile(u *Use) error {
	return doubtIf(u.hasOperand("@"), "an @ operand is a file of options")
}
