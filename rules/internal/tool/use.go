package tool

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/word"
)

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

	// Tool is the program's description, and form the subcommand's, or else the same.
	Tool, Form *Tool
	// List gathers the effects while a description is asked for them.
	List effect.List

	detail string // of the danger that is being tried
}

// describe searches the families once for each name, since a long script runs few programs many times.
func (s *Script) describe(cmd *Command) *Tool {
	if cmd.Program.Text == "" {
		return &undescribedTool
	}
	if builtins := s.catalog.Builtins; builtins.Only(cmd) && builtins.Has(cmd.Program.Text) {
		return builtins.find(cmd.Program.Text)
	}
	t, known := s.byName[cmd.Name]
	if !known {
		s.Spend(20)
		t = s.catalog.lookUp(cmp.Or(cmd.Name, UnnamedProgram))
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
	case !s.describe(cmd).readsArguments():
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

// readsArguments reports whether the description makes anything of options or operands.
func (t *Tool) readsArguments() bool {
	affects := t.Effects.Kind != effect.None || t.Effects.Func != nil || t.Dangers != nil
	runs := t.Runs.As != 0 || t.Runs.Func != nil || t.Runs.Tasks != nil
	return affects || runs || t.Subcommands != nil || t.Grammar.Options+t.Grammar.Opaque != ""
}

func (s *Script) read(cmd *Command, guess *getopt.Guess) *Use {
	s.Spend(1 + len(cmd.Args)/8)
	t := s.describe(cmd)
	u := &Use{Command: cmd, Script: s, Tool: t, Form: t, Rest: cmd.Args}
	if t.Grammar.Rewrite != nil {
		u.Rest = t.Grammar.Rewrite(cmd.Args)
	}
	if t.Subcommands == nil || !u.readSubcommand(guess) {
		u.Parsed = t.parse(t.grammar(nil), u.Rest, guess)
	}
	return u
}

// grammar returns the tool's options, followed by those of the program above it.
func (t *Tool) grammar(above *getopt.Grammar) getopt.Grammar {
	g, more := &t.Grammar, cmp.Or(above, &helpGrammar)
	opaque := [...]string{g.Opaque, g.Inert}
	return getopt.Grammar{Options: g.Options, Opaque: opaque, Syntax: g.Syntax, More: more}
}

var helpGrammar = getopt.Grammar{Opaque: [2]string{"--help|-help"}}

func (t *Tool) parse(grammar getopt.Grammar, words []Word, guess *getopt.Guess) Parsed {
	if t.Effects.Operands == Raw {
		return Parsed{Operands: words, DashDash: -1}
	}
	if t.Effects.Operands == Text || t.Runs.As != 0 && !t.Runs.Permutes {
		grammar.Syntax |= getopt.InOrder
	}
	args := getopt.ParseWith(grammar, words, guess)
	if t.Grammar.Leading > 0 && len(args.Operands) > t.Grammar.Leading && args.DashDash < 0 {
		rest := getopt.ParseWith(grammar, args.After(t.Grammar.Leading), guess)
		args.Options = append(args.Options, rest.Options...)
		args.Operands = slices.Concat(args.Operands[:t.Grammar.Leading], rest.Operands)
	}
	return args
}

// readSubcommand reports false when the tool's own fields apply.
func (u *Use) readSubcommand(guess *getopt.Guess) bool {
	leading := u.Tool.grammar(nil)
	leading.Syntax |= getopt.InOrder
	before := *guess
	start := getopt.ParseWith(leading, u.Rest, guess)
	for i := range u.Tool.Subcommands {
		form := &u.Tool.Subcommands[i]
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
	if u.Tool.Grammar.OptionsFirst {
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
		if !word.MatchChoice(choices, args.Operand(0)) {
			return false
		}
		spelled += args.Operand(0)
		if !hasMore {
			u.Global, u.Verb, u.Rest = Parsed{Options: args.Options}, spelled, args.After(1)
			return true
		}
		if u.Tool.Grammar.OptionsFirst {
			args.Operands = args.After(1)
		} else if next := getopt.ParseWith(leading, args.After(1), guess); next.DashDash < 0 {
			args.Options, args.Operands = slices.Concat(args.Options, next.Options), next.Operands
		} else {
			return false // after "--" a word is no verb
		}
		verb, spelled = more, spelled+" "
	}
}

func (u *Use) readForm(form *Tool, words []Word, guess *getopt.Guess) {
	u.Form = form
	u.Parsed = form.parse(u.Tool.GrammarOf(form), words, guess)
	if !u.Tool.Grammar.OptionsFirst {
		u.Options = slices.Concat(u.Global.Options, u.Options)
	}
}

// GrammarOf returns the grammar of the program itself, or of one of its subcommands.
func (t *Tool) GrammarOf(form *Tool) getopt.Grammar {
	above := t.grammar(nil)
	switch {
	case form == t:
		return above
	case t.Grammar.OptionsFirst:
		above.Options, above.Opaque[0] = "", ""
	}
	grammar := form.grammar(&above)
	grammar.Syntax |= t.Grammar.Syntax &^ getopt.InOrder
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
	return !u.Tool.Grammar.LateHelpIsFile && (u.Has("--help") || u.Global.Has("--help"))
}

// IsInert reports whether the command is help or a dry run.
func (u *Use) IsInert() bool {
	return u.AsksForHelp() || u.turnsOn(u.Parsed, u.Form.Grammar.Inert) ||
		u.turnsOn(u.Parsed, u.Tool.Grammar.Inert) || u.turnsOn(u.Global, u.Tool.Grammar.Inert)
}

func (u *Use) turnsOn(args Parsed, grammar string) bool {
	if len(args.Options) == 0 {
		return false
	}
	for entry := range strings.FieldsSeq(grammar) {
		name := entry[:strings.IndexAny(entry+"|", "|=")]
		mayBeOff := u.IsCmdlet() && args.Text(name) != "" // as in -WhatIf:$preview
		if args.Has(name) && args.Text(name) != "none" && !mayBeOff {
			return true
		}
	}
	return false
}

// TakesText reports whether the arguments are only printed or computed with.
func (u *Use) TakesText() bool { return u.Form.Effects.Operands == Text }

// IsCmdlet reports whether the command is one of PowerShell's own.
func (u *Use) IsCmdlet() bool { return u.Tool.Grammar.Syntax&getopt.Cmdlet != 0 }

// OnlyWraps reports whether the program is known to do nothing but run the commands that it is given.
func (u *Use) OnlyWraps() bool {
	return u.Form.Effects.Operands == Wrapped || u.Wraps && u.Output().Kind == Paths
}

// Relays reports whether it runs a command that a user's rule for this one covers.
func (u *Use) Relays() bool { return u.Wraps && u.Tool.Is(Relays) }

// title names the command in a message.
func (u *Use) title() string {
	verb := cmp.Or(u.Verb, u.Operand(0))
	if u.Form.Effects.Operands > Names || strings.Trim(verb, "abcdefghijklmnopqrstuvwxyz- ") != "" {
		return u.Name
	}
	return strings.TrimSpace(u.Name + " " + verb)
}

// Words returns the verb's words and the operands.
func (u *Use) Words() []Word { return slices.Concat(word.Literal(u.Verb).Fields(" "), u.Operands) }

// IsDescribed reports whether a description covers the program and its verb.
func (u *Use) IsDescribed() bool { return u.Form != &undescribedTool }

// A Line is a command's arguments in a form in which two spellings of it can be compared.
type Line struct {
	// Parsed holds every option, and the operands with the verb.
	Parsed
	// Global counts the options that stand before the verb.
	Global int
}

const (
	// ProseOptions take text for people, as most tools name them.
	ProseOptions = "-m --message --title --body --description"

	// These stand in for the grammar of a tool that has none.
	usualValues = "-m= --message= --title= --body= --description="
	goalValues  = "-C= -f= -p= -pl= -x= --directory= --file= --exclude-task= --tests="
)

// Lines returns every reading of some arguments by the grammar of a command's program.
func (s *Script) Lines(of *Command, args []Word) []Line {
	cmd := &Command{Name: of.Name, Program: of.Program, Args: args}
	t := s.describe(cmd)
	hasGrammar := t.Grammar.Options+t.Grammar.Opaque != "" || t.Subcommands != nil
	plain := getopt.Grammar{Options: usualValues, Syntax: getopt.SingleDash}
	if t.Is(TakesGoals) {
		plain.Options = goalValues
	}
	return getopt.Readings(func(guess *getopt.Guess) Line {
		if !hasGrammar || t.Effects.Operands == Raw {
			s.Spend(1 + len(args)/8)
			return Line{Parsed: getopt.ParseWith(plain, args, guess)}
		}
		u := s.read(cmd, guess)
		line := Line{Parsed: u.Parsed, Global: len(u.Global.Options)}
		line.Operands = u.Words()
		if t.Grammar.OptionsFirst {
			line.Options = slices.Concat(u.Global.Options, u.Options)
		}
		return line
	})
}
