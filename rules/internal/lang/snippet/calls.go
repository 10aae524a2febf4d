package snippet

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/word"
)

// calls lists, for one language, the functions that matter.
type calls struct {
	shell, deleteTree, deleteFile string
	// needs is the text without which a name as common as run or exec is something else.
	needs string
}

func callsOf(language Language) calls {
	return [...]calls{
		Python: {
			"system popen run call check_call check_output Popen getoutput getstatusoutput",
			"rmtree", "os.remove os.unlink", "subprocess",
		},
		JavaScript: {
			"exec execSync spawn spawnSync execFile execFileSync execa",
			"rmSync rm rmdirSync rmdir removeSync emptyDirSync rimraf rimrafSync", "unlinkSync unlink", "child_process",
		},
		Ruby: {
			"system exec spawn popen popen3 capture2 capture2e capture3",
			"rm_rf rm_r remove_dir remove_entry remove_entry_secure rmtree", "File.delete rm_f", "",
		},
		Perl: {"system exec", "rmtree remove_tree", "unlink", ""},
		PHP:  {"system exec shell_exec passthru popen proc_open", "", "unlink", ""},
	}[language]
}

// libraryCall reads the name at a position as a function that the program does not define.
func (r *reader) libraryCall(i int) {
	called, qualified := r.tokens[i].value, r.tokens[i].value
	needsBrackets := r.language != Ruby && r.language != Perl
	if next := r.at(i + 1); needsBrackets && !next.is("(") && next.kind != text && called != "use" {
		return
	}
	if r.at(i - 1).is(".") {
		qualified = r.at(i-2).value + "." + called
	}
	if r.databaseCall(i) || r.request(i) {
		return
	}
	r.position = i + 1
	switch known := r.known; {
	case called == backticks, word.Listed(known.shell, called) && (r.canRun || word.Listed("system popen", called)):
		r.runs(r.arguments())
	case word.Listed(known.deleteTree, called):
		r.add(Step{Effect: effect.Delete, Recursive: true}, r.arguments())
	case word.Listed(known.deleteFile, qualified), r.language == JavaScript && word.Listed(known.deleteFile, called):
		r.add(Step{Effect: effect.Delete}, r.arguments())
	case called == "unlink" && r.language == Python:
		r.add(Step{Effect: effect.Delete}, []value{r.receiverOf(i)})
	case word.Listed("open writeFileSync writeFile appendFileSync file_put_contents", called),
		qualified == "File.write":
		r.opens(called)
	case called == "write_text", called == "write_bytes":
		r.add(Step{Effect: effect.Append}, []value{r.receiverOf(i)})
	case word.Listed("print puts log", called), qualified == "stdout.write":
		r.prints(r.arguments())
		r.printsVariables(i + 1)
	case called == "chdir":
		r.add(Step{Action: ChangesDir}, r.arguments())
	case called == "call_command":
		r.runs(append([]value{str("django-admin")}, r.arguments()...))
	case called == "add_argument":
		r.declaresSwitch(r.arguments())
	case called == "exec", called == "eval":
		r.evaluates()
	}
}

func (r *reader) note(step Step) {
	step.Line, step.Words = r.line, slices.Clone(step.Words)
	r.steps = append(r.steps, step)
}

// add notes a step on the paths in a call's first argument.
func (r *reader) add(step Step, args []value) {
	if len(args) > 0 && len(args[0].words) > 0 {
		step.Words = args[0].words
		r.note(step)
	}
}

// opens notes the write that a call makes.
func (r *reader) opens(function string) {
	args := r.arguments()
	if function != "open" || len(args) > 1 && strings.Trim(args[1].text(), "wax+bt") == "" {
		r.add(Step{Effect: effect.Append}, args)
	}
}

func (r *reader) prints(args []value) {
	switch {
	case len(args) == 0 || args[0].readFrom == "":
	case args[0].readFrom == standardInput:
		r.note(Step{Action: PrintsInput})
	default:
		r.add(Step{Effect: effect.Print}, []value{str(args[0].readFrom)})
	}
}

// printsVariables notes each argument that is an environment variable, whole: not a test of it, nor a part.
func (r *reader) printsVariables(start int) {
	lookups := []string{"os environ", "os environ get", "os getenv", "process env", "ENV", "ENV fetch"}
	isBracketed, end := r.at(start).is("("), start+longestExpression
	if isBracketed {
		end = min(end, r.within(start).to)
	}
	var words []string
	for i := start; i <= end; i++ {
		t := r.at(i)
		isLast := i == end || t.kind == nothing || !isBracketed && t.is(";\n")
		if r.work++; !isLast && !t.is(",+") {
			if !t.is(".[]()\n") {
				words = append(words, t.value)
			}
			continue
		}
		// After a default, as in getenv("KEY", "")[:4], the expression may go on.
		goesOn := !isLast && r.at(i+2).is(")") && i+3 < end && !r.at(i+3).is(",+);\n")
		if last := len(words) - 1; last > 0 && !goesOn && slices.Contains(lookups, strings.Join(words[:last], " ")) {
			r.note(Step{Action: PrintsVariable, Words: words[last:]})
		}
		if words = nil; isLast {
			return
		}
	}
}

func (r *reader) runs(args []value) {
	step := Step{Action: Launches}
	for _, arg := range args {
		if arg.keyword == "cwd" {
			step.Dir = arg.text()
		} else if arg.keyword == "" && (len(step.Words) == 0 || !slices.Equal(arg.words, []string{Unknown})) {
			step.Words = append(step.Words, arg.words...)
		}
	}
	switch {
	case len(step.Words) == 0 || strings.HasPrefix(step.Words[0], Unknown):
		return
	case len(step.Words) == 1 || strings.Contains(step.Words[0], " "):
		step.Action, step.Words = RunsShell, step.Words[:1]
	}
	r.note(step)
}

// evaluates notes a call that runs a download or stdin as code.
func (r *reader) evaluates() {
	const lookahead = 16
	for i := 0; i < lookahead && !r.peek(i).is(";\n"); i++ {
		switch t := r.peek(i); {
		case t.kind == name && word.Listed("urlopen requests fetch", t.value):
			r.note(Step{Action: RunsDownload})
			return
		case t.kind == name && word.Listed("stdin STDIN", t.value):
			r.note(Step{Action: RunsInput})
			return
		}
	}
}
