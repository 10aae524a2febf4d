// Package shell describes the shell's builtins, and the programs that wrap another one.
package shell

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// Builtins has the effects of the shell's builtins, and the programs that only compute with their arguments.
var Builtins = tool.Family{Tools: []tool.Tool{
	{
		Names: "cd pushd", Traits: tool.WritesNothing, Grammar: tool.Grammar{Options: "-L"},
		Effects:  tool.Effects{Operands: tool.Names, Func: changesDirectory},
		Examples: tool.Examples{Allows: "TOOL src", Asks: "TOOL ~"},
	}, {
		Names: "echo print", Effects: tool.Effects{Operands: tool.Text, Func: showsText},
		Prints:   tool.Prints{Shape: printsText},
		Examples: tool.Examples{Blocks: "TOOL > ~/Documents/taxes.pdf"},
	}, {
		Names: "printf", Effects: tool.Effects{Operands: tool.Text, Func: showsFormatted},
		Prints:   tool.Prints{Shape: printsText},
		Examples: tool.Examples{Allows: "TOOL %s a", Asks: "TOOL -v a b"},
	}, {
		Names: "true false : sleep", Effects: tool.Effects{Operands: tool.Text},
		Prints: tool.Prints{Shape: tool.PrintsNothing}, Examples: tool.Examples{Allows: "TOOL 1"},
	}, {
		Names: "expr exit break continue shift", Effects: tool.Effects{Operands: tool.Text},
		Examples: tool.Examples{Allows: "for i in 1; do TOOL 1; done"},
	}, {
		Names: "test [ [[", Effects: tool.Effects{Operands: tool.Raw, Func: tests},
		Examples: tool.Examples{Passes: "'TOOL' -f .env"},
	}, {
		Names: "seq", Effects: tool.Effects{Operands: tool.Text},
		Prints:   tool.Prints{Shape: printsSequence},
		Examples: tool.Examples{Allows: "sed -n $(TOOL 1)p go.mod"},
	}, {
		Names: "dirname", Effects: tool.Effects{Operands: tool.Text}, Prints: tool.Prints{Text: dirname},
		Examples: tool.Examples{Blocks: "rm -rf $(TOOL ~/Documents/a)"},
	}, {
		Names: "basename", Effects: tool.Effects{Operands: tool.Text},
		Prints:   tool.Prints{Text: basename},
		Examples: tool.Examples{Blocks: "rm -rf ~/$(TOOL /a/Documents)"},
	}, {
		// The option -p of wait assigns to a variable, and evaluates its subscript.
		Names: "wait", Traits: tool.WritesNothing, Grammar: tool.Grammar{Options: "-n"},
		Effects: tool.Effects{Operands: tool.Names}, Examples: tool.Examples{Asks: "TOOL -p a"},
	}, {
		Names: "popd dirs jobs", Traits: tool.WritesNothing,
		Effects:  tool.Effects{Operands: tool.NoOperands},
		Examples: tool.Examples{Allows: "pushd src && TOOL"},
	}, {
		Names: "pwd", Traits: tool.WritesNothing, Grammar: tool.Grammar{Options: "-L -P"},
		Effects: tool.Effects{Operands: tool.NoOperands},
	}, {
		Names: "read mapfile readarray", Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Options: "-r -t -d= -a="}, Effects: tool.Effects{Operands: tool.Names},
		Examples: tool.Examples{Allows: "TOOL -r line < go.mod"},
	}, {
		Names: "unset printenv", Traits: tool.WritesNothing,
		Effects:  tool.Effects{Operands: tool.Names, Func: printsVariables},
		Examples: tool.Examples{Allows: "TOOL EDITOR", Asks: "TOOL GITHUB_TOKEN"},
	}, {
		Names: "set", Traits: tool.WritesNothing, Grammar: tool.Grammar{Options: "-e -u -x -o="},
		Effects:  tool.Effects{Operands: tool.NoOperands, Func: SetsOptions},
		Examples: tool.Examples{Allows: "TOOL -eu", Asks: "TOOL"},
	}, {
		Names: "type whereis", Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Options: "-a -t -p -P -s"}, Effects: tool.Effects{Operands: tool.Names},
		Examples: tool.Examples{Allows: "TOOL go"},
	}, {
		Names: "which", Traits: tool.WritesNothing, Grammar: tool.Grammar{Options: "-a -s"},
		Effects: tool.Effects{Operands: tool.Names}, Prints: tool.Prints{Text: programPath},
		Examples: tool.Examples{Blocks: "$(TOOL rm) -rf ~"},
	}, {
		Names: "command", Grammar: tool.Grammar{Syntax: getopt.InOrder, Options: "-v -V"},
		Effects: tool.Effects{Operands: tool.Names}, Prints: tool.Prints{Text: programPath},
		Examples: tool.Examples{Blocks: "TOOL rm -rf ~", Allows: "TOOL -v go"},
	}, {
		Names: "builtin eval", Traits: tool.Interprets | tool.Shell,
		Grammar: tool.Grammar{Syntax: getopt.InOrder}, Effects: tool.Effects{Operands: tool.Wrapped},
		Examples: tool.Examples{Allows: "TOOL echo a", Asks: "TOOL kill 1234"},
	},
}}

func changesDirectory(u *tool.Use) error {
	_, searches := u.Script.Places.Facts.LookupEnv("CDPATH")
	mayBeElsewhere := searches && !strings.HasPrefix(u.Operand(0), "/")
	if len(u.Operands) != 1 || mayBeElsewhere || !u.Path(u.Operands[0]).Known() {
		return errors.New("where " + u.Name + " leads is unknown")
	}
	// The shell drops ".." by its spelling, where the file system follows links first.
	u.Add(effect.Look, u.Operands[0], word.Literal(path.Clean(u.Path(u.Operands[0]).Text)))
	return nil
}

func showsText(u *tool.Use) error {
	u.List.Shown = u.Args
	isUnusual := func(option getopt.Option[word.Word]) bool { return !option.Is("-r -n -l") }
	mayDoMore := u.Name == "print" && slices.ContainsFunc(u.Options, isUnusual)
	return tool.DoubtIf(mayDoMore, "print could set a variable or run a command")
}

func showsFormatted(u *tool.Use) error {
	hasUnknownFormat := len(u.Operands) > 0 && !u.Operands[0].Known()
	if u.Has("-v") || hasUnknownFormat || strings.Contains(u.Operand(0), "%n") {
		return errors.New("printf could set a variable")
	}
	u.List.CutsShown = strings.Contains(u.Operand(0), "%.")
	return showsText(u)
}

func printsText(u *tool.Use) tool.Output {
	return tool.OutputIf(strings.TrimSpace(word.Join("", u.Operands...).Text) == "", tool.Nothing)
}

func printsSequence(u *tool.Use) tool.Output {
	return tool.OutputIf(word.Join("", u.Args...).Numeric(), tool.Count)
}

func dirname(u *tool.Use, _ interp.Process) (word.Word, bool) {
	name, ok := tool.OnlyOperand(u)
	dir, _ := path.Split(strings.TrimRight(name, "/"))
	if dir = strings.TrimRight(dir, "/"); dir == "" && path.IsAbs(name) {
		dir = "/"
	} else if dir == "" {
		dir = "."
	}
	return word.Literal(dir + "\n"), ok && len(u.Options) == 0
}

func basename(u *tool.Use, _ interp.Process) (word.Word, bool) {
	name, ok := tool.OnlyOperand(u)
	return word.Literal(path.Base(name) + "\n"), ok && len(u.Options) == 0
}

func programPath(u *tool.Use, p interp.Process) (word.Word, bool) {
	name, ok := tool.OnlyOperand(u)
	return word.Line(p.Likely(word.Literal("/usr/bin/" + name))), ok
}

func namesVariables(u *tool.Use) error {
	return tool.DoubtIf(len(u.Operands) == 0 || slices.ContainsFunc(u.Operands, func(name word.Word) bool {
		return secret.IsVariable(name.Text) || strings.ContainsAny(name.Text, "[$`"+word.HoleMark)
	}), u.Name+" could reach a secret in the environment")
}

// SetsOptions accepts the shell's options that change nothing of how commands are read.
func SetsOptions(u *tool.Use) error {
	return tool.DoubtIf(len(u.Options) == 0 || slices.ContainsFunc(u.Values("-o"), func(name word.Word) bool {
		return !word.Listed("pipefail errexit nounset xtrace", name.Text)
	}), "this use of set prints the environment or changes how commands are read")
}

// tests allows an unknown word only where it cannot become -v, which evaluates its operand.
func tests(u *tool.Use) error {
	const comparisons = "= == != -eq -ne -lt -le -gt -ge"
	for i, arg := range u.Operands {
		isText := i > 0 && word.Listed("-n -z "+comparisons, u.Operand(i-1)) || word.Listed(comparisons, u.Operand(i+1))
		switch {
		case u.Name == "[[" && !arg.Known():
		case arg.Text == "-v", arg.Text == "-R", arg.Splits && !u.Script.IsPlain(arg):
			return errors.New(arg.String() + " could make test evaluate its operand")
		case !isText:
			u.Add(effect.Look, arg)
		}
	}
	return nil
}

func printsVariables(u *tool.Use) error {
	if len(u.Operands) == 0 {
		u.List.Reveals = effect.Environment
	} else if u.Is("printenv") && slices.ContainsFunc(u.Operands, u.InheritsSecret) {
		u.List.Reveals = effect.Secret
	}
	if u.Is("env") {
		return nil
	}
	return namesVariables(u)
}

// These variables change how output looks, and never what runs.
const harmlessVariables = `LANG LANGUAGE TZ TERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE CI
	GIT_OPTIONAL_LOCKS GIT_TERMINAL_PROMPT AWS_PROFILE AWS_REGION AWS_DEFAULT_REGION NODE_ENV RUST_BACKTRACE RUST_LOG
	GOOS GOARCH CGO_ENABLED PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE`

// The shell itself obeys these, exported or not. Those in lower case are zsh's.
const shellVariables = `PATH HOME PWD OLDPWD CDPATH ENV BASH_ENV SHELLOPTS BASHOPTS GLOBIGNORE EXECIGNORE BASH_CMDS
	BASH_ALIASES BASH_XTRACEFD BASH_COMPAT PS4 PROMPT_COMMAND POSIXLY_CORRECT DIRSTACK RANDOM SRANDOM SECONDS OPTIND
	LINENO HISTCMD HISTFILE NULLCMD READNULLCMD path cdpath fpath`

// CheckVariables objects to a variable that the script sets, and that could change what runs.
func CheckVariables(s *tool.Script) error {
	for _, set := range s.Assignments {
		if err := CheckVariable(set); err != nil {
			return err
		}
	}
	return nil
}

// CheckVariable is [CheckVariables] for one of them.
func CheckVariable(set interp.Assignment) error {
	isPlain := set.Value.Text == "" || set.Value.Text == "cat"
	noPager := strings.HasSuffix(set.Name, "PAGER") && set.Value.Known() && isPlain
	harmless := word.Listed(harmlessVariables, set.Name) || strings.HasPrefix(set.Name, "LC_") || noPager
	isExportedOrBlank := set.Exported || strings.TrimSpace(set.Value.Text) == ""
	if set.Name == "IFS" && set.Value.Known() && isExportedOrBlank {
		return nil // as in IFS=, read
	}
	if set.Exported && !harmless || word.Listed(shellVariables+" IFS", set.Name) {
		return fmt.Errorf("setting %s could change what runs", set.Name)
	}
	return nil
}
