package tool

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/word"
)

// A Danger is a set of command lines that destroy something other than files, or print a secret.
type Danger struct {
	Rule string
	// Lines holds patterns for the operands, which for a subcommand are those after its verb:
	//
	//	name      the next operand; a|b gives a choice, and * is a wildcard
	//	...       any number of operands
	//	.         no more operands
	//	--option  the option is given; a|b gives a choice
	//	!--option the option is not given
	Lines []string
	// When narrows the lines, or decides alone if there are none. It may answer by [Use.Because].
	When func(*Use) bool
	// Detail is a sentence that the message adds to the rule's reason.
	Detail   string
	Remedies []Remedy
}

// PrintsSecret is the rule of a danger that holds only where the output reaches the transcript.
const PrintsSecret = "secrets.print-value"

// A Rule is one reason to stop a call, in the words that the model and the manual get.
// Its examples run as tests, on the machine of fixtures/cases/README.md.
type Rule struct {
	ID string // pack.name
	// Reason says what would be lost.
	Reason string
	// Advice says what to do, and Instead is a command for it that the guard passes.
	Advice, Instead string
	// Remedies are tried after those of the danger.
	Remedies []Remedy
	// Action is "off" for a rule that only a policy turns on. By default a rule blocks.
	Action      string
	Block, Pass []string
}

// Because gives the danger that is being tried a sentence about this case, and returns true.
func (u *Use) Because(detail string) bool {
	u.detail = detail
	return true
}

// Report notes the dangers that hold for the command.
func (u *Use) Report(dangers ...Danger) { u.report(dangers, u.Operands) }

func (u *Use) report(dangers []Danger, operands []Word) {
	for _, danger := range dangers {
		u.detail = danger.Detail
		switch {
		case danger.Lines != nil && !u.FitsAny(danger.Lines, operands):
		case danger.When != nil && !danger.When(u):
		case danger.Rule == PrintsSecret && u.Program.Text != "":
			u.List.Reveals = effect.Secret
		default:
			u.List.Harms = append(u.List.Harms, effect.Harm{Rule: danger.Rule, Detail: u.detail})
		}
	}
}

func (u *Use) addDangers() {
	if u.Form != u.Tool {
		u.Report(u.Form.Dangers...)
	}
	if u.Tool.Dangers != nil {
		u.report(u.Tool.Dangers, u.Words())
	}
	u.Script.catalog.Guess(u)
	if emulated := u.Tool.Effects.Emulated; emulated != nil && emulated(u) {
		u.List.Harms = nil
	}
}

// FitsAny reports whether one of some lines fits.
func (u *Use) FitsAny(lines []string, operands []Word) bool {
	return slices.ContainsFunc(lines, func(line string) bool { return u.Fits(line, operands) })
}

// Fits matches one of the patterns that [Danger] describes.
func (u *Use) Fits(pattern string, operands []Word) bool {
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
				if u.Fits(pattern, operands[skipped:]) {
					return true
				}
			}
			return false
		case len(operands) > 0 && word.MatchChoice(part, operands[0].Text):
			operands = operands[1:]
		default:
			return false
		}
	}
	return true
}

// A Remedy says how to build an alternative from a blocked command. Without one, a message
// gives only the rule's advice.
type Remedy struct {
	// When narrows it to the commands whose verb and operands fit one of [Danger.Lines].
	When string
	// Without Run, the alternative is the command less the options in Drop, with the first of the
	// words in From replaced by those in To, and with Add at its end.
	Drop, From, To, Add string
	// Run is a whole command. TOOL is the program with the options before its verb, FILE the file
	// that is objected to, and ENVFILE the same if it holds NAME=value lines.
	Run string
	// Advice stands in for the rule's.
	Advice string
}

// apply returns the program and its arguments, or nil when the command lacks what the remedy needs.
func (r *Remedy) apply(o Offence, u *Use) []Word {
	fields := func(text string) []Word { return word.Literal(text).Fields(" ") }
	if r.Run != "" {
		return fill(fields(r.Run), o, u)
	}
	if u.Program.Text == "" {
		return nil // it is a step of a program or a tool, and has no words
	}
	args := u.without(r.Drop)
	if r.From != "" {
		i := slices.IndexFunc(args, func(arg Word) bool { return word.Listed(r.From, arg.Text) })
		if i < 0 {
			return nil
		}
		args = slices.Replace(args, i, i+1, fields(r.To)...)
	}
	return slices.Concat([]Word{u.Program}, args, fields(r.Add))
}

func fill(template []Word, o Offence, u *Use) (argv []Word) {
	for _, w := range template {
		switch w.Text {
		case "TOOL":
			argv = append(argv, u.head()...)
		case "FILE", "ENVFILE":
			isOfKind := w.Text == "FILE" || strings.HasPrefix(word.Base(o.File).Text, ".env")
			if o.File.Text == "" || !o.File.Known() || !isOfKind {
				return nil
			}
			argv = append(argv, o.File)
		default:
			argv = append(argv, w)
		}
	}
	return argv
}

// An Offence is a command that a rule objects to.
type Offence struct {
	Rule    *Rule
	Command *Command
	// File is the argument that the objection is about, if there is one.
	File Word
	// Instead holds the arguments of a better command for the same program, if the rule has worked them out.
	Instead []Word
}

// Alternatives yields command lines to run in an offence's place, the best first, each with the advice that
// leads up to it. They hold no name or path that the call does not, and nothing of a variable's value.
func (s *Script) Alternatives(o Offence) iter.Seq2[string, string] {
	return func(yield func(line, advice string) bool) {
		if o.Command.Origin != nil {
			return // the words are a script's, and mean something else outside it
		}
		u := s.Use(o.Command)
		offer := func(argv []Word, advice string) bool {
			line, ok := s.commandLine(o.Command, argv)
			return !ok || yield(line, cmp.Or(advice, o.Rule.Advice))
		}
		if o.Instead != nil && !offer(append(u.head(), o.Instead...), "") {
			return
		}
		var remedies []Remedy
		for _, reading := range s.Uses(o.Command) {
			for _, danger := range slices.Concat(reading.Form.Dangers, u.Tool.Dangers) {
				if danger.Rule == o.Rule.ID && remedies == nil {
					remedies = danger.Remedies
				}
			}
		}
		for _, r := range slices.Concat(remedies, o.Rule.Remedies) {
			if u.Fits(r.When, u.Words()) && !offer(r.apply(o, u), r.Advice) {
				return
			}
		}
	}
}

// WithoutLeadIn returns advice less a last sentence that only announces a command, as "To see what is there" does.
func WithoutLeadIn(advice string) string {
	end := strings.LastIndex(advice, ". ")
	if end < 0 {
		return advice
	}
	last := advice[end+len(". "):]
	if first, _, _ := strings.Cut(last, " "); word.Listed("To For Look", first) && !strings.Contains(last, ",") {
		return advice[:end]
	}
	return advice
}

// head returns the program, with the options before its verb.
func (u *Use) head() []Word {
	argv := []Word{u.Program}
	for _, o := range u.Global.Options {
		switch {
		case o.Detached || o.HasValue && len(o.Name) == len("-C"):
			argv = append(argv, word.Literal(o.Name), o.Value)
		case o.HasValue:
			argv = append(argv, word.Join("=", word.Literal(o.Name), o.Value))
		default:
			argv = append(argv, word.Literal(o.Name))
		}
	}
	return argv
}

// without returns the arguments less some options and their values, also where they stand in a cluster.
func (u *Use) without(options string) []Word {
	args := slices.Clone(u.Args)
	for _, o := range u.Options {
		isWhole := func(arg Word) bool {
			return strings.HasPrefix(arg.Text+"=", o.Name+"=") || arg.Text == o.Name+o.Value.Text
		}
		isLetter := len(o.Name) == len("-f") && u.Tool.Grammar.Syntax&getopt.SingleDash == 0
		i := slices.IndexFunc(args, func(arg Word) bool {
			letters, isDashed := strings.CutPrefix(arg.Text, "-")
			isCluster := isLetter && isDashed && !o.HasValue && !strings.ContainsFunc(letters, isNoLetter)
			return isWhole(arg) || isCluster && strings.Contains(letters, o.Name[1:])
		})
		switch {
		case i < 0 || !o.Is(options):
		case !isWhole(args[i]):
			args[i] = args[i].Replace(o.Name[1:], Word{})
		case o.Detached:
			args = slices.Delete(args, i, min(i+2, len(args)))
		default:
			args = slices.Delete(args, i, i+1)
		}
	}
	return args
}

func isNoLetter(r rune) bool { return !unicode.IsLetter(r) }

// commandLine writes argv so that it runs where cmd does: in its folder, and under its wrappers and variables.
func (s *Script) commandLine(cmd *Command, argv []Word) (line string, ok bool) {
	if len(argv) == 0 {
		return "", false
	}
	outer := cmd
	if argv[0].Equal(cmd.Program) || cmd.Remote != nil {
		for outer.Parent != nil && isTailOf(outer, outer.Parent) {
			outer = outer.Parent
		}
		// Under any other wrapper the program may be another one, or not installed.
		isWrapped := outer.Parent != nil && !s.describe(outer.Parent).Is(Shell)
		if outer.Remote != nil || isWrapped {
			return "", false
		}
		line = assignmentsIn(outer)
	}
	whole := append([]Word{outer.Program}, outer.Args...)
	for _, w := range slices.Concat(whole[:len(outer.Args)-len(cmd.Args)], argv) {
		text, ok := s.spell(w, whole)
		if !ok || cmd.Remote != nil && text != w.Text { // a remote shell may read it once more
			return "", false
		}
		line += text + " "
	}
	if line = strings.TrimSpace(line); outer.Dir.Text == s.Call.Dir {
		return line, true
	}
	dir := strings.TrimPrefix(outer.Dir.Text, s.Call.Dir+"/")
	return "cd " + s.quote(dir) + " && " + line, outer.Dir.Known()
}

// isTailOf reports whether a wrapper's arguments end in a command, word for word.
func isTailOf(cmd, wrapper *Command) bool {
	start := len(wrapper.Args) - len(cmd.Args)
	return start > 0 && wrapper.Args[start-1].Equal(cmd.Program) &&
		slices.EqualFunc(wrapper.Args[start:], cmd.Args, Word.Equal)
}

// assignmentsIn returns the NAME=value words that lead a command as it was written.
func assignmentsIn(cmd *Command) string {
	name, _, assigns := strings.Cut(cmd.Source, "=")
	end := strings.LastIndex(cmd.Source, " "+cmd.Program.Text+" ")
	if !assigns || end < 0 || cmd.Exported(name).Text == "" {
		return ""
	}
	return cmd.Source[:end+1]
}

// spell quotes a word for the shell. It fails for one with part of the
// command's words in it that the call does not spell out, which may be a secret.
func (s *Script) spell(w Word, given []Word) (text string, ok bool) {
	unquoted := strings.NewReplacer(`'`, "", `"`, "", `\`, "").Replace
	for _, arg := range given {
		value := arg.String()[strings.IndexByte(arg.String(), '=')+1:]
		isUsed := strings.Contains(w.String(), value) || strings.HasSuffix(value, w.String())
		isWritten := strings.Contains(unquoted(s.Call.Source), unquoted(strings.TrimPrefix(value, s.Places.Home)))
		if isUsed && !isWritten {
			return "", false
		}
	}
	switch {
	case w.Only() != nil:
		return `"` + w.String() + `"`, strings.HasPrefix(w.String(), "$") && !w.Splits
	case w.Wild():
		return s.tilde(w.Text), w.Known() && isPlain(w.Text, "*?")
	}
	return s.quote(w.Text), w.Known()
}

func (s *Script) quote(text string) string {
	if isPlain(text, "") {
		return s.tilde(text)
	}
	return word.Quote(text)
}

func (s *Script) tilde(text string) string {
	if rest, isInHome := strings.CutPrefix(text, s.Places.Home+"/"); isInHome && s.Places.Home != "" {
		return "~/" + rest
	}
	return text
}

// isPlain reports whether no shell reads anything into a text, beside some characters that are meant.
func isPlain(text, meant string) bool {
	return text != "" && text[0] != '=' && text[0] != '~' && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("@%+=:,./-_~"+meant, r)
	})
}
