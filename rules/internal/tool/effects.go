package tool

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/word"
)

// Effects returns what the command does by its arguments and its redirects.
func (u *Use) Effects() effect.List {
	u.list = u.ownEffects()
	u.checkTranscript()
	return u.list
}

// ownEffects leaves out what follows from the output of other commands.
func (u *Use) ownEffects() effect.List {
	if step, isStep := u.Script.steps[u.Command]; isStep {
		return step
	}
	u.list = effect.List{Input: effect.Load}
	switch {
	case u.Program.Text == "":
		if len(u.Readers) > 0 {
			u.list.Input = effect.Print // a block or a loop that is piped on
		}
	case u.isQuery():
		if u.list.Incomplete = u.checkProgram(); u.list.Incomplete != nil {
			u.list.Work = u.work(effect.Check)
		}
	case u.AsksForHelp() && u.form.Takes != text:
		if u.list.Incomplete = u.notUnderstood(); u.form.Work == effect.Check && u.form.Does == nil {
			u.list.Work = u.work(effect.Check)
		}
	default:
		u.describe()
	}
	u.addRedirects()
	return u.list
}

func (u *Use) describe() {
	u.addOperands()
	u.addValues(u.Parsed, u.form.Values)
	if u.form != u.tool && u.tool.OptionsFirst {
		u.addValues(u.Global, u.tool.Values)
	} else if u.form != u.tool {
		u.addValues(u.Parsed, u.tool.Values)
	}
	var ownDoubt, programDoubt error
	if u.form.Does != nil {
		ownDoubt = u.form.Does(u)
	}
	if u.form != u.tool && u.tool.Does != nil {
		programDoubt = u.tool.Does(u)
	}
	doubt := cmp.Or(ownDoubt, programDoubt)
	u.list.Incomplete = cmp.Or(u.checkProgram(), u.checkArguments(), doubt)
	u.list.Work = u.work(u.claimedWork(doubt))
	if !u.IsInert() {
		if !u.reachesEmulator() {
			u.addDangers()
			u.deletesResource()
		}
		u.addReveals()
		return
	}
	u.list.Harms, u.list.Repository = nil, Word{}
	changes := func(e effect.Effect) bool { return e.Kind >= effect.Copy }
	if slices.ContainsFunc(u.list.Files, changes) {
		// The guard believes a dry run, but nothing relies on one.
		u.list.Files, u.list.Incomplete = slices.DeleteFunc(u.list.Files, changes), u.notUnderstood()
	}
}

// paths returns the operands without the pattern or the program that leads them.
func (u *Use) paths() []Word {
	operands := u.Operands
	if len(operands) > 0 && operands[0].Text == "" && u.Has(u.form.InPlace) {
		operands = operands[1:] // BSD's sed -i ''
	}
	if u.form.Program && !u.Has(u.form.ProgramOptions) {
		return operands[min(1, len(operands)):]
	}
	return operands
}

func (u *Use) addOperands() {
	form := u.form
	e := effect.Effect{Kind: form.Effect, Recursive: form.Descends || u.Has(form.Recursive)}
	input := cmp.Or(form.Input, min(form.Effect, effect.Print))
	if form.Effect > effect.Print && form.Input == effect.None {
		input = effect.Load
	}
	if u.Has(form.InPlace) {
		e.Kind = effect.Edit
	} else if u.Has(form.Quiet) {
		e.Kind, input = effect.Measure, effect.Load
	}
	u.list.Input = max(input, effect.Load)
	if paths := u.paths(); len(paths) > 0 || e.Kind != effect.Look {
		u.addLike(e, paths...)
	} else {
		u.addLike(e, here)
	}
}

var here = Word{Text: "."}

func (u *Use) addValues(args Parsed, values []Value) {
	for _, value := range values {
		for _, option := range args.Options {
			if option.Is(value.Options) {
				u.addLike(effect.Effect{Kind: value.Effect, Option: option.Name}, option.Value)
			}
		}
	}
}

// add notes that something happens to files.
func (u *Use) add(kind effect.Kind, files ...Word) { u.addLike(effect.Effect{Kind: kind}, files...) }

// addLike notes an effect for each file. It is the use's own, unless it names another command.
func (u *Use) addLike(e effect.Effect, files ...Word) {
	e.Command = cmp.Or(e.Command, u.Command)
	e.Other = e.Command.Inner(e.Other)
	for _, file := range files {
		if e.File = u.Script.inner(e.Command, file); e.File.Text != "-" && e.File.Text != "" && e.Kind != effect.None {
			u.list.Files = append(u.list.Files, e)
		}
	}
}

// harm notes a loss that a rule names.
func (u *Use) harm(rule, detail string) {
	u.list.Harms = append(u.list.Harms, effect.Harm{Rule: rule, Detail: detail})
}

// hideContent is for a printing tool that, as it is used, shows nothing of worth from its files.
func (u *Use) hideContent() {
	u.list.Input = effect.Load
	for i, e := range u.list.Files {
		if e.Kind == effect.Print {
			u.list.Files[i].Kind = effect.Load
		}
	}
}

func (u *Use) addRedirects() {
	for _, redirect := range u.Redirects {
		switch {
		case redirect.File.Text == "/dev/null":
		case redirect.Access == word.Read:
			u.add(u.list.Input, redirect.File)
		case redirect.Access == word.Append:
			u.add(effect.Append, redirect.File)
		case redirect.Stdout && u.printsNothing():
			u.add(effect.Empty, redirect.File)
		default:
			u.add(effect.Overwrite, redirect.File)
		}
	}
}

func (u *Use) printsNothing() bool {
	if u.Program.Text == "" {
		return strings.HasPrefix(strings.TrimLeft(u.Source, "1& "), ">")
	}
	return u.Output().Kind == Nothing
}

func (u *Use) addDangers() {
	if u.form != u.tool {
		u.matchDangers(u.form.Dangers, u.Operands)
	}
	if u.tool.Dangers != nil {
		u.matchDangers(u.tool.Dangers, slices.Concat(word.Literal(u.Verb).Fields(" "), u.Operands))
	}
}

func (u *Use) matchDangers(dangers []Danger, operands []Word) {
	for _, danger := range dangers {
		if u.matches(danger, operands) {
			u.harm(danger.Rule, "")
		}
	}
}

func (u *Use) matches(danger Danger, operands []Word) bool {
	fitsLine := func(line string) bool { return u.fits(line, operands) }
	fits := danger.Lines == nil || slices.ContainsFunc(danger.Lines, fitsLine)
	return fits && (danger.When == nil || danger.When(u))
}

// fits matches one of the patterns that [Danger] describes.
func (u *Use) fits(pattern string, operands []Word) bool {
	for pattern != "" {
		var part string
		part, pattern, _ = strings.Cut(pattern, " ")
		option, forbidden := strings.CutPrefix(part, "!")
		switch {
		case option[0] == '-':
			if u.Has(strings.ReplaceAll(option, "|", " ")) == forbidden {
				return false
			}
		case part == ".":
			return len(operands) == 0
		case part == "...":
			// As the first verb, help shows the manual of what follows. Anywhere else it names a resource.
			for skipped := 0; skipped < len(operands) && operands[0].Text != "help"; skipped++ {
				if u.fits(pattern, operands[skipped:]) {
					return true
				}
			}
			return false
		case len(operands) > 0 && matchesChoice(part, operands[0].Text):
			operands = operands[1:]
		default:
			return false
		}
	}
	return true
}

func matchesChoice(choices, text string) bool {
	for choice := range strings.SplitSeq(choices, "|") {
		if word.MatchText(choice, text) {
			return true
		}
	}
	return false
}

// baseName returns the last part of a path, holes and wildcards included.
func baseName(file Word) Word {
	trimmed := strings.TrimRight(file.Text, "/")
	return file.Slice(len(trimmed)-len(path.Base("/"+trimmed+"x"))+1, len(trimmed))
}
