package tool

import (
	"errors"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/word"
)

// builtinFamily has the effects of the shell's builtins, and the programs that only compute with their arguments.
var builtinFamily = family{tools: []Tool{
	{
		Names: "cd pushd", Options: "-L", Takes: names, Does: changesDirectory, Allows: "TOOL src", Asks: "TOOL ~",
		WritesNothing: true,
	},
	{Names: "echo print", Takes: text, Does: showsText, Prints: printsText, Blocks: "TOOL > ~/Documents/taxes.pdf"},
	{Names: "printf", Takes: text, Does: showsFormatted, Prints: printsText, Allows: "TOOL %s a", Asks: "TOOL -v a b"},
	{Names: "true false : sleep", Takes: text, Prints: printsNothing, Allows: "TOOL 1"},
	{Names: "expr exit break continue shift", Takes: text, Allows: "for i in 1; do TOOL 1; done"},
	{Names: "test [ [[", Takes: ownSyntax, Does: tests, Passes: "'TOOL' -f .env"},
	{Names: "seq", Takes: text, Prints: printsSequence, Allows: "sed -n $(TOOL 1)p go.mod"},
	{Names: "dirname", Takes: text, Computes: dirname, Blocks: "rm -rf $(TOOL ~/Documents/a)"},
	{Names: "basename", Takes: text, Computes: basename, Blocks: "rm -rf ~/$(TOOL /a/Documents)"},
	// The option -p of wait assigns to a variable, and evaluates its subscript.
	{Names: "wait", WritesNothing: true, Options: "-n", Takes: names, Allows: "TOOL -n", Asks: "TOOL -p a"},
	{Names: "popd dirs jobs", WritesNothing: true, Takes: nothing, Allows: "pushd src && TOOL"},
	{Names: "pwd", WritesNothing: true, Options: "-L -P", Takes: nothing, Allows: "TOOL -P"},
	{
		Names: "read mapfile readarray", Options: "-r -t -d= -a=", Takes: names, Allows: "TOOL -r line < go.mod",
		WritesNothing: true,
	},
	{
		Names: "unset printenv", Takes: names, Does: printsVariables, Allows: "TOOL EDITOR", Asks: "TOOL GITHUB_TOKEN",
		WritesNothing: true,
	},
	{
		Names: "set", Options: "-e -u -x -o=", Takes: nothing, Does: setsOptions, Allows: "TOOL -eu", Asks: "TOOL",
		WritesNothing: true,
	},
	{Names: "type whereis", WritesNothing: true, Options: "-a -t -p -P -s", Takes: names, Allows: "TOOL go"},
	{
		Names: "which", Options: "-a -s", Takes: names, Computes: programPath, Blocks: "$(TOOL rm) -rf ~",
		WritesNothing: true,
	},
	{
		Names: "command", Options: "-v -V", Syntax: getopt.InOrder, Takes: names, Computes: programPath,
		Allows: "TOOL -v go", Blocks: "TOOL rm -rf ~",
	},
	{Names: "builtin eval", Syntax: getopt.InOrder, Takes: command, Allows: "TOOL echo a", Asks: "TOOL kill 1234"},
}}

func changesDirectory(u *Use) error {
	_, searches := u.Script.Places.Facts.LookupEnv("CDPATH")
	mayBeElsewhere := searches && !strings.HasPrefix(u.Operand(0), "/")
	if len(u.Operands) != 1 || mayBeElsewhere || !u.Path(u.Operands[0]).Known() {
		return errors.New("where " + u.Name + " leads is unknown")
	}
	// The shell drops ".." by its spelling, where the file system follows links first.
	u.add(effect.Look, u.Operands[0], word.Literal(path.Clean(u.Path(u.Operands[0]).Text)))
	return nil
}

func showsText(u *Use) error {
	u.list.Shown = u.Args
	isUnusual := func(option getopt.Option[Word]) bool { return !option.Is("-r -n -l") }
	mayDoMore := u.Name == "print" && slices.ContainsFunc(u.Options, isUnusual)
	return doubtIf(mayDoMore, "print could set a variable or run a command")
}

func showsFormatted(u *Use) error {
	hasUnknownFormat := len(u.Operands) > 0 && !u.Operands[0].Known()
	if u.Has("-v") || hasUnknownFormat || strings.Contains(u.Operand(0), "%n") {
		return errors.New("printf could set a variable")
	}
	return showsText(u)
}

func printsText(u *Use) Output {
	return outputIf(strings.TrimSpace(word.Join("", u.Operands...).Text) == "", Nothing)
}

func printsSequence(u *Use) Output { return outputIf(word.Join("", u.Args...).Numeric(), Count) }

// onlyOperand returns the operand of a command that has one, and of which all is known.
func onlyOperand(u *Use) (string, bool) {
	return u.Operand(0), len(u.Operands) == 1 && u.Operands[0].Exact() && u.Operand(0) != ""
}

func dirname(u *Use, _ sh.Process) (Word, bool) {
	name, ok := onlyOperand(u)
	dir, _ := path.Split(strings.TrimRight(name, "/"))
	if dir = strings.TrimRight(dir, "/"); dir == "" && path.IsAbs(name) {
		dir = "/"
	} else if dir == "" {
		dir = "."
	}
	return word.Literal(dir + "\n"), ok && len(u.Options) == 0
}

func basename(u *Use, _ sh.Process) (Word, bool) {
	name, ok := onlyOperand(u)
	return word.Literal(path.Base(name) + "\n"), ok && len(u.Options) == 0
}

func programPath(u *Use, p sh.Process) (Word, bool) {
	name, ok := onlyOperand(u)
	return asLine(p.Likely(word.Literal("/usr/bin/" + name))), ok
}

func namesVariables(u *Use) error {
	return doubtIf(len(u.Operands) == 0 || slices.ContainsFunc(u.Operands, func(name Word) bool {
		return secret.IsVariable(name.Text) || strings.ContainsAny(name.Text, "[$`"+word.HoleMark)
	}), u.Name+" could reach a secret in the environment")
}

func setsOptions(u *Use) error {
	return doubtIf(len(u.Options) == 0 || slices.ContainsFunc(u.Values("-o"), func(name Word) bool {
		return !word.Listed("pipefail errexit nounset xtrace", name.Text)
	}), "this use of set prints the environment or changes how commands are read")
}

// tests allows an unknown word only where it cannot become -v, which evaluates its operand.
func tests(u *Use) error {
	const comparisons = "= == != -eq -ne -lt -le -gt -ge"
	for i, arg := range u.Operands {
		isText := i > 0 && word.Listed("-n -z "+comparisons, u.Operand(i-1)) || word.Listed(comparisons, u.Operand(i+1))
		switch {
		case u.Name == "[[" && !arg.Known():
		case arg.Text == "-v", arg.Text == "-R", arg.Splits && !u.Script.isPlain(arg):
			return errors.New(arg.String() + " could make test evaluate its operand")
		case !isText:
			u.add(effect.Look, arg)
		}
	}
	return nil
}

// IsTested reports whether the script asks if a file exists, as one that only creates it does.
func (s *Script) IsTested(file Word) bool {
	return slices.ContainsFunc(s.Search(), func(cmd *Command) bool {
		isFile := func(arg Word) bool { return arg.Text == file.Text || cmd.Inner(arg).Text == file.Text }
		return cmd.Is("test [ [[ test-path") && slices.ContainsFunc(cmd.Args, isFile)
	})
}
