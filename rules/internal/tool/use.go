package tool

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/word"
)

// Parsed is the options and operands of a command line.
type Parsed = word.Args

// A Use is one reading of a command by its tool's grammar.
type Use struct {
	*Command
	// Parsed holds the operands after the verb, and the options: all of them, unless the tool has OptionsFirst.
	Parsed
	// Global holds the options before the verb.
	Global Parsed
	// Verb is the subcommand, such as "stash list", and Rest the arguments that follow it.
	Verb   string
	Rest   []Word
	Script *Script

	tool *Tool
	form *Tool // the subcommand's description, or else the tool's
	list effect.List
}

// unnamedProgram is the name under which a program that is only known at run time is described.
const unnamedProgram = "(unknown)"

// describe searches the families once for each name, since a long script runs few programs many times.
func (s *Script) describe(cmd *Command) *Tool {
	if cmd.Program.Text == "" {
		return &undescribedTool
	}
	if builtin := cmdBuiltin(cmd); builtin != nil {
		return builtin
	}
	t, known := s.byName[cmd.Name]
	if !known {
		s.Spend(20)
		t = lookUp(s.families, cmp.Or(cmd.Name, unnamedProgram))
		s.byName[cmd.Name] = t
	}
	return t
}

// Use returns the likeliest reading of a command, in which an option that is not listed has no value.
func (s *Script) Use(cmd *Command) *Use { return s.Uses(cmd)[0] }

// Uses returns every reading of a command, the likeliest first. An option that is not listed may
// or may not take the next word, so that it can hide neither a verb nor a destination.
func (s *Script) Uses(cmd *Command) []*Use {
	uses, known := s.uses[cmd]
	switch {
	case known:
		return uses
	case s.describe(cmd) == &undescribedTool:
		uses = []*Use{s.read(cmd, &getopt.Guess{})}
	default:
		uses = getopt.Readings(func(guess *getopt.Guess) *Use { return s.read(cmd, guess) })
	}
	// A huge script is read twice, to keep its memory low.
	const mostKept = 4096
	if len(s.uses) < mostKept {
		s.uses[cmd] = uses
	}
	return uses
}

func (s *Script) read(cmd *Command, guess *getopt.Guess) *Use {
	s.Spend(1 + len(cmd.Args)/8)
	t := s.describe(cmd)
	u := &Use{Command: cmd, Script: s, tool: t, form: t, Rest: cmd.Args}
	if t.Rewrite != nil {
		u.Rest = t.Rewrite(cmd.Args)
	}
	if t.Subcommands == nil || !u.readSubcommand(guess) {
		u.Parsed = t.parse(t.grammar(nil), u.Rest, guess)
	}
	return u
}

// grammar returns the tool's options, followed by those of the program above it.
func (t *Tool) grammar(above *getopt.Grammar) getopt.Grammar {
	more := cmp.Or(above, &helpGrammar)
	return getopt.Grammar{Options: t.Options, Opaque: [...]string{t.Opaque, t.Inert}, Syntax: t.Syntax, More: more}
}

var helpGrammar = getopt.Grammar{Opaque: [2]string{"--help|-help"}}

func (t *Tool) parse(grammar getopt.Grammar, words []Word, guess *getopt.Guess) Parsed {
	if t.Takes == ownSyntax {
		return Parsed{Operands: words, DashDash: -1}
	}
	if t.Takes == text || t.Wraps != nil && !t.Wraps.Permutes {
		grammar.Syntax |= getopt.InOrder
	}
	args := getopt.ParseWith(grammar, words, guess)
	if t.Leading > 0 && len(args.Operands) > t.Leading && args.DashDash < 0 {
		rest := getopt.ParseWith(grammar, args.After(t.Leading), guess)
		args.Options = append(args.Options, rest.Options...)
		args.Operands = slices.Concat(args.Operands[:t.Leading], rest.Operands)
	}
	return args
}

// readSubcommand reports false when the tool's own fields apply.
func (u *Use) readSubcommand(guess *getopt.Guess) bool {
	leading := u.tool.grammar(nil)
	leading.Syntax |= getopt.InOrder
	before := *guess
	start := getopt.ParseWith(leading, u.Rest, guess)
	for i := range u.tool.Subcommands {
		form := &u.tool.Subcommands[i]
		if form.Verbs == nil {
			*guess = before
			u.readForm(form, u.Rest, guess)
			return true
		}
		for _, verb := range form.Verbs {
			if trial := *guess; u.follow(verb, leading, start, &trial) {
				*guess = trial
				u.readForm(form, u.Rest, guess)
				return true
			}
		}
	}
	if u.tool.OptionsFirst {
		u.Global, u.Verb, u.Rest = start, start.Operand(0), start.After(1)
		u.readForm(&undescribedTool, u.Rest, guess)
		return true
	}
	*guess = before
	return false
}

// follow steps over a verb's words, between which the program's options may stand.
func (u *Use) follow(verb string, leading getopt.Grammar, args Parsed, guess *getopt.Guess) bool {
	spelled := ""
	for {
		choices, more, hasMore := strings.Cut(verb, " ")
		if !isChoice(choices, args.Operand(0)) {
			return false
		}
		spelled += args.Operand(0)
		if !hasMore {
			u.Global, u.Verb, u.Rest = Parsed{Options: args.Options}, spelled, args.After(1)
			return true
		}
		if u.tool.OptionsFirst {
			args.Operands = args.After(1)
		} else if next := getopt.ParseWith(leading, args.After(1), guess); next.DashDash < 0 {
			args.Options, args.Operands = slices.Concat(args.Options, next.Options), next.Operands
		} else {
			return false // after "--" a word is no verb
		}
		verb, spelled = more, spelled+" "
	}
}

func isChoice(choices, text string) bool {
	for choice := range strings.SplitSeq(choices, "|") {
		if choice == text {
			return true
		}
	}
	return false
}

func (u *Use) readForm(form *Tool, words []Word, guess *getopt.Guess) {
	u.form = form
	u.Parsed = form.parse(u.tool.GrammarOf(form), words, guess)
	if !u.tool.OptionsFirst {
		u.Options = slices.Concat(u.Global.Options, u.Options)
	}
}

// GrammarOf returns the grammar of the program itself, or of one of its subcommands.
func (t *Tool) GrammarOf(form *Tool) getopt.Grammar {
	above := t.grammar(nil)
	switch {
	case form == t:
		return above
	case t.OptionsFirst:
		above.Options, above.Opaque[0] = "", ""
	}
	grammar := form.grammar(&above)
	grammar.Syntax |= t.Syntax &^ getopt.InOrder
	return grammar
}

// AsksForHelp reports whether the command only prints its help or its version.
func (u *Use) AsksForHelp() bool {
	switch {
	case len(u.Args) == 0:
		return false
	case u.Args[0].Text == "--help", len(u.Args) == 1 && u.Args[0].Text == "--version":
		return true
	}
	return !u.tool.LateHelpIsFile && (u.Has("--help") || u.Global.Has("--help"))
}

// IsInert reports whether the command is help or a dry run.
func (u *Use) IsInert() bool {
	return u.AsksForHelp() || turnsOn(u.Parsed, u.form.Inert) || turnsOn(u.Parsed, u.tool.Inert) ||
		turnsOn(u.Global, u.tool.Inert)
}

func turnsOn(args Parsed, grammar string) bool {
	if len(args.Options) == 0 {
		return false
	}
	for entry := range strings.FieldsSeq(grammar) {
		name := entry[:strings.IndexAny(entry+"|", "|=")]
		mayBeOff := entry == whatIf && args.Text(name) != "" // as in -WhatIf:$preview
		if args.Has(name) && args.Text(name) != "none" && !mayBeOff {
			return true
		}
	}
	return false
}

// TakesText reports whether the arguments are only printed or computed with.
func (u *Use) TakesText() bool { return u.form.Takes == text }

// IsCmdlet reports whether the command is one of PowerShell's own.
func (u *Use) IsCmdlet() bool { return u.tool.Syntax&getopt.Cmdlet != 0 }

// Globs returns the operands and values that the shell would expand.
func (u *Use) Globs() []Word {
	words := slices.Clone(u.Operands)
	for _, option := range slices.Concat(u.Global.Options, u.Options) {
		words = append(words, option.Value)
	}
	if u.TakesText() {
		words = slices.Clone(u.Args)
	}
	return slices.DeleteFunc(words, func(w Word) bool { return !w.Wild() })
}

// OnlyWraps reports whether the program is known to do nothing but run the commands that it is given.
func (u *Use) OnlyWraps() bool { return u.form.Takes == command || u.Wraps && u.Output().Kind == Paths }

// Relays reports whether it runs a command that a user's rule for this one covers.
func (u *Use) Relays() bool { return u.Wraps && u.tool.Relays }

// title names the command in a message.
func (u *Use) title() string {
	verb := cmp.Or(u.Verb, u.Operand(0))
	if u.form.Takes > names || strings.Trim(verb, "abcdefghijklmnopqrstuvwxyz- ") != "" {
		return u.Name
	}
	return strings.TrimSpace(u.Name + " " + verb)
}
