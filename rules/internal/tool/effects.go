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

// Effects returns what the command does by its arguments and its redirects.
func (u *Use) Effects() effect.List {
	u.List = u.ownEffects()
	u.checkTranscript()
	return u.List
}

// ownEffects leaves out what follows from the output of other commands.
func (u *Use) ownEffects() effect.List {
	if step, isStep := u.Script.steps[u.Command]; isStep {
		return step.List
	}
	u.List = effect.List{Input: effect.Load}
	switch {
	case u.Program.Text == "":
		if len(u.Readers) > 0 {
			u.List.Input = effect.Print // a block or a loop that is piped on
		}
	case u.isQuery():
		if u.List.Incomplete = u.checkProgram(); u.List.Incomplete != nil {
			u.List.Work = u.work(effect.Check)
		}
	case u.AsksForHelp() && u.Form.Effects.Operands != Text:
		if u.List.Incomplete = u.NotUnderstood(); u.Form.alwaysChecks() {
			u.List.Work = u.work(effect.Check)
		}
	default:
		u.describe()
	}
	u.addRedirects()
	return u.List
}

func (u *Use) describe() {
	u.addOperands()
	u.addValues(u.Parsed, u.Form.Effects.Values)
	if u.Form != u.Tool && u.Tool.Grammar.OptionsFirst {
		u.addValues(u.Global, u.Tool.Effects.Values)
	} else if u.Form != u.Tool {
		u.addValues(u.Parsed, u.Tool.Effects.Values)
	}
	var doubt error
	for _, t := range slices.Compact([]*Tool{u.Form, u.Tool}) {
		if t.Effects.Func != nil {
			doubt = cmp.Or(doubt, t.Effects.Func(u))
		}
	}
	u.List.Incomplete = cmp.Or(u.checkProgram(), u.checkArguments(), doubt)
	u.List.Work = u.work(u.claimedWork(doubt))
	if !u.IsInert() {
		u.addDangers()
		return
	}
	u.List.Repository = Word{}
	changes := func(e effect.Effect) bool { return e.Kind >= effect.Copy }
	if slices.ContainsFunc(u.List.Files, changes) {
		// The guard believes a dry run, but nothing relies on one.
		u.List.Files, u.List.Incomplete = slices.DeleteFunc(u.List.Files, changes), u.NotUnderstood()
	}
}

// Paths returns the operands without the pattern or the program that leads them.
func (u *Use) Paths() []Word {
	operands := u.Operands
	if len(operands) > 0 && operands[0].Text == "" && u.Has(u.Form.Effects.InPlace) {
		operands = operands[1:] // BSD's sed -i ''
	}
	if u.Form.Effects.Pattern && !u.Has(u.Form.Effects.PatternOptions) {
		return operands[min(1, len(operands)):]
	}
	return operands
}

func (u *Use) addOperands() {
	form := u.Form
	e := effect.Effect{Kind: form.Effects.Kind, Recursive: form.Effects.Descends || u.Has(form.Effects.Recursive)}
	input := cmp.Or(form.Effects.Input, min(form.Effects.Kind, effect.Print))
	if form.Effects.Kind > effect.Print && form.Effects.Input == effect.None {
		input = effect.Load
	}
	if u.Has(form.Effects.InPlace) {
		e.Kind = effect.Edit
	} else if u.Has(form.Effects.Quiet) {
		e.Kind, input = effect.Measure, effect.Load
	}
	u.List.Input = max(input, effect.Load)
	if paths := u.Paths(); len(paths) > 0 || e.Kind != effect.Look {
		u.AddEffect(e, paths...)
	} else {
		u.AddEffect(e, word.Here)
	}
}

func (u *Use) addValues(args Parsed, values Values) {
	for kind, names := range values {
		for _, option := range args.Options {
			if option.Is(names) {
				u.AddEffect(effect.Effect{Kind: effect.Kind(kind), Option: option.Name}, option.Value)
			}
		}
	}
}

// Add notes that something happens to files.
func (u *Use) Add(kind effect.Kind, files ...Word) { u.AddEffect(effect.Effect{Kind: kind}, files...) }

// AddEffect notes an effect for each file. It is the use's own, unless it names another command.
func (u *Use) AddEffect(e effect.Effect, files ...Word) {
	e.Command = cmp.Or(e.Command, u.Command)
	e.Other = e.Command.Inner(e.Other)
	for _, file := range files {
		if e.File = u.Script.inner(e.Command, file); e.File.Text != "-" && e.File.Text != "" && e.Kind != effect.None {
			u.List.Files = append(u.List.Files, e)
		}
	}
}

func (u *Use) addRedirects() {
	for _, redirect := range u.Redirects {
		switch {
		case redirect.File.Text == "/dev/null":
		case redirect.Access == word.Read:
			u.Add(u.List.Input, redirect.File)
		case redirect.Access == word.Append:
			u.Add(effect.Append, redirect.File)
		case redirect.Stdout && u.printsNothing():
			u.Add(effect.Empty, redirect.File)
		default:
			u.Add(effect.Overwrite, redirect.File)
		}
	}
}

func (u *Use) printsNothing() bool {
	if u.Program.Text == "" {
		return strings.HasPrefix(strings.TrimLeft(u.Source, "1& "), ">")
	}
	return u.Output().Kind == Nothing
}

// LeadingProgram returns the operand that is the program, if there is one.
func (u *Use) LeadingProgram() []Word {
	end := len(u.Operands) - len(u.Paths())
	return u.Operands[max(0, end-1):end]
}

// The checks here decide whether a command's effects are complete. Anything that its
// description does not list is a doubt: a subcommand, an option, or a word that could become one.

const programFolders = "/bin/ /usr/bin/ /usr/local/bin/ /sbin/ /usr/sbin/ /opt/homebrew/bin/"

// DoubtIf returns the reason as an error when it applies.
func DoubtIf(applies bool, reason string) error {
	if applies {
		return errors.New(reason)
	}
	return nil
}

// NotUnderstood is the doubt about a command of which too little is known.
func (u *Use) NotUnderstood() error { return errors.New(u.title() + " is not known to be read-only") }

// checkProgram doubts a program that only has a known tool's name.
func (u *Use) checkProgram() error {
	dir, name := path.Split(u.Program.Text)
	if isWindowsName := u.IsCmdlet() || u.Backslashes; isWindowsName && dir == "" {
		name = strings.TrimSuffix(strings.ToLower(name), ".exe")
	}
	if name != u.Name || dir != "" && !word.Listed(programFolders, dir) {
		return errors.New(u.Program.String() + " is not a known program")
	}
	if !word.Listed(u.Tool.Names, name) {
		return u.NotUnderstood()
	}
	return nil
}

// MayWriteMore reports whether the command may change files that its effects do not name.
func (u *Use) MayWriteMore(effects effect.List) bool {
	switch {
	case u.Wraps && u.Tool.Is(Shell) && u.Tool.Is(WritesNothing):
		return false // the commands in it are listed
	case u.Tool.Is(WritesNothing):
		return u.checkProgram() != nil
	}
	for _, t := range []*Tool{u.Form, u.Tool} {
		if t.Effects.StaysRemote != nil && u.checkProgram() == nil && t.Effects.StaysRemote(u) {
			return false
		}
	}
	isDryRun := u.IsInert() && !u.AsksForHelp()
	return effects.Incomplete != nil || effects.Repository.Text != "" || isDryRun
}

// isQuery reports whether the command surely does nothing but print the tool's version or help.
func (u *Use) isQuery() bool {
	last := len(u.Args) - 1
	switch {
	case last == 0:
		return word.Listed(u.Tool.Grammar.Help, u.Args[0].Text)
	case last < 0 || u.Args[last].Text != "--help":
		return false
	}
	verbs := u.Args[:last]
	isOdd := func(verb Word) bool {
		return verb.Text == "" || verb.Text[0] == '-' || strings.Trim(verb.Text, "abcdefghijklmnopqrstuvwxyz-") != ""
	}
	return !slices.ContainsFunc(verbs, isOdd) &&
		slices.ContainsFunc(u.Tool.Grammar.HelpAfter, func(pattern string) bool { return u.Fits(pattern+" .", verbs) })
}

func (u *Use) checkArguments() error {
	form := u.Form
	switch form.Effects.Operands {
	case Undescribed:
		if isAlias := u.Tool.Runs.Alias; isAlias == nil || !isAlias(u) {
			return u.NotUnderstood()
		}
		return u.CheckOptions(u.Global.Options)
	case Text, Raw, Unlisted:
		return nil
	default:
	}
	if err := cmp.Or(u.CheckOptions(u.Global.Options), u.CheckOptions(u.Options)); err != nil {
		return err
	}
	if form.Effects.Requires != "" && !u.Has(form.Effects.Requires) {
		return errors.New(u.title() + " is read-only only with one of: " + form.Effects.Requires)
	}
	if form.Effects.Operands == Wrapped {
		return RunsSomething(u)
	}
	return u.checkOperands()
}

// CheckOptions doubts an option that is not among [Grammar.Options], or whose value may be one.
func (u *Use) CheckOptions(options []getopt.Option[Word]) (doubt error) {
	for _, option := range options {
		doubt = cmp.Or(doubt, u.checkOption(option))
	}
	return doubt
}

func (u *Use) checkOption(option getopt.Option[Word]) error {
	value := option.Value
	// If the tool takes the value only when it is attached, it reads the next word as an option.
	looksLikeOption := option.Detached && strings.HasPrefix(value.Text, "-") &&
		!word.IsDigits(value.Text, "-") && !option.Is(u.Form.Grammar.Dashed)
	switch {
	case !option.Understood:
		name := strings.ReplaceAll(option.Name, word.HoleMark, "…")
		return errors.New("the option " + name + " of " + u.title() + " is not known to be read-only")
	case option.Flag && option.HasValue && !word.Listed("true false", value.Text):
		// To npm the value is an operand, as in "run --json=build", and to a Go tool 0 turns the flag off.
		return errors.New("the option " + option.Name + " of " + u.title() + " takes no value")
	case looksLikeOption, value.Splits && !u.Script.IsPlain(value):
		return errors.New(value.String() + " could be an option of " + u.Name)
	case option.Detached && value.Wild() && u.Form.Effects.Kind != effect.Look && !u.IsCmdlet():
		// The glob's other matches would spill into the operands.
		return errors.New(value.String() + " should be quoted")
	}
	return nil
}

func (u *Use) checkOperands() error {
	for i, operand := range u.Operands {
		if i > 0 && u.Form.Grammar.Syntax&getopt.InOrder != 0 {
			break
		}
		// After "--" nothing is an option.
		isBeforeEnd := u.DashDash < 0 || i < u.DashDash || operand.Splits
		if isBeforeEnd && u.MayBeOption(operand) {
			return errors.New(operand.String() + " is unknown, and could be an option of " + u.Name)
		}
	}
	paths, most := u.Paths(), u.Form.Effects.Max
	several := slices.ContainsFunc(paths, func(w Word) bool {
		isNameWithID := u.Form.Effects.Operands == Names && strings.Contains(w.Text, "/") && u.Script.IsPlain(w)
		return w.Wild() || w.Splits && !isNameWithID
	})
	tooMany := most > 0 && (len(paths) > most || several)
	if tooMany || u.Form.Effects.Operands == NoOperands && len(paths) > 0 {
		return errors.New(u.title() + " with these operands is not known to be read-only")
	}
	return nil
}

// MayBeOption reports whether a word is unknown in a way that could make it an option.
func (u *Use) MayBeOption(w Word) bool {
	if u.IsCmdlet() && u.Backslashes {
		return false // PowerShell never takes a value for a parameter's name
	}
	startsUnknown := w.Splits || strings.HasPrefix(w.Text, word.HoleMark)
	return !w.Known() && startsUnknown && !u.Script.IsPlain(w) && u.Script.PathLister(w) == nil
}

// HasOperand reports whether an operand starts with a prefix.
func (u *Use) HasOperand(prefix string) bool {
	return slices.ContainsFunc(u.Operands, func(w Word) bool { return strings.HasPrefix(w.Text, prefix) })
}

// OptionsFirst is the check for a tool that reads every word after its first operand as another operand.
func OptionsFirst(u *Use) error { return EndsWith(u, u.Operands) }

// EndsWith doubts a command line in which an option follows one of these operands.
func EndsWith(u *Use, operands []Word) error {
	last := u.Args[max(0, len(u.Args)-len(operands)):]
	if slices.EqualFunc(last, operands, func(a, b Word) bool { return a.Text == b.Text }) {
		return nil
	}
	return errors.New("an option after an operand is a file name to " + u.Name + ", which then writes")
}

// NoResponseFile is the check for a tool that reads more options from an @file.
func NoResponseFile(u *Use) error {
	return DoubtIf(u.HasOperand("@"), "an @ operand is a file of options")
}

// RunsSomething is the check for a wrapper whose command must have been followed.
func RunsSomething(u *Use) error {
	return DoubtIf(!u.Wraps, u.Name+" runs no command that can be checked")
}

// The checks here decide whether all that an incomplete list leaves out is everyday work.
