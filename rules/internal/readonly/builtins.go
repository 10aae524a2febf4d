package readonly

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/word"
)

var builtinForms = []form{
	{names: "echo true false : sleep seq expr basename dirname tr exit break continue shift", operands: anything},
	// The option -p of wait assigns to a variable, and evaluates its subscript.
	{names: "wait", options: "-n", operands: words},
	{names: "printf", operands: anything, check: checkPrintf},
	{names: "cd pushd", options: "-L", operands: listed, check: checkChangeDirectory},
	{names: "popd dirs jobs"},
	{names: "pwd", options: "-L -P"},
	{names: "read mapfile readarray", options: "-r -t -d= -a=", operands: words},
	{names: "unset", operands: words, check: checkVariableNames},
	{names: "set", options: "-e -u -x -o=", check: checkSet},
	{names: "type which whereis", options: "-a -t -p -P -s", operands: words},
	{names: "command", options: "-v -V", needs: "-v -V", operands: words},
	{names: "printenv", operands: words, check: checkVariableNames},

	{names: "command builtin", wraps: true},
	{names: "eval", wraps: true},
	{names: "env", options: "-i -u=", wraps: true},
	{names: "timeout gtimeout", options: "-k|--kill-after= -s|--signal= --foreground --preserve-status", wraps: true, check: checkDuration},
	{names: "nice", options: "-n=", numeric: true, wraps: true},
	{names: "stdbuf", options: "-i= -o= -e=", wraps: true},
	{names: "time", options: "-p -v -l -f=", wraps: true},
	{names: "xargs", options: "-0|--null -r|--no-run-if-empty -t -d|--delimiter= -I= -i=? -L= -n|--max-args= -P|--max-procs=", wraps: true},
	{names: "bash sh", options: "-c -e -u -x -o=", needs: "-c", wraps: true, check: checkShell},
	{names: "bash sh", options: "-n", needs: "-n", operands: measured, check: checkSyntaxOnly},
}

func checkPrintf(_ *Checker, _ *word.Command, args word.Args) error {
	if len(args.Operands) > 0 && !args.Operands[0].Known() || args.Has("-v") || strings.Contains(args.Operand(0), "%n") {
		return errors.New("printf could set a variable")
	}
	return nil
}

func checkChangeDirectory(c *Checker, cmd *word.Command, args word.Args) error {
	if _, searches := c.Call.Places.Facts.LookupEnv("CDPATH"); len(args.Operands) != 1 || searches && !strings.HasPrefix(args.Operand(0), "/") {
		return fmt.Errorf("where %s leads is unknown", cmd.Name)
	}
	// The shell drops ".." by its spelling, where the file system follows links first.
	return c.paths(cmd, []word.Word{word.Literal(path.Clean(cmd.Path(args.Operands[0]).Text))}, reading{kind: listed})
}

func checkVariableNames(_ *Checker, cmd *word.Command, args word.Args) error {
	if len(args.Operands) == 0 || slices.ContainsFunc(args.Operands, func(name word.Word) bool {
		return secret.IsVariable(name.Text) || strings.ContainsAny(name.Text, "[$`"+word.HoleMark)
	}) {
		return fmt.Errorf("%s could reach a secret in the environment", cmd.Name)
	}
	return nil
}

func checkSet(_ *Checker, _ *word.Command, args word.Args) error {
	if len(args.Options) == 0 || slices.ContainsFunc(args.Values("-o"), func(name word.Word) bool {
		return !word.Listed("pipefail errexit nounset xtrace", name.Text)
	}) {
		return errors.New("this use of set prints the environment or changes how commands are read")
	}
	return nil
}

func checkDuration(_ *Checker, _ *word.Command, args word.Args) error {
	// More options may follow the duration, for the analysis but not for timeout.
	if !args.Operands[0].Known() || strings.HasPrefix(args.Operand(1), "-") {
		return fmt.Errorf("the duration %s is unknown", args.Operands[0])
	}
	return nil
}

func checkShell(c *Checker, cmd *word.Command, args word.Args) error {
	// To dash, [[ a > b ]] is a redirect.
	for _, bashism := range []string{"[[", "((", "&>", "$'"} {
		if cmd.Name == "sh" && strings.Contains(args.Operand(0), bashism) {
			return fmt.Errorf("sh may read %s differently from bash", bashism)
		}
	}
	if strings.HasPrefix(args.Operand(0), "+") {
		return errors.New("a + option of the shell is not known to be read-only")
	}
	return checkSet(c, cmd, args)
}

func checkSyntaxOnly(_ *Checker, cmd *word.Command, args word.Args) error {
	if len(args.Operands) == 0 || cmd.Args[0].Text != "-n" || strings.HasPrefix(args.Operand(0), "+") {
		return errors.New("the shell would run the script")
	}
	return nil
}

// test allows an unknown word only where it cannot become -v, which evaluates its operand.
func (c *Checker) test(cmd *word.Command) error {
	const comparisons = "= == != -eq -ne -lt -le -gt -ge"
	text := func(i int) string {
		if i < 0 || i >= len(cmd.Args) {
			return ""
		}
		return cmd.Args[i].Text
	}
	for i, w := range cmd.Args {
		isText := word.Listed("-n -z "+comparisons, text(i-1)) || word.Listed(comparisons, text(i+1))
		var err error
		switch {
		case cmd.Name == "[[" && !w.Known():
		case w.Text == "-v" || w.Text == "-R" || w.Splits && !isPlainText(w):
			err = fmt.Errorf("%s could make test evaluate its operand", w)
		case !isText:
			err = c.word(cmd, w, reading{kind: listed})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// These variables change how output looks, and never what runs.
const harmlessVariables = `LANG LANGUAGE TZ TERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE CI GIT_OPTIONAL_LOCKS GIT_TERMINAL_PROMPT
	AWS_PROFILE AWS_REGION AWS_DEFAULT_REGION NODE_ENV RUST_BACKTRACE RUST_LOG GOOS GOARCH CGO_ENABLED PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE`

// The shell itself obeys these, exported or not. Those in lower case are zsh's.
const shellVariables = `PATH HOME PWD OLDPWD CDPATH ENV BASH_ENV SHELLOPTS BASHOPTS GLOBIGNORE EXECIGNORE BASH_CMDS BASH_ALIASES BASH_XTRACEFD BASH_COMPAT PS4
	PROMPT_COMMAND POSIXLY_CORRECT DIRSTACK RANDOM SRANDOM SECONDS OPTIND LINENO HISTCMD HISTFILE NULLCMD READNULLCMD path cdpath fpath`

// Variables objects to a variable that changes what runs, or that may hold a secret.
func (c *Checker) Variables() error {
	for _, set := range c.Call.Script.Assignments {
		noPager := strings.HasSuffix(set.Name, "PAGER") && set.Value.Known() && (set.Value.Text == "" || set.Value.Text == "cat")
		harmless := word.Listed(harmlessVariables, set.Name) || strings.HasPrefix(set.Name, "LC_") || noPager
		if set.Name == "IFS" && set.Value.Known() && (set.Exported || strings.TrimSpace(set.Value.Text) == "") {
			continue // as in IFS=, read
		}
		if set.Exported && !harmless || word.Listed(shellVariables+" IFS", set.Name) {
			return fmt.Errorf("setting %s could change what runs", set.Name)
		}
	}
	if i := slices.IndexFunc(c.Call.Script.Inherited, secret.IsVariable); i >= 0 {
		return fmt.Errorf("$%s may hold a secret", c.Call.Script.Inherited[i])
	}
	return nil
}
