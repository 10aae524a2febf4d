package tool

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode"

	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/word"
)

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
		for i := range remedies {
			if r := &remedies[i]; r.isFor(o, u) && !offer(r.apply(o, u), r.advice) {
				return
			}
		}
		offer(u.fixedAlternative(o.Rule.Instead), "")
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

// fixedAlternative returns a rule's own example if it is for this program and verb, and names nothing new.
func (u *Use) fixedAlternative(example string) []Word {
	argv := word.Literal(example).Fields(" ")
	if len(argv) == 0 || argv[0].Text != u.Name {
		return nil
	}
	fixed := u.Script.Use(&Command{Name: u.Name, Program: u.Program, Args: argv[1:]})
	if verb, _, _ := strings.Cut(fixed.Verb, " "); verb != "" && !word.Listed(u.Verb, verb) {
		return nil
	}
	for _, arg := range fixed.Args {
		isFlag := strings.HasPrefix(arg.Text, "-") && !strings.Contains(arg.Text, "=")
		if !isFlag && !word.Listed(fixed.Verb, arg.Text) && !slices.ContainsFunc(u.Args, arg.Equal) {
			return nil
		}
	}
	return append(u.head(), argv[1:]...)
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

// without returns the arguments less some options that take no value, also where they stand in a cluster.
func (u *Use) without(options string) []Word {
	args := slices.Clone(u.Args)
	for _, o := range u.Options {
		if !o.Is(options) {
			continue
		}
		isLetter := len(o.Name) == len("-f") && u.tool.Syntax&getopt.SingleDash == 0
		i := slices.IndexFunc(args, func(arg Word) bool {
			letters, isDashed := strings.CutPrefix(arg.Text, "-")
			isCluster := isLetter && isDashed && !strings.ContainsFunc(letters, isNoLetter)
			isInCluster := isCluster && strings.Contains(letters, o.Name[1:])
			return strings.HasPrefix(arg.Text+"=", o.Name+"=") || isInCluster
		})
		switch {
		case i < 0:
		case strings.HasPrefix(args[i].Text+"=", o.Name+"="):
			args = slices.Delete(args, i, i+1)
		default:
			args[i] = args[i].Replace(o.Name[1:], Word{})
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
		isWrapped := outer.Parent != nil && !outer.Parent.Is("sh bash zsh eval function")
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
