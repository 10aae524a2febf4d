package sh

import (
	"path"
	"strings"

	"example.com/hookkit/rules/internal/lang/snippet"
	"example.com/hookkit/rules/internal/word"
)

// An interpreter runs code in another language.
type interpreter struct {
	names    string
	language snippet.Language
	options  string // the option that takes code is spelled -e here, whatever its other names
	inert    string // options with which it runs no code of the command's
}

var interpreters = []interpreter{
	{"python pypy py", snippet.Python, "-e|-c= -m= -W= -X= -V|--version", "-m -V"},
	{"node nodejs bun tsx ts-node", snippet.JavaScript, "-e|-p|--eval|--print= -r|--require= --import= --input-type= -c|--check -v|--version", "-c -v"},
	{"ruby", snippet.Ruby, "-e= -r= -I= -i=? -c -F=?", "-c"},
	{"perl", snippet.Perl, "-e|-E= -M=? -m=? -I= -i=? -c -F=?", "-c"},
	{"php", snippet.PHP, "-e|-r= -d= -l -S=", "-l -S"},
}

func findInterpreter(name string) *interpreter {
	name = strings.TrimRight(name, "0123456789.")
	for i := range interpreters {
		if word.Listed(interpreters[i].names, name) {
			return &interpreters[i]
		}
	}
	return nil
}

func (a *analyzer) interpret(sc scope, st *state, cmd *Command, in *interpreter) {
	args := word.ParseLeading(in.options, cmd.Args)
	if args.Has(strings.Fields(in.inert)...) {
		return
	}
	code := word.Join("\n", args.Values("-e")...)
	if !args.Has("-e") {
		file := word.Literal("-")
		if len(args.Operands) > 0 {
			file = args.Operands[0]
		}
		code, _ = a.Content(cmd, file)
	}
	a.runCode(sc, st, in.language, code)
}

// awk follows system(), which is spelled as in Perl.
func (a *analyzer) awk(sc scope, st *state, cmd *Command) {
	if args := word.ParseLeading("-F= -v= -f=", cmd.Args); !args.Has("-f") && strings.Contains(args.Operand(0), "system(") {
		a.runCode(sc, st, snippet.Perl, args.Operands[0])
	}
}

func (a *analyzer) runCode(sc scope, st *state, language snippet.Language, code Word) {
	if code.Text == "" {
		return
	}
	sc.stdout = nil
	if !code.Known() && strings.Trim(code.Text, word.HoleMark+" \n") == "" {
		// All of the code is unknown, so it stands as an unknown program.
		a.emit(sc, st, []Word{code}).Source = sc.parent.Source
		return
	}
	a.spendBytes(len(code.Text))
	source, read := snippet.Shell(language, a.refer(code))
	if !read {
		panic(ErrWork)
	}
	if source != "" {
		a.childShell(sc, st, a.restore(source), nil)
		sc.parent.Wraps = false // it does more than those calls
	}
}

// runWritten runs a program that this command line wrote, by its #! line.
func (a *analyzer) runWritten(sc scope, st *state, cmd *Command) {
	code, written := a.Content(cmd, cmd.Program)
	if !written {
		return
	}
	firstLine, _, _ := strings.Cut(code.Text, "\n")
	if words := strings.Fields(strings.TrimPrefix(firstLine, "#!")); strings.HasPrefix(firstLine, "#!") {
		for _, w := range words {
			if in := findInterpreter(path.Base(w)); in != nil {
				a.runCode(sc, st, in.language, code)
				return
			}
		}
	}
	// A downloaded file with no script's name is most likely a binary.
	if code.TrimRight("\n").Only() == nil || word.Listed(".sh .bash .zsh .py .pl .rb .js", path.Ext(cmd.Name)) || strings.Contains(cmd.Name, "install") {
		a.runFile(sc, st, cmd.Program, cmd.Args)
		cmd.Wraps = false
	}
}
