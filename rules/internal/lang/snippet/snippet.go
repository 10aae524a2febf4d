// Package snippet finds what a program in Python, JavaScript, Ruby, Perl or PHP runs, deletes, writes and
// prints. It reads only literal arguments: a string that is printed, stored or matched stays data.
package snippet

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/word"
)

// A Language is one that an interpreter runs.
type Language uint8

// The languages.
const (
	Python Language = iota
	JavaScript
	Ruby
	Perl
	PHP
)

const (
	// Home stands in a text for the home directory. It is a noncharacter, so no real text holds it.
	Home = "\uFDD0"
	// unknown stands for a computed value. As a path it is harmless.
	unknown = "/tmp/unknown"
)

// maxWork bounds the tokens, and the looks at them.
const maxWork = 1_000_000

// calls lists, for one language, the functions that matter.
type calls struct {
	shell, deleteTree, deleteFile string
	// needs is the text without which a name as common as run or exec is something else.
	needs string
}

func callsOf(language Language) calls {
	return [...]calls{
		Python:     {"system popen run call check_call check_output Popen getoutput getstatusoutput", "rmtree", "os.remove os.unlink", "subprocess"},
		JavaScript: {"exec execSync spawn spawnSync execFile execFileSync execa", "rmSync rm rmdirSync rmdir removeSync emptyDirSync rimraf rimrafSync", "unlinkSync unlink", "child_process"},
		Ruby:       {"system exec spawn popen popen3 capture2 capture2e capture3", "rm_rf rm_r remove_dir remove_entry remove_entry_secure rmtree", "File.delete rm_f", ""},
		Perl:       {"system exec", "rmtree remove_tree", "unlink", ""},
		PHP:        {"system exec shell_exec passthru popen proc_open", "", "unlink", ""},
	}[language]
}

// A Step is one thing that the program does.
type Step struct {
	Action Action
	// Words are the paths, the argument list, or the one text of shell source.
	Words []string
	// Dir is where a command runs, if the program says.
	Dir string
	// Effect is what happens to the paths, and Recursive means that it reaches below them.
	Effect    effect.Kind
	Recursive bool
}

// An Action is the kind of a step.
type Action uint8

// The actions.
const (
	Touches Action = iota
	ChangesDir
	Launches
	RunsShell
	RunsInput
	RunsDownload
	PrintsInput
)

// Read returns the steps of a program. It reports false for one that is too much work to read.
func Read(language Language, code string) (steps []Step, read bool) {
	r := reader{language: language, tokens: tokenize(language, code), variables: map[string]value{}}
	known := callsOf(language)
	canRun := strings.Contains(code, known.needs)
	for i, t := range r.tokens {
		if r.work+len(r.tokens) > maxWork {
			return nil, false
		}
		if t.kind == backticks {
			r.runs([]value{str(t.value)})
		}
		isDefinition := i > 0 && r.tokens[i-1].kind == name && word.Listed("def function sub", r.tokens[i-1].value)
		if r.position = i + 1; t.kind == name && !isDefinition {
			r.statement(i, known, canRun)
		}
	}
	return r.steps, true
}

// statement reads the assignment or the call that the name at a position starts.
func (r *reader) statement(i int, known calls, canRun bool) {
	called, qualified := r.tokens[i].value, r.tokens[i].value
	if i >= 2 && r.tokens[i-1].is(".") {
		qualified = r.tokens[i-2].value + "." + called
	}
	switch {
	case r.peek(0).is("=") && !r.peek(1).is("=>~") && (i == 0 || !r.tokens[i-1].is("(,")):
		r.position++
		r.variables[called] = r.expression()
	case word.Listed(known.shell, called) && (canRun || word.Listed("system popen", called)):
		r.runs(r.arguments())
	case word.Listed(known.deleteTree, called):
		r.add(Step{Effect: effect.Delete, Recursive: true}, r.arguments())
	case word.Listed(known.deleteFile, qualified):
		r.add(Step{Effect: effect.Delete}, r.arguments())
	case word.Listed("open writeFileSync writeFile appendFileSync file_put_contents", called), qualified == "File.write":
		r.opens(called)
	case word.Listed("print puts log", called), qualified == "stdout.write":
		r.prints(r.arguments())
	case called == "Path":
		if file := r.apply(called, str(unknown)); r.peek(0).is(".") && word.Listed("write_text write_bytes", r.peek(1).value) {
			r.add(Step{Effect: effect.Append}, []value{file})
		}
	case called == "chdir":
		r.add(Step{Action: ChangesDir}, r.arguments())
	case word.Listed("exec eval", called):
		r.evaluates()
	}
}

// add notes a step on the paths in a call's first argument.
func (r *reader) add(step Step, args []value) {
	if len(args) > 0 && len(args[0].words) > 0 {
		step.Words = args[0].words
		r.steps = append(r.steps, step)
	}
}

// opens notes the write that a call makes. Of `open(FILE) as f` it notes what f reads.
func (r *reader) opens(function string) {
	args := r.arguments()
	if function != "open" || len(args) > 1 && strings.Trim(args[1].text(), "wax+bt") == "" {
		r.add(Step{Effect: effect.Append}, args)
	} else if len(args) > 0 && r.peek(0).value == "as" {
		r.variables[r.peek(1).value] = content(args[0].text())
	}
}

func (r *reader) prints(args []value) {
	switch {
	case len(args) == 0 || args[0].readFrom == "":
	case args[0].readFrom == standardInput:
		r.steps = append(r.steps, Step{Action: PrintsInput})
	default:
		r.add(Step{Effect: effect.Print}, []value{str(args[0].readFrom)})
	}
}

func (r *reader) runs(args []value) {
	step := Step{Action: Launches}
	for _, arg := range args {
		if arg.keyword == "cwd" {
			step.Dir = arg.text()
		} else if arg.keyword == "" && (len(step.Words) == 0 || !slices.Equal(arg.words, []string{unknown})) {
			step.Words = append(step.Words, arg.words...)
		}
	}
	switch {
	case len(step.Words) == 0 || strings.HasPrefix(step.Words[0], unknown):
		return
	case len(step.Words) == 1 || strings.Contains(step.Words[0], " "):
		step.Action, step.Words = RunsShell, step.Words[:1]
	}
	r.steps = append(r.steps, step)
}

// evaluates notes a call that runs a download or stdin as code.
func (r *reader) evaluates() {
	const lookahead = 16
	for i := 0; i < lookahead && !r.peek(i).is(";\n"); i++ {
		switch t := r.peek(i); {
		case t.kind == name && word.Listed("urlopen requests fetch", t.value):
			r.steps = append(r.steps, Step{Action: RunsDownload})
			return
		case t.kind == name && word.Listed("stdin STDIN", t.value):
			r.steps = append(r.steps, Step{Action: RunsInput})
			return
		}
	}
}
